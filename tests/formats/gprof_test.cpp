#include "libanalysis/support/text.h"
#include "tests/support/profiles.h"

namespace profkit {
namespace {

TEST(Gprof, MatchesItsReportWithOrWithoutProse) {
  const Profile profile = load_testdata("gprof/gprof-full.txt");
  EXPECT_EQ(costs(load_testdata("gprof/gprof-brief.txt")), costs(profile));
  EXPECT_EQ(costs(profile), text(R"(
      cheap() 0 ~50000
      costly() 0 ~5556
      fib(int) 50000 50000
      leaf(unsigned long) 200000 200000
      main 0 ~340000
      ns::Box<char, 3>::operator[](int) const 30000 30000
      ping(int) 60000 ~102222
      pong(int) 0 ~144444)"));
  EXPECT_EQ(row_of_function(profile, "fib(int)").calls, 1 + 150048);
  EXPECT_EQ(
      row_of_function(profile, "ping(int)").calls.value_or(0) + row_of_function(profile, "pong(int)").calls.value_or(0),
      2 + 51);
  EXPECT_EQ(row_of_function(after(profile, "--rename ^p[io]ng.*=>cycle"), "cycle").inclusive, 204444);
}

TEST(Gprof, ArcsAreBalancedEstimates) {
  const Profile profile = load_testdata("gprof/gprof-brief.txt");
  const CostMatrix entering = entering_costs(*profile.graph());
  for (const NodeId node : profile.graph()->nodes.ids())
    EXPECT_EQ(entering[node][0], profile.symbols.name(profile.graph()->nodes[node].function) == "main" ? 340000 : 0);
  for (const Arc& arc : profile.graph()->arcs) EXPECT_TRUE(arc.estimated);
  EXPECT_THAT(costs(after(profile, "--hide-function leaf")), HasSubstr("cheap() ~50000"));
}

TEST(Gprof, EitherHalfWillDo) {
  const std::string report = read_file(testdata_path("gprof/gprof-brief.txt"));
  const std::size_t graph = report.find("index %");
  EXPECT_EQ(costs(parse_bytes(report.substr(graph))), costs(parse_bytes(report)));
  EXPECT_THAT(costs(parse_bytes(report.substr(0, report.find('\f')))), HasSubstr("leaf(unsigned long) 200000 ~200000"));
  EXPECT_THAT(error_of(report.substr(0, report.find("-----", graph))), HasSubstr("cut off"));
}

}  // namespace
}  // namespace profkit
