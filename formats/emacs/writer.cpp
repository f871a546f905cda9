#include "formats/common/legend.h"
#include "formats/emacs/emacs.h"
#include "libanalysis/names/names.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/units.h"

namespace profkit::emacs {
namespace {

/// Always a symbol, since Emacs takes two equal strings for different functions.
std::string symbol_for(std::string_view name) {
  if (name == "nil" || name.empty()) return "\\\"" + std::string(name) + "\\\"";
  std::string symbol;
  for (const char c : name) {
    const bool could_be_number = symbol.empty() && (is_digit(c) || c == '-' || c == '+');
    if (could_be_number || static_cast<unsigned char>(c) <= ' ' || c == '\xc2' || contains("\"#'(),.;?[\\]`", {&c, 1}))
      symbol += '\\';
    symbol += c;
  }
  return symbol;
}

}  // namespace

void write(const Subject& subject, Output& out, const WriteOptions& /*options*/) {
  const Profile& profile = subject.profile;
  const Metric& metric = subject.metric();
  const Symbols& symbols = profile.symbols;
  // A stack is the key of a hash table, so those that are spelled alike must be one.
  InternTable<std::string_view, StringId> names;
  Column<FrameId, FrameId> name_of;
  for (const Frame& frame : symbols.frames)
    name_of.push_back(static_cast<FrameId>(names.intern(symbol_for(readable_name(symbols.view(frame.function))))));
  Stacks stacks = *profile.stacks();
  rewrite_stacks(stacks, [&](StackTableBuilder& table, StackId parent, FrameId frame) {
    return table.push(parent, name_of[frame]);
  });
  Column<Cost, StackId> costs(stacks.table.size());
  for (const std::size_t row : stacks.samples.ids()) {
    const Cost base = subject.is_diff() ? subject.metrics.front().of(stacks.samples.costs(row)) : 0;
    add_cost(costs[stacks.samples[row].stack], metric.of(stacks.samples.costs(row)) - base);
  }
  Column<std::uint32_t, StackId> depths(1);
  std::uint32_t deepest = 0;
  for (const StackRow& row : std::span(stacks.table.begin() + 1, stacks.table.end())) {
    const StackId stack = depths.push_back(depths[row.parent] + 1);
    if (costs[stack] != 0) deepest = std::max(deepest, depths[stack]);
  }

  const Unit* unit = find_unit(metric.unit);
  out << "\n[profiler-profile \"28.1\" " << (unit != nullptr && unit->dimension == Dimension::size ? "memory" : "cpu")
      << " #s(hash-table test equal data (";
  bool is_difference = subject.is_diff();
  for (const Sample& sample : stacks.samples) {
    const StackId stack = sample.stack;
    if (costs[stack] == 0) continue;
    is_difference |= costs[stack] < 0;
    out << "\n[";
    for (StackId at = stack; at != StackId::none; at = stacks.table[at].parent)
      out << names[static_cast<StringId>(stacks.table[at].frame)] << ' ';
    // Emacs needs vectors of one length, and takes one without nil for cut off.
    for (std::uint32_t depth = depths[stack]; depth < deepest; ++depth) out << "nil ";
    out << "nil] " << std::exchange(costs[stack], 0);
  }
  const std::int64_t seconds = profile.metadata.start_time / 1'000'000'000;
  out << ")) (" << (seconds >> 16) << ' ' << (seconds & 0xffff) << " 0 0) " << (is_difference ? "t" : "nil") << "]\n";
  // Emacs reads only the first form.
  if (!subject.is_diff()) out << '"' << Legend::of(profile, metric).text() << "\"\n";
}

}  // namespace profkit::emacs
