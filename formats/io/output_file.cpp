#include "formats/io/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <memory>
#include <optional>
#include <random>
#include <utility>

#include "libanalysis/support/error.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> unfinished_file = nullptr;

/// The number of our own open file that `path` names, as /proc/self/fd/1 and /dev/fd/1 do.
std::optional<int> descriptor_at(const fs::path& path) {
  std::error_code ignored;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", ignored)) return std::nullopt;
  return parse_integer<int>(path.filename().native());
}

/// Follows symbolic links, also to a file that is not there yet.
fs::path end_of_links(fs::path path) {
  constexpr int kMostLinks = 40;  // as in Linux
  std::error_code ignored;
  for (int links = 0; links < kMostLinks && !descriptor_at(path) && fs::is_symlink(path, ignored); ++links)
    path = path.parent_path() / fs::read_symlink(path, ignored);
  return path;
}

}  // namespace

OutputFile::OutputFile(const std::string& path) : name_(path == "-" ? "standard output" : path) {
  const fs::path target = path == "-" ? fs::path() : end_of_links(path);
  if (const std::optional<int> own = path == "-" ? STDOUT_FILENO : descriptor_at(target)) {
    descriptor_ = fcntl(*own, F_DUPFD_CLOEXEC, 0);
    check(descriptor_ >= 0);
    return;
  }
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  check(exists || errno == ENOENT);
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    check(descriptor_ >= 0);
    return;
  }
  target_ = target;
  if (!exists) {
    check(open_beside_target());
    return;
  }
  check(access(path.c_str(), W_OK) == 0);
  // A new file takes the old one's place only if it can be just like it.
  const bool can_replace = old.st_nlink == 1 && open_beside_target() &&
                           fchown(descriptor_, old.st_uid, old.st_gid) == 0 &&
                           fchmod(descriptor_, old.st_mode & ACCESSPERMS) == 0;
  if (!can_replace) open_elsewhere();
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
  forget_temporary();
}

bool OutputFile::open_beside_target() {
  const fs::path path = target_.parent_path() / fmt::format(".profkit-{:08x}.tmp", std::random_device()());
  descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
  if (descriptor_ < 0) return false;
  temporary_ = path;
  unfinished_file = temporary_.c_str();
  return true;
}

/// Leaves a descriptor of a file without a name, to be copied from.
void OutputFile::open_elsewhere() {
  if (descriptor_ >= 0) {
    unlink(temporary_.c_str());
    return forget_temporary();
  }
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::tmpfile(), std::fclose);
  check(file != nullptr);
  descriptor_ = fcntl(fileno(file.get()), F_DUPFD_CLOEXEC, 0);
  check(descriptor_ >= 0);
}

void OutputFile::copy_to_target() {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(target_.c_str(), "r+e"), std::fclose);
  check(file != nullptr);
  const int target = fileno(file.get());
  const off_t size = lseek(descriptor_, 0, SEEK_END);
  // A full disk must show before the old content is touched.
  check(size == 0 || fallocate(target, FALLOC_FL_KEEP_SIZE, 0, size) == 0 || errno == EOPNOTSUPP);
  std::array<char, 1 << 16> block{};
  for (off_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor_, block.data(), block.size(), done));
    check(count > 0);
    write_to(target, {block.data(), static_cast<std::size_t>(count)});
    done += count;
  }
  check(ftruncate(target, size) == 0);
}

void OutputFile::commit() {
  if (is_regular() && temporary_.empty()) copy_to_target();
  check(close(std::exchange(descriptor_, -1)) == 0);
  check(temporary_.empty() || rename(temporary_.c_str(), target_.c_str()) == 0);
  forget_temporary();
}

void OutputFile::write_to(int descriptor, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(descriptor, bytes.data(), bytes.size()));
    check(count >= 0);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void OutputFile::check(bool succeeded) const {
  if (!succeeded) throw Error(fmt::format("{}: cannot write it: {}", name_, std::strerror(errno)));
}

void OutputFile::forget_temporary() {
  const char* own = temporary_.c_str();
  unfinished_file.compare_exchange_strong(own, nullptr);
  temporary_.clear();
}

void OutputFile::remove_unfinished() {
  if (const char* path = unfinished_file) unlink(path);
}

}  // namespace profkit
