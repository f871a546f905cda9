#include "apps/profkit/help.h"

#include <fmt/format.h>

#include "apps/profkit/requests.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

std::string list_options(std::string_view title, std::span<const Option> options) {
  std::string text = fmt::format("\n{}:\n", title);
  for (const Option& option : options) {
    const std::string letter = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "";
    text += fmt::format("  {:<27} {}\n", fmt::format("{}--{} {}", letter, option.name, option.value_name),
                        option.description());
  }
  return text;
}

std::string wrapped_list(std::string_view title, const std::vector<std::string>& items) {
  constexpr std::size_t kWidth = 100, kIndent = 20;
  std::string text;
  std::string line = fmt::format("  {}", title);
  line.resize(kIndent, ' ');
  for (const std::string& item : items) {
    if (line.size() + item.size() >= kWidth)
      text.append(trim_back(std::exchange(line, std::string(kIndent, ' ')))) += '\n';
    line += item + (&item == &items.back() ? "" : ", ");
  }
  return text + line + '\n';
}

}  // namespace

std::string formats_help() {
  std::vector<std::string> both, only_read, only_written;
  for (const Format& format : formats()) {
    if (format.write == nullptr) {
      only_read.emplace_back(format.name);
    } else {
      (format.read != nullptr ? both : only_written)
          .push_back(fmt::format("{} ({})", format.name, format.usual_ending()));
    }
  }
  return "\nFormats:\n" + wrapped_list("read and written", both) + wrapped_list("only read", only_read) +
         wrapped_list("only written", only_written) +
         "An input is recognised by content, may be compressed, and is - for standard input.\n";
}

std::string program_help(const std::vector<Command>& commands) {
  std::string text =
      "profkit charges the cost of code that you cannot change to your own code.\n\n"
      "Usage: profkit COMMAND [OPTION...] INPUT...\n\nCommands:\n";
  for (const Command& command : commands) text += fmt::format("  {:<9} {}\n", command.name, command.summary);
  text += "\nExamples:\n";
  for (const Command& command : commands) {
    std::string_view examples = command.examples;
    text += fmt::format("{}\n", take_until(examples, '\n'));
  }
  return text + formats_help() + "\nSee profkit COMMAND --help for the options, and profkit --version.\n";
}

std::string command_help(const Command& command) {
  std::string text =
      fmt::format("Usage: profkit {} {}{}\n\n{}.\n\nExamples:\n{}", command.name,
                  command.options.empty() ? "" : "[OPTION...] ", command.operands, command.summary, command.examples);
  if (!command.options.empty()) text += list_options("Options", command.options);
  if (!command.reads_profiles) return text;
  return text + list_options("Passes, applied in the order given", options_of_passes()) +
         list_options("Common options", common_options()) + formats_help();
}

}  // namespace profkit
