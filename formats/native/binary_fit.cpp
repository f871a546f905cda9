#include "formats/native/binary_fit.h"

#include "formats/native/disassembler.h"
#include "formats/native/elf_symbols.h"
#include "formats/native/unwind_table.h"
#include "libanalysis/names/demangle.h"
#include "libanalysis/names/short_names.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

struct Votes {
  std::size_t yes = 0, no = 0;

  void add(std::optional<bool> vote) {
    if (vote) ++(*vote ? yes : no);
  }
  /// Whether more than one in so many is against.
  bool exceed(std::size_t one_in) const { return no * one_in > yes + no; }
};

enum class Verdict { misfit, unknown, fit };

/// Nothing if the code before it cannot be decoded.
std::optional<bool> is_at_instruction(const ElfFile& file, std::uint64_t start, std::uint64_t address) {
  constexpr std::uint64_t kFarthest = 1 << 12;  // decoding is slow, and there are nearer clues
  if (address - start > kFarthest) return std::nullopt;
  const std::vector<Instruction> instructions = disassemble(file, start, address + 1);
  if (instructions.empty() || instructions.back().text.empty()) return std::nullopt;
  const Instruction& last = instructions.back();
  return last.address == address || (last.is_call && last.address + last.size == address + 1);
}

class FitCheck {
 public:
  FitCheck(Binary& binary, std::span<const Clue> clues, AddressKind kind) : binary_(binary), file_(*binary.file()) {
    for (Clue clue : clues) {
      const std::optional<std::uint64_t> address = file_.linked_address(clue.address, kind);
      clue.address = address.value_or(0);
      if (address) clues_.push_back(clue);
      if (!address && clue.is_start) starts_.add(false);
      if (!address && !clue.is_start) ++outside_;
    }
    std::sort(clues_.begin(), clues_.end(), [](const Clue& a, const Clue& b) { return a.address < b.address; });
  }

  Verdict run() && {
    std::vector<std::uint64_t> addresses;
    for (const Clue& clue : clues_) addresses.push_back(clue.address);
    const ElfSymbols symbols(binary_, addresses);
    constexpr std::size_t kEnough = 32;
    const std::size_t step = clues_.size() / kEnough + 1;
    for (std::size_t index = 0; index < clues_.size(); ++index) check(clues_[index], symbols[index], index % step == 0);

    // A broken chain of frame pointers leads into data. So that counts only if no name speaks for the file.
    if (names_.yes == 0) instructions_.no += outside_;

    // Recorders pick other aliases, enter a function in its middle after a longjmp, and unwind to stray addresses.
    constexpr std::size_t kFewNames = 3, kFewStarts = 20, kFewInstructions = 8, kLeastEvidence = 3;
    if (names_.exceed(kFewNames) || starts_.exceed(kFewStarts) || instructions_.exceed(kFewInstructions))
      return Verdict::misfit;
    return names_.yes > 0 || starts_.yes + instructions_.yes >= kLeastEvidence ? Verdict::fit : Verdict::unknown;
  }

 private:
  /// The slower checks are made only of a sample.
  void check(const Clue& clue, const SymbolFinder::Symbol& symbol, bool is_in_sample) {
    const bool has_symbol = !symbol.name.empty();
    if (is_in_sample && has_symbol && !clue.name.empty()) names_.add(may_be_named(symbol.name, clue.name));
    if (clue.is_start && has_symbol && symbol.start == clue.address) return starts_.add(true);
    if (!clue.is_start && (!is_in_sample || !can_disassemble(file_))) return;

    const std::optional<std::uint64_t> start =
        has_symbol && symbol.size > 0 ? symbol.start : binary_.unwind_table().function_start(clue.address);
    if (!start) return;
    if (clue.is_start) return starts_.add(*start == clue.address);
    instructions_.add(is_at_instruction(file_, *start, clue.address));
  }

  Binary& binary_;
  const ElfFile& file_;
  std::vector<Clue> clues_;
  Votes names_, starts_, instructions_;
  std::size_t outside_ = 0;  // addresses that are not in its code
};

/// "malloc" for "__libc_malloc", "malloc@@GLIBC_2.2.5" and "app::malloc(int)".
std::string last_word_of(std::string_view name) {
  const std::string last = short_names(demangled(name.substr(0, name.find('@')))).back();
  std::string_view word = last;
  word = take_until(word, '.');
  return std::string(word.substr(std::min(word.find_first_not_of('_'), word.size())));
}

}  // namespace

bool may_be_named(std::string_view symbol, std::string_view name) {
  if (symbol == name || name.starts_with('(')) return true;  // valgrind's "(below main)"
  return contains(name, last_word_of(symbol)) || contains(demangled(symbol), last_word_of(name));
}

Fit fit_binary(Binary& binary, std::span<const Clue> clues, AddressKind usual) {
  const ElfFile* const file = binary.file();
  if (file == nullptr) return {.is_contradicted = binary.was_replaced()};
  const Verdict verdict = FitCheck(binary, clues, usual).run();
  if (verdict == Verdict::fit || (verdict == Verdict::unknown && !binary.root().empty())) return {usual};

  // A converted profile keeps the addresses of its recorder.
  for (const AddressKind kind : {AddressKind::offset, AddressKind::linked, AddressKind::relative}) {
    const auto differs = [&](const Clue& clue) {
      return file->linked_address(clue.address, kind) != file->linked_address(clue.address, usual);
    };
    if (std::any_of(clues.begin(), clues.end(), differs) && FitCheck(binary, clues, kind).run() == Verdict::fit)
      return {kind};
  }
  return binary.build_id().empty() ? Fit{.is_contradicted = verdict == Verdict::misfit} : Fit{usual};
}

}  // namespace profkit
