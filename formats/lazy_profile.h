#pragma once

#include <memory>

#include "formats/files.h"
#include "libanalysis/passes/pass.h"

namespace profkit {

/// A profile and passes for it, for callers who cannot say beforehand what they will ask, such as scripts.
/// It does no more work than the command line: passes run together when a result is wanted, and a large file's lines,
/// times and labels are read only then. Copies are cheap, and any thread may use one.
class LazyProfile {
 public:
  explicit LazyProfile(Profile profile);

  /// Reads and checks the files at once. Unless `is_eager`, a large one stays open for the rest of its detail.
  static LazyProfile load(const std::vector<std::string>& paths, const LoadOptions& options, bool is_eager);

  LazyProfile then(const std::vector<Pass>& passes) const;
  const std::vector<Pass>& passes() const { return passes_; }

  /// The profile before the passes, with this detail and what they need. Throws if its file was overwritten meanwhile.
  std::shared_ptr<const Profile> source(Detail detail) const;

  /// The profile after the passes. It is computed once.
  std::shared_ptr<const Profile> result(Detail detail, Log& log) const;

 private:
  class Source;
  struct Results;

  explicit LazyProfile(std::shared_ptr<Source> source);

  std::shared_ptr<Source> source_;
  std::vector<Pass> passes_;
  std::shared_ptr<Results> results_;
};

}  // namespace profkit
