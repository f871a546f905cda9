#include "libanalysis/model/sum.h"

#include "libanalysis/model/builder.h"
#include "tests/support/profiles.h"

namespace profkit {
namespace {

Profile with_costs(const std::vector<ProfileBuilder::MetricName>& metrics, const ProfileBuilder::Costs& costs) {
  ProfileBuilder builder(metrics);
  builder.add_stack({{"work"}}, costs);
  return std::move(builder).finish();
}

Profile sum_of(const std::vector<Profile>& parts) {
  ProfileSum sum;
  for (const Profile& part : parts) sum.add(part);
  return std::move(sum).finish();
}

TEST(Sum, AddsAPerfProfileToAGoOne) {
  const Profile perf = parse("app 1 1.0: 5000 cpu-clock:\n\t10 work (/bin/app)\n");
  const Profile go = with_costs({{"samples", "count"}, {"cpu", "nanoseconds"}}, {1, 5000});
  EXPECT_THAT(sum_of({perf, go}).totals(), ElementsAre(10000, 2));
  EXPECT_THAT(sum_of({go, perf}).totals(), ElementsAre(2, 10000));
}

TEST(Sum, ConvertsToTheFinestUnitInAnyOrder) {
  const Profile coarse = with_costs({{"time", "ms"}}, {2});
  const Profile fine = parse("events: Time_(10ns)\nfn=work\n0 3");
  for (const Profile& sum : {sum_of({coarse, fine}), sum_of({fine, coarse})}) {
    EXPECT_THAT(sum.totals(), ElementsAre(200003));
    EXPECT_EQ(sum.metrics.find("").unit, "10ns");
  }
}

TEST(Sum, ItsDefaultIsAMetricThatEveryPartHas) {
  EXPECT_EQ(sum_of({parse("events: Ir Dr\nfn=a\n0 1 2"), parse("events: Dr\nfn=a\n0 4")}).metrics.find("").name, "Dr");
}

TEST(Sum, RefusesAPartThatWouldCountForNothing) {
  const Profile go = with_costs({{"samples", "count"}, {"cpu", "nanoseconds"}}, {1, 5000});
  for (const Profile& other : {counted("work 5"), parse("app 1 1.0: 5000 cycles:\n\t10 work (/bin/app)\n")})
    EXPECT_THAT([&] { sum_of({go, other}); }, testing::ThrowsMessage<Error>(HasSubstr("cannot be added")));
}

TEST(Sum, AnEmptyPartChangesNothing) {
  const Profile empty = with_costs({{"samples", "samples"}}, {0});
  EXPECT_EQ(costs(sum_of({empty, counted("work 5"), empty})), "work 5 5\n");
}

TEST(Sum, TakesTheLongestPeriodInAnyOrder) {
  const Profile fine = parse("# profkit metric=cpu unit=microseconds period=1000 0\nmain;a 100000");
  const Profile coarse = parse("# profkit metric=cpu unit=microseconds period=100000 0\nmain;b 1000000");
  for (const auto& [first, second] : {std::pair(&fine, &coarse), std::pair(&coarse, &fine)}) {
    ProfileSum sum;
    sum.add(*first);
    sum.add(*second);
    EXPECT_EQ(std::move(sum).finish().metadata.period.amount, 100'000);
  }
}

}  // namespace
}  // namespace profkit
