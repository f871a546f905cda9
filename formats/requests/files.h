#pragma once

#include <functional>
#include <string>
#include <vector>

#include "formats/common/format.h"
#include "formats/table/table.h"
#include "libanalysis/diff/diff.h"

namespace profkit {

struct LoadOptions {
  std::string format{};  ///< Empty to go by content.
  InputOptions input{};
  ReadOptions read{};
  std::string metric{};  ///< One that every input of a sum must have.
};

/// Reads and validates a profile.
Profile load(Input input, const LoadOptions& options = {});

/// Reads a file, "-" for standard input, or "FILE:NAME" for one profile of a database.
Profile load(const std::string& path, LoadOptions options = {});

struct BatchSteps {
  /// Runs on each profile as soon as it is read, on any thread.
  std::function<void(Profile&, Log&)> prepare{};
  /// Gets the profiles one at a time, in order.
  std::function<void(const std::string& path, Profile)> take{};
  bool skips_unreadable = false;  ///< Warn about a bad file instead of stopping.
};

/// Reads files side by side, and holds only a few at a time.
void load_each(const std::vector<std::string>& paths, const LoadOptions& options, const BatchSteps& steps);

/// Reads several and adds them up.
Profile load(const std::vector<std::string>& paths, const LoadOptions& options = {});

struct MergeOptions {
  bool average = false;
  bool keeps_threads = false;  ///< Keep process and thread ids, which make the result grow with every file.
  bool skips_unreadable = false;
  std::string output{};  ///< A file to leave out of folders, so that a second run does not add the first one's result.
  bool operator==(const MergeOptions&) const = default;
};

/// The sum or mean of many files, in which a folder stands for all files below it. Their order does not matter.
/// Times of samples are dropped.
Profile merge(const std::vector<std::string>& paths, const MergeOptions& merge_options = {}, LoadOptions options = {});

/// As Output::open, but it refuses to replace a database of several profiles.
Output open_output(const std::string& path, std::string_view default_ending = "", Log& log = Log::silent());

/// Writes the whole of `profile` to `output`, and commits it.
void save(const Profile& profile, Output output, const Format& format, const WriteOptions& options = {});

/// As a profile, report or picture of the difference.
void save(const Comparison& comparison, Output output, const Format& format, const WriteOptions& options = {});

/// As open_output(), compressed as the format usually is.
Output open_output(const std::string& path, const Format& format, Log& log);

/// Writes a file atomically, or to standard output for "-". It is compressed if its name or its format asks for that.
void save(const Profile& profile, const std::string& path, const Format& format, const WriteOptions& options = {});

/// The format of the path's ending, else the one that the profile was read from.
const Format& default_format(const Profile& profile, std::string_view path);

/// Writes a file in the default format.
void save(const Profile& profile, const std::string& path, const WriteOptions& options = {});

}  // namespace profkit
