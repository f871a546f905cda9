#include "libanalysis/support/parallel.h"

#include <numeric>

#include "tests/support/profiles.h"

namespace profkit {
namespace {

TEST(Parallel, FinishesInOrderOnAnyNumberOfThreads) {
  std::vector<std::size_t> in_order(2000);
  std::iota(in_order.begin(), in_order.end(), 0);
  for (const unsigned threads : {1U, 2U, 8U}) {
    std::vector<std::size_t> results(in_order.size());
    std::vector<std::size_t> finished;
    for_each_index(
        results.size(), [&](std::size_t index) { results[index] = index; },
        [&](std::size_t index) { finished.push_back(results[index]); }, threads);
    EXPECT_EQ(finished, in_order);
  }
}

TEST(Parallel, ThrowsTheEarliestErrorAndFinishesNothingAfterIt) {
  for (const unsigned threads : {1U, 2U, 8U}) {
    std::size_t finished = 0;
    const auto fail_from_500 = [](std::size_t index) {
      if (index >= 500) throw Error(std::to_string(index));
    };
    const auto run = [&] {
      for_each_index(
          1000, fail_from_500, [&](std::size_t /*index*/) { ++finished; }, threads);
    };
    EXPECT_THAT(run, testing::ThrowsMessage<Error>(testing::StrEq("500")));
    EXPECT_EQ(finished, 500);
  }
}

}  // namespace
}  // namespace profkit
