#include "formats/native/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include <atomic>
#include <bit>
#include <cstring>

#include "libanalysis/support/parallel.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

void start_libelf() { [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT); }

bool unpack(std::uint32_t method, std::string_view packed, std::span<char> out) {
  if (method != ELFCOMPRESS_ZLIB)
    return ZSTD_decompress(out.data(), out.size(), packed.data(), packed.size()) == out.size();
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_ZLIB;
  state->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(packed.data()));
  state->avail_in = static_cast<std::uint32_t>(packed.size());
  state->next_out = reinterpret_cast<std::uint8_t*>(out.data());
  state->avail_out = static_cast<std::uint32_t>(out.size());
  return isal_inflate_stateless(state.get()) == ISAL_DECOMP_OK && state->avail_out == 0;
}

}  // namespace

std::string_view ElfFile::Section::bytes() const {
  const Elf_Data* data = elf_rawdata(handle, nullptr);
  return data == nullptr || data->d_buf == nullptr
             ? ""
             : std::string_view(static_cast<const char*>(data->d_buf), data->d_size);
}

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path) {
  start_libelf();
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  Elf* elf = elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
  elf_cntl(elf, ELF_C_FDDONE);  // a recording can have more binaries than we may have descriptors
  close(descriptor);
  std::unique_ptr<ElfFile> file(new ElfFile(elf, {}));
  const bool is_mapped = elf_rawfile(elf, nullptr) != nullptr;
  return is_mapped && elf_kind(elf) == ELF_K_ELF ? std::move(file) : nullptr;
}

std::unique_ptr<ElfFile> ElfFile::from_bytes(Column<char> bytes) {
  start_libelf();
  Elf* elf = elf_memory(bytes.begin(), bytes.size());
  std::unique_ptr<ElfFile> file(new ElfFile(elf, std::move(bytes)));
  return elf_kind(elf) == ELF_K_ELF ? std::move(file) : nullptr;
}

ElfFile::ElfFile(Elf* elf, Column<char> bytes) : elf_(elf), bytes_(std::move(bytes)) {
  std::size_t names = 0;
  if (elf_kind(elf) != ELF_K_ELF || elf_getshdrstrndx(elf, &names) != 0) return;
  for (Elf_Scn* handle = nullptr; (handle = elf_nextscn(elf, handle)) != nullptr;) {
    GElf_Shdr header{};
    gelf_getshdr(handle, &header);
    const char* name = elf_strptr(elf, names, header.sh_name);
    sections_.push_back({name == nullptr ? "" : name, header, handle});
  }
  GElf_Phdr segment{};
  for (int index = 0; gelf_getphdr(elf, index, &segment) != nullptr; ++index) {
    if (segment.p_type == PT_LOAD) segments_.push_back(segment);
  }
  const auto lacks_code = [](const GElf_Phdr& own) { return (own.p_flags & PF_X) != 0 && own.p_filesz < own.p_memsz; };
  if (section(".text") == nullptr && std::any_of(segments_.begin(), segments_.end(), lacks_code)) restore_offsets();
}

/// A debug file has the segments' addresses but not their offsets. Linkers put each at the first that suits its
/// address.
void ElfFile::restore_offsets() {
  std::uint64_t end = 0;
  for (GElf_Phdr& segment : segments_) {
    segment.p_offset = end + (segment.p_vaddr - end) % std::max<std::uint64_t>(segment.p_align, 1);
    segment.p_filesz = segment.p_memsz;
    end = segment.p_offset + segment.p_filesz;
  }
}

int ElfFile::machine() const {
  GElf_Ehdr header{};
  return gelf_getehdr(elf_, &header) != nullptr ? header.e_machine : EM_NONE;
}

std::uint64_t ElfFile::entry() const {
  GElf_Ehdr header{};
  return gelf_getehdr(elf_, &header) != nullptr ? header.e_entry : 0;
}

std::string_view ElfFile::bytes() const {
  std::size_t size = 0;
  const char* start = elf_rawfile(elf_, &size);
  return {start, size};
}

void ElfFile::release_pages() const {
  const std::string_view mapped = bytes();
  if (bytes_.empty()) madvise(const_cast<char*>(mapped.data()), mapped.size(), MADV_DONTNEED);
}

std::string ElfFile::build_id() const {
  const void* id = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf_, &id);
  return size <= 0 ? "" : in_hex({static_cast<const char*>(id), static_cast<std::size_t>(size)});
}

