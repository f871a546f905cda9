#include "libanalysis/attribution/hidden_lines.h"

#include "libanalysis/support/buckets.h"

namespace profkit {

HiddenLines::HiddenLines(Profile& profile, const FileSet& hidden_files)
    : profile_(profile),
      graph_(*profile.graph()),
      hidden_files_(hidden_files),
      has_guess_(profile.symbols.functions().size()) {
  if (!has_any(hidden_files)) return;
  const auto& functions = profile.symbols.functions();
  // Where inlined frames are known, what remains is the compiler's own doubt. It gets no line.
  Column<bool, ObjectId> has_inlined_frames(profile.symbols.objects.size());
  for (const Node& node : graph_.nodes) has_inlined_frames[functions[node.function].object] |= node.is_inlined();

  const Buckets rows_of = self_rows_by_node(graph_);
  for (const NodeId node : graph_.nodes.ids()) {
    const FunctionId function = graph_.nodes[node].function;
    if (!has_inlined_frames[functions[function].object]) move_self_rows(rows_of[node], function);
  }
}

bool HiddenLines::is_hidden(FunctionId function, const Position& position) const {
  return is_in_other_file(position, profile_.symbols.functions()[function].file, hidden_files_);
}

void HiddenLines::move_self_rows(std::span<const std::uint32_t> rows, FunctionId function) {
  const FileId own_file = profile_.symbols.functions()[function].file;
  const auto is_own_line = [&](std::uint32_t row) {
    const Position& position = graph_.self[row].position;
    return position.file == own_file && position.line > 0;
  };
  const auto first_own = std::find_if(rows.begin(), rows.end(), is_own_line);
  if (first_own == rows.end()) return;

  std::uint32_t line = graph_.self[*first_own].position.line;
  for (const std::uint32_t row : rows) {
    Position& position = graph_.self[row].position;
    if (is_own_line(row)) line = position.line;
    if (!is_hidden(function, position)) continue;
    guesses_.try_emplace({function, position.file, position.line}, line);
    position = {own_file, line, position.address};
    has_guess_[function] = true;
  }
}

void HiddenLines::move(FunctionId function, Position& position) {
  if (!is_hidden(function, position)) return;
  const auto guess = guesses_.find({function, position.file, position.line});
  position = {profile_.symbols.functions()[function].file, guess == guesses_.end() ? 0 : guess->second,
              position.address};
}

void HiddenLines::move_the_rest() {
  if (!has_any(hidden_files_)) return;
  for (SelfCost& row : graph_.self) move(graph_.nodes[row.node].function, row.position);
  for (Arc& arc : graph_.arcs) move(graph_.nodes[arc.caller].function, arc.site);
  for (HiddenCost& row : profile_.hidden_costs) move(row.function, row.site);

  has_guess_.resize(profile_.symbols.functions().size());
  for (Node& node : graph_.nodes) node.has_guessed_lines |= has_guess_[node.function];
}

}  // namespace profkit
