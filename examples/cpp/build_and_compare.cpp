// Makes two profiles from measurements of our own, lists the stacks of one, and compares them.
#include <profkit/profkit.h>

#include <iostream>

namespace {

profkit::Profile measure(profkit::Cost query_time) {
  profkit::ProfileBuilder builder{{"time", "milliseconds"}};
  builder.add_stack({{"request"}, {"render"}}, {40});
  builder.add_stack({{"request"}, {"load"}, {"query"}}, {query_time}, {{"table", "orders"}});
  return std::move(builder).finish();
}

}  // namespace

int main() try {
  const std::vector before{measure(60)};
  const std::vector after{measure(90)};

  const profkit::Symbols& symbols = after.front().symbols;
  const auto& [stacks, samples] = *after.front().stacks();
  for (const std::size_t row : samples.ids()) {
    for (const profkit::FrameId frame : frames_of(stacks, samples[row].stack))
      std::cout << symbols.name(symbols.frames[frame].function) << ' ';
    std::cout << samples.costs(row).front() << '\n';
  }

  const profkit::Comparison comparison(before, after);
  const profkit::DiffReport report = comparison.report();
  for (const profkit::Cause& cause : report.causes)
    std::cout << report.rows[cause.path.back()].name << " changed by " << cause.change << '\n';
  std::cout << (profkit::Gate("10%").check(comparison).trips() ? "too slow\n" : "fine\n");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