const ElfFile::Section* ElfFile::section(std::string_view name) const {
  const auto found =
      std::find_if(sections_.begin(), sections_.end(), [&](const Section& each) { return each.name == name; });
  return found == sections_.end() || found->header.sh_type == SHT_NOBITS ? nullptr : &*found;
}

std::optional<std::uint64_t> ElfFile::address_at(std::uint64_t offset) const {
  for (const GElf_Phdr& segment : segments_) {
    if (offset - segment.p_offset < segment.p_filesz) return offset - segment.p_offset + segment.p_vaddr;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> ElfFile::linked_address(std::uint64_t address, AddressKind kind) const {
  if (kind == AddressKind::offset) return address_at(address);
  if (kind == AddressKind::relative && !segments_.empty()) address += segments_.front().p_vaddr;
  const auto has_it = [&](const GElf_Phdr& own) {
    return (own.p_flags & PF_X) != 0 && address - own.p_vaddr < own.p_memsz;
  };
  return std::any_of(segments_.begin(), segments_.end(), has_it) ? std::optional(address) : std::nullopt;
}

std::string_view ElfFile::code_at(std::uint64_t address) const {
  for (const Section& own : sections_) {
    if ((own.header.sh_flags & SHF_EXECINSTR) == 0 || !own.holds(address)) continue;
    return own.bytes().substr(std::min<std::size_t>(address - own.header.sh_addr, own.bytes().size()));
  }
  return {};
}

std::unique_ptr<ElfFile> ElfFile::unpacked(std::initializer_list<std::string_view> wanted) const {
  constexpr std::uint64_t kLargest = std::uint64_t{4} << 30;
  constexpr std::uint64_t kHighestRatio = 1032;  // deflate's
  const Elf64_Ehdr* own_header = elf64_getehdr(elf_);
  if (own_header == nullptr || own_header->e_ident[EI_DATA] != ELFDATA2LSB ||
      std::endian::native != std::endian::little)
    return nullptr;
  struct Part {
    std::string_view bytes;
    std::uint32_t method = 0;
  };
  std::vector<Part> parts;
  std::vector<Elf64_Shdr> headers(1);
  std::string names(1, '\0');
  std::uint64_t size = sizeof(Elf64_Ehdr);
  const auto add_header = [&](std::string_view name, std::uint32_t type, std::uint64_t length) {
    headers.push_back(
        {.sh_name = static_cast<std::uint32_t>(names.size()), .sh_type = type, .sh_offset = size, .sh_size = length});
    names.append(name) += '\0';
    size += (length + 7) / 8 * 8;
  };
  for (const std::string_view name : wanted) {
    const Section* found = section(name);
    if (found == nullptr) continue;
    Part& part = parts.emplace_back(Part{found->bytes()});
    Elf64_Chdr packing{.ch_size = part.bytes.size()};
    if ((found->header.sh_flags & SHF_COMPRESSED) != 0 && part.bytes.size() > sizeof(packing)) {
      std::memcpy(&packing, part.bytes.data(), sizeof(packing));
      part = {part.bytes.substr(sizeof(packing)), packing.ch_type};
    }
    if (packing.ch_size >= std::min(kLargest, kHighestRatio * (part.bytes.size() + 1))) return nullptr;
    add_header(name, SHT_PROGBITS, packing.ch_size);
  }
  if (std::all_of(parts.begin(), parts.end(), [](const Part& part) { return part.method == 0; })) return nullptr;
  add_header("", SHT_STRTAB, names.size() + 1);

  Elf64_Ehdr header = *own_header;
  header.e_phoff = header.e_phnum = 0;
  header.e_shoff = size;
  header.e_shnum = static_cast<Elf64_Half>(headers.size());
  header.e_shstrndx = static_cast<Elf64_Half>(headers.size() - 1);
  Column<char> image;
  char* const start = image.extend(size + headers.size() * sizeof(Elf64_Shdr));
  std::memcpy(start, &header, sizeof(header));
  std::memcpy(start + size, headers.data(), headers.size() * sizeof(Elf64_Shdr));
  names.copy(start + headers.back().sh_offset, names.size());
  std::atomic<bool> is_damaged = false;
  for_each_index(parts.size(), [&](std::size_t index) {
    const std::span<char> out(start + headers[index + 1].sh_offset, headers[index + 1].sh_size);
    if (parts[index].method == 0) {
      parts[index].bytes.copy(out.data(), out.size());
    } else if (!unpack(parts[index].method, parts[index].bytes, out)) {
      is_damaged = true;
    }
  });
  if (is_damaged) return nullptr;
  return from_bytes(std::move(image));
}

}  // namespace profkit
