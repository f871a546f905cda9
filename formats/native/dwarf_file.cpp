#include "formats/native/dwarf_file.h"

#include "formats/native/debug_cache.h"

namespace profkit {

DwarfFile::DwarfFile(Binary& binary) {
  const ElfFile* const file = binary.debug_file();
  if (file == nullptr || !file->has_debug_info()) return;
  own_ = unpacked(*file);
  if (std::unique_ptr<ElfFile> shared = binary.open_shared_debug_file())
    shared_ = unpacked(*kept_.emplace_back(std::move(shared)));
}

const ElfFile* DwarfFile::unpacked(const ElfFile& file) {
  const DebugCacheEntry entry(file);
  std::unique_ptr<ElfFile> result = entry.find();
  if (!result) {
    result = file.unpacked({".debug_info", ".debug_abbrev", ".debug_str", ".debug_str_offsets", ".debug_line",
                            ".debug_line_str", ".debug_addr", ".debug_ranges", ".debug_rnglists"});
    if (!result) return &file;
    entry.keep(*result);
  }
  file.release_pages();
  return kept_.emplace_back(std::move(result)).get();
}

std::size_t DwarfFile::size() const {
  const ElfFile::Section* const entries = own_ == nullptr ? nullptr : own_->section(".debug_info");
  return entries == nullptr ? 0 : entries->bytes().size();
}

DwarfFile::Handles DwarfFile::open() const {
  Handles handles;
  if (own_ != nullptr) handles.own.reset(dwarf_begin_elf(own_->handle(), DWARF_C_READ, nullptr));
  if (shared_ == nullptr || !handles.own) return handles;
  handles.shared.reset(dwarf_begin_elf(shared_->handle(), DWARF_C_READ, nullptr));
  dwarf_setalt(handles.own.get(), handles.shared.get());
  return handles;
}

}  // namespace profkit
