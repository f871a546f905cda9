#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "formats/io/input.h"
#include "formats/io/output.h"
#include "libanalysis/model/profile.h"

namespace profkit {

struct ReadOptions {
  Detail detail{};
  unsigned threads = 0;  ///< 0 for as many as pay off.
  std::string name{};    ///< Of the profile, in a file that holds several.
  bool inlines = true;   ///< For perf.data: read inlined frames and source lines from debug information.
  std::string symfs{};   ///< For perf.data: the folder that stands for the recorded machine's root.
};

struct WriteOptions {
  std::string metric{};  ///< For formats that hold only one. Empty for the profile's default.
  Log* log = &Log::silent();
  std::string base_metric{};          ///< A metric to compare with, for formats that can hold a difference.
  std::vector<std::string> origin{};  ///< The files that the profile came from, for formats that record it.
  bool inverted = false;              ///< For flame graphs: leaves at the base.
  /// For folded stacks: whether frames get their file and line. By default they do if they were read that way.
  std::optional<bool> lines{};
  /// For a difference of graphs: the same with stacks, since each side must be expanded on its own.
  const Profile* with_stacks = nullptr;
};

/// What profkit can do with one file format.
struct Format {
  std::string_view name;
  std::string_view endings{};  ///< Separated by blanks, the usual one first.
  /// Whether a file that begins with `head` is of this format.
  bool (*sniff)(std::string_view head) = nullptr;
  Profile (*read)(Input& input, const ReadOptions& options) = nullptr;
  void (*write)(const Profile& profile, Output& output, const WriteOptions& options) = nullptr;
  Detail written_detail{};
  bool needs_stacks = false;   ///< A graph is expanded for it.
  bool spells_stacks = false;  ///< Every sample repeats its whole stack.
  bool is_binary = false;
  bool sniffs_lines = false;  ///< `sniff` gets only whole lines.
};

/// All formats, those that are surest to recognise first.
std::span<const Format> formats();

/// Throws if there is no format of this name.
const Format& format_named(std::string_view name);

/// The format that a file name's ending stands for, or null.
const Format* format_for_path(std::string_view path);

/// Recognises the format by content, or throws.
const Format& detect_format(Input& input);

}  // namespace profkit
