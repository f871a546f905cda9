#include "tests/support/profiles.h"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "libanalysis/flow/balance_check.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

// So every test that runs a pass on a graph also checks its balance.
[[maybe_unused]] const bool kChecksBalance = (BalanceCheck::switch_on(), true);

struct Balance {
  Cost received = 0, spent = 0, calls = 0;
  bool operator==(const Balance&) const = default;
};

std::map<FunctionId, Balance> balances(const Graph& graph, std::size_t metric) {
  std::map<FunctionId, Balance> result;
  for (const std::size_t row : graph.self.ids()) {
    EXPECT_GE(graph.self.costs(row)[metric], 0);
    result[graph.nodes[graph.self[row].node].function].spent += graph.self.costs(row)[metric];
  }
  for (const std::size_t row : graph.arcs.ids()) {
    const Arc& arc = graph.arcs[row];
    EXPECT_GE(graph.arcs.costs(row)[metric], 0);
    result[graph.nodes[arc.caller].function].spent += graph.arcs.costs(row)[metric];
    result[graph.nodes[arc.callee].function].received += graph.arcs.costs(row)[metric];
    result[graph.nodes[arc.callee].function].calls += arc.calls;
  }
  return result;
}

std::string figure(Cost cost, bool is_estimated) { return (is_estimated ? "~" : "") + std::to_string(cost); }

}  // namespace

std::string text(std::string_view indented) {
  if (!take_prefix(indented, "\n")) return std::string(indented) + (indented.ends_with('\n') ? "" : "\n");
  const std::size_t indent = indented.find_first_not_of(' ');
  std::string result;
  while (!indented.empty()) {
    const std::string_view line = take_until(indented, '\n');
    (result += line.substr(std::min(indent, line.size()))) += '\n';
  }
  return result;
}

std::string testdata_path(std::string_view name) { return fmt::format("{}/testdata/{}", PROFKIT_SOURCE_DIR, name); }

std::string read_file(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  return bytes.str();
}

Profile load_testdata(std::string_view name) {
  return load(Input::open(testdata_path(name)), {.read = {.symbolizes = false}});
}

Profile parse(std::string_view indented, Log& log) { return parse_bytes(text(indented), {.input = {.log = &log}}); }

Profile parse_bytes(std::string bytes, const LoadOptions& options) {
  return load(Input::from_bytes("in", std::move(bytes), options.input), options);
}

std::string error_of(std::string bytes) {
  try {
    parse_bytes(std::move(bytes));
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

std::string written(const Profile& profile, std::string_view format) {
  std::string bytes;
  save(profile, Output::to_string(bytes), format_named(format));
  return bytes;
}

Profile round_trip(const Profile& profile, std::string_view format) { return parse_bytes(written(profile, format)); }

std::vector<Pass> passes_of(std::string_view options) {
  std::vector<Setting> settings;
  for (std::string_view word = take_word(options); !word.empty(); word = take_word(options)) {
    if (take_prefix(word, "--")) {
      settings.push_back({std::string(word)});
    } else {
      settings.back().value.append(settings.back().value.empty() ? "" : " ").append(word);
    }
  }
  return parse_passes(settings);
}

Profile after(Profile profile, std::string_view options, Log& log) {
  run_passes(profile, passes_of(options), {.log = &log});
  validate(profile);
  return profile;
}

std::string error_after(const Profile& profile, std::string_view options) {
  try {
    after(profile, options);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

Profile counted(std::string_view stacks) {
  Profile profile = parse(stacks);
  profile.metrics.stored.front().unit = kEventsUnit;
  profile.metrics.stored.front().name = "Ir";
  return profile;
}

std::string without_legend(const std::string& folded) {
  return folded.starts_with("# profkit ") ? folded.substr(folded.find('\n') + 1) : folded;
}

std::string stacks(const Profile& profile) { return without_legend(written(profile, "folded")); }

std::string costs(const Profile& profile, TopOptions options) {
  options.sort = SortBy::name;
  std::string result;
  for (const TopRow& row : top(profile, options).rows) {
    result += fmt::format("{} {} {}\n", row.name, figure(row.self, row.is_self_estimated),
                          figure(row.inclusive, row.is_inclusive_estimated));
  }
  return result;
}

std::string arcs(const Profile& profile) {
  struct Sum {
    Cost calls = 0, cost = 0;
    bool is_estimated = false;
  };
  const Graph& graph = *profile.graph();
  const auto name = [&](NodeId node) { return profile.symbols.name(graph.nodes[node].function); };
  std::map<std::string, Sum> sums;
  for (const std::size_t row : graph.arcs.ids()) {
    const Arc& arc = graph.arcs[row];
    Sum& sum = sums[fmt::format("{} -> {}", name(arc.caller), name(arc.callee))];
    sum = {sum.calls + arc.calls, sum.cost + graph.arcs.costs(row).front(), sum.is_estimated || arc.estimated};
  }
  std::string result;
  for (const auto& [pair, sum] : sums)
    result += fmt::format("{} {}x {}\n", pair, sum.calls, figure(sum.cost, sum.is_estimated));
  return result;
}

TopRow row_of_function(const Profile& profile, std::string_view name, const std::string& metric) {
  for (const TopRow& row : top(profile, {.metric = metric}).rows) {
    if (row.name == name) return row;
  }
  ADD_FAILURE() << "no function " << name;
  return {};
}

void expect_conserved(const Profile& before, const Profile& result) {
  EXPECT_EQ(result.totals(), before.totals());
  for (std::size_t metric = 0; metric < before.metrics.stored.size(); ++metric) {
    const std::map<FunctionId, Balance> old = balances(*before.graph(), metric);
    for (const auto& [function, balance] : balances(*result.graph(), metric)) {
      if (!old.contains(function)) continue;
      EXPECT_TRUE(balance == old.at(function)) << result.symbols.name(function) << " in metric " << metric;
    }
  }
}

}  // namespace profkit
