#include "formats/perf_data/addresses.h"

#include <fmt/format.h>

#include "formats/common/jit_symbol.h"
#include "libanalysis/support/parallel.h"
#include "libanalysis/support/text.h"

namespace profkit::perf_data {

/// The addresses whose names come from one place.
struct Addresses::Group {
  Code* code = nullptr;
  std::vector<std::pair<std::uint64_t, FrameId>> members{};  // each with the offset to look up
  Locations locations{};
};

namespace {

Locations all_named(std::string_view name, std::size_t count) {
  Locations locations;
  for (std::size_t done = 0; done < count; ++done) {
    locations.frames.push_back({locations.strings.intern(name)});
    locations.end_address();
  }
  return locations;
}

Locations locate(Code* code, std::span<const std::uint64_t> offsets, const Kernel& kernel, bool reads_debug_info) {
  if (code == nullptr) return symbolize_run_time_code("", offsets);
  if (code->kind == Code::Kind::named) return all_named(code->path(), offsets.size());
  if (code->kind == Code::Kind::file) return symbolize(*code, offsets, reads_debug_info);
  if (code->kind == Code::Kind::run_time) return symbolize_run_time_code(code->root() + code->path(), offsets);
  return symbolize_kernel(kernel, offsets, code->kind == Code::Kind::module);
}

bool is_program(const Code* code) {
  return code != nullptr && code->kind == Code::Kind::file && !contains(base_name(code->path()), ".so") &&
         !code->path().starts_with('[');
}

/// Turns one group's locations into the profile's frames.
class FrameMaker {
 public:
  FrameMaker(Symbols& symbols, ScriptNames& scripts, const Locations& locations, bool has_positions)
      : symbols_(symbols), scripts_(scripts), locations_(locations), has_positions_(has_positions) {}

  void add(const Code* code, std::uint64_t address, std::span<const Locations::Frame> places, Column<FrameId>& frames) {
    const AddressSpace::Region* const region = code == nullptr ? nullptr : code->first_region_with(address);
    if (code != code_ || region != region_) use(code, region);
    for (const Locations::Frame& place : places) {
      Frame frame{.function = function_of(place), .inlined = &place != places.data()};
      if (has_positions_) {
        frame.mapping = mapping_;
        frame.position = {symbols_.files.intern(locations_.strings[place.line_file]), place.line, address};
      }
      if (frame != last_frame_) last_id_ = symbols_.frames.intern(*(last_frame_ = frame));
      frames.push_back(last_id_);
    }
  }

 private:
  /// Addresses are offsets in the file, so that all processes share them.
  void use(const Code* code, const AddressSpace::Region* region) {
    code_ = code;
    region_ = region;
    object_ = symbols_.objects.intern(code->path());
    Mapping mapping{.object = object_,
                    .build_id = symbols_.strings.intern(code->build_id()),
                    .limit = ~std::uint64_t{0},
                    .has_functions = locations_.problem.empty()};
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
  bool has_positions_;
  const Code* code_ = nullptr;
  const AddressSpace::Region* region_ = nullptr;
  ObjectId object_{};
  MappingId mapping_{};
  std::optional<Frame> last_frame_;
  FrameId last_id_{};
  absl::flat_hash_map<std::tuple<ObjectId, StringId, StringId>, FunctionId> functions_;
};

}  // namespace

void Addresses::flush(StackTable& table) {
  const auto key = [&](std::size_t i) {
    return std::pair(reinterpret_cast<std::uintptr_t>(pending_[i].code) + (pending_[i].is_return ? 1 : 0),
                     pending_[i].offset);
  };
  StackRow* const rows = table.end() - pending_.size();
  for (const std::size_t i : pending_.ids()) {
    numbers_.prefetch(key(std::min(i + 8, pending_.size() - 1)));
    const auto [known, is_new] = numbers_.try_emplace(key(i));
    rows[i].frame = is_new ? known->second = addresses_.push_back(pending_[i]) : known->second;
  }
  pending_.clear();
}

std::vector<Addresses::Group> Addresses::groups() const {
  std::vector<Group> groups;
  absl::flat_hash_map<const void*, std::size_t> numbers;
  for (const FrameId id : addresses_.ids()) {
    Code* code = addresses_[id].code;
    const bool is_module = code != nullptr && code->kind == Code::Kind::module;  // all are in one list
    const auto [known, is_new] = numbers.try_emplace(is_module ? static_cast<const void*>(this) : code, groups.size());
    Group& group = is_new ? groups.emplace_back(Group{code}) : groups[known->second];
    group.members.emplace_back(addresses_[id].offset - (addresses_[id].is_return ? 1 : 0), id);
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
        std::sort(group.members.begin(), group.members.end());
        std::vector<std::uint64_t> offsets;
        for (const auto& [offset, id] : group.members) offsets.push_back(offset);
        group.locations = locate(group.code, offsets, kernel, options.inlines);
      },
      {}, options.threads);

  // pprof takes the first mapping for the main program.
  std::stable_partition(all.begin(), all.end(), [](const Group& group) { return is_program(group.code); });

  ScriptNames scripts(profile.symbols);
  Column<FrameId> frames;
  struct Frames {
    FrameId outermost;
    std::uint32_t inlined, end;  // in `frames`
  };
  Column<Frames, FrameId> frames_of(addresses_.size());
  std::map<std::string, std::vector<std::string>> problems;
  for (const Group& group : all) {
    if (group.code != nullptr && !group.locations.problem.empty())
      problems[group.locations.problem].push_back(group.code->path());
    FrameMaker maker(profile.symbols, scripts, group.locations, options.detail.positions);
    for (std::size_t index = 0; index < group.members.size(); ++index) {
      const FrameId id = group.members[index].second;
      const auto first = static_cast<std::uint32_t>(frames.size());
      maker.add(addresses_[id].code, addresses_[id].offset, group.locations.frames_at(index), frames);
      frames_of[id] = {frames[first], first + 1, static_cast<std::uint32_t>(frames.size())};
    }
  }
  for (auto& [problem, paths] : problems) {
    constexpr std::size_t kListed = 5;
    const std::string others = paths.size() > kListed ? fmt::format(" and {} more", paths.size() - kListed) : "";
    paths.resize(std::min(paths.size(), kListed));
    input.warn(0, fmt::format("no symbols for {}{}: {}", join(paths, ", "), others, problem));
  }

  const auto push_frames = [&](StackTableBuilder& table, StackId parent, FrameId address) {
    const Frames& own = frames_of[address];
    parent = table.push(parent, own.outermost);
    for (std::uint32_t index = own.inlined; index < own.end; ++index) parent = table.push(parent, frames[index]);
    return parent;
  };
  Column<StackId, StackId> new_ids = rewrite_stacks(*profile.stacks(), push_frames);
  scripts.shorten(profile.stacks()->table);
  return new_ids;
}

}  // namespace profkit::perf_data
