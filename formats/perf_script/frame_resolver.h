#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "formats/common/binary_index.h"
#include "formats/common/defining_file.h"
#include "formats/common/stack_collector.h"
#include "formats/perf_script/chunk_parser.h"
#include "libanalysis/model/profile.h"

namespace profkit::perf_script {

/// Turns stack lines into frames, and supplies what the text leaves out: perf prints no object for an inlined frame,
/// and no file for a function.
class FrameResolver {
 public:
  FrameResolver(Symbols& symbols, Detail detail, BinaryIndex* binaries)
      : symbols_(symbols), detail_(detail), binaries_(binaries) {}

  /// Appends the frames of a chunk's stack lines from `first` up to `end`, outermost first.
  void resolve(const ParsedChunk& chunk, std::size_t first, std::size_t end, Column<FrameId>& frames);

  /// Our own files leave nothing out. They spell the blanks in a path as in a URL, since other readers split there.
  void take_as_ours() { is_ours_ = true; }

  /// Rewrites the frames that needed the whole file.
  void finish(Stacks& stacks, const Input& input);

 private:
  void resolve_line(StackLine& line, const StackLine* source, ObjectId object);
  FunctionId function_named(std::string_view name, ObjectId object, FileId file);
  ObjectId guess_object(std::uint64_t address) const;
  bool may_get_names(ObjectId object);
  void note_file(FunctionId function, FileId file);

  Symbols& symbols_;
  Detail detail_;
  BinaryIndex* binaries_;
  Column<std::optional<bool>, ObjectId> has_binary_;
  ScriptNames scripts_{symbols_};
  DefiningFiles defining_{symbols_};
  bool is_ours_ = false;
  Column<FileId, FunctionId> file_of_;  // the likeliest so far
  absl::flat_hash_set<std::pair<FunctionId, FileId>> file_uses_;
  std::vector<std::pair<std::uint64_t, ObjectId>> addresses_;
  std::size_t distinct_addresses_ = 0;
  absl::flat_hash_set<ObjectId> objects_with_debug_info_;
  absl::flat_hash_map<FunctionId, std::uint64_t> address_of_orphan_;
};

}  // namespace profkit::perf_script
