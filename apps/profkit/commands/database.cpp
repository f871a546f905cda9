#include "formats/store/database.h"

#include <fmt/format.h>

#include "apps/profkit/screen.h"

// The commands on databases: import, list, remove and sql.
namespace profkit {
namespace {

int print_table(const Result& result, const Arguments& arguments) {
  const auto& table = std::get<DataTable>(result.report);
  return print_result(result, arguments, [&](Screen& screen) { print_columns(table, screen.out, screen.width); });
}

int run_import(const Arguments& arguments) {
  if (arguments.inputs.size() < 2) throw Error("import takes a database, and the profiles to put into it");
  const std::span<const std::string> files = std::span(arguments.inputs).subspan(1);
  const std::optional<std::string> name = arguments.value("name");
  std::vector<Result> results;
  std::vector<NamedProfile> named;
  for (std::size_t first = 0; first < files.size(); first += name ? files.size() : 1) {
    const std::span<const std::string> own = name ? files : files.subspan(first, 1);
    const std::vector<std::string> origin(own.begin(), own.end());
    results.push_back(ask(arguments, own, view::Itself{}));
    named.push_back({results.back().profile.get(), name.value_or(default_profile_name(origin)), origin});
  }
  import_profiles(arguments.inputs.front(), named, arguments.has("replace"));
  for (const NamedProfile& entry : named)
    arguments.log.note(fmt::format("stored as {}:{}", arguments.inputs.front(), entry.name));
  return 0;
}

int run_list(const Arguments& arguments) {
  if (arguments.inputs.size() != 1) throw Error("list takes one database");
  return print_table({.report = list_profiles(arguments.inputs.front())}, arguments);
}

int run_remove(const Arguments& arguments) {
  if (arguments.inputs.size() < 2) throw Error("remove takes a database, and the names of profiles in it");
  remove_profiles(arguments.inputs.front(), {arguments.inputs.begin() + 1, arguments.inputs.end()});
  return 0;
}

int run_sql(const Arguments& arguments) {
  if (arguments.inputs.size() < 2) throw Error("sql takes a query, and the profiles to run it on");
  const view::Sql view{arguments.inputs.front()};
  return print_table(ask(arguments, std::span(arguments.inputs).subspan(1), view), arguments);
}

}  // namespace

Command import_command() {
  return {"import",
          "DATABASE INPUT...",
          "Add profiles to a database, to pick them later as DATABASE:NAME",
          "  profkit import runs.profdb callgrind.out.1234 --name v1.2\n"
          "  profkit import runs.profdb --preset system nightly/*.pb.gz\n",
          {Option::text("name", "NAME", "add up the inputs under this name (default: each under its own)"),
           Option::flag("replace", "replace a profile of the same name")},
          run_import};
}

Command list_command() {
  return {"list",
          "DATABASE",
          "List the profiles in a database",
          "  profkit list runs.profdb\n",
          {style_option(), output_option()},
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
          {style_option(), output_option()},
          run_sql};
}

}  // namespace profkit
