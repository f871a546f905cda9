#include "apps/profkit/command.h"
#include "apps/profkit/print/text_table.h"

namespace profkit {
namespace {

int run_presets(const Arguments& arguments) {
  Output out = Output::open("-");
  for (const std::string& name : arguments.inputs) {
    const Preset& preset = preset_named(name);
    out << "# " << preset.name << ": " << preset.summary << preset.rules;
  }
  if (arguments.inputs.empty()) {
    TextTable table({Align::left, Align::left});
    for (const Preset& preset : presets()) table.add({std::string(preset.name), std::string(preset.summary)});
    table.print(out);
  }
  out.commit();
  return 0;
}

}  // namespace

Command presets_command() {
  return {"presets",
          "[NAME...]",
          "List what --preset can hide, or print a preset as rules",
          "  profkit presets\n"
          "  profkit presets system allocators > team.rules\n",
          {},
          run_presets,
          false};
}

}  // namespace profkit
