#include "libanalysis/diff/line_alignment.h"

#include <cmath>

#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr double kEqualCost = 3;
constexpr double kAlikeCost = 1.5;  // at most
constexpr double kEqualCallees = 2;
constexpr double kOtherCallees = -0.5;
constexpr double kInTheBlock = 0.6;  // enough to pair an edited line whose neighbours stayed
constexpr double kUnmoved = 0.1;     // breaks ties
constexpr double kNewBlock = -1.2;
/// A block that changed places with another needs more than lines that happen to cost about the same.
constexpr double kReorderedBlock = -3;

/// Finds the best chain of pairs that keeps the order of both sides, among the lines that are still free.
class LineChains {
 public:
  LineChains(const std::vector<SideLine>& before, const std::vector<SideLine>& after, Pairing& pairing)
      : before_(before), after_(after), pairing_(pairing) {}

  /// Returns whether it found any.
  bool pair_best(double first_block, double later_block) {
    std::vector<Pairing::Index> free_new;
    for (Pairing::Index index = 0; index < after_.size(); ++index) {
      if (pairing_.old_of(index) == Pairing::kNone) free_new.push_back(index);
    }
    std::vector<Link> links{{.points = 0}};                     // the first is the empty chain
    std::vector<std::size_t> best_before(free_new.size() + 1);  // among earlier old lines, and so many new ones
    absl::flat_hash_map<Shift, std::size_t> best_with_shift;
    for (Pairing::Index old = 0; old < before_.size(); ++old) {
      if (pairing_.new_of(old) != Pairing::kNone) continue;
      const std::size_t first_link = links.size();
      for (std::size_t column = 0; column < free_new.size(); ++column) {
        const Pairing::Index next = free_new[column];
        Link link{old, next, 0, first_block};
        const auto offer = [&](std::size_t previous, double price) {
          if (previous != 0 && links[previous].points + price >= link.points)
            link = {old, next, previous, links[previous].points + price};
        };
        offer(best_before[column], later_block);
        std::size_t& same_shift = best_with_shift[shift(old, next)];
        offer(same_shift, 0);
        link.points += likeness(before_[old], after_[next]);
        if (same_shift == 0 || link.points > links[same_shift].points) same_shift = links.size();
        links.push_back(link);
      }
      for (std::size_t column = 0; column < free_new.size(); ++column) {
        std::size_t& best = best_before[column + 1];
        for (const std::size_t other : {best_before[column], first_link + column}) {
          if (links[other].points > links[best].points) best = other;
        }
      }
    }
    for (std::size_t at = best_before.back(); at != 0; at = links[at].previous)
      pairing_.pair(links[at].old, links[at].next);
    return best_before.back() != 0;
  }

 private:
  struct Link {
    Pairing::Index old = 0, next = 0;
    std::size_t previous = 0;
    double points = 0;
  };
  /// How far a line moved, if all files were one long one.
  using Shift = std::int64_t;

  Shift shift(Pairing::Index old, Pairing::Index next) const { return new_offsets_[next] - old_offsets_[old]; }

  static double likeness(const SideLine& a, const SideLine& b) {
    if ((a.place.number == 0) != (b.place.number == 0)) return -HUGE_VAL;
    const bool is_same_file = base_name(a.place.file) == base_name(b.place.file);
    const double alike = a.self == 0 && b.self == 0 ? agreement(a.inclusive, b.inclusive) : agreement(a.self, b.self);
    double points = alike == 1 ? kEqualCost : kAlikeCost * alike * alike;
    points += is_same_file ? kInTheBlock : -kInTheBlock;
    if (is_same_file && a.place.number == b.place.number) points += kUnmoved;
    if (a.callees != b.callees) return points + kOtherCallees;
    return points + (a.callees.empty() ? 0 : kEqualCallees);
  }

  static std::vector<std::int64_t> offsets(const std::vector<SideLine>& lines, std::int64_t file_size) {
    std::vector<std::int64_t> result;
    std::int64_t start = 0;
    for (std::size_t index = 0; index < lines.size(); ++index) {
      if (index > 0 && lines[index].place.file != lines[index - 1].place.file) start += file_size;
      result.push_back(start + lines[index].place.number);
    }
    return result;
  }

  const std::vector<SideLine>& before_;
  const std::vector<SideLine>& after_;
  Pairing& pairing_;
  // The sizes differ, so that each pair of files has shifts of its own.
  std::vector<std::int64_t> old_offsets_ = offsets(before_, std::int64_t{1} << 26);
  std::vector<std::int64_t> new_offsets_ = offsets(after_, std::int64_t{1} << 40);
};

}  // namespace

Pairing align_lines(const std::vector<SideLine>& before, const std::vector<SideLine>& after) {
  constexpr std::size_t kMostPairs = 4'000'000;  // a tenth of a second
  constexpr int kMostReorderings = 4;
  Pairing pairing(before.size(), after.size());
  if (before.size() * after.size() > kMostPairs) {
    pairing.pair_unique([&](bool is_new, Pairing::Index index) {
      const ChangedLine::Place& place = (is_new ? after : before)[index].place;
      return std::optional(std::pair(base_name(place.file), place.number));
    });
    return pairing;
  }
  LineChains chains(before, after, pairing);
  chains.pair_best(0, kNewBlock);
  for (int round = 0; round < kMostReorderings && chains.pair_best(kReorderedBlock, kReorderedBlock); ++round) {
  }
  return pairing;
}

}  // namespace profkit
