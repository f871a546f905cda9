#include "formats/pprof/drop_frames.h"

#include <fmt/format.h>

#include <algorithm>

#include "libanalysis/support/regex.h"
#include "libanalysis/support/text.h"

namespace profkit::pprof {
namespace {

/// The patterns are written for names without parameters, and without the dot that PowerPC puts in front.
std::string_view name_to_match(std::string_view name) {
  constexpr std::string_view kNamespace = "(anonymous namespace)";
  take_prefix(name, ".");
  for (std::size_t open = name.find('('); open != std::string_view::npos; open = name.find('(', open + 1)) {
    const bool is_operator = name.substr(0, open).ends_with("operator") && name.substr(open).starts_with("()");
    if (!is_operator && !name.substr(open).starts_with(kNamespace)) return name.substr(0, open);
  }
  return name;
}

FunctionSet dropped_functions(const Profile& profile) {
  const Metadata& metadata = profile.metadata;
  const Regex drop(fmt::format("^({})$", metadata.drop_frames));
  const Regex keep(fmt::format("^({})$", metadata.keep_frames));
  FunctionSet dropped;
  for (const FunctionId id : profile.symbols.functions().ids()) {
    const std::string_view name = name_to_match(profile.symbols.name(id));
    const bool is_kept = profile.symbols.details(id).nameless || (!metadata.keep_frames.empty() && keep.is_in(name));
    dropped.push_back(!is_kept && drop.is_in(name));
  }
  return dropped;
}

void cut_stacks(Profile& profile, const FunctionSet& dropped) {
  auto& [table, samples] = *profile.stacks();
  Column<bool, FrameId> matches;
  for (const Frame& frame : profile.symbols.frames) matches.push_back(dropped[frame.function]);
  enum class State : std::uint8_t { kept, only_matches, gone };
  Column<State, StackId> states(table.size());
  states[StackId::none] = State::only_matches;
  Column<StackId, StackId> last_kept;  // has it for the rows that are gone
  last_kept.extend(table.size());
  for (std::size_t row = 1; row < table.size(); ++row) {
    const auto stack = static_cast<StackId>(row);
    const auto [parent, frame] = table[stack];
    if (!matches[frame] && states[parent] != State::gone) continue;
    states[stack] = states[parent] == State::only_matches ? State::only_matches : State::gone;
    last_kept[stack] = states[parent] == State::gone ? last_kept[parent] : parent;
  }
  for (Sample& sample : samples) {
    if (states[sample.stack] == State::gone) sample.stack = last_kept[sample.stack];
  }
}

}  // namespace

void drop_frames(Profile& profile, const Input& input) {
  Metadata& metadata = profile.metadata;
  if (metadata.drop_frames.empty()) return;
  FunctionSet dropped;
  try {
    dropped = dropped_functions(profile);
  } catch (const Error& error) {
    return input.warn(0, fmt::format("like pprof, profkit ignores its bad drop_frames: {}", error.what()));
  }
  if (has_any(dropped)) cut_stacks(profile, dropped);

  // The patterns have done their work, unless pprof may yet find names for them to match.
  const auto ids = profile.symbols.functions().ids();
  for (const FunctionId id : ids) {
    if (profile.symbols.details(id).nameless) return;
  }
  metadata.drop_frames = metadata.keep_frames = "";
}

}  // namespace profkit::pprof
