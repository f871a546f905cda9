#include "formats/chrome_trace/durations.h"

namespace profkit::chrome_trace {
namespace {

class SpanSweep {
 public:
  SpanSweep(StackCollector& collector, std::size_t count)
      : collector_(collector), moves_left_(kFreeMoves + kMovesEach * count) {}

  void open(const Span& span) {
    advance_to(span.start);
    require_sane_depth(open_.size());
    push(span);
  }

  void advance_to(std::int64_t time) {
    while (!open_.empty() && open_.back().first_end <= time) {
      const std::int64_t end = open_.back().first_end;
      charge_until(end);
      // Mostly it is the innermost that ends. Those that outlast their parent move up.
      moved_.clear();
      for (; open_.back().span.end != end; open_.pop_back()) moved_.push_back(open_.back().span);
      open_.pop_back();
      if (moved_.size() > moves_left_) throw Error("too many of its events overlap without nesting");
      moves_left_ -= moved_.size();
      for (auto span = moved_.rbegin(); span != moved_.rend(); ++span) push(*span);
    }
    charge_until(time);
  }

 private:
  // Time and memory would otherwise grow with the square of such events.
  static constexpr std::size_t kFreeMoves = 1'000'000, kMovesEach = 8;

  struct Open {
    Span span;
    StackId stack;
    std::int64_t first_end;  // of this and all around it
  };

  void push(const Span& span) {
    const StackId caller = open_.empty() ? StackId::none : open_.back().stack;
    const std::int64_t first_end = open_.empty() ? span.end : std::min(span.end, open_.back().first_end);
    open_.push_back({span, collector_.stacks.push(caller, span.frame), first_end});
  }

  void charge_until(std::int64_t time) {
    const std::int64_t start = std::exchange(now_, time);
    if (!open_.empty() && time > start)
      collector_.costs_of(open_.back().stack, open_.back().span.labels, start)[0] = time - start;
  }

  StackCollector& collector_;
  std::size_t moves_left_;
  std::vector<Open> open_;
  std::vector<Span> moved_;
  std::int64_t now_ = 0;
};

}  // namespace

void add_spans(std::vector<Span> spans, StackCollector& collector) {
  std::ranges::stable_sort(spans, {}, [](const Span& span) { return std::pair(span.start, -span.end); });
  SpanSweep sweep(collector, spans.size());
  for (const Span& span : spans) {
    if (span.end > span.start) sweep.open(span);
  }
  sweep.advance_to(INT64_MAX);
}

}  // namespace profkit::chrome_trace
