// -o writes where a shell's > would.

#include <unistd.h>

#include "tests/support/shell.h"

namespace profkit {
namespace {

class OutputOption : public Shell {
 protected:
  OutputOption() { write("in", "main 5\n"); }
};

TEST_F(OutputOption, WritesThroughALinkToAFileThatIsNotThereYet) {
  EXPECT_EQ(
      output_of(
          "mkdir d && ln -s ../new d/a && ln -s d/a b && profkit convert in -o b && test -L b -a -L d/a && cat new"),
      "main 5\n");
  EXPECT_THAT(run("ln -s loop loop && profkit convert in -o loop").err, HasSubstr("loop: cannot write it"));
}

TEST_F(OutputOption, KeepsWhatElseGoesToAnOpenFile) {
  for (const std::string name : {"/proc/self/fd/1", "/dev/fd/1", "/dev/stdout"})
    EXPECT_EQ(output_of("echo before; profkit convert in -o " + name + "; echo after"), "before\nmain 5\nafter\n");
}

TEST_F(OutputOption, KeepsTheModeAndOtherNamesOfAFile) {
  EXPECT_EQ(output_of("seq 99 > a && chmod 640 a && ln a b && profkit convert in -o a && cat b && stat -c %a a && ls "
                      "-A | grep -c tmp || true"),
            "main 5\n640\n0\n");
  EXPECT_EQ(run("profkit convert missing -o a; cat b").out, "main 5\n");
}

TEST_F(OutputOption, KeepsTheOwner) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can make another user's file";
  EXPECT_EQ(output_of("touch a && chown 12:34 a && profkit convert in -o a && stat -c %u:%g a && cat a"),
            "12:34\nmain 5\n");
}

}  // namespace
}  // namespace profkit
