#pragma once

#include <compare>
#include <optional>
#include <span>
#include <string_view>

#include "libanalysis/model/ids.h"
#include "libanalysis/model/intern_table.h"

namespace profkit {

/// A function's identity. Names are bytes, and never abridged.
struct Function {
  ObjectId object{};
  FileId file{};
  StringId name{};
  bool operator==(const Function&) const = default;
};

using FunctionSet = Column<bool, FunctionId>;
using FileSet = Column<bool, FileId>;

enum class FunctionKind : std::uint8_t { native, kernel, interpreted, label };
inline constexpr std::string_view kKindNames[] = {"native", "kernel", "interpreted", "label"};

/// A function as text. An unknown object or file is empty.
struct FunctionView {
  std::string_view name;
  std::string_view object{};
  std::string_view file{};
  FunctionKind kind = FunctionKind::native;
};

/// What else is known of a function.
struct FunctionDetails {
  StringId linkage_name{};
  std::uint32_t first_line = 0;
  FunctionKind kind = FunctionKind::native;
  bool nameless = false;     ///< The profile has no symbol for it, and its name is only an address.
  StringId recorded_name{};  ///< In a call graph, the address that it had for a name before it got this one.
};

/// A place in the code. Zero stands for unknown. With inlining, the file can differ from the function's.
struct Position {
  FileId file{};
  std::uint32_t line = 0;
  /// Within the object, and so the same in every process. Only where the recording does not say where the object was
  /// loaded is it the address in the process.
  std::uint64_t address = 0;
  auto operator<=>(const Position&) const = default;
};

/// Whether it lies in one of these files, other than its function's own.
inline bool is_in_other_file(const Position& position, FileId own, const FileSet& files) {
  const FileId file = position.file;
  return file != FileId::none && file != own && row_of(file) < files.size() && files[file];
}

/// Where an object was loaded.
struct Mapping {
  ObjectId object{};
  StringId build_id{};
  std::uint64_t start = 0;
  std::uint64_t limit = 0;
  std::uint64_t file_offset = 0;
  bool has_functions = false;
  bool has_files = false;
  bool has_lines = false;
  bool has_inlined_frames = false;

  // What a symbol server needs in order to name its addresses.
  StringId debug_id{};
  StringId debug_name{};
  StringId debug_path{};
  // An unknown address stays unknown.
  std::uint64_t to_object(std::uint64_t in_process) const {
    return in_process == 0 ? 0 : in_process - start + file_offset;
  }
  std::uint64_t to_process(std::uint64_t in_object) const {
    return in_object == 0 ? 0 : in_object - file_offset + start;
  }

  bool operator==(const Mapping&) const = default;
};

/// One level of a stack.
struct Frame {
  FunctionId function{};
  MappingId mapping{};
  Position position{};
  bool inlined = false;    ///< Inlined into its caller.
  bool is_folded = false;  ///< The linker gave several functions this code, and the name is that of any one.
  std::uint32_t column = 0;
  bool operator==(const Frame&) const = default;
};

/// A key with a text, or else with a number and its unit.
struct Label {
  StringId key{};
  StringId text{};
  StringId unit{};
  std::int64_t number = 0;
  bool operator==(const Label&) const = default;
};
using LabelSet = std::span<const Label>;

// The label keys that say where a sample was taken.
inline constexpr std::string_view kCommandLabel = "comm";
inline constexpr std::string_view kProcessLabel = "pid";
inline constexpr std::string_view kThreadLabel = "tid";
inline constexpr std::string_view kCpuLabel = "cpu";

/// pprof's mark on the samples that a difference subtracts.
inline constexpr std::string_view kBaseLabel = "pprof::base";

/// What perf calls code that it has no symbol for.
inline constexpr std::string_view kNoSymbol = "[unknown]";

/// Whether a function's name says no more than that it has none.
bool is_nameless(std::string_view name);

/// How an unknown object, file or function is spelled, after callgrind.
inline constexpr std::string_view kUnknownName = "???";

constexpr std::string_view or_unknown(std::string_view name) { return name.empty() ? kUnknownName : name; }

/// Every name and place in a profile. Tables only grow, so they can hold rows that the profile no longer uses.
class Symbols {
 public:
  Symbols();

  InternTable<std::string_view, StringId> strings;
  InternTable<std::string_view, ObjectId> objects;
  InternTable<std::string_view, FileId> files;
  InternTable<Mapping, MappingId> mappings;
  InternTable<Frame, FrameId> frames;
  InternTable<LabelSet, LabelSetId> label_sets;

  /// `details` count only for a new function. One in a kernel object is of the kernel kind.
  FunctionId intern_function(const Function& function, FunctionDetails details = {});
  FunctionId intern_function(std::string_view object, std::string_view file, std::string_view name,
                             FunctionDetails details = {});

  void reserve_functions(std::size_t count) {
    functions_.reserve(count);
    details_.reserve(count);
  }

  void set_kind(FunctionId id, FunctionKind kind) { details_[id].kind = kind; }
  void set_recorded_name(FunctionId id, StringId name) { details_[id].recorded_name = name; }

  const InternTable<Function, FunctionId>& functions() const { return functions_; }
  const FunctionDetails& details(FunctionId id) const { return details_[id]; }
  std::string_view name(FunctionId id) const { return strings[functions_[id].name]; }
  std::string_view object(FunctionId id) const { return objects[functions_[id].object]; }
  std::string_view file(FunctionId id) const { return files[functions_[id].file]; }

  FunctionView view(FunctionId id) const { return {name(id), object(id), file(id), details_[id].kind}; }

  /// Whether `inner` was inlined into `outer` itself, and not into a frame that is gone.
  bool is_inlined_into(FrameId inner, FrameId outer) const {
    return frames[inner].inlined && frames[inner].position.address == frames[outer].position.address &&
           functions_[frames[inner].function].object == functions_[frames[outer].function].object;
  }

  /// Each object's build id. None if it is not known, or if the profile holds several builds under one path.
  Column<StringId, ObjectId> build_ids() const;

  Label text_label(std::string_view key, std::string_view text);
  Label number_label(std::string_view key, std::int64_t number);
  std::optional<Label> find_label(LabelSetId labels, std::string_view key) const;

 private:
  InternTable<Function, FunctionId> functions_;
  Column<FunctionDetails, FunctionId> details_;
  Column<bool, ObjectId> is_kernel_;
};

}  // namespace profkit
