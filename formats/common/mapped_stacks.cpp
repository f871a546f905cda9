#include "formats/common/mapped_stacks.h"

#include <fmt/format.h>

#include "libanalysis/support/text.h"

namespace profkit {
namespace {

std::optional<std::uint64_t> parse_address(std::string_view text) {
  constexpr int kHexadecimal = 16;
  take_prefix(text, "0x");
  return parse_integer<std::uint64_t>(text, kHexadecimal);
}

}  // namespace

std::span<Cost> MappedStacks::costs_of(std::span<const std::uint64_t> addresses) {
  require_sane_depth(addresses.size());
  path_.clear();
  for (auto address = addresses.rbegin(); address != addresses.rend(); ++address) {
    const auto [entry, is_new] = numbers_.try_emplace(*address, static_cast<FrameId>(addresses_.size()));
    if (is_new) addresses_.push_back(*address);
    path_.push_back(entry->second);
  }
  samples_.widen(collector.profile.metrics.stored.size());
  return samples_.add(stacks_.push_path(path_));
}

// 55d0a4a01000-55d0a4a02000 r-xp 00001000 fe:01 1234    /usr/bin/my app
//   00400000-00fcb000: /home/app (@2000) 3f2a...
void MappedStacks::read_mapping(std::string_view line) {
  line = trim(line);
  if (take_prefix(line, "build=")) return static_cast<void>(build_ = line);
  std::string_view range = take_word(line);
  take_suffix(range, ":");
  const std::optional<std::uint64_t> start = parse_address(take_until(range, '-'));
  const std::optional<std::uint64_t> limit = parse_address(range);
  if (!start || !limit) return;
  std::string_view rest = line;
  const std::string_view permissions = take_word(rest);
  Symbols& symbols = collector.profile.symbols;
  Mapping mapping{.start = *start, .limit = *limit};
  std::string path;
  if (!permissions.empty() && permissions.find_first_not_of("-rwxps") == std::string_view::npos) {
    if (!contains(permissions, "x")) return;
    mapping.file_offset = parse_address(take_word(rest)).value_or(0);
    take_word(rest);  // the device
    take_word(rest);  // the inode
    take_suffix(rest, " (deleted)");
    path = trim(rest);
  } else {
    path = take_word(line);
    std::string_view word = take_word(line);
    if (take_prefix(word, "(@") && take_suffix(word, ")")) {
      mapping.file_offset = parse_address(word).value_or(0);
      word = take_word(line);
    }
    mapping.build_id = symbols.strings.intern(word);
  }
  if (std::string_view end = path; take_prefix(end, "$build")) path = build_ + std::string(end);
  mapping.object = symbols.objects.intern(path);
  mappings_[mapping.limit] = symbols.mappings.intern(mapping);
}

MappingId MappedStacks::mapping_at(std::uint64_t address) {
  const auto found = mappings_.upper_bound(address);
  const bool is_inside = found != mappings_.end() && collector.profile.symbols.mappings[found->second].start <= address;
  return is_inside ? found->second : MappingId::none;
}

std::string_view MappedStacks::object_at(std::uint64_t address) {
  const Symbols& symbols = collector.profile.symbols;
  return symbols.objects[symbols.mappings[mapping_at(address)].object];
}

Profile MappedStacks::finish() && {
  Column<FrameId, FrameId> frames;
  for (const std::uint64_t in_process : addresses_) {
    const MappingId mapping = mapping_at(in_process);
    const std::uint64_t address = collector.profile.symbols.mappings[mapping].to_object(in_process);
    const std::string name = fmt::format("{:#x}", address);
    frames.push_back(
        collector.frame({.function = {name, object_at(in_process)}, .address = address, .mapping = mapping}));
  }
  const StackTable table = std::move(stacks_).finish();
  Column<StackId, StackId> stacks(1);
  for (const auto& [parent, frame] : std::span(table.begin() + 1, table.end()))
    stacks.push_back(collector.stacks.push(stacks[parent], frames[frame]));
  for (const std::size_t row : samples_.ids())
    add_costs(collector.costs_of(stacks[samples_[row]]), samples_.costs(row));
  return std::move(collector).finish();
}

}  // namespace profkit
