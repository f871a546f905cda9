#include "formats/lazy_profile.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <mutex>

#include "formats/db/database.h"

namespace profkit {
namespace {

/// Keeps a file readable even after it is renamed or deleted.
class HeldFile {
 public:
  explicit HeldFile(std::string path)
      : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)), version_(version()) {}
  HeldFile(const HeldFile&) = delete;
  HeldFile& operator=(const HeldFile&) = delete;
  ~HeldFile() { close(descriptor_); }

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

bool is_large_file(const std::string& path) {
  constexpr off_t kLarge = 256 << 10;
  struct stat status {};
  return path != "-" && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size >= kLarge;
}

}  // namespace

class LazyProfile::Source {
 public:
  explicit Source(Profile profile, std::unique_ptr<HeldFile> file = nullptr, LoadOptions options = {})
      : brief_(std::make_shared<Profile>(std::move(profile))),
        whole_(file ? nullptr : brief_),
        file_(std::move(file)),
        options_(std::move(options)) {}

  std::shared_ptr<const Profile> get(Detail detail) {
    if (detail == kFunctionsOnly) return brief_;
    const std::lock_guard lock(mutex_);
    if (!whole_) whole_ = std::make_shared<Profile>(file_->read(options_));
    file_.reset();
    return whole_;
  }

 private:
  std::shared_ptr<const Profile> brief_, whole_;
  std::unique_ptr<HeldFile> file_;
  LoadOptions options_;
  std::mutex mutex_;
};

struct LazyProfile::Results {
  std::mutex mutex;
  std::shared_ptr<const Profile> brief, whole;
};

LazyProfile::LazyProfile(Profile profile) : LazyProfile(std::make_shared<Source>(std::move(profile))) {}
LazyProfile::LazyProfile(std::shared_ptr<Source> source) : source_(std::move(source)) {}

LazyProfile LazyProfile::load(const std::vector<std::string>& paths, const LoadOptions& options, bool is_eager) {
  // A database changes with every import, so it cannot be read again later.
  const bool may_wait = !is_eager && paths.size() == 1 && is_large_file(paths.front()) && !is_database(paths.front());
  auto file = may_wait ? std::make_unique<HeldFile>(paths.front()) : nullptr;
  if (!file || !file->is_affordable()) return LazyProfile(profkit::load(paths, options));
  LoadOptions brief = options;
  brief.read.detail = kFunctionsOnly;
  return LazyProfile(std::make_shared<Source>(profkit::load(paths, brief), std::move(file), options));
}

LazyProfile LazyProfile::then(const std::vector<Pass>& passes) const {
  LazyProfile next = *this;
  next.passes_.insert(next.passes_.end(), passes.begin(), passes.end());
  next.results_ = std::make_shared<Results>();
  return next;
}

std::shared_ptr<const Profile> LazyProfile::source(Detail detail) const {
  return source_->get(detail | needed_detail(passes_));
}

std::shared_ptr<const Profile> LazyProfile::result(Detail detail, Log& log) const {
  if (passes_.empty()) return source(detail);
  const std::lock_guard lock(results_->mutex);
  const std::shared_ptr<const Profile> input = source(detail);
  const bool is_brief = input == source_->get(kFunctionsOnly);
  std::shared_ptr<const Profile>& known = is_brief ? results_->brief : results_->whole;
  if (!known) {
    Profile profile = *input;
    run_passes(profile, passes_, {.log = results_->brief || results_->whole ? &Log::silent() : &log});
    known = std::make_shared<Profile>(std::move(profile));
  }
  return known;
}

}  // namespace profkit
