#include "formats/native/address_frames.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include "formats/common/jit_symbol.h"
#include "libanalysis/support/parallel.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

/// The addresses whose names come from one place.
struct AddressGroup {
  Code* code = nullptr;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> members{};  // the address to look up, and its index
  Locations locations{};
};

std::vector<AddressGroup> group_by_code(std::span<const CodeAddress> addresses) {
  std::vector<AddressGroup> groups;
  absl::flat_hash_map<const void*, std::size_t> numbers;
  for (std::uint32_t index = 0; index < addresses.size(); ++index) {
    const auto& [code, address, is_return, mapping] = addresses[index];
    const bool is_module = code != nullptr && code->kind == Code::Kind::module;  // all are in one list
    const auto [known, is_new] =
        numbers.try_emplace(is_module ? static_cast<const void*>(&groups) : code, groups.size());
    AddressGroup& group = is_new ? groups.emplace_back(AddressGroup{code}) : groups[known->second];
    group.members.emplace_back(address - (is_return ? 1 : 0), index);
  }
  std::stable_sort(groups.begin(), groups.end(),
                   [](const AddressGroup& a, const AddressGroup& b) { return a.members.size() > b.members.size(); });
  return groups;
}

template <typename NameOf>
Locations locations_named(std::span<const std::uint64_t> addresses, NameOf name_of) {
  Locations locations;
  for (const std::uint64_t address : addresses) {
    locations.frames.push_back({locations.strings.intern(name_of(address))});
    locations.end_address();
  }
  return locations;
}

Locations locate(Code* code, std::span<const std::uint64_t> addresses, const Kernel& kernel,
                 const ReadOptions& options) {
  if (code == nullptr) return locations_named(addresses, [](std::uint64_t) { return ""; });
  if (code->kind == Code::Kind::named || code->kind == Code::Kind::label)
    return locations_named(addresses, [&](std::uint64_t) { return code->path(); });
  if (!options.symbolizes) return locations_named(addresses, [](std::uint64_t at) { return fmt::format("{:#x}", at); });
  if (code->dump) return code->dump->locate(addresses);
  if (code->kind == Code::Kind::file) return symbolize(*code, addresses, options.inlines, code->address_kind);
  if (code->kind == Code::Kind::run_time) return symbolize_run_time_code(code->root() + code->path(), addresses);
  return symbolize_kernel(kernel, addresses, code->kind == Code::Kind::module);
}

bool is_program(const Code* code) {
  return code != nullptr && code->kind == Code::Kind::file && !contains(base_name(code->path()), ".so") &&
         !code->path().starts_with('[');
}

/// Turns one group's locations into the profile's frames.
class FrameMaker {
 public:
  FrameMaker(Symbols& symbols, ScriptNames& scripts, const Locations& locations, const ReadOptions& options)
      : symbols_(symbols), scripts_(scripts), locations_(locations), options_(options) {}

  void add(const CodeAddress& at, std::span<const Locations::Frame> places, Column<FrameId>& frames) {
    const AddressSpace::Region* const region = at.code == nullptr ? nullptr : at.code->first_region_with(at.address);
    if (at.code != code_ || region != region_ || at.mapping != given_mapping_) use(at, region);
    for (const Locations::Frame& place : places) {
      Frame frame{.function = function_of(place), .inlined = &place != places.data()};
      if (options_.detail.positions) {
        frame.mapping = mapping_;
        frame.position = {symbols_.files.intern(locations_.strings[place.line_file]), place.line, at.address};
      }
      if (frame != last_frame_) last_id_ = symbols_.frames.intern(*(last_frame_ = frame));
      frames.push_back(last_id_);
    }
  }

