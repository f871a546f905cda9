#include "formats/native/debug_cache.h"

#include <fmt/format.h>
#include <isa-l/crc64.h>
#include <unistd.h>

#include <map>

namespace profkit {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLeastPackedBytes = 256 << 10;  // less is unpacked in two milliseconds
constexpr std::uintmax_t kCacheBytes = std::uintmax_t{1} << 30;
constexpr std::uintmax_t kLargestEntry = kCacheBytes / 4;  // so that one file cannot push out all others
/// Only files that begin so are ever deleted. It changes with what an entry holds.
constexpr std::string_view kEntryPrefix = "profkit-dwarf1-";

fs::path cache_folder() {
  if (const char* const own = std::getenv("PROFKIT_CACHE")) return own;
  const char* const shared = std::getenv("XDG_CACHE_HOME");
  if (shared != nullptr && fs::path(shared).is_absolute()) return fs::path(shared) / "profkit";
  const char* const home = std::getenv("HOME");
  std::error_code ignored;
  return home != nullptr && fs::is_directory(home, ignored) ? fs::path(home) / ".cache" / "profkit" : fs::path();
}

/// Those used longest ago go first.
void make_room(const fs::path& folder, std::uintmax_t needed) {
  std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> newest_first;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with(kEntryPrefix))
      newest_first.emplace(entry.last_write_time(), entry);
  }
  for (const auto& [time, entry] : newest_first) {
    needed += entry.file_size();
    if (needed > kCacheBytes) fs::remove(entry);
  }
}

void write_whole_or_not_at_all(const fs::path& path, std::string_view bytes) {
  std::string temporary = path.string() + ".XXXXXX";
  const int descriptor = mkstemp(temporary.data());  // only its owner can read it
  if (descriptor < 0) return;
  const bool is_written =
      write(descriptor, bytes.data(), bytes.size()) == std::ssize(bytes) && fdatasync(descriptor) == 0;
  close(descriptor);
  if (!is_written || std::rename(temporary.c_str(), path.c_str()) != 0) unlink(temporary.c_str());
}

}  // namespace

DebugCacheEntry::DebugCacheEntry(const ElfFile& packed) {
  const ElfFile::Section* const entries = packed.section(".debug_info");
  const std::string_view bytes = packed.bytes();
  if (entries == nullptr || (entries->header.sh_flags & SHF_COMPRESSED) == 0) return;
  if (entries->header.sh_size < kLeastPackedBytes || entries->header.sh_size > kLargestEntry) return;
  const fs::path folder = cache_folder();
  if (folder.empty()) return;
  // Tools such as dwz rewrite debug information and keep the build id.
  const std::uint64_t checksum = crc64_ecma_refl(0, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  path_ = folder / fmt::format("{}{}-{:016x}", kEntryPrefix, packed.build_id(), checksum);
}

std::unique_ptr<ElfFile> DebugCacheEntry::find() const {
  std::unique_ptr<ElfFile> file = path_.empty() ? nullptr : ElfFile::open(path_);
  // The section headers come last, so a file that was cut short has none.
  if (!file || !file->has_debug_info()) return nullptr;
  std::error_code ignored;
  fs::last_write_time(path_, fs::file_time_type::clock::now(), ignored);
  return file;
}

void DebugCacheEntry::keep(const ElfFile& unpacked) const {
  if (path_.empty() || unpacked.bytes().size() > kLargestEntry) return;
  try {
    fs::create_directories(path_.parent_path());
    make_room(path_.parent_path(), unpacked.bytes().size());
  } catch (const fs::filesystem_error&) {
    return;
  }
  write_whole_or_not_at_all(path_, unpacked.bytes());
}

}  // namespace profkit
