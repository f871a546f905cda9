#include <fmt/format.h>

#include "apps/profkit/help.h"
#include "apps/profkit/requests.h"
#include "formats/requests/files.h"
#include "libanalysis/support/text.h"

// The man page and the shells' completions, from the same definitions as the command line.
namespace profkit {
namespace {

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string result;
  for (const char c : text) result.append(contains(special, {&c, 1}) ? "\\" : "").push_back(c);
  return result;
}

std::string roff(std::string_view text) {
  std::string result = "\\&";
  for (const char c : text)
    result += c == '\\' ? "\\e" : (c == '-' ? "\\-" : (c == '\'' ? "\\(aq" : std::string(1, c)));
  return result;
}

std::string man_options(std::span<const Option> options) {
  std::string page;
  for (const Option& option : options) {
    const std::string letter = option.letter != 0 ? fmt::format("\\-{}, ", option.letter) : "";
    page += fmt::format(".TP\n\\fB{}\\-\\-{}\\fR \\fI{}\\fR\n{}\n", letter, roff(option.name), roff(option.value_name),
                        roff(option.description()));
  }
  return page;
}

std::string man_page() {
  std::string page = fmt::format(
      ".TH PROFKIT 1 \"\" \"profkit {}\"\n.SH NAME\nprofkit \\- charge the cost in a profile to your own code\n"
      ".SH SYNOPSIS\n.B profkit\n.I COMMAND\n[\\fIOPTION\\fR...] \\fIINPUT\\fR...\n.SH DESCRIPTION\n{}\n.SH COMMANDS\n",
      PROFKIT_VERSION, roff(replace_each(formats_help(), "\n", ' ')));
  for (const Command& command : commands()) {
    page += fmt::format(".SS {} {}\n{}.\n.PP\n.EX\n", command.name, roff(command.operands), roff(command.summary));
    for (std::string_view rest = command.examples; !rest.empty();) page += roff(trim(take_until(rest, '\n'))) + '\n';
    page += ".EE\n" + man_options(command.options);
  }
  return page + ".SH PASSES\nThey apply in the order given, in every command that reads profiles.\n" +
         man_options(options_of_passes()) + ".SH COMMON OPTIONS\n" + man_options(common_options()) +
         ".SH EXIT STATUS\n0 on success, 1 if a limit of diff is exceeded, and 2 for bad usage or input.\n"
         ".SH SEE ALSO\nThe manual in /usr/share/doc/profkit.\n";
}

std::string words_of(const Option& option) { return join({option.words.begin(), option.words.end()}, " "); }

std::string zsh_action(const Option& option) {
  if (option.type == Option::Type::file || option.type == Option::Type::files) return "_files";
  if (option.type == Option::Type::folder) return "_files -/";
  return option.words.empty() ? " " : fmt::format("({})", words_of(option));
}

std::string bash_completion() {
  std::string names;
  std::string options;
  std::string values;
  for (const Command& command : commands()) {
    names += fmt::format("{} ", command.name);
    options += fmt::format("      {}) words='", command.name);
    for (const Option& option : all_options(command)) {
      options += fmt::format("--{} ", option.name);
      if (const std::string choices = words_of(option); !choices.empty()) {
        values += fmt::format("      '{} --{}') words='{}' ;;\n", command.name, option.name, choices);
      }
    }
    options += "' ;;\n";
  }
  return fmt::format(R"(_profkit() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  else
    case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _profkit profkit
)",
                     names, options, values);
}

std::string zsh_completion() {
  std::string names;
  std::string cases;
  for (const Command& command : commands()) {
    names += fmt::format("    {}\n", shell_quoted(fmt::format("{}:{}", command.name, command.summary)));
    cases += fmt::format("  {}) _arguments \\\n", command.name);
    for (const Option& option : all_options(command)) {
      const std::string value =
          option.type == Option::Type::flag ? "" : fmt::format(":{}:{}", option.value_name, zsh_action(option));
      cases +=
          fmt::format("    {} \\\n", shell_quoted(fmt::format("*--{}[{}]{}", option.name,
                                                              with_backslashes(option.description(), "[]:\\"), value)));
    }
    cases += "    '*:input:_files' ;;\n";
  }
  return fmt::format(R"(#compdef profkit
if (( CURRENT == 2 )); then
  local -a names=(
{}  )
  _describe command names
  return
fi
shift words
(( CURRENT-- ))
case $words[1] in
{}esac
)",
                     names, cases);
}

int run_generate(const Arguments& arguments) {
  const std::string what = arguments.inputs.size() == 1 ? arguments.inputs.front() : "";
  if (what != "man" && what != "bash" && what != "zsh") throw Error("generate takes one of man, bash, zsh");
  Output out = open_output(arguments.value("output").value_or("-"));
  (out << (what == "man" ? man_page() : (what == "bash" ? bash_completion() : zsh_completion()))).commit();
  return 0;
}

}  // namespace

Command generate_command() {
  return {"generate",
          "man|bash|zsh",
          "Print the man page, or completions for a shell",
          "  source <(profkit generate bash)\n",
          {output_option()},
          run_generate,
          false};
}

}  // namespace profkit
