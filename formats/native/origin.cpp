#include "formats/native/origin.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>

#include "formats/native/elf_file.h"

namespace profkit {
namespace {

std::int64_t in_nanoseconds(const timespec& time) {
  constexpr std::int64_t kSecond = 1'000'000'000;
  return std::clamp<std::int64_t>(time.tv_sec, 0, INT64_MAX / kSecond - 1) * kSecond + time.tv_nsec;
}

/// A file system gives the number of a deleted file to the next, but with another generation. 0 if it has none.
std::uint64_t generation_of(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  std::uint64_t generation = 0;
  if (ioctl(descriptor, FS_IOC_GETVERSION, &generation) != 0) generation = 0;
  close(descriptor);
  return generation;
}

/// The loader maps each segment whole, from the start of its first page.
bool has_code_at(const ElfFile& file, std::uint64_t offset, std::uint64_t size) {
  constexpr std::uint64_t kPageSizes[] = {4 << 10, 16 << 10, 64 << 10};
  for (const GElf_Phdr& segment : file.segments()) {
    if ((segment.p_flags & PF_X) == 0) continue;
    for (const std::uint64_t page : kPageSizes) {
      const bool begins_there = segment.p_offset / page * page == offset;
      if (begins_there && offset + size >= segment.p_offset + segment.p_filesz) return true;
    }
  }
  return false;
}

}  // namespace

bool System::may_be_running() const {
  utsname own{};
  uname(&own);
  return (release.empty() || release == own.release) && (architecture.empty() || architecture == own.machine);
}

bool Origin::suits(const ElfFile& file) const {
  struct Family {
    std::string_view prefix;  // of uname's name for it
    int machine, narrow_machine;
  };
  constexpr Family kFamilies[] = {{"x86_64", EM_X86_64, EM_386},   {"i686", EM_386, EM_386},
                                  {"aarch64", EM_AARCH64, EM_ARM}, {"armv", EM_ARM, EM_AARCH64},
                                  {"riscv", EM_RISCV, EM_RISCV},   {"ppc", EM_PPC64, EM_PPC},
                                  {"s390", EM_S390, EM_S390}};
  for (const auto& [prefix, machine, narrow_machine] : kFamilies) {
    if (system.architecture.starts_with(prefix)) return file.machine() == machine || file.machine() == narrow_machine;
  }
  return true;
}

bool Origin::may_be_at(const std::string& path, const ElfFile& file) const {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return false;
  // In a container, and on btrfs, the kernel records another device than stat gives. Inodes then prove nothing.
  const bool is_same_device = inode != 0 && device == status.st_dev;
  if (is_same_device && inode != status.st_ino) return false;
  if (is_same_device && generation != 0) {
    if (const std::uint64_t own = generation_of(path); own != 0 && own != generation) return false;
  }
  if (inode != 0 && inode != status.st_ino && offset != 0 && !has_code_at(file, offset, size)) return false;
  if (end_time == 0) return true;
  // perf's cache takes hard links, which count as a change of the file's status.
  const bool was_only_linked = status.st_nlink > 1 && (inode == 0 || inode == status.st_ino);
  // A time of modification can be set to anything, so it counts only if the status changed as well.
  return in_nanoseconds(status.st_ctim) <= end_time || (was_only_linked && in_nanoseconds(status.st_mtim) <= end_time);
}

std::int64_t modification_time(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) ? in_nanoseconds(status.st_mtim) : 0;
}

}  // namespace profkit
