#include "formats/requests/disassembly.h"

#include <fmt/format.h>

#include "formats/requests/source_files.h"
#include "libanalysis/support/text.h"

#ifdef PROFKIT_ELFUTILS
#include "formats/native/binaries.h"
#include "formats/native/listing.h"
#endif

namespace profkit {
namespace {

/// One function's instructions.
class InstructionLister {
 public:
  InstructionLister(const Profile& profile, std::span<const MetricColumn> columns, FunctionId function)
      : profile_(profile),
        symbols_(profile.symbols),
        function_(function),
        width_(columns.size()),
        costs_(address_costs(profile, columns, function)),
        jumps_(jump_counts(profile, function)) {}

  bool has_addresses() const { return !costs_.empty() && costs_.back().address != 0; }

  /// Returns what kept it from that, if anything.
  std::string list_from_binary(const view::Lines& wanted);

  /// Those that no instruction was found for.
  void list_bare_addresses() {
    for (const AddressCost& cost : costs_) {
      if (rows_.empty() || rows_.back().address != cost.address || !rows_.back().text.empty()) {
        rows_.push_back({.function = function_,
                         .address = cost.address,
                         .file = std::string(symbols_.files[cost.position.file]),
                         .line = cost.position.line,
                         .columns = std::vector<ColumnFigures>(width_)});
      }
      add(cost, rows_.back());
    }
  }

  std::vector<InstructionRow> finish() && { return std::move(rows_); }

 private:
  void add(const AddressCost& cost, InstructionRow& row) const {
    for (std::size_t column = 0; column < width_; ++column) row.columns[column].add(cost.columns[column]);
    if (const auto jump = jumps_.find(cost.address); jump != jumps_.end()) row.jump = jump->second;
  }

#ifdef PROFKIT_ELFUTILS

  Fit fit(Binary& binary) const {
    std::vector<Clue> clues;
    for (const AddressCost& cost : costs_) {
      if (cost.address != 0) clues.push_back({cost.address});
    }
    const auto add_clue = [&](FunctionId function, std::uint64_t address, bool is_start) {
      const bool is_in_object = symbols_.functions()[function].object == symbols_.functions()[function_].object;
      if (is_in_object && address != 0 && !symbols_.details(function).nameless)
        clues.push_back({address, symbols_.name(function), is_start});
    };
    const Graph* const graph = profile_.graph();
    if (graph != nullptr) {
      for (const Arc& arc : graph->arcs) add_clue(graph->nodes[arc.callee].function, arc.entry_address, true);
    } else {
      for (const Frame& frame : symbols_.frames) {
        if (!frame.inlined) add_clue(frame.function, frame.position.address, false);
      }
    }
    return fit_binary(binary, clues, graph != nullptr ? AddressKind::linked : AddressKind::offset);
  }

  InstructionRow row_for(const Listing& listing, std::size_t index) const {
    const Instruction& own = listing.instructions[index];
    const std::span<const Locations::Frame> frames = listing.locations.frames_at(index);
    const auto text = [&](StringId id) { return listing.locations.strings[id]; };
    const auto is_wanted = [&](const Locations::Frame& frame) { return text(frame.name) == symbols_.name(function_); };
    const auto found = std::find_if(frames.begin(), frames.end(), is_wanted);
    const Locations::Frame& frame = found == frames.end() ? frames.front() : *found;
    return {.function = function_,
            .address = own.address,
            .text = own.text.empty() ? "(unknown instruction)" : own.text,
            .file = std::string(text(frame.line_file)),
            .line = frame.line,
            .inlined = std::string(&frame == &frames.back() ? "" : text(frames.back().name)),
            .columns = std::vector<ColumnFigures>(width_)};
  }

  /// The instruction that a cost belongs to.
  static std::optional<std::size_t> owner_of(std::uint64_t address, bool may_be_return,
                                             std::span<const Instruction> all) {
    const auto holder = [&](std::uint64_t at) -> std::optional<std::size_t> {
      const auto after =
          std::partition_point(all.begin(), all.end(), [&](const Instruction& own) { return own.address <= at; });
      if (after == all.begin() || at - after[-1].address >= after[-1].size) return std::nullopt;
      return after - all.begin() - 1;
    };
    const std::optional<std::size_t> before = holder(address - 1);
    return may_be_return && before && all[*before].is_call ? before : holder(address);
  }

