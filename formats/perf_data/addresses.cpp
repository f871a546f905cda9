#include "formats/perf_data/addresses.h"

#include <fmt/core.h>

#include "libanalysis/support/parallel.h"
#include "libanalysis/support/text.h"

namespace profkit::perf_data {

/// The addresses whose names come from one place.
struct Addresses::Group {
  Code* code = nullptr;
  std::vector<FrameId> members{};
  std::vector<std::uint64_t> offsets{};
  Locations locations{};
};

namespace {

Locations locate(Code* code, std::span<const std::uint64_t> offsets, const Kernel& kernel, bool reads_debug_info) {
  if (code == nullptr) return symbolize_run_time_code("", offsets);
  if (code->kind == Code::Kind::file) return symbolize(*code, offsets, reads_debug_info);
  if (code->kind == Code::Kind::run_time) return symbolize_run_time_code(code->root() + code->path(), offsets);
  return symbolize_kernel(kernel, offsets, code->kind == Code::Kind::module);
}

/// Turns one group's locations into the profile's frames.
class FrameMaker {
 public:
  FrameMaker(Symbols& symbols, const Locations& locations, bool has_positions)
      : symbols_(symbols), locations_(locations), has_positions_(has_positions) {}

  void add(const Code* code, std::uint64_t address, std::span<const Locations::Frame> places, Column<FrameId>& frames) {
    if (code != code_) use(code);
    for (const Locations::Frame& place : places) {
      Frame frame{.function = function_of(place), .inlined = &place != places.data()};
      if (has_positions_) {
        frame.mapping = mapping_;
        frame.position = {symbols_.files.intern(locations_.strings[place.line_file]), place.line, address};
      }
      frames.push_back(symbols_.frames.intern(frame));
    }
  }

 private:
  /// Addresses are offsets in the file, so that all processes share them.
  void use(const Code* code) {
    code_ = code;
    object_ = symbols_.objects.intern(code->path());
    mapping_ = symbols_.mappings.intern({.object = object_,
                                         .build_id = symbols_.strings.intern(code->build_id()),
                                         .limit = ~std::uint64_t{0},
                                         .has_functions = locations_.problem.empty()});
  }

  FunctionId function_of(const Locations::Frame& place) {
    const auto [known, is_new] = functions_.try_emplace({object_, place.name, place.file});
    if (!is_new) return known->second;
    const std::string_view name = locations_.strings[place.name];
    FunctionDetails details{symbols_.strings.intern(locations_.strings[place.linkage_name]), place.first_line};
    details.nameless = name.empty() || name.starts_with("0x");
    if (code_ != nullptr && (code_->kind == Code::Kind::run_time || base_name(code_->path()).starts_with("jitted-")))
      details.kind = FunctionKind::interpreted;
    return known->second = symbols_.intern_function({object_, symbols_.files.intern(locations_.strings[place.file]),
                                                     symbols_.strings.intern(name.empty() ? "[unknown]" : name)},
                                                    details);
  }

  Symbols& symbols_;
  const Locations& locations_;
  bool has_positions_;
  const Code* code_ = nullptr;
  ObjectId object_{};
  MappingId mapping_{};
  absl::flat_hash_map<std::tuple<ObjectId, StringId, StringId>, FunctionId> functions_;
};

}  // namespace

FrameId Addresses::intern(Code* code, std::uint64_t offset, bool is_return) {
  const auto [known, is_new] =
      numbers_.try_emplace({reinterpret_cast<std::uintptr_t>(code) + (is_return ? 1 : 0), offset});
  return is_new ? known->second = addresses_.push_back({code, offset, is_return}) : known->second;
}

std::vector<Addresses::Group> Addresses::groups() const {
  std::vector<Group> groups;
  absl::flat_hash_map<const void*, std::size_t> numbers;
  for (const FrameId id : addresses_.ids()) {
    Code* code = addresses_[id].code;
    const bool is_module = code != nullptr && code->kind == Code::Kind::module;  // all are in one list
    const auto [known, is_new] = numbers.try_emplace(is_module ? static_cast<const void*>(this) : code, groups.size());
    Group& group = is_new ? groups.emplace_back(Group{code}) : groups[known->second];
    group.members.push_back(id);
    group.offsets.push_back(addresses_[id].within_instruction());
  }
  std::stable_sort(groups.begin(), groups.end(),
                   [](const Group& a, const Group& b) { return a.members.size() > b.members.size(); });
  return groups;
}

Column<StackId, StackId> Addresses::resolve(Profile& profile, const Kernel& kernel, const ReadOptions& options,
                                            const Input& input) const {
  std::vector<Group> all = groups();
  for_each_index(
      all.size(),
      [&](std::size_t index) {
        Group& group = all[index];
        sort_unique(group.offsets);
        group.locations = locate(group.code, group.offsets, kernel, options.inlines);
      },
      {}, options.threads);

  Column<FrameId> frames;
  Column<std::array<std::uint32_t, 2>, FrameId> range_of(addresses_.size());
  std::map<std::string, std::vector<std::string>> problems;
  for (const Group& group : all) {
    if (group.code != nullptr && !group.locations.problem.empty())
      problems[group.locations.problem].push_back(group.code->path());
    FrameMaker maker(profile.symbols, group.locations, options.detail.positions);
    for (const FrameId id : group.members) {
      const Address& address = addresses_[id];
      const auto index = std::lower_bound(group.offsets.begin(), group.offsets.end(), address.within_instruction()) -
                         group.offsets.begin();
      range_of[id][0] = static_cast<std::uint32_t>(frames.size());
      maker.add(address.code, address.offset, group.locations.frames_at(static_cast<std::size_t>(index)), frames);
      range_of[id][1] = static_cast<std::uint32_t>(frames.size());
    }
  }
  for (auto& [problem, paths] : problems) {
    constexpr std::size_t kListed = 5;
    const std::string others = paths.size() > kListed ? fmt::format(" and {} more", paths.size() - kListed) : "";
    paths.resize(std::min(paths.size(), kListed));
    input.warn(0, fmt::format("no symbols for {}{}: {}", join(paths, ", "), others, problem));
  }

  return rewrite_stacks(*profile.stacks(), [&](StackTableBuilder& table, StackId parent, FrameId address) {
    for (std::uint32_t index = range_of[address][0]; index < range_of[address][1]; ++index)
      parent = table.push(parent, frames[index]);
    return parent;
  });
}

}  // namespace profkit::perf_data
