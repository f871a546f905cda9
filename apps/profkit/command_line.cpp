#include "apps/profkit/command_line.h"

#include <fmt/format.h>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include "apps/profkit/help.h"
#include "apps/profkit/requests.h"
#include "formats/requests/rules_file.h"
#include "libanalysis/support/job_control.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

namespace po = boost::program_options;

std::vector<po::option> split_words(const std::vector<std::string>& words, const std::vector<Option>& options,
                                    const Command& command) {
  po::options_description known;
  std::vector<std::string_view> names;
  for (const Option& option : options) {
    names.push_back(option.name);
    const std::string name = std::string(option.name) + (option.letter != 0 ? std::string{',', option.letter} : "");
    known.add_options()(name.c_str(), new po::untyped_value(option.type == Option::Type::flag), "");
  }
  try {
    // Abbreviations would break with every new option.
    constexpr int kStyle = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    po::command_line_parser parser(words);
    if (command.runs_program) parser.allow_unregistered();
    return parser.options(known).style(kStyle).run().options;
  } catch (const po::unknown_option& error) {
    const std::string given = error.get_option_name();
    std::string_view name = given;
    take_prefix(name, "--");
    throw Error(fmt::format("{} has no option {}; the nearest is --{} (see profkit {} --help)", command.name,
                            excerpt(given), nearest_matches(take_until(name, '='), names).front(), command.name));
  }
}

Arguments parse(const std::vector<std::string>& words, const Command& command, Log& log) {
  const std::vector<Option> passes = options_of_passes();
  Arguments arguments{.known = all_options(command), .log = log};
  std::string open_list;  // the option that takes the next word
  const auto end = command.runs_program ? std::find(words.begin(), words.end(), "--") : words.end();
  if (end != words.end()) arguments.inputs.assign(end + 1, words.end());
  for (const po::option& given : split_words({words.begin(), end}, arguments.known, command)) {
    if (command.runs_program && (given.unregistered || given.position_key >= 0)) {
      arguments.foreign.insert(arguments.foreign.end(), given.original_tokens.begin(), given.original_tokens.end());
      continue;
    }
    const Setting setting{given.position_key >= 0 ? open_list : given.string_key,
                          given.value.empty() ? "" : given.value.front()};
    if (setting.option.empty()) {
      arguments.inputs.push_back(setting.value);
      continue;
    }
    const Option& option = *find_option(arguments.known, setting.option);
    if (option.type == Option::Type::number || option.type == Option::Type::choice) option.parse(setting.value);
    (find_option(passes, setting.option) != nullptr ? arguments.passes : arguments.options).push_back(setting);
    open_list = option.type == Option::Type::files ? setting.option : "";
  }
  arguments.passes = expand_rules(arguments.passes);
  const auto is_gate = [](const Setting& setting) { return setting.option == kGateOption; };
  std::copy_if(arguments.passes.begin(), arguments.passes.end(), std::back_inserter(arguments.options), is_gate);
  std::erase_if(arguments.passes, is_gate);
  return arguments;
}

const Command& command_named(std::string_view name, const std::vector<Command>& commands) {
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  throw Error(fmt::format("there is no command {}; the commands are: {}", excerpt(name), join(names, ", ")));
}

int show(std::string_view text) {
  Output out = Output::open("-");
  (out << text).commit();
  return 0;
}

}  // namespace

int run_command_line(const std::vector<std::string>& words, Log& log) {
  const std::vector<Command> commands = profkit::commands();
  if (words.empty()) throw Error("no command given; see profkit --help");
  if (words.front() == "--version") return show("profkit " PROFKIT_VERSION "\n");
  if (words.front() == "--help" || words.front() == "-h" || words.front() == "help") {
    return show(words.size() == 1 ? program_help(commands) : command_help(command_named(words[1], commands)));
  }
  const Command& command = command_named(words.front(), commands);
  const Arguments arguments = parse({words.begin() + 1, words.end()}, command, log);
  if (arguments.has("help")) return show(command_help(command));
  const JobScope printing_too({command.reads_profiles ? threads_of(arguments) : 0});
  return command.run(arguments);
}

}  // namespace profkit