  /// A sampled loop has few instructions with cost, so short gaps between those are filled.
  void add_rows(const Listing& listing, const std::map<std::size_t, InstructionRow>& paid, std::size_t context) {
    const std::size_t longest_gap = 4 * context;
    const std::vector<Instruction>& all = listing.instructions;
    std::size_t next = 0;
    const auto add_up_to = [&](std::size_t first, std::size_t end) {
      for (std::size_t index = std::max(first, next); index < std::min(end, all.size()); ++index) {
        const auto found = paid.find(index);
        InstructionRow& row = rows_.emplace_back(found == paid.end() ? row_for(listing, index) : found->second);
        row.follows_gap =
            rows_.size() > 1 && (index > next || all[index - 1].address + all[index - 1].size != row.address);
        next = index + 1;
      }
    };
    for (const auto& [index, row] : paid) {
      const bool is_near = !rows_.empty() && index <= next + longest_gap;
      add_up_to(is_near ? next : index - std::min(index, context), index + context + 1);
    }
  }
#endif

  const Profile& profile_;
  const Symbols& symbols_;
  FunctionId function_;
  std::size_t width_;
  std::vector<AddressCost> costs_;
  std::map<std::uint64_t, JumpCount> jumps_;
  std::vector<InstructionRow> rows_;
};

#ifdef PROFKIT_ELFUTILS
std::string InstructionLister::list_from_binary(const view::Lines& wanted) {
  const ObjectId object = symbols_.functions()[function_].object;
  const ReadOptions options{.symfs = wanted.symfs};
  Binaries binaries(options);
  Binary& binary = binaries.code(symbols_.objects[object], symbols_.strings[symbols_.build_ids()[object]]);
  if (binary.file() == nullptr) return binary.was_replaced() ? "it is another build" : "it is missing; see --symfs";
  const ElfFile& file = *binary.file();
  if (!can_disassemble(file)) return "only code for x86 and AArch64 is decoded, and a debug file has none";
  const std::optional<AddressKind> kind = fit(binary).kind;
  if (!kind) return "the file there does not fit the recording";

  const auto linked = [&](const AddressCost& cost) {
    return cost.address == 0 ? 0 : file.linked_address(cost.address, *kind).value_or(0);
  };
  std::vector<std::uint64_t> addresses, known_starts;
  for (const AddressCost& cost : costs_) {
    if (linked(cost) == 0) continue;
    addresses.push_back(linked(cost) - (cost.may_be_return ? 1 : 0));
    if (!cost.may_be_return) known_starts.push_back(linked(cost));
  }
  sort_unique(addresses);
  const Listing listing = list_functions_at(binary, addresses, known_starts);

  std::map<std::size_t, InstructionRow> paid;
  std::erase_if(costs_, [&](const AddressCost& cost) {
    const std::optional<std::size_t> index = owner_of(linked(cost), cost.may_be_return, listing.instructions);
    if (index) add(cost, paid.try_emplace(*index, row_for(listing, *index)).first->second);
    return index.has_value();
  });
  add_rows(listing, paid, wanted.context);
  return {};
}
#else
std::string InstructionLister::list_from_binary(const view::Lines& /*wanted*/) {
  return "this profkit was built without elfutils";
}
#endif

}  // namespace

Disassembly disassemble_functions(const Profile& profile, std::vector<MetricColumn> columns,
                                  const std::vector<FunctionId>& functions, const view::Lines& wanted, Log& log) {
  Disassembly result{.columns = std::move(columns)};
  for (const FunctionId function : functions) {
    InstructionLister lister(profile, result.columns, function);
    if (!lister.has_addresses()) continue;
    if (const std::string problem = lister.list_from_binary(wanted); !problem.empty())
      log.warn(fmt::format("no instructions from {}: {}", or_unknown(profile.symbols.object(function)), problem));
    lister.list_bare_addresses();
    const std::vector<InstructionRow> rows = std::move(lister).finish();
    result.instructions.insert(result.instructions.end(), rows.begin(), rows.end());
  }
  if (result.instructions.empty())
    throw Error("the profile has no cost by address here; callgrind records it with --dump-instr=yes");

  std::map<std::string_view, std::uint32_t> last_lines;
  for (const InstructionRow& row : result.instructions) last_lines[row.file] = std::max(last_lines[row.file], row.line);
  for (const auto& [path, last_line] : last_lines)
    result.sources.emplace(path, read_source_file(path, last_line, wanted));
  return result;
}

}  // namespace profkit
