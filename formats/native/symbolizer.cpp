#include "formats/native/symbolizer.h"

#include <fmt/format.h>

#include <filesystem>

#include "formats/native/debug_info.h"
#include "formats/native/elf_symbols.h"
#include "formats/native/unwind_table.h"
#include "libanalysis/names/names.h"

namespace profkit {
namespace {

class Symbolizer {
 public:
  Symbolizer(Binary& binary, std::span<const std::uint64_t> addresses, bool reads_debug_info)
      : binary_(binary),
        addresses_(addresses),
        symbols_(binary, addresses),
        debug_(binary, reads_debug_info ? addresses : addresses.first(0)) {}

  void add(std::size_t index, Locations& out) {
    const std::size_t first = out.frames.size();
    const DebugInfo::Place place = index < debug_.places.size() ? debug_.places[index] : DebugInfo::Place{};
    Locations::Frame at{.line_file = path(place.file, place.folder, out), .line = place.line};
    for (std::uint32_t scope = place.scope; scope != DebugInfo::kNone; scope = debug_.scopes[scope].outer) {
      const DebugInfo::Scope& own = debug_.scopes[scope];
      out.frames.push_back(named({.file = path(own.file, own.folder, out),
                                  .first_line = own.first_line,
                                  .line_file = at.line_file,
                                  .line = at.line},
                                 own.name == nullptr ? "" : own.name, out));
      at = {.line_file = path(own.call_file, own.folder, out), .line = own.call_line};
    }
    if (out.frames.size() == first) out.frames.push_back(at);
    std::reverse(out.frames.begin() + static_cast<std::ptrdiff_t>(first), out.frames.end());
    name_outermost(index, out.frames[first], out);
  }

 private:
  void name_outermost(std::size_t index, Locations::Frame& frame, Locations& out) {
    const SymbolFinder::Symbol& symbol = symbols_[index];
    const bool is_sure = symbol.size > 0 && !symbol.name.empty();
    const std::optional<std::uint64_t> start =
        is_sure ? std::nullopt : binary_.unwind_table().function_start(addresses_[index]);
    // A symbol without a size does not reach into the next function.
    if (!symbol.name.empty() && start.value_or(0) <= symbol.start) {
      frame = named(frame, symbol.name, out);
    } else if (start && frame.name == StringId::none) {
      frame.name = out.strings.intern(fmt::format("{:#x}", *start));
    }
  }

  Locations::Frame named(Locations::Frame frame, std::string_view name, Locations& out) {
    const auto [known, is_new] = names_.try_emplace(name.data());
    if (is_new) known->second = {out.strings.intern(demangled(name)), out.strings.intern(name)};
    std::tie(frame.name, frame.linkage_name) = known->second;
    if (frame.name == frame.linkage_name) frame.linkage_name = StringId::none;
    return frame;
  }

  StringId path(const char* file, const char* folder, Locations& out) {
    if (file == nullptr) return StringId::none;
    const auto [known, is_new] = paths_.try_emplace(file);
    if (!is_new) return known->second;
    // A folder that is relative itself, as in a distribution's packages, is in the path already.
    const std::filesystem::path whole =
        folder != nullptr && folder[0] == '/' ? std::filesystem::path(folder) / file : file;
    return known->second = out.strings.intern(whole.lexically_normal().native());
  }

  Binary& binary_;
  std::span<const std::uint64_t> addresses_;
  ElfSymbols symbols_;
  DebugInfo debug_;
  absl::flat_hash_map<const void*, std::pair<StringId, StringId>> names_;
  absl::flat_hash_map<const void*, StringId> paths_;
};

}  // namespace

Locations symbolize(Binary& binary, std::span<const std::uint64_t> offsets, bool reads_debug_info) {
  Locations result;
  const ElfFile* file = binary.file();
  if (file == nullptr && !binary.was_replaced()) {
    result.problem = "it is missing";
  } else if (file == nullptr && binary.build_id().empty()) {
    result.problem =
        "the file there is not the recorded one, or changed since; if it is the same build, give --symfs /";
  } else if (file == nullptr) {
    result.problem = "the file there is another build than the recorded one";
  }
  std::vector<std::uint64_t> addresses;
  const auto address_at = [&](std::uint64_t offset) {
    return file == nullptr ? std::nullopt : file->address_at(offset);
  };
  for (const std::uint64_t offset : offsets) {
    if (const std::optional<std::uint64_t> address = address_at(offset)) addresses.push_back(*address);
  }
  if (!std::is_sorted(addresses.begin(), addresses.end())) std::sort(addresses.begin(), addresses.end());
  std::size_t index = 0;
  const std::unique_ptr<Symbolizer> symbolizer =
      addresses.empty() ? nullptr : std::make_unique<Symbolizer>(binary, addresses, reads_debug_info);
  for (const std::uint64_t offset : offsets) {
    if (const std::optional<std::uint64_t> address = address_at(offset)) {
      if (index == addresses.size() || addresses[index] != *address)
        index = static_cast<std::size_t>(std::lower_bound(addresses.begin(), addresses.end(), *address) -
                                         addresses.begin());
      symbolizer->add(index++, result);
    } else {
      result.frames.emplace_back();
    }
    result.end_address();
  }
  return result;
}

}  // namespace profkit
