#include "apps/profkit/command_line.h"

#include <fmt/core.h>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include "apps/profkit/help.h"
#include "apps/profkit/pipeline.h"
#include "formats/rules_file.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

namespace po = boost::program_options;

std::vector<po::option> split_words(const std::vector<std::string>& words, const std::vector<Option>& options,
                                    std::string_view command) {
  po::options_description known;
  std::vector<std::string_view> names;
  for (const Option& option : options) {
    names.push_back(option.name);
    const std::string name = std::string(option.name) + (option.letter != 0 ? std::string{',', option.letter} : "");
    known.add_options()(name.c_str(), new po::untyped_value(option.value_name.empty()), "");
  }
  try {
    // Abbreviations would break with every new option.
    constexpr int kStyle = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(words).options(known).style(kStyle).run().options;
  } catch (const po::unknown_option& error) {
    const std::string given = error.get_option_name();
    std::string_view name = given;
    take_prefix(name, "--");
    throw Error(fmt::format("{} has no option {}; the nearest is --{} (see profkit {} --help)", command, excerpt(given),
                            nearest_matches(take_until(name, '='), names).front(), command));
  }
}

Arguments parse(const std::vector<std::string>& words, const Command& command, Log& log) {
  const std::vector<Option> passes = options_of_passes();
  const std::vector<Option> all = all_options(command);
  Arguments arguments{.log = log};
  std::vector<Setting> pass_settings;
  const auto find = [](const std::vector<Option>& options, std::string_view name) {
    return std::find_if(options.begin(), options.end(), [&](const Option& option) { return option.name == name; });
  };
  std::string open_list;  // the option that takes the next word
  for (const po::option& given : split_words(words, all, command.name)) {
    const Setting setting{given.position_key >= 0 ? open_list : given.string_key,
                          given.value.empty() ? "" : given.value.front()};
    if (setting.option.empty()) {
      arguments.inputs.push_back(setting.value);
    } else {
      (find(passes, setting.option) != passes.end() ? pass_settings : arguments.options).push_back(setting);
      open_list = find(all, setting.option)->takes_many ? setting.option : "";
    }
  }
  pass_settings = expand_rules(pass_settings);
  const auto is_gate = [](const Setting& setting) { return setting.option == kGateOption; };
  std::copy_if(pass_settings.begin(), pass_settings.end(), std::back_inserter(arguments.options), is_gate);

  arguments.passes = parse_passes(pass_settings);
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
  return arguments.has("help") ? show(command_help(command)) : command.run(arguments);
}

}  // namespace profkit
