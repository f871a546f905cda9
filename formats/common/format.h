#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "formats/common/binary_index.h"
#include "formats/common/subject.h"
#include "formats/io/input.h"
#include "formats/io/output.h"
#include "libanalysis/model/profile.h"

namespace profkit {

struct ReadOptions {
  Detail detail{};
  unsigned threads = 0;             ///< 0 for as many as pay off.
  std::string name{};               ///< Of the profile, in a file that holds several.
  bool inlines = true;              ///< Read inlined frames and source lines from debug information.
  std::string symfs{};              ///< The folder that stands for the recorded machine's root.
  bool symbolizes = true;           ///< Read binaries at all, to name addresses.
  BinaryIndex* binaries = nullptr;  ///< load() sets it.
  bool scans_stacks = false;        ///< Guess callers where unwinding fails.
};

struct Annotation;

struct WriteOptions {
  std::string metric{};  ///< For formats that hold only one. Empty for the profile's default.
  Log* log = &Log::silent();

  std::vector<std::string> origin{};  ///< The files that the profile came from, for formats that record it.
  bool inverted = false;              ///< For flame graphs: leaves at the base.
  /// For folded stacks: whether frames get their file and line. By default they do if they were read that way.
  std::optional<bool> lines{};
  std::vector<std::string> sides{};    ///< What to call the base and the new side of a comparison.
  const Annotation* source = nullptr;  ///< For the HTML report to hold.
};

/// What a view is of: the command, else the first input.
std::string title_of(const Profile& profile, const WriteOptions& options);

/// How a format holds a comparison.
enum class DiffForm {
  side_by_side,
  side_by_side_with_stacks,  ///< Of graphs, both as they are and expanded.
  signed_costs,
  none,
};

/// What profkit can do with one file format.
struct Format {
  std::string_view name;
  std::string_view endings{};  ///< Separated by blanks, the usual one first.
  /// Whether a file that begins with `head` is of this format.
  bool (*sniff)(std::string_view head) = nullptr;
  Profile (*read)(Input& input, const ReadOptions& options) = nullptr;
  /// Set if addresses are named after `read`.
  std::optional<AddressKind> addresses{};
  /// What must wait for those names.
  void (*finish)(Profile& profile, const Input& input) = nullptr;
  void (*write)(const Subject& subject, Output& output, const WriteOptions& options) = nullptr;
  Detail written_detail{};
  bool needs_stacks = false;   ///< A graph is expanded for it.
  bool spells_stacks = false;  ///< Every sample repeats its whole stack.
  bool is_binary = false;
  bool sniffs_lines = false;  ///< `sniff` gets only whole lines.
  DiffForm diff_form = DiffForm::side_by_side;

  /// Empty if it has none.
  std::string_view usual_ending() const { return endings.substr(0, endings.find(' ')); }
};

}  // namespace profkit
