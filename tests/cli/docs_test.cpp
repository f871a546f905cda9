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

TEST_F(Docs, TheCiRecipePassesAnUnchangedProgramAndFailsASlowerOne) {
  const std::string page = read_file(testdata_path("../docs/ci.md"));
  const auto block_after = [&](std::string_view start) {
    return page.substr(page.find(start), page.find("```", page.find(start)) - page.find(start));
  };
  output_of("mkdir repo && cp testdata/programs/workload.c repo");
  write("repo/check-cost.sh", block_after("#!/bin/sh"));
  write("repo/cost.rules", block_after("# cost.rules"));
  write("repo/Makefile", "app: workload.c\n\tcc -O1 -g workload.c -o app\n");
  output_of(
      "cd repo && git init -q && git add . && git -c user.name=test -c user.email=test@example.org commit -qm base");
  EXPECT_EQ(run("cd repo && sh check-cost.sh HEAD").status, 0);
  EXPECT_EQ(run("cd repo && sed -i 's/define SLOW 0/define SLOW 5/' workload.c && sh check-cost.sh HEAD").status, 1);
  EXPECT_THAT(read_file(path("repo/cost.md")), HasSubstr("| more calls | <code>app</code> | <code>divide</code> |"));
}

}  // namespace
}  // namespace profkit
