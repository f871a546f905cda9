#include "libanalysis/attribution/pair_features.h"

#include <bit>
#include <cmath>

// The limits in this file only sort pairs into classes. What each class is worth is fitted.
namespace profkit {
namespace {

/// The logarithm in the steps of a curve. A float's bits rise with it, and are never 0.09 doublings off.
int log_steps(double value) {
  constexpr float kLeast = 1.0F / 64;  // of a cost or a price, for which 0 has no logarithm
  constexpr int kMantissaBits = 23;
  const auto bits = std::bit_cast<std::int32_t>(std::max(static_cast<float>(value), kLeast));
  return (bits - std::bit_cast<std::int32_t>(1.0F)) >> (kMantissaBits - std::countr_zero(unsigned{kStepsPerDoubling}));
}

/// How many of the limits the value reaches.
int class_by(double value, std::initializer_list<double> limits) {
  return static_cast<int>(std::count_if(limits.begin(), limits.end(), [&](double limit) { return value >= limit; }));
}

bool is_multiple(double value, double of) { return of > 0 && std::floor(value / of) * of == value; }

bool fits_in(const Calls& part, const Calls& whole) {
  if (part.all_costs.size() <= 1 || whole.all_costs.empty()) return part.cost <= whole.cost;
  return std::equal(part.all_costs.begin(), part.all_costs.end(), whole.all_costs.begin(), std::less_equal());
}

Slot nth(Slot first, int offset) { return static_cast<Slot>(first + offset); }

constexpr double kTellingCount = 4;  // smaller numbers are often equal by chance

}  // namespace

PairFeatures::PairFeatures(const Junction& junction)
    : junction_(junction), object_(junction.evidence.function_of(junction.node).object) {
  in_.reserve(junction.in.size());
  out_.reserve(junction.out.size());
  for (const Calls& flow : junction.in) {
    Side& in = in_.emplace_back(side_of(flow));
    const Calls arc = flow.arc ? junction.evidence.whole_arc(*flow.arc) : flow;
    in.arc_calls = arc.calls;
    in.log_arc_price = log_steps(arc.price());
    in.is_uniform = in.is_recorded && flow.calls >= kTellingCount && is_multiple(flow.cost, flow.calls);
    calls_ += flow.calls;
  }
  study_self_cost();
  for (const Calls& flow : junction.out) {
    Side& out = out_.emplace_back(side_of(flow));
    constexpr int kEveryTime = 4;
    out.frequency_class = is_multiple(flow.calls, calls_) ? kEveryTime : class_by(flow.calls / calls_, {0.06, 0.5, 2});
    if (flow.end && out.place.object == object_) out.next_object = junction.evidence.next_object(*flow.end);
  }
}

PairFeatures::Side PairFeatures::side_of(const Calls& flow) const {
  const CallEvidence& evidence = junction_.evidence;
  Side side{.flow = &flow,
            .log_cost = log_steps(flow.cost),
            .log_calls = log_steps(flow.calls),
            .log_price = log_steps(flow.price()),
            .count_class = class_by(flow.calls, {2, 8}),
            .is_recorded = !flow.arc || evidence.whole_arc(*flow.arc).cost == flow.cost};
  if (!flow.end) return side;
  side.function = evidence.node(*flow.end).function;
  side.place = evidence.function_of(*flow.end);
  side.level = evidence.node(*flow.end).level;
  side.name = evidence.name_of(*flow.end);
  return side;
}

/// A function without loops costs about the same on every call. It has one if many calls cost less than that in all,
/// or if it makes many calls for each that it gets.
void PairFeatures::study_self_cost() {
  double cost = 0;
  for (const Calls& flow : junction_.in) cost += flow.cost;
  double self = cost;
  double calls_out = 0;
  for (const Calls& flow : junction_.out) {
    self -= flow.cost;
    calls_out += flow.calls;
  }
  calls_ = std::max(calls_, 1.0);
  self_price_ = std::max(self, 0.0) / calls_;
  log_self_price_ = log_steps(self_price_);
  log_mean_price_ = log_steps(cost / calls_ - self_price_);

  double cheap_calls = 0;
  double fixed_price = self_price_;
  for (const Side& in : in_) {
    if (in.flow->price() < self_price_) cheap_calls += in.flow->calls;
    if (in.is_recorded && in.flow->calls > 0) fixed_price = std::min(fixed_price, in.flow->price());
  }
  const int signs_of_loop =
      std::max(class_by(cheap_calls / calls_, {0.01, 0.3}), class_by(calls_out / calls_, {4, 32}));
  const bool is_constant = signs_of_loop == 0 && calls_ >= kTellingCount && is_multiple(self, calls_);
  loop_class_ = is_constant ? 0 : 1 + signs_of_loop;

  constexpr double kLeastVariablePart = 1.0 / 64;
  for (Side& in : in_) {
    const double price = in.flow->price();
    in.log_variable_price = log_steps(std::max(price - fixed_price, kLeastVariablePart * price));
  }
}

template <typename Visit>
void PairFeatures::visit_figures(const Side& in, const Side& out, Visit visit) const {
  constexpr int kCountClasses = 3;
  const int price_curve = curve("price out over price in: one call out") + (in.count_class == 0 ? kCountClasses : 0);
  const int is_recorded = in.is_recorded && out.is_recorded ? 1 : 0;
  visit(slot_on(price_curve + out.count_class, out.log_price - in.log_variable_price));
  visit(slot_on(curve("calls out over calls in: estimated counts") + is_recorded, out.log_calls - in.log_calls));
  visit(slot_on(curve("cost out over cost in: one call out") + out.count_class, out.log_cost - in.log_cost));
  visit(slot_on(curve("price in over the mean: seldom called") + out.frequency_class,
                in.log_variable_price - log_mean_price_));
  visit(slot_on(curve("price out over that of the arc that led in"), out.log_price - in.log_arc_price));
}

template <typename Visit>
void PairFeatures::visit_counts(const Side& in, const Side& out, Visit visit) const {
  constexpr double kNearly = 1.0 / 32;
  const double calls = out.flow->calls;
  const bool is_recorded = in.is_recorded && out.is_recorded;
  const bool is_equal = calls == in.flow->calls;
  if (in.is_uniform && calls < in.flow->calls) visit(clue("too rare for calls that all cost the same"));
  if ((is_equal || calls == 1) && !fits_in(*out.flow, *in.flow)) {
    if (calls == 1) visit(is_recorded ? clue("cannot fit a recorded flow") : clue("cannot fit an estimated flow"));
  } else if (is_equal) {
    const Slot first = is_recorded ? clue("equal recorded counts: 1") : clue("equal estimated counts: 1");
    visit(nth(first, class_by(calls, {2, kTellingCount, 16})));
    const double left = in.flow->price() - out.flow->price();
    if (left >= self_price_ / 2 && left <= self_price_ * 2) visit(clue("leaves just the mean self cost"));
  } else if (calls >= kTellingCount) {
    if (calls == in.arc_calls) {
      visit(clue("as many calls as the arc that led in"));
    } else if (std::abs(calls - in.flow->calls) <= kNearly * calls) {
      visit(clue("nearly equal counts"));
    } else if (calls == 2 * in.flow->calls) {
      visit(clue("twice the calls"));
    }
  }
}

template <typename Visit>
void PairFeatures::visit_ends(const Side& in, const Side& out, Visit visit) const {
  if (in.function == out.function) {
    const bool is_impossible = out.level == Node::kOutermost;
    return visit(is_impossible ? clue("calls its caller's outermost activation") : clue("calls its caller again"));
  }
  if (in.level > Node::kOutermost && out.level > Node::kOutermost) visit(clue("both ends are nested activations"));
  if (!in.name.is_address && in.name.last == out.name.last) visit(clue("names share their last part"));
  if (in.place.object != out.place.object) {
    if (out.next_object == in.place.object) visit(clue("leads on to the caller's object"));
    return;
  }
  visit(in.place.object == object_ ? clue("both ends in its own object") : clue("both ends in another object"));
  if (in.place.file == out.place.file && in.place.file != FileId::none) visit(clue("both ends in one file"));
  if (in.name.is_address != out.name.is_address) return;
  if (in.name.is_address) {
    const std::uint64_t distance = std::max(in.name.start, out.name.start) - std::min(in.name.start, out.name.start);
    const int far = class_by(static_cast<double>(distance), {1 << 10, 8 << 10, 64 << 10});
    if (far < 3) visit(nth(clue("addresses within 1 KB"), far));
    return;
  }
  const int characters = std::countl_zero(in.name.start ^ out.name.start) / 8;
  if (characters >= 2) visit(nth(clue("names share 2 or 3 characters"), class_by(characters, {4, 8})));
  if (in.name.scope == out.name.scope && in.name.scope != 0) visit(clue("names share their scope"));
}

template <typename Visit>
void PairFeatures::visit(std::size_t in_row, std::size_t out_row, Visit visit) const {
  const Side& in = in_[in_row];
  if (out_row == out_.size()) {
    if (in.flow->calls == 0) return;
    const int has_loop = loop_class_ >= 2 ? 1 : 0;
    visit(slot_on(curve("self cost, by what a call has left over the mean: same every time") + loop_class_,
                  log_steps(in.flow->price() - self_price_) - log_self_price_));
    visit(slot_on(curve("self cost, by price in over the mean self cost: no sign of a loop") + has_loop,
                  in.log_price - log_self_price_));
    return;
  }
  const Side& out = out_[out_row];
  if (in.flow->calls > 0 && out.flow->calls > 0) {
    visit_figures(in, out, visit);
    visit_counts(in, out, visit);
  }
  if (in.flow->end && out.flow->end) visit_ends(in, out, visit);
}

std::vector<double> PairFeatures::weigh(const Factors& factors) const {
  std::vector<double> products(in_.size() * (out_.size() + 1));
  auto next = products.begin();
  for (std::size_t out = 0; out <= out_.size(); ++out) {
    for (std::size_t in = 0; in < in_.size(); ++in) {
      float product = 1;
      visit(in, out, [&](Slot slot) { product *= factors[slot]; });
      *next++ = product;
    }
  }
  return products;
}

std::vector<Slot> PairFeatures::list(std::size_t in, std::size_t out) const {
  std::vector<Slot> slots;
  visit(in, out, [&](Slot slot) { slots.push_back(slot); });
  return slots;
}

}  // namespace profkit
