#include "libanalysis/diff/inlined_frames.h"

#include <fmt/format.h>

#include <map>

#include "libanalysis/passes/pass.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/text_map.h"

namespace profkit {
namespace {

/// The names of a graph's functions, as far as they were inlined or called.
struct InlinedNames {
  explicit InlinedNames(const Profile& run) {
    if (run.graph() == nullptr) return;
    FunctionSet is_called(run.symbols.functions().size());
    FunctionSet is_inlined(is_called.size());
    for (const Node& node : run.graph()->nodes) (node.is_inlined() ? is_inlined : is_called)[node.function] = true;
    for (const FunctionId id : is_called.ids()) {
      if (is_called[id] || is_inlined[id]) all.insert(run.symbols.name(id));
      if (is_inlined[id] && !is_called[id])
        only_inlined[run.symbols.functions()[id].object].push_back(run.symbols.name(id));
    }
  }

  TextSet all;
  std::map<ObjectId, std::vector<std::string_view>> only_inlined;
};

/// A converted profile can have the frames without their mark, and a new build other ones. Names tell.
bool lacks_frames_of(std::string_view object, const std::vector<std::string_view>& inlined, const Profile& other,
                     const InlinedNames& its) {
  const auto is_same_object = [&](std::string_view path) { return base_name(path) == base_name(object); };
  const auto& objects = other.symbols.objects;
  // A program that was built under another name has none of its own.
  const bool has_object = std::any_of(objects.begin(), objects.end(), is_same_object);
  for (const auto& [id, names] : its.only_inlined) {
    if (is_same_object(objects[id])) return false;
  }
  const auto known = static_cast<std::size_t>(
      std::count_if(inlined.begin(), inlined.end(), [&](std::string_view name) { return its.all.contains(name); }));
  return other.graph() != nullptr && (has_object ? 2 * known < inlined.size() : known == 0);
}

}  // namespace

void even_out_inlined_frames(std::span<Profile> runs, std::span<HeldLog> logs) {
  const auto has_inlined = [](const Profile& run) {
    return run.graph() != nullptr &&
           std::any_of(run.graph()->nodes.begin(), run.graph()->nodes.end(), std::mem_fn(&Node::is_inlined));
  };
  if (std::none_of(runs.begin(), runs.end(), has_inlined)) return;

  const std::vector<InlinedNames> names(runs.begin(), runs.end());
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const Symbols& symbols = runs[run].symbols;
    Column<bool, ObjectId> is_uneven(symbols.objects.size());
    for (const auto& [object, inlined] : names[run].only_inlined) {
      for (std::size_t other = 0; other < runs.size(); ++other)
        is_uneven[object] |= lacks_frames_of(symbols.objects[object], inlined, runs[other], names[other]);
      if (is_uneven[object])
        logs[run].note(
            fmt::format("the inlined frames of {} are left out, as not every run has them", symbols.objects[object]));
    }
    if (!has_any(is_uneven)) continue;
    SpliceInlined plan;
    for (const Function& function : symbols.functions()) plan.spared.push_back(!is_uneven[function.object]);
    run_passes(runs[run], {{"--hide-inlined", [plan](const PassInput& /*input*/) { return plan; }}});
  }
}

}  // namespace profkit
