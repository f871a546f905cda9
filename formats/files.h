#pragma once

#include <string>
#include <vector>

#include "formats/format.h"

namespace profkit {

struct LoadOptions {
  std::string format{};  ///< Empty to go by content.
  InputOptions input{};
  ReadOptions read{};
};

/// Reads and validates a profile.
Profile load(Input input, const LoadOptions& options = {});

/// Reads the files, "-" for standard input, and adds them up.
Profile load(const std::vector<std::string>& paths, const LoadOptions& options = {});

/// Writes the whole of `profile` to `output`, and commits it.
void save(const Profile& profile, Output output, const Format& format, const WriteOptions& options = {});

/// Writes a file atomically, or to standard output for "-". It is compressed if its name or its format asks for that.
void save(const Profile& profile, const std::string& path, const Format& format, const WriteOptions& options = {});

}  // namespace profkit
