#include "tests/support/shell.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <filesystem>
#include <fstream>

#include "libanalysis/support/text.h"

namespace profkit {

Shell::Shell() : folder_(testing::TempDir() + "profkit-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) throw Error("cannot make " + folder_);
  std::filesystem::create_directory_symlink(testdata_path(""), path("testdata"));
}

Shell::~Shell() { std::filesystem::remove_all(folder_); }

Shell::Result Shell::run(const std::string& command) const {
  const int status =
      std::system(fmt::format("cd {} && PATH={}:$PATH bash -o pipefail -c {} >.out 2>.err </dev/null",
                              shell_quoted(folder_), shell_quoted(PROFKIT_PROGRAM_DIR), shell_quoted(command))
                      .c_str());
  return {WEXITSTATUS(status), read_file(path(".out")), read_file(path(".err"))};
}

std::string Shell::output_of(const std::string& command) const {
  const Result result = run(command);
  EXPECT_EQ(result.status, 0) << command << '\n' << result.err;
  return result.out;
}

std::string Shell::path(std::string_view name) const { return fmt::format("{}/{}", folder_, name); }

void Shell::write(std::string_view name, std::string_view content) const { std::ofstream(path(name)) << content; }

}  // namespace profkit
