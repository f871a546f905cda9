#include "formats/native/symbolizer.h"

#include "formats/native/elf_file.h"
#include "formats/native/source_map.h"

namespace profkit {
namespace {

std::string problem_with(Binary& binary) {
  if (binary.file() != nullptr) return {};
  if (!binary.was_replaced()) return "it is missing";
  if (!binary.build_id().empty()) return "the file there is another build than the recorded one";
  return "the file there is not the recorded one, or changed since; if it is the same build, give --symfs /";
}

void add_frames_at(const SourceMap::Place& place, const SourceMap& map, std::vector<Locations::Frame>& frames) {
  const auto first = static_cast<std::ptrdiff_t>(frames.size());
  SourceMap::Line line = place.line;
  const auto add = [&](std::uint32_t number) {
    const SourceMap::Function& function = map.functions[number];
    frames.push_back(
        {function.name, function.linkage_name, function.file, function.first_line, line.file, line.number});
  };
  for (std::uint32_t call = place.call; call != SourceMap::kNone; call = map.calls[call].outer) {
    add(map.calls[call].function);
    line = map.calls[call].line;
  }
  add(place.function);
  std::reverse(frames.begin() + first, frames.end());
}

}  // namespace

Locations symbolize(Binary& binary, std::span<const std::uint64_t> recorded, bool reads_debug_info, AddressKind kind) {
  const ElfFile* file = binary.file();
  const auto linked = [&](std::uint64_t address) {
    return file == nullptr ? std::nullopt : file->linked_address(address, kind);
  };
  std::vector<std::uint64_t> addresses;
  for (const std::uint64_t own : recorded) {
    if (const std::optional<std::uint64_t> address = linked(own)) addresses.push_back(*address);
  }
  if (!std::is_sorted(addresses.begin(), addresses.end())) std::sort(addresses.begin(), addresses.end());
  SourceMap map = addresses.empty() ? SourceMap() : map_source(binary, addresses, reads_debug_info);

  Locations result;
  result.problem = problem_with(binary);
  std::size_t index = 0;
  for (const std::uint64_t own : recorded) {
    if (const std::optional<std::uint64_t> address = linked(own)) {
      if (index == addresses.size() || addresses[index] != *address) index = index_in(addresses, *address);
      add_frames_at(map.places[index++], map, result.frames);
    } else {
      result.frames.emplace_back();
    }
    result.end_address();
  }
  if (!addresses.empty()) result.strings = std::move(map.strings);
  return result;
}

}  // namespace profkit
