#pragma once

#include "tests/support/profiles.h"

namespace profkit {

/// A test that runs commands as a user would: in a folder of its own, with profkit on PATH and a link to testdata.
class Shell : public testing::Test {
 protected:
  struct Result {
    int status = 0;
    std::string out, err;
  };

  Shell();
  ~Shell() override;

  Result run(const std::string& command) const;
  /// The standard output of a command that must succeed.
  std::string output_of(const std::string& command) const;
  bool has_program(const std::string& name) const { return run("command -v " + name).status == 0; }

  std::string path(std::string_view name) const;
  void write(std::string_view name, std::string_view content) const;
  Profile load_file(std::string_view name) const { return load(Input::open(path(name))); }

 private:
  std::string folder_;
};

}  // namespace profkit
