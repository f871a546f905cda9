#pragma once

#include <gmock/gmock.h>

#include <map>

#include "libanalysis/support/text.h"
#include "profkit/profkit.h"

// Profiles as text, so that tests read like examples.
namespace profkit {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct Messages : Log {
  void note(std::string_view message) override { (notes += message) += '\n'; }
  void warn(std::string_view message) override { (warnings += message) += '\n'; }

  std::string notes, warnings;
};

/// A raw string without its first line break and its indentation, ending in one line break.
std::string text(std::string_view indented);

std::string testdata_path(std::string_view name);
std::string read_file(const std::string& path);
/// As it was recorded, whatever binaries this machine has.
Profile load_testdata(std::string_view name);

/// Reads any format. In folded stacks, "libc.so!qsort" is a function in an object.
Profile parse(std::string_view indented, Log& log = Log::silent());
Profile parse_bytes(std::string bytes, const LoadOptions& options = {});
/// Folded stacks as a profile of Ir that was counted, not sampled.
Profile counted(std::string_view stacks);
/// The message with which reading fails, or nothing.
std::string error_of(std::string bytes);

std::string written(const Profile& profile, std::string_view format);
Profile round_trip(const Profile& profile, std::string_view format);

/// Passes, given as on the command line but without quotes.
std::vector<Pass> passes_of(std::string_view options);
Profile after(Profile profile, std::string_view options, Log& log = Log::silent());
/// The message with which the passes fail, or nothing.
std::string error_after(const Profile& profile, std::string_view options);

std::string without_legend(const std::string& folded);
/// The sorted stacks, as folded text.
std::string stacks(const Profile& profile);

/// "name self inclusive" for each function by name, with ~ before an estimate.
std::string costs(const Profile& profile, TopOptions options = {});

/// "caller -> callee calls cost" for each pair of functions, with ~ before an estimate.
std::string arcs(const Profile& profile);

TopRow row_of_function(const Profile& profile, std::string_view name, const std::string& metric = "");

/// Checks what hiding promises in every metric: the total stays, each remaining function receives and spends what it
/// did and is called as often, and no cost is negative.
void expect_conserved(const Profile& before, const Profile& result);

}  // namespace profkit
