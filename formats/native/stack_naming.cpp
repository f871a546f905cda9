#include "formats/native/address_frames.h"
#include "formats/native/binaries.h"
#include "formats/native/binary_fit.h"
#include "libanalysis/support/parallel.h"

namespace profkit {
namespace {

class StackNamer {
 public:
  StackNamer(Profile& profile, Binaries& binaries)
      : symbols_(profile.symbols), stacks_(*profile.stacks()), binaries_(binaries) {}

  std::vector<std::string> run(AddressKind usual) && {
    find_suspects();
    for_each_index(suspects_.size(), [&](std::size_t index) {
      Suspect& own = suspects_[index];
      own.fit = fit_binary(*own.code, own.clues, usual);
    });
    std::vector<std::string> misfits;
    for (const Suspect& own : suspects_) {
      if (own.fit.kind) add_addresses(own);
      if (own.fit.is_contradicted) misfits.push_back(own.code->path());
    }
    if (!addresses_.empty()) rewrite();
    return misfits;
  }

 private:
  static constexpr std::uint32_t kNoAddress = ~0U;

  /// A binary that may name some frames.
  struct Suspect {
    Code* code;
    std::vector<FrameId> nameless{};
    std::vector<Clue> clues{};
    Fit fit{};
  };

  void find_suspects() {
    std::map<std::pair<ObjectId, StringId>, std::size_t> numbers;
    // Several ids can mean one binary, which only one thread may read.
    std::map<const Code*, std::size_t> numbers_of_code;
    const auto key_of = [&](const Frame& frame) {
      return std::pair(symbols_.functions()[frame.function].object, symbols_.mappings[frame.mapping].build_id);
    };
    for (const FrameId id : symbols_.frames.ids()) {
      const Frame& frame = symbols_.frames[id];
      const FunctionDetails& details = symbols_.details(frame.function);
      if (!details.nameless || details.kind != FunctionKind::native || frame.position.address == 0) continue;
      const auto [object, build_id] = key_of(frame);
      if (object == ObjectId::none) continue;
      const auto [known, is_new] = numbers.try_emplace({object, build_id});
      if (is_new) {
        Code* const code = &binaries_.code(symbols_.objects[object], symbols_.strings[build_id]);
        known->second = numbers_of_code.try_emplace(code, suspects_.size()).first->second;
        if (known->second == suspects_.size()) suspects_.push_back({code});
      }
      suspects_[known->second].nameless.push_back(id);
      suspects_[known->second].clues.push_back({frame.position.address});
    }
    if (suspects_.empty()) return;

    // Readers keep the first address of each named function, whatever the detail.
    FunctionSet is_seen(symbols_.functions().size());
    for (const Frame& frame : symbols_.frames) {
      if (frame.position.address == 0 || std::exchange(is_seen[frame.function], true)) continue;
      const auto known = numbers.find(key_of(frame));
      if (known == numbers.end() || frame.inlined || symbols_.details(frame.function).nameless) continue;
      suspects_[known->second].clues.push_back({frame.position.address, symbols_.name(frame.function)});
    }
  }

  /// A frame can be the innermost of one stack and a caller in another, so it is named both ways.
  void add_addresses(const Suspect& suspect) {
    suspect.code->address_kind = suspect.fit.kind.value_or(AddressKind::offset);
    for (const FrameId id : suspect.nameless) {
      const Frame& frame = symbols_.frames[id];
      first_address_[id] = static_cast<std::uint32_t>(addresses_.size());
      for (const bool is_return : {false, true})
        addresses_.push_back({suspect.code, frame.position.address, is_return, frame.mapping});
    }
  }

  /// Whether its parent made a call, and was not just interrupted.
  bool is_called(const StackRow& row) const {
    const FunctionKind kind = symbols_.details(symbols_.frames[row.frame].function).kind;
    return kind != FunctionKind::kernel;
  }

  void rewrite() {
    AddressFrames frames(symbols_, addresses_, binaries_.options());
    StackTableBuilder table;
    const auto push = [&](StackId parent, FrameId old, bool is_return) {
      if (first_address_[old] == kNoAddress) return table.push(parent, old);
      const std::size_t index = first_address_[old] + (is_return ? 1 : 0);
      const FunctionId found = symbols_.frames[frames.outermost(index)].function;
      // The start of a stripped function says more than another address, but "[unknown]" is what other tools expect.
      const bool is_better =
          !symbols_.details(found).nameless ||
          (symbols_.name(found) != kNoSymbol && symbols_.name(symbols_.frames[old].function) != kNoSymbol);
      return is_better ? frames.push(table, parent, index) : table.push(parent, old);
    };

    const StackTable& old = stacks_.table;
    Column<bool, StackId> is_innermost(old.size());
    Column<bool, StackId> is_caller(old.size());
    for (const Sample& sample : stacks_.samples) is_innermost[sample.stack] = true;
    for (const StackRow& row : std::span(old.begin() + 1, old.end()))
      (is_called(row) ? is_caller : is_innermost)[row.parent] = true;

    Column<StackId, StackId> as_innermost(old.size());
    Column<StackId, StackId> as_caller(old.size());
    for (const StackId id : old.ids()) {
      if (id == StackId::none) continue;
      const StackId parent = (is_called(old[id]) ? as_caller : as_innermost)[old[id].parent];
      if (is_innermost[id]) as_innermost[id] = push(parent, old[id].frame, false);
      if (is_caller[id]) as_caller[id] = push(parent, old[id].frame, true);
    }
    for (Sample& sample : stacks_.samples) sample.stack = as_innermost[sample.stack];
    stacks_.table = std::move(table).finish();
    merge_equal_samples(stacks_);
  }

  Symbols& symbols_;
  Stacks& stacks_;
  Binaries& binaries_;
  std::vector<Suspect> suspects_;
  std::vector<CodeAddress> addresses_;
  Column<std::uint32_t, FrameId> first_address_{symbols_.frames.size(), kNoAddress};
};

}  // namespace

std::vector<std::string> name_stack_addresses(Profile& profile, Binaries& binaries, AddressKind kind) {
  return StackNamer(profile, binaries).run(kind);
}

}  // namespace profkit
