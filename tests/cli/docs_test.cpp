#include <filesystem>

#include "libanalysis/support/text.h"
#include "tests/support/shell.h"

namespace profkit {
namespace {

using Docs = Shell;

TEST_F(Docs, EveryCommandOnTestDataRuns) {
  int count = 0;
  for (const auto& page : std::filesystem::directory_iterator(testdata_path("../docs"))) {
    const std::string content = read_file(page.path());
    for (std::string_view rest = content; !rest.empty();) {
      const std::string_view line = take_until(rest, '\n');
      if (!line.starts_with("profkit ") || !contains(line, "testdata/")) continue;
      output_of(std::string(line));
      ++count;
    }
  }
  EXPECT_GT(count, 5);
}

}  // namespace
}  // namespace profkit