 private:
  /// Addresses are within their object, so that all processes share them.
  void use(const CodeAddress& at, const AddressSpace::Region* region) {
    code_ = at.code;
    region_ = region;
    given_mapping_ = at.mapping;
    object_ = symbols_.objects.intern(code_->path());
    Mapping mapping{
        .object = object_, .build_id = symbols_.strings.intern(code_->build_id()), .limit = ~std::uint64_t{0}};
    if (at.mapping != MappingId::none) mapping = symbols_.mappings[at.mapping];
    mapping.has_functions = locations_.problem.empty() && options_.symbolizes;
    if (region != nullptr) {
      mapping.start = region->start;
      mapping.limit = region->end;
      mapping.file_offset = region->file_offset;
    }
    mapping_ = symbols_.mappings.intern(mapping);
  }

  FunctionId function_of(const Locations::Frame& place) {
    const auto [known, is_new] = functions_.try_emplace({object_, place.name, place.file});
    if (!is_new) return known->second;

    const std::string_view name = locations_.strings[place.name];
    FunctionDetails details{symbols_.strings.intern(locations_.strings[place.linkage_name]), place.first_line};
    details.nameless = name.empty() || name.starts_with("0x");
    if (code_ != nullptr && code_->kind == Code::Kind::named) details.kind = FunctionKind::kernel;
    if (code_ != nullptr && code_->kind == Code::Kind::label) details.kind = FunctionKind::label;
    if (code_ != nullptr && is_run_time_code(code_->path())) {
      details.kind = FunctionKind::interpreted;
      if (std::optional<FrameText> script = read_jit_symbol(name)) {
        script->function.object = code_->path();
        return known->second = scripts_.intern(*script);
      }
    }
    return known->second = symbols_.intern_function({object_, symbols_.files.intern(locations_.strings[place.file]),
                                                     symbols_.strings.intern(name.empty() ? kNoSymbol : name)},
                                                    details);
  }

  Symbols& symbols_;
  ScriptNames& scripts_;
  const Locations& locations_;
  const ReadOptions& options_;
  const Code* code_ = nullptr;
  const AddressSpace::Region* region_ = nullptr;
  ObjectId object_{};
  MappingId given_mapping_{}, mapping_{};
  std::optional<Frame> last_frame_;
  FrameId last_id_{};
  absl::flat_hash_map<std::tuple<ObjectId, StringId, StringId>, FunctionId> functions_;
};

}  // namespace

AddressFrames::AddressFrames(Symbols& symbols, std::span<const CodeAddress> addresses, const ReadOptions& options,
                             const Kernel& kernel)
    : scripts_(symbols), frames_of_(addresses.size()) {
  std::vector<AddressGroup> groups = group_by_code(addresses);
  const auto read = [&](std::size_t number) {
    AddressGroup& group = groups[number];
    std::sort(group.members.begin(), group.members.end());
    std::vector<std::uint64_t> sorted;
    for (const auto& [address, index] : group.members) sorted.push_back(address);
    group.locations = locate(group.code, sorted, kernel, options);
  };
  for_each_index(groups.size(), read, {}, options.threads);

  // pprof takes the first mapping for the main program.
  std::stable_partition(groups.begin(), groups.end(), [](const AddressGroup& group) { return is_program(group.code); });
  for (const AddressGroup& group : groups) {
    if (!group.locations.problem.empty()) problems[group.locations.problem].push_back(group.code->path());
    FrameMaker maker(symbols, scripts_, group.locations, options);
    for (std::size_t member = 0; member < group.members.size(); ++member) {
      const std::uint32_t index = group.members[member].second;
      const auto first = static_cast<std::uint32_t>(frames_.size());
      maker.add(addresses[index], group.locations.frames_at(member), frames_);
      frames_of_[index] = {frames_[first], first + 1, static_cast<std::uint32_t>(frames_.size())};
    }
  }
}

std::string list_of_paths(std::vector<std::string> paths) {
  constexpr std::size_t kListed = 5;
  const std::string others = paths.size() > kListed ? fmt::format(" and {} more", paths.size() - kListed) : "";
  paths.resize(std::min(paths.size(), kListed));
  return join(paths, ", ") + others;
}

}  // namespace profkit
