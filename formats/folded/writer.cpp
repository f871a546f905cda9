#include <fmt/core.h>

#include "formats/folded/folded.h"
#include "formats/views.h"
#include "libanalysis/support/text.h"

namespace profkit::folded {
namespace {

/// The names that the file will hold, numbered in sorted order.
class Names {
 public:
  Names(const Profile& profile, Log& log) {
    const Symbols& symbols = profile.symbols;
    for (const FunctionId function : symbols.functions().ids()) {
      // The format has no objects, yet for code without symbols the object is all that is known.
      const std::string_view object = base_name(symbols.object(function));
      if (symbols.name(function) == "[unknown]" && !object.empty()) {
        of_function_.push_back(add(object.starts_with('[') ? object : fmt::format("[{}]", object), log));
      } else {
        of_function_.push_back(add(symbols.name(function), log));
      }
    }
    for (const LabelSetId labels : symbols.label_sets.ids()) {
      const std::optional<Label> command = symbols.find_label(labels, kCommandLabel);
      of_labels_.push_back(command ? std::optional(add(symbols.strings[command->text], log)) : std::nullopt);
    }
    sorted_.assign(texts_.begin(), texts_.end());
    std::sort(sorted_.begin(), sorted_.end());
    rank_.resize(texts_.size());
    for (std::size_t rank = 0; rank < sorted_.size(); ++rank) {
      rank_[texts_.intern(sorted_[rank])] = static_cast<FrameId>(rank);
    }
  }

  FrameId of(FunctionId function) const { return rank_[of_function_[function]]; }
  std::optional<FrameId> of(LabelSetId labels) const {
    return of_labels_[labels] ? std::optional(rank_[*of_labels_[labels]]) : std::nullopt;
  }
  std::string_view text(FrameId rank) const { return sorted_[row_of(rank)]; }

 private:
  StringId add(std::string_view name, Log& log) {
    // The format has no escapes.
    const StringId id = texts_.intern(replace_each(replace_each(or_unknown(trim(name)), ";", ':'), "\r\n", ' '));
    if (row_of(id) == originals_.size()) originals_.emplace_back(name);
    if (originals_[row_of(id)] != name && !std::exchange(has_warned_, true)) {
      log.warn(
          fmt::format("{} and {} become one name in folded stacks", excerpt(originals_[row_of(id)]), excerpt(name)));
    }
    return id;
  }

  InternTable<std::string_view, StringId> texts_;
  std::vector<std::string> originals_;
  Column<StringId, FunctionId> of_function_;
  Column<std::optional<StringId>, LabelSetId> of_labels_;
  std::vector<std::string_view> sorted_;
  Column<FrameId, StringId> rank_;
  bool has_warned_ = false;
};

/// Stacks of names, with the command as their root. Their "frames" are ranks of Names.
struct NameTree {
  StackTable table;
  CostMatrix costs;
};

NameTree build_tree(const Profile& profile, const Names& names, const std::vector<Metric>& metrics) {
  const auto& [table, samples] = *profile.stacks();
  Column<FrameId, FrameId> name_of;
  for (const Frame& frame : profile.symbols.frames) name_of.push_back(names.of(frame.function));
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
    const StackId root = command ? builder.push(StackId::none, *command) : StackId::none;
    StackId stack = samples[row].stack;
    for (; stack != StackId::none && (copies[stack].stack == StackId::none || copies[stack].root != root);
         stack = table[stack].parent) {
      missing.push_back(stack);
    }
    StackId copy = stack == StackId::none ? root : copies[stack].stack;
    for (; !missing.empty(); missing.pop_back()) {
      copy = builder.push(copy, name_of[table[missing.back()].frame]);
      copies[missing.back()] = {root, copy};
    }
    costs.resize(builder.table().size());
    add_costs(costs[copy], own);
  }
  return {std::move(builder).finish(), std::move(costs)};
}

}  // namespace

void write(const Profile& profile, Output& output, const WriteOptions& options) {
  const Names names(profile, *options.log);
  const NameTree tree = build_tree(profile, names, shown_metrics(profile, options));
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
