#include <fmt/format.h>

#include "formats/common/frame_spelling.h"
#include "formats/common/legend.h"
#include "formats/folded/folded.h"
#include "libanalysis/names/names.h"
#include "libanalysis/support/text.h"

namespace profkit::folded {
namespace {

bool ends_in_number(std::string_view name) { return take_last_number(name, ' ').has_value(); }

/// The names that the file will hold, numbered in sorted order.
class Names {
 public:
  Names(const Profile& profile, Spelling spelling, Log& log) {
    const Symbols& symbols = profile.symbols;
    Column<std::optional<StringId>, FunctionId> of_function(symbols.functions().size());
    for (const Frame& frame : symbols.frames) {
      std::optional<StringId>& known = of_function[frame.function];
      if (!known || spelling.origin || spelling.place) known = add_frame(symbols, frame, spelling, log);
      of_frame_.push_back(*known);
    }
    for (const LabelSetId labels : symbols.label_sets.ids()) {
      const std::optional<Label> command = symbols.find_label(labels, kCommandLabel);
      of_labels_.push_back(command ? std::optional(texts_.intern(name_without_object({symbols.strings[command->text]})))
                                   : std::nullopt);
    }
    sorted_.assign(texts_.begin(), texts_.end());
    std::sort(sorted_.begin(), sorted_.end());
    rank_.resize(texts_.size());
    for (std::size_t rank = 0; rank < sorted_.size(); ++rank) {
      rank_[texts_.intern(sorted_[rank])] = static_cast<FrameId>(rank);
    }
  }

  /// Whether a reader would find a place, an object, a count or a comment in names that have none.
  bool could_mislead() const { return could_mislead_ && !has_fields_; }

  FrameId of(FrameId frame) const { return rank_[of_frame_[frame]]; }
  std::optional<FrameId> of(LabelSetId labels) const {
    return of_labels_[labels] ? std::optional(rank_[*of_labels_[labels]]) : std::nullopt;
  }
  std::string_view text(FrameId rank) const { return sorted_[row_of(rank)]; }

 private:
  StringId add_frame(const Symbols& symbols, const Frame& frame, Spelling spelling, Log& log) {
    const std::string_view name = symbols.name(frame.function);
    const std::string plain = name_without_object(symbols.view(frame.function));
    const StringId id =
        texts_.intern(spelling.origin || spelling.place ? spell_frame(symbols, frame, spelling) : plain);
    has_fields_ |= texts_[id] != plain;
    could_mislead_ |= read_frame(plain).function.name != plain || ends_in_number(plain) || is_comment(plain);
    if (row_of(id) == originals_.size()) originals_.push_back(name);
    if (originals_[row_of(id)] != name && !std::exchange(has_warned_, true)) {
      log.warn(
          fmt::format("{} and {} become one name in folded stacks", excerpt(originals_[row_of(id)]), excerpt(name)));
    }
    return id;
  }

  InternTable<std::string_view, StringId> texts_;
  std::vector<std::string_view> originals_;
  Column<StringId, FrameId> of_frame_;
  Column<std::optional<StringId>, LabelSetId> of_labels_;
  std::vector<std::string_view> sorted_;
  Column<FrameId, StringId> rank_;
  bool has_warned_ = false, has_fields_ = false, could_mislead_ = false;
};

/// Stacks of names, with the command as their root. Their "frames" are ranks of Names.
struct NameTree {
  StackTable table;
  CostMatrix costs;
  bool has_commands;  ///< On every stack.
};

NameTree build_tree(const Profile& profile, const Names& names, const std::vector<Metric>& metrics) {
  const StackTable& table = profile.stacks()->table;
  const CostTable<Sample>& samples = profile.stacks()->samples;
  Column<FrameId, FrameId> name_of;
  for (const FrameId frame : profile.symbols.frames.ids()) name_of.push_back(names.of(frame));
  bool has_commands = !samples.empty();
  StackTableBuilder builder;
  CostMatrix costs(metrics.size());
  std::vector<Cost> own(metrics.size());
  struct Copy {
    StackId root;
    StackId stack;
  };
  Column<Copy, StackId> copies(table.size());  // each stack's latest copy, and the root that it is under
  std::vector<StackId> missing;
  for (const std::size_t row : samples.ids()) {
    for (std::size_t column = 0; column < own.size(); ++column) own[column] = metrics[column].of(samples.costs(row));
    if (!any_cost(own)) continue;
    const std::optional<FrameId> command = names.of(samples[row].labels);
    has_commands &= command.has_value();
    const StackId root = command ? builder.push(StackId::none, *command) : StackId::none;
    const auto copy_of = [&](StackId stack) { return stack == StackId::none ? root : copies[stack].stack; };
    const auto is_copied = [&](StackId stack) {
      return copies[stack].stack != StackId::none && copies[stack].root == root;
    };
    copy_missing_rows(table, samples[row].stack, missing, is_copied, [&](StackId stack) {
      copies[stack] = {root, builder.push(copy_of(table[stack].parent), name_of[table[stack].frame])};
    });
    const StackId copy = copy_of(samples[row].stack);
    costs.resize(builder.table().size());
    add_costs(costs[copy], own);
  }
  return {std::move(builder).finish(), std::move(costs), has_commands};
}

}  // namespace

void write(const Subject& subject, Output& output, const WriteOptions& options) {
  const Profile& profile = subject.profile;
  const bool was_folded = profile.metadata.recorded_as == "folded";
  const Names names(profile, {.origin = was_folded, .place = options.lines.value_or(was_folded)}, *options.log);
  const std::vector<Metric> metrics = subject.metrics;
  const NameTree tree = build_tree(profile, names, metrics);

  Legend legend = Legend::of(profile, metrics.back());
  if (tree.has_commands) legend.set("root", "command");
  if (names.could_mislead()) legend.set("names", "whole");
  // With a count of 0 it also suits the tools that know no comments.
  if (metrics.size() == 1 && !legend.is_plain()) output << "# " << legend.text() << " 0\n";
  std::string line;
  const auto enter = [&](StackId stack) {
    line += names.text(tree.table[stack].frame);
    if (any_cost(tree.costs[stack])) {
      output << line;
      for (const Cost cost : tree.costs[stack]) output << ' ' << cost;
      output << '\n';
    }
    line += ';';
  };
  const auto leave = [&](StackId stack) { line.resize(line.size() - names.text(tree.table[stack].frame).size() - 1); };
  walk_stacks(tree.table, enter, leave, SiblingOrder::by_frame);
}

}  // namespace profkit::folded
