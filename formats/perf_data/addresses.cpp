#include "formats/perf_data/addresses.h"

#include <fmt/core.h>

#include <filesystem>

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

Locations locate(Code* code, std::span<const std::uint64_t> offsets, const Kernel& kernel, bool reads_debug_info) {
  if (code == nullptr) return symbolize_run_time_code("", offsets);
  if (code->kind == Code::Kind::file) return symbolize(*code, offsets, reads_debug_info);
  if (code->kind == Code::Kind::run_time) return symbolize_run_time_code(code->root() + code->path(), offsets);
  return symbolize_kernel(kernel, offsets, code->kind == Code::Kind::module);
}

bool may_have_changed(const Code& code, const Input& recording) {
  std::error_code error;
  return code.kind == Code::Kind::file && code.build_id().empty() && code.root().empty() && recording.is_plain_file() &&
         std::filesystem::last_write_time(code.path(), error) >
             std::filesystem::last_write_time(recording.name(), error);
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
      if (frame != last_frame_) last_id_ = symbols_.frames.intern(*(last_frame_ = frame));
      frames.push_back(last_id_);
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

  Column<FrameId> frames;
  struct Frames {
    FrameId outermost;
    std::uint32_t inlined, end;  // in `frames`
  };
  Column<Frames, FrameId> frames_of(addresses_.size());
  std::map<std::string, std::vector<std::string>> problems;
  for (const Group& group : all) {
    if (group.code != nullptr && !group.locations.problem.empty())
      problems["no symbols for {}: " + group.locations.problem].push_back(group.code->path());
    if (group.code != nullptr && may_have_changed(*group.code, input))
      problems["the symbols of {} may be wrong: the file changed after the recording, which has no build id for it"]
          .push_back(group.code->path());
    FrameMaker maker(profile.symbols, group.locations, options.detail.positions);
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
    input.warn(0, fmt::format(fmt::runtime(problem), join(paths, ", ") + others));
  }

  return rewrite_stacks(*profile.stacks(), [&](StackTableBuilder& table, StackId parent, FrameId address) {
    const Frames& own = frames_of[address];
    parent = table.push(parent, own.outermost);
    for (std::uint32_t index = own.inlined; index < own.end; ++index) parent = table.push(parent, frames[index]);
    return parent;
  });
}

}  // namespace profkit::perf_data
