#include "libanalysis/passes/catalog.h"

#include <fmt/core.h>

#include "libanalysis/passes/hide.h"

namespace profkit {
namespace {

constexpr PassOption kOptions[] = {
    {"hide", "OBJECTS", "charge these libraries to their callers (globs, comma-separated)", Selector::objects, hide},
    {"hide-function", "REGEX", "the same for functions whose name matches", Selector::functions, hide},
    {"hide-file", "GLOB", "the same for functions in these source files", Selector::files, hide},
};

const PassOption& option_named(std::string_view name) {
  for (const PassOption& option : kOptions) {
    if (option.name == name) return option;
  }
  throw Error(fmt::format("there is no pass option --{}", name));
}

}  // namespace

std::span<const PassOption> pass_options() { return kOptions; }

std::vector<Pass> parse_passes(const std::vector<Setting>& settings) {
  std::vector<Pass> passes;
  for (std::size_t next = 0; next < settings.size();) {
    const auto make = option_named(settings[next].option).make;
    Selector selector;
    for (; next < settings.size() && option_named(settings[next].option).make == make; ++next) {
      selector = selector | option_named(settings[next].option).select(settings[next].value);
    }
    passes.push_back(make(selector));
  }
  return passes;
}

}  // namespace profkit
