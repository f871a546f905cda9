#include "libanalysis/passes/catalog.h"

#include <fmt/format.h>

#include "libanalysis/passes/passes.h"
#include "libanalysis/support/job_control.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

template <Pass (*kMake)()>
Pass flag(std::string_view value) {
  if (!value.empty()) throw Error("it takes no value");
  return kMake();
}

Selector select_presets(std::string_view names);

std::vector<std::string_view> kind_names() { return {std::begin(kKindNames), std::end(kKindNames)}; }

std::vector<std::string_view> preset_names() {
  std::vector<std::string_view> names;
  for (const Preset& preset : presets()) names.push_back(preset.name);
  return names;
}

/// "[METRIC=]AMOUNT"
Pass threshold_option(std::string_view value) {
  const std::size_t equals = value.rfind('=');
  if (equals == std::string_view::npos) return threshold(value);
  return threshold_in(value.substr(equals + 1), std::string(value.substr(0, equals)));
}

constexpr Repeated kInOrder = Repeated::in_order;
constexpr Repeated kUnited = Repeated::united;
constexpr auto kObjects = Selector::objects;
constexpr auto kFunctions = Selector::functions;

constexpr PassOption kOptions[] = {
    {"hide",
     "OBJECTS",
     "charge these libraries to their callers (globs, comma-separated)",
     kUnited,
     {},
     kObjects,
     hide},
    {"hide-function", "REGEX", "the same for functions whose name matches", kUnited, {}, kFunctions, hide},
    {"hide-file", "GLOB", "the same for functions in these source files", kUnited, {}, Selector::files, hide},
    {"hide-kind",
     "KINDS",
     "the same for kernel, native, interpreted or label frames",
     kUnited,
     {},
     Selector::kinds,
     hide,
     kind_names},
    {"hide-inlined", "", "the same for inlined frames", kInOrder, flag<hide_inlined>},
    {"preset",
     "NAMES",
     "the same for well-known code (see profkit presets)",
     kUnited,
     {},
     select_presets,
     hide,
     preset_names},
    {"threshold", "AMOUNT", "the same for functions below this inclusive cost, such as 0.5%", kInOrder,
     threshold_option},
    {"show-only", "OBJECTS", "hide everything but these objects", kUnited, {}, kObjects, show_only},
    {"show-only-function", "REGEX", "hide everything but these functions", kUnited, {}, kFunctions, show_only},
    {"show-only-file", "GLOB", "hide everything but these source files", kUnited, {}, Selector::files, show_only},
    {"collapse", "OBJECTS", "keep each of these objects as a single function", kUnited, {}, kObjects, collapse},
    {"prune", "REGEX", "charge everything below these functions to them", kUnited, {}, kFunctions, prune},
    {"fold-recursion", "", "make one frame of a function that calls itself", kInOrder, flag<fold_recursion>},
    {"fold-cycles", "", "the same if it does so through others, which go", kInOrder, flag<fold_cycles>},
    {"focus", "REGEX", "keep only the stacks with one of these functions", kInOrder, {}, kFunctions, focus},
    {"focus-object", "OBJECTS", "the same for objects", kInOrder, {}, kObjects, focus},
    {"ignore", "REGEX", "drop the stacks with one of these functions", kUnited, {}, kFunctions, ignore},
    {"ignore-object", "OBJECTS", "the same for objects", kUnited, {}, kObjects, ignore},
    {"root-at", "REGEX", "keep only what runs below these functions, as the roots", kInOrder, {}, kFunctions, root_at},
    {"process", "LIST", "keep only these processes, by id or command", kUnited, select_processes},
    {"thread", "LIST", "keep only these threads, by id or name", kUnited, select_threads},
    {"label", "KEY=LIST", "keep only the samples with one of these values", kInOrder, select_label},
    {"time", "START..END", "keep only these seconds, counted from the first sample", kInOrder, select_time},
    {"stitch", "", "attach cut-off stacks to the complete ones that they overlap", kInOrder, flag<stitch>},
    {"subtract-overhead", "COST", "take the profiler's cost from every call: 120ns, or total=1.5s to fit it", kInOrder,
     subtract_overhead},
    {"rename", "REGEX=>TEXT", "rewrite function names; \\1 is the first group", kInOrder, rename},
    {"normalize-names", "", "drop lambda numbers, clone suffixes, hashes and versions", kInOrder,
     flag<normalize_names>},
    {"shorten-templates", "", "drop template arguments", kInOrder, flag<shorten_templates>},
    {"demangle", "", "demangle C++ and Rust names", kInOrder, flag<demangle>},
};

const PassOption& option_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const PassOption& option : kOptions) {
    if (option.name == name) return option;
    names.push_back(option.name);
  }
  throw Error(fmt::format("there is no such option; the nearest is --{}", nearest_matches(name, names).front()));
}

// NOLINTNEXTLINE(misc-no-recursion): one built-in preset may name another
Selector select_presets(std::string_view names) {
  Selector all;
  do {
    const Preset& preset = preset_named(trim(take_until(names, ',')));
    for (const Setting& rule : parse_rules(preset.rules, preset.name)) {
      all = all | option_named(rule.option).select(rule.value).as_preset(preset.name);
    }
  } while (!names.empty());
  return all;
}

}  // namespace

std::span<const PassOption> pass_options() { return kOptions; }

std::vector<Preset> presets_for(const Profile& profile) {
  Symbols symbols = profile.symbols;
  std::vector<std::string> misses;
  const PassInput input{
      symbols, profile.used_functions(), profile, profile.metrics.find(""), Sample::kNoTime, Log::silent(), misses};
  std::vector<Preset> fitting;
  for (const Preset& preset : presets()) {
    stop_if_cancelled();
    const Selector signs =
        preset.sign.empty() ? select_presets(preset.name) : Selector::functions(preset.sign).as_preset(preset.name);
    if (has_any(signs.match(input))) fitting.push_back(preset);
  }
  return fitting;
}

std::vector<Pass> parse_passes(const std::vector<Setting>& settings) {
  std::vector<Pass> passes;
  const PassOption* previous = nullptr;
  Selector selector;
  std::string list;
  for (const auto& [name, value, origin, callback, is_alternative] : settings) {
    if (name == kGateOption) continue;
    try {
      const PassOption& option = option_named(name);
      if (value.empty() && !option.value_name.empty()) throw Error(fmt::format("it needs {}", option.value_name));
      const bool is_same_pass = previous != nullptr && option.from_selector == previous->from_selector &&
                                option.from_value == previous->from_value;
      const bool continues = is_same_pass && (option.repeated == Repeated::united || is_alternative);
      if (continues) passes.pop_back();
      if (option.select != nullptr) {
        const Selector own = callback ? Selector::where(callback->accepts, value) : option.select(value);
        selector = continues ? selector | own : own;
        passes.push_back(option.from_selector(selector));
      } else if (callback) {
        passes.push_back(rename_with(callback->new_name, value));
      } else {
        list = continues ? fmt::format("{},{}", list, value) : value;
        passes.push_back(option.from_value(list));
      }
      previous = &option;
    } catch (const Error& error) {
      throw Error(fmt::format("{}{}--{}: {}", origin, origin.empty() ? "" : ": ", name, error.what()));
    }
  }
  return passes;
}

}  // namespace profkit
