#include "tests/support/exercise.h"

#include <cstdlib>

#include "libanalysis/diff/diff.h"
#include "libanalysis/passes/catalog.h"
#include "libanalysis/passes/passes.h"
#include "libanalysis/reports/top.h"

namespace profkit {
namespace {

Profile read(const std::string& format, std::string bytes, bool is_partial, Detail detail) {
  // The paths in a recording must not lead to this machine's files.
  const LoadOptions options{format, {is_partial}, {.detail = detail, .threads = 1, .symfs = "/nonexistent"}};
  return load(Input::from_bytes("in", std::move(bytes), options.input), options);
}

void use(Profile& profile, std::size_t choice) {
  top(profile);
  const Format& format = formats()[choice % formats().size()];
  std::string text;
  if (format.write != nullptr) save(profile, Output::to_string(text), format);
  if (choice % 7 == 0) Comparison({&profile, 1}, {&profile, 1}, {}).report();
  const std::vector<Cost> totals = profile.totals();
  run_passes(profile,
             {hide(Selector::where([](const FunctionView& function) { return function.name.size() % 2 == 0; }))});
  if (profile.totals() != totals) std::abort();
  top(profile, {.by = GroupBy::object});
  top(profile, {.by = GroupBy::line});
}

}  // namespace

void exercise(const std::string& parser, std::string bytes) {
  const std::size_t choice = bytes.size();
  try {
    if (parser == "rules") {
      Profile profile = read("callgrind", "events: ns\nfn=a\n1 5\ncfn=b\ncalls=2 1\n1 7\nfn=b\n1 7\n", false, {});
      return static_cast<void>(run_passes(profile, parse_passes(parse_rules(bytes, "in"))));
    }
    // An empty format goes by content, which tries every sniffer.
    Profile profile = read(choice % 11 == 0 ? "" : parser, std::move(bytes), choice % 2 == 0,
                           choice % 3 == 0 ? kFunctionsOnly : Detail{});
    // Using a profile is much slower than parsing it.
    if (choice % 5 == 0) use(profile, choice / 5);
  } catch (const Error&) {
    return;
  }
}

}  // namespace profkit
