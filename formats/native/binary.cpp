#include "formats/native/binary.h"

#include <fmt/format.h>
#include <isa-l/crc.h>
#include <sys/auxv.h>

#include <elfutils/libdwelf.h>

#include "formats/native/elf_file.h"
#include "formats/native/unwind_table.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

std::string from_environment(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : value;
}

std::string split_id(const std::string& id) {
  return id.size() < 2 ? id : fmt::format(".build-id/{}/{}", id.substr(0, 2), id.substr(2));
}

std::string folder_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

/// Old recordings fill a short id up with zeros.
bool has_id(const ElfFile& file, const std::string& id) {
  const std::string own = file.build_id();
  return id.starts_with(own) && id.find_first_not_of('0', own.size()) == std::string::npos;
}

std::unique_ptr<ElfFile> own_vdso() {
  const auto* start = reinterpret_cast<const char*>(getauxval(AT_SYSINFO_EHDR));  // NOLINT(performance-no-int-to-ptr)
  if (start == nullptr || start[EI_CLASS] != ELFCLASS64) return nullptr;
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(start);
  Column<char> bytes;
  bytes.append(start, header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize);
  return ElfFile::from_bytes(std::move(bytes));
}

}  // namespace

std::string build_id_cache_path(const std::string& build_id, std::string_view kind) {
  if (build_id.empty()) return {};
  return fmt::format("{}/{}/{}", from_environment("PERF_BUILDID_DIR", from_environment("HOME") + "/.debug"),
                     split_id(build_id), kind);
}

Binary::Binary(std::string path, std::string build_id, std::string root, Origin origin)
    : path_(std::move(path)), build_id_(std::move(build_id)), root_(std::move(root)), origin_(std::move(origin)) {}
Binary::~Binary() = default;

const ElfFile* Binary::file() {
  if (!std::exchange(has_sought_file_, true)) file_ = find_file();
  return file_.get();
}

const ElfFile* Binary::debug_file() {
  if (!std::exchange(has_sought_debug_file_, true) && file() != nullptr) debug_file_ = find_debug_file();
  return debug_file_ ? debug_file_.get() : file();
}

UnwindTable& Binary::make_unwind_table() { return *(unwind_table_ = std::make_unique<UnwindTable>(*this)); }

std::unique_ptr<ElfFile> Binary::find_file() {
  const auto fits = [&](const std::unique_ptr<ElfFile>& file) {
    return file && (build_id_.empty() ? origin_.suits(*file) : has_id(*file, build_id_));
  };
  const bool is_vdso = path_ == "[vdso]";
  std::unique_ptr<ElfFile> file = is_vdso ? (root_.empty() ? own_vdso() : nullptr) : ElfFile::open(root_ + path_);
  // The files below a root are copies, which whoever gave it vouches for.
  const bool needs_evidence = build_id_.empty() && root_.empty();
  if (fits(file) && (!needs_evidence || (is_vdso ? origin_.system.may_be_running() : origin_.may_be_at(path_, *file))))
    return file;
  has_other_build_ = file != nullptr;
  if (!root_.empty() && fits(file = ElfFile::open(fmt::format("{}/{}", root_, base_name(path_))))) return file;
  if (fits(file = ElfFile::open(build_id_cache_path(build_id_, is_vdso ? "vdso" : "elf")))) return file;
  return debug_file_with(build_id_);
}

std::unique_ptr<ElfFile> Binary::debug_file_with(const std::string& id) {
  if (id.empty()) return nullptr;
  const std::string downloads =
      from_environment("XDG_CACHE_HOME", from_environment("HOME") + "/.cache") + "/debuginfod_client";
  for (const std::string& path :
       {fmt::format("{}/usr/lib/debug/{}.debug", root_, split_id(id)), build_id_cache_path(id, "debug"),
        fmt::format("{}/{}/debuginfo", from_environment("DEBUGINFOD_CACHE_PATH", downloads), id)}) {
    if (std::unique_ptr<ElfFile> file = ElfFile::open(path); file && has_id(*file, id)) return file;
  }
  return nullptr;
}

std::unique_ptr<ElfFile> Binary::find_debug_file() {
  debug_path_ = root_ + path_;
  if (file_->section(".debug_info") != nullptr) return nullptr;
  const std::string id = file_->build_id();
  if (std::unique_ptr<ElfFile> file = debug_file_with(id)) {
    debug_path_ = fmt::format("{}/usr/lib/debug/{}", root_, split_id(id));
    return file;
  }
  GElf_Word checksum = 0;
  const char* link = dwelf_elf_gnu_debuglink(file_->handle(), &checksum);
  if (link == nullptr) return nullptr;
  for (const std::string& folder :
       {folder_of(path_), folder_of(path_) + ".debug/", "/usr/lib/debug" + folder_of(path_), std::string("/")}) {
    std::unique_ptr<ElfFile> file = ElfFile::open(debug_path_ = root_ + folder + link);
    const auto has_checksum = [&] {
      return crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(file->bytes().data()), file->bytes().size()) ==
             checksum;
    };
    if (file && (id.empty() ? has_checksum() : has_id(*file, id))) return file;
  }
  return nullptr;
}

std::unique_ptr<ElfFile> Binary::open_shared_debug_file() {
  const ElfFile::Section* link = debug_file() == nullptr ? nullptr : debug_file()->section(".gnu_debugaltlink");
  if (link == nullptr) return nullptr;
  std::string_view id = link->bytes();
  const std::string path(take_until(id, '\0'));
  std::unique_ptr<ElfFile> file = ElfFile::open((path.starts_with('/') ? root_ : folder_of(debug_path_)) + path);
  return file && has_id(*file, in_hex(id)) ? std::move(file) : debug_file_with(in_hex(id));
}

}  // namespace profkit
