#include "libanalysis/attribution/pair_features.h"

#include <cmath>

// The limits in this file only sort pairs into classes. What each class is worth is fitted.
namespace profkit {
namespace {

constexpr double kTellingCount = 4;  // smaller numbers are often equal by chance

/// The logarithm in the steps of a curve.
int log_steps(double value) {
  constexpr float kLeast = 1.0F / 64;  // of a cost or a price, for which 0 has no logarithm
  return static_cast<int>(std::lrint(kStepsPerDoubling * std::log2(std::max(static_cast<float>(value), kLeast))));
}

/// How many of the limits the value reaches.
int class_by(double value, std::initializer_list<double> limits) {
  return static_cast<int>(std::count_if(limits.begin(), limits.end(), [&](double limit) { return value >= limit; }));
}

bool fits_in(const Calls& part, const Calls& whole) {
  if (part.all_costs.size() <= 1 || whole.all_costs.empty()) return part.cost <= whole.cost;
  return std::equal(part.all_costs.begin(), part.all_costs.end(), whole.all_costs.begin(), std::less_equal());
}

}  // namespace

PairFeatures::PairFeatures(const Junction& junction)
    : junction_(junction), object_(junction.evidence.function_of(junction.node).object) {
  in_.reserve(junction.in.size());
  for (const Calls& flow : junction.in) {
    In& in = in_.emplace_back(In{side_of(flow)});
    const Calls arc = in.is_recorded ? flow : junction.evidence.whole_arc(flow.arc.value_or(0));
    in.arc_calls = arc.calls;
    in.log_arc_price = in.is_recorded ? in.log_price : log_steps(arc.price());
    in.has_one_price = in.is_recorded && flow.calls >= kTellingCount && is_multiple(flow.cost, flow.calls);
    calls_ += flow.calls;
  }
  calls_ = std::max(calls_, 1.0);
  study_self_cost();
  out_.reserve(junction.out.size());
  for (const Calls& flow : junction.out) out_.push_back(out_of(flow));
}

PairFeatures::Side PairFeatures::side_of(const Calls& flow) const {
  const CallEvidence& evidence = junction_.evidence;
  const int log_cost = log_steps(flow.cost);
  const int log_calls = flow.calls > 1 ? log_steps(flow.calls) : 0;
  Side side{.flow = &flow,
            .calls = flow.calls,
            .log_cost = log_cost,
            .log_calls = log_calls,
            .log_price = log_cost - log_calls,
            .count_class = class_by(flow.calls, {2, 8}),
            .is_recorded = !flow.arc || evidence.cost_of(*flow.arc) == flow.cost};
  if (!flow.end) return side;
  side.function = evidence.node(*flow.end).function;
  side.place = evidence.function_of(*flow.end);
  side.level = evidence.node(*flow.end).level;
  return side;
}

PairFeatures::Out PairFeatures::out_of(const Calls& flow) const {
  constexpr std::size_t kManyCallees = 12;
  Out out{side_of(flow), static_cast<Frequency>(class_by(flow.calls / calls_, {0.06, 0.5, 2}))};
  if (flow.calls > 0 && is_multiple(flow.calls, calls_)) {
    const bool has_one_price = calls_ >= kTellingCount && is_multiple(flow.cost, flow.calls);
    out.frequency = has_one_price ? Frequency::every_time_at_one_price : Frequency::every_time;
  }
  out.is_choice = out.frequency <= (junction_.out.size() >= kManyCallees ? Frequency::now_and_then : Frequency::seldom);
  return out;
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
  self_price_ = std::max(self, 0.0) / calls_;
  log_self_price_ = log_steps(self_price_);
  log_mean_price_ = log_steps(cost / calls_);
  log_mean_variable_price_ = log_steps(cost / calls_ - self_price_);

  double cheap_calls = 0;
  double fixed_price = self_price_;
  for (const In& in : in_) {
    if (in.flow->price() < self_price_) cheap_calls += in.calls;
    if (in.is_recorded && in.calls > 0) fixed_price = std::min(fixed_price, in.flow->price());
  }
  const int signs = std::max(class_by(cheap_calls / calls_, {0.01, 0.3}), class_by(calls_out / calls_, {4, 32}));
  const bool is_same = signs == 0 && calls_ >= kTellingCount && is_multiple(self, calls_);
  self_costs_ = is_same ? SelfCosts::same : static_cast<SelfCosts>(1 + signs);

  constexpr double kLeastVariablePart = 1.0 / 64;
  for (In& in : in_) {
    const double price = in.flow->price();
    in.log_variable_price = log_steps(std::max(price - fixed_price, kLeastVariablePart * price));
  }
}

template <typename Visit>
void PairFeatures::visit_figures(const In& in, const Out& out, Visit visit) const {
  const int prices = in.count_class == 0 ? curve("price out over price in: one call out, one in")
                                         : curve("price out over price in: one call out");
  const int counts = in.is_recorded && out.is_recorded ? curve("calls out over calls in: recorded counts")
                                                       : curve("calls out over calls in: estimated counts");
  visit(slot_on(prices + out.count_class, out.log_price - in.log_variable_price));
  visit(slot_on(counts, out.log_calls - in.log_calls));
  visit(slot_on(curve("cost out over cost in: one call out") + out.count_class, out.log_cost - in.log_cost));
  visit(slot_on(curve("price in over the mean: seldom called") + static_cast<int>(out.frequency),
                in.log_variable_price - log_mean_variable_price_));
  visit(slot_on(curve("price out over that of the arc that led in"), out.log_price - in.log_arc_price));
}

template <typename Visit>
void PairFeatures::visit_counts(const In& in, const Out& out, Visit visit) const {
  const bool is_recorded = in.is_recorded && out.is_recorded;
  if (in.has_one_price && out.calls < in.calls) visit(clue("too rare for calls that all cost the same"));
  if (out.calls == 1 && !fits_in(*out.flow, *in.flow)) {
    visit(is_recorded ? clue("cannot fit a recorded flow") : clue("cannot fit an estimated flow"));
  } else if (out.calls == in.calls) {
    if (!fits_in(*out.flow, *in.flow)) return;
    const Slot first = is_recorded ? clue("equal recorded counts: 1") : clue("equal estimated counts: 1");
    visit(static_cast<Slot>(first + class_by(out.calls, {2, kTellingCount, 16})));
    const double left = in.flow->price() - out.flow->price();
    if (left >= self_price_ / 2 && left <= self_price_ * 2) visit(clue("leaves just the mean self cost"));
  } else if (out.calls >= kTellingCount) {
    if (out.calls == in.arc_calls) visit(clue("as many calls as the arc that led in"));
    if (out.calls == in.flow->first_calls) visit(clue("as many calls as it began with"));
    if (out.calls == calls_ - in.calls) visit(clue("as many calls as all other callers made"));
  }
}

template <typename Visit>
void PairFeatures::visit_ends(const In& in, const Out& out, Visit visit) const {
  if (in.function == out.function && out.level == Node::kOutermost)
    return visit(clue("calls its caller's outermost activation"));
  if (!out.is_choice) return;
  if (in.level > Node::kOutermost && out.level > Node::kOutermost)
    visit(clue("a choice, with both ends nested activations"));
  if (in.place.object != out.place.object) return;
  visit(in.place.object == object_ ? clue("a choice, with both ends in its own object")
                                   : clue("a choice, with both ends in another object"));
  if (in.place.file == out.place.file && in.place.file != FileId::none)
    visit(clue("a choice, with both ends in one file"));
}

template <typename Visit>
void PairFeatures::visit_pair(const In& in, const Out& out, Visit visit) const {
  if (out.frequency == Frequency::every_time_at_one_price && in.calls > 0) {
    return visit(slot_on(curve("price in over the mean: called exactly every time, at one price"),
                         in.log_price - log_mean_price_));
  }
  if (in.calls > 0 && out.calls > 0) {
    visit_figures(in, out, visit);
    visit_counts(in, out, visit);
  }
  if (in.flow->end && out.flow->end) visit_ends(in, out, visit);
}

template <typename Visit>
void PairFeatures::visit_self(const In& in, Visit visit) const {
  if (in.calls == 0) return;
  visit(slot_on(
      curve("self cost, by what a call has left over the mean: same every time") + static_cast<int>(self_costs_),
      log_steps(in.flow->price() - self_price_) - log_self_price_));
  visit(slot_on(self_costs_ >= SelfCosts::some_sign_of_loop
                    ? curve("self cost, by price in over the mean self cost: a loop")
                    : curve("self cost, by price in over the mean self cost: no sign of a loop"),
                in.log_price - log_self_price_));
}

std::vector<double> PairFeatures::weigh(const Factors& factors) const {
  std::vector<double> products(in_.size() * (out_.size() + 1));
  auto next = products.begin();
  for (const Out& out : out_) {
    for (const In& in : in_) {
      float product = 1;
      visit_pair(in, out, [&](Slot slot) { product *= factors[slot]; });
      *next++ = product;
    }
  }
  for (const In& in : in_) {
    float product = 1;
    visit_self(in, [&](Slot slot) { product *= factors[slot]; });
    *next++ = product;
  }
  return products;
}

std::vector<Slot> PairFeatures::list(std::size_t in, std::size_t out) const {
  std::vector<Slot> slots;
  const auto add = [&](Slot slot) { slots.push_back(slot); };
  out < out_.size() ? visit_pair(in_[in], out_[out], add) : visit_self(in_[in], add);
  return slots;
}

}  // namespace profkit
