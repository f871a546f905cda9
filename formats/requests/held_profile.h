#pragma once

#include <memory>
#include <mutex>

#include "formats/requests/files.h"

namespace profkit {

/// A profile in memory, for callers who cannot say beforehand what they will ask, such as scripts. Any thread may use
/// it.
class HeldProfile {
 public:
  explicit HeldProfile(Profile profile);
  /// Reads and checks the files at once, with the detail that `options` ask for. The rest is read only when it is
  /// needed: a large file stays open for that, and any other is read whole.
  HeldProfile(const std::vector<std::string>& paths, LoadOptions options);
  ~HeldProfile();

  /// What get() gives when it is asked for this: one of only two.
  Detail detail_for(Detail wanted) const {
    return (wanted | brief_detail_) == brief_detail_ ? brief_detail_ : Detail{};
  }
  /// With at least this detail. Throws if its file was overwritten meanwhile.
  std::shared_ptr<const Profile> get(Detail detail) const;
  /// Whether get() works, and gives the functions that were first read. A rebuilt binary can change those.
  bool still_has(Detail detail) const;

 private:
  class File;

  LoadOptions options_;
  Detail brief_detail_ = kFunctionsOnly;
  std::shared_ptr<const Profile> brief_;
  mutable std::mutex mutex_;  // guards the rest
  mutable std::shared_ptr<const Profile> whole_;
  mutable std::unique_ptr<File> file_;
  mutable std::optional<bool> has_same_functions_;  // in whole_ as in brief_
};

}  // namespace profkit
