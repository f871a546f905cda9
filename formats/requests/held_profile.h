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
  /// Reads and checks the files at once. Unless `is_eager`, a large one stays open, and its lines, times and labels are
  /// read only when they are needed.
  HeldProfile(const std::vector<std::string>& paths, LoadOptions options, bool is_eager);
  ~HeldProfile();

  /// With at least this detail. Throws if its file was overwritten meanwhile.
  std::shared_ptr<const Profile> get(Detail detail) const;

 private:
  class File;

  LoadOptions options_;
  std::shared_ptr<const Profile> brief_;
  mutable std::mutex mutex_;  // guards the next two
  mutable std::shared_ptr<const Profile> whole_;
  mutable std::unique_ptr<File> file_;
};

}  // namespace profkit
