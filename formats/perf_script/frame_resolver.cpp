#include "formats/perf_script/frame_resolver.h"

#include <fmt/format.h>

#include "formats/common/jit_symbol.h"
#include "libanalysis/names/demangle.h"
#include "libanalysis/support/text.h"

namespace profkit::perf_script {

void FrameResolver::resolve(const ParsedChunk& chunk, std::size_t first, std::size_t end, Column<FrameId>& frames) {
  Column<std::optional<FrameId>>& whole_frames = chunk.known->frames;
  const StackLine* source = nullptr;
  const StackLine* outer = nullptr;
  bool needs_line = false;  // because of the one before it
  for (std::size_t index = end; index-- > first;) {
    StackLine& line = *chunk.stack_lines[index];
    const std::uint32_t number = chunk.stack_line_numbers[index];
    if (number >= whole_frames.size()) whole_frames.resize(number + 1);
    if (const std::optional<FrameId> whole = whole_frames[number]; whole && !needs_line) {
      frames.push_back(*whole);
      outer = &line;
      continue;
    }
    needs_line = true;
    if (!line.is_plain || source != nullptr) [[unlikely]] {
      if (line.is_source) {
        source = &line;
        continue;
      }
      // The frame that it was inlined into follows at the same address, unless perf took that for inlined too.
      const bool inherits = line.frame.object.empty() && outer != nullptr && outer->frame.address == line.frame.address;
      const ObjectId object = inherits ? outer->object_id : ObjectId::none;
      const bool is_current =
          line.is_resolved && line.source_used == source && (!line.frame.object.empty() || line.object_id == object);
      if (!is_current) resolve_line(line, source, object);
      source = nullptr;
    }
    // Neighbours of an inlined frame without an object are likely owners of it.
    if (outer != nullptr && outer->object_id == ObjectId::none && outer->frame.inlined)
      objects_with_debug_info_.insert(line.object_id);
    needs_line = line.object_id == ObjectId::none && line.frame.inlined;
    whole_frames[number] = line.is_plain && !needs_line ? std::optional(line.frame_id) : std::nullopt;
    frames.push_back(line.frame_id);
    outer = &line;
  }
}

FunctionId FrameResolver::function_named(std::string_view name, ObjectId object, FileId file) {
  const bool is_compiled_late = is_run_time_code(symbols_.objects[object]);
  if (std::optional<FrameText> script = is_compiled_late ? read_jit_symbol(name) : std::nullopt) {
    script->function.object = symbols_.objects[object];
    return scripts_.intern(*script);
  }
  const FunctionDetails details{.kind = is_compiled_late ? FunctionKind::interpreted : FunctionKind::native,
                                .nameless = is_nameless(name)};
  return symbols_.intern_function({object, file, intern_readable_name(symbols_, name)}, details);
}

bool FrameResolver::may_get_names(ObjectId object) {
  has_binary_.resize(symbols_.objects.size());
  std::optional<bool>& has_binary = has_binary_[object];
  if (!has_binary) has_binary = binaries_ != nullptr && binaries_->has_binary(symbols_.objects[object]);
  return *has_binary;
}

void FrameResolver::note_file(FunctionId function, FileId file) {
  file_of_.resize(symbols_.functions().size());
  FileId& own = file_of_[function];
  if (own == file || !file_uses_.emplace(function, file).second) return;
  const FileId both[] = {own, file};
  own = own == FileId::none ? file : both[defining_.choose(symbols_.name(function), both)];
}

void FrameResolver::resolve_line(StackLine& line, const StackLine* source, ObjectId object) {
  const FrameLine& text = line.frame;
  const SourceLine place = source != nullptr ? source->source : SourceLine{};
  const bool inlined = text.inlined || place.inlined;
  if (!text.object.empty() && text.object != kNoSymbol)
    object = is_ours_ ? symbols_.objects.intern(percent_decoded(text.object)) : symbols_.objects.intern(text.object);
  const FileId function_file =
      place.is_ours ? symbols_.files.intern(percent_decoded(place.function_file)) : FileId::none;
  const std::size_t known_functions = symbols_.functions().size();
  const FunctionId function = function_named(text.symbol.empty() ? kNoSymbol : text.symbol, object, function_file);
  const FileId file =
      place.is_ours ? symbols_.files.intern(percent_decoded(place.file)) : symbols_.files.intern(place.file);
  if (file != FileId::none && !place.is_ours) note_file(function, file);
  if (object != ObjectId::none) {
    if (inlined || file != FileId::none) objects_with_debug_info_.insert(object);
    addresses_.emplace_back(text.address, object);
    if (addresses_.size() > 2 * distinct_addresses_ + 1'000'000) {
      sort_unique(addresses_);
      distinct_addresses_ = addresses_.size();
    }
  } else if (inlined && !place.is_ours) {
    address_of_orphan_.try_emplace(function, text.address);
  }
  Position position = detail_.positions ? Position{file, place.line, text.address} : Position{};
  // Nameless code is named by its address. The first address of any other function shows whether a binary fits.
  if (symbols_.details(function).nameless) {
    if (may_get_names(object)) position.address = text.address;
  } else if (row_of(function) >= known_functions && !detail_.positions && binaries_ != nullptr) {
    symbols_.frames.intern({function, MappingId::none, {.address = text.address}, inlined});
  }
  line.frame_id = symbols_.frames.intern({function, MappingId::none, position, inlined});
  line.object_id = object;
  line.source_used = source;
  line.is_resolved = true;
  line.is_plain = source == nullptr && !text.object.empty();
}

/// The object with the nearest known address, among those that perf could have found inlined code in.
ObjectId FrameResolver::guess_object(std::uint64_t address) const {
  constexpr std::uint64_t kFarthest = 1 << 20;
  const auto above = std::lower_bound(addresses_.begin(), addresses_.end(), std::pair(address, ObjectId::none));
  std::pair nearest(kFarthest, ObjectId::none);
  if (above != addresses_.end()) nearest = std::min(nearest, {above->first - address, above->second});
  if (above != addresses_.begin()) nearest = std::min(nearest, {address - above[-1].first, above[-1].second});
  return nearest.second;
}

void FrameResolver::finish(Stacks& stacks, const Input& input) {
  scripts_.shorten(stacks.table);
  if (file_of_.empty() && address_of_orphan_.empty()) return;
  std::erase_if(addresses_, [&](const auto& known) { return !objects_with_debug_info_.contains(known.second); });
  sort_unique(addresses_);
  file_of_.resize(symbols_.functions().size());

  Column<FunctionId, FunctionId> owner;  // a guessed object can join a function that is known
  std::size_t guessed = 0;
  for (const FunctionId id : file_of_.ids()) {
    Function function = symbols_.functions()[id];
    if (const auto orphan = address_of_orphan_.find(id); orphan != address_of_orphan_.end()) {
      function.object = guess_object(orphan->second);
      if (function.object != ObjectId::none) ++guessed;
    }
    owner.push_back(symbols_.intern_function(function, symbols_.details(id)));
  }
  file_of_.resize(symbols_.functions().size());
  Column<FrameId, FrameId> replacement;
  for (const FrameId id : symbols_.frames.ids()) {
    Frame frame = symbols_.frames[id];
    FileId& file = file_of_[owner[frame.function]];
    if (file == FileId::none) file = file_of_[frame.function];
    Function function = symbols_.functions()[owner[frame.function]];
    if (function.file == FileId::none) function.file = file;
    frame.function = symbols_.intern_function(function, symbols_.details(frame.function));
    replacement.push_back(symbols_.frames.intern(frame));
  }
  rewrite_stacks(stacks, [&](StackTableBuilder& table, StackId parent, FrameId frame) {
    return table.push(parent, replacement[frame]);
  });
  if (guessed > 0) {
    input.warn(0, fmt::format("perf names no object for {}, so it is estimated from the address; "
                              "`perf script --no-inline` avoids that",
                              count_of(guessed, "inlined function")));
  }
}

}  // namespace profkit::perf_script
