
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "formats/requests/held_profile.h"
#include "formats/store/database.h"
#include "libanalysis/model/call_order.h"

namespace profkit {
/// Keeps a file readable even after it is renamed or deleted.
class HeldProfile::File {
 public:
  explicit File(std::string path)
      : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)), version_(version()) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(descriptor_); }

  /// A script that loads thousands of files must not run out of descriptors.
  bool is_affordable() const { return descriptor_ >= 0 && descriptor_ < 512 && access(link().c_str(), R_OK) == 0; }

  Profile read(LoadOptions options) const {
    options.read.detail = {};
    options.input.log = &Log::silent();  // it has all been said
    require_unchanged();
    Profile profile = load(Input::open(link(), options.input), options);
    require_unchanged();
    return profile;
  }

 private:
  std::string link() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

  std::array<std::int64_t, 3> version() const {
    struct stat status {};
    fstat(descriptor_, &status);
    return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  }

  void require_unchanged() const {
    if (version() != version_)
      throw Error(fmt::format("{}: it was overwritten after it was loaded; load it eagerly to avoid that", path_));
  }

  std::string path_;
  int descriptor_;
  std::array<std::int64_t, 3> version_;
};

namespace {

bool is_large_file(const std::string& path) {
  constexpr off_t kLarge = 256 << 10;
  struct stat status {};
  return path != "-" && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size >= kLarge;
}

}  // namespace

HeldProfile::HeldProfile(Profile profile) : brief_(std::make_shared<Profile>(std::move(profile))), whole_(brief_) {}

HeldProfile::HeldProfile(const std::vector<std::string>& paths, LoadOptions options)
    : options_(options), brief_detail_(options.read.detail) {
  // A database changes with every import, so it cannot be read again later.
  if (brief_detail_ != Detail{} && paths.size() == 1 && is_large_file(paths.front()) && !is_database(paths.front()))
    file_ = std::make_unique<File>(paths.front());
  if (file_ && !file_->is_affordable()) file_.reset();
  if (!file_) options.read.detail = {};
  Profile profile = load(paths, options);
  // Once, and not for each run of passes.
  if (Graph* const graph = profile.graph()) put_in_call_order(*graph);
  brief_ = std::make_shared<Profile>(std::move(profile));
  if (!file_) whole_ = brief_;
}

HeldProfile::~HeldProfile() = default;

std::shared_ptr<const Profile> HeldProfile::get(Detail detail) const {
  if (detail_for(detail) == brief_detail_) return brief_;
  const std::lock_guard lock(mutex_);
  if (!whole_) whole_ = std::make_shared<Profile>(file_->read(options_));
  file_.reset();
  return whole_;
}

bool HeldProfile::still_has(Detail detail) const {
  const auto count = [](const Profile& profile) {
    const FunctionSet used = profile.used_functions();
    return std::count(used.begin(), used.end(), true);
  };
  try {
    const std::shared_ptr<const Profile> profile = get(detail);
    if (profile == brief_) return true;
    const std::lock_guard lock(mutex_);
    if (!has_same_functions_) has_same_functions_ = count(*profile) == count(*brief_);
    return *has_same_functions_;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace profkit
