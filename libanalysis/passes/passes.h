#pragma once

#include "libanalysis/passes/selector.h"

// All passes. docs/passes.md says what each does. A bad argument throws at once.
namespace profkit {

// hide.cpp: these move cost to callers, and keep the total.
Pass hide(const Selector& selector);
Pass show_only(const Selector& selector);
Pass hide_inlined();
/// Hides the functions whose inclusive cost is below an amount, such as "0.5%" or "1000".
Pass threshold(std::string_view amount);
/// The same in this metric, whichever the passes go by.
Pass threshold_in(std::string_view amount, const std::string& metric);
Pass prune(const Selector& selector);
Pass fold_recursion();
Pass fold_cycles();

// select_stacks.cpp: these drop cost.
Pass focus(const Selector& selector);
Pass ignore(const Selector& selector);
Pass root_at(const Selector& selector);

// select_samples.cpp: these drop cost too. The values are comma-separated.
Pass select_processes(std::string_view ids_or_commands);
Pass select_threads(std::string_view ids_or_commands);
Pass select_label(std::string_view key_and_values);
/// "1.5..3" in seconds from the first sample, or "@1747.5..@1749" on the recorder's clock. Either end may be left out.
Pass select_time(std::string_view range);

// profiler_effects.cpp: these make up for the profiler itself.
Pass stitch();
/// "120ns" for each call, "40ns+80ns" in the callee and in the caller, or "total=1.5s" to fit it to the unprofiled
/// total.
Pass subtract_overhead(std::string_view cost);

// rename.cpp: functions that come to have one object, file and name become one.
Pass collapse(const Selector& selector);
/// "REGEX=>REPLACEMENT".
Pass rename(std::string_view rule);
/// Asks `new_name` once for each function. An empty result keeps the name.
Pass rename_with(std::function<std::string(const FunctionView&)> new_name, const std::string& description = "function");
Pass normalize_names();
Pass shorten_templates();
Pass demangle();

}  // namespace profkit
