#include "formats/db/database.h"

#include <fmt/core.h>

#include <deque>

#include "apps/profkit/pipeline.h"
#include "apps/profkit/print/data.h"
#include "apps/profkit/screen.h"
#include "formats/db/query.h"

// The commands on databases: import, list, remove and sql.
namespace profkit {
namespace {

int print_table(const DataTable& table, Style style, const Arguments& arguments) {
  Screen screen(arguments);
  if (style == Style::text) print_columns(table, screen.out, screen.width);
  if (style == Style::json) print_json_array(table, screen.out);
  if (style == Style::csv) print_csv(table, screen.out);
  return screen.finish();
}

int run_import(const Arguments& arguments) {
  if (arguments.inputs.size() < 2) throw Error("import takes a database, and the profiles to put into it");
  const std::span<const std::string> files = std::span(arguments.inputs).subspan(1);
  const std::optional<std::string> name = arguments.value("name");
  std::deque<Profile> profiles;
  std::vector<NamedProfile> named;
  for (std::size_t first = 0; first < files.size(); first += name ? files.size() : 1) {
    const Arguments own = arguments.with_inputs(name ? files : files.subspan(first, 1));
    named.push_back(
        {&profiles.emplace_back(load_inputs(own, {})), name.value_or(default_profile_name(own.inputs)), own.inputs});
  }
  import_profiles(arguments.inputs.front(), named, arguments.has("replace"));
  for (const NamedProfile& entry : named)
    arguments.log.note(fmt::format("stored as {}:{}", arguments.inputs.front(), entry.name));
  return 0;
}

int run_list(const Arguments& arguments) {
  if (arguments.inputs.size() != 1) throw Error("list takes one database");
  return print_table(list_profiles(arguments.inputs.front()), style_of(arguments), arguments);
}

int run_remove(const Arguments& arguments) {
  if (arguments.inputs.size() < 2) throw Error("remove takes a database, and the names of profiles in it");
  remove_profiles(arguments.inputs.front(), {arguments.inputs.begin() + 1, arguments.inputs.end()});
  return 0;
}

int run_sql(const Arguments& arguments) {
  if (arguments.inputs.size() < 2) throw Error("sql takes a query, and the profiles to run it on");
  const Style style = style_of(arguments);
  const Query query(arguments.inputs.front());
  const Arguments own = arguments.with_inputs(std::span(arguments.inputs).subspan(1));
  const std::string& first = own.inputs.front();
  if (own.inputs.size() > 1 || !is_database(first)) {
    const Profile profile = load_inputs(own, query.needed_detail());
    return print_table(query.run({{&profile, default_profile_name(own.inputs), own.inputs}}), style, arguments);
  }
  if (arguments.passes.empty()) return print_table(query.run(first), style, arguments);
  const DataTable stored = list_profiles(first);
  std::deque<Profile> profiles;
  std::vector<NamedProfile> named;
  for (std::size_t row = 0; row < stored.size(); ++row) {
    const std::string name(std::get<std::string_view>(stored[row].front()));
    const std::vector<std::string> origin{fmt::format("{}:{}", first, name)};
    named.push_back(
        {&profiles.emplace_back(load_inputs(own.with_inputs(origin), query.needed_detail())), name, origin});
  }
  return print_table(query.run(named), style, arguments);
}

}  // namespace

Command import_command() {
  return {"import",
          "DATABASE INPUT...",
          "Add profiles to a database, to pick them later as DATABASE:NAME",
          "  profkit import runs.profdb callgrind.out.1234 --name v1.2\n"
          "  profkit import runs.profdb --preset system nightly/*.pb.gz\n",
          {{"name", "NAME", "add up the inputs under this name (default: each under its own)"},
           {"replace", "", "replace a profile of the same name"}},
          run_import};
}

Command list_command() {
  return {"list",
          "DATABASE",
          "List the profiles in a database",
          "  profkit list runs.profdb\n",
          {kStyleOption, kOutputOption},
          run_list,
          false};
}

Command remove_command() {
  return {"remove",
          "DATABASE NAME...",
          "Remove profiles from a database",
          "  profkit remove runs.profdb v1.0 v1.1\n",
          {},
          run_remove,
          false};
}

Command sql_command() {
  return {"sql",
          "QUERY INPUT...",
          "Query a profile, or all profiles of a database, with SQL",
          "  profkit sql 'SELECT name, self FROM functions ORDER BY self DESC LIMIT 10' run.cg\n"
          "  profkit sql \"SELECT profile, inclusive FROM functions WHERE name REGEXP '^parse'\" runs.profdb\n",
          {kStyleOption, kOutputOption},
          run_sql};
}

}  // namespace profkit
