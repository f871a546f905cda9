#pragma once

#include <optional>

#include "formats/common/time_span.h"
#include "libanalysis/model/memory_metrics.h"
#include "libanalysis/model/profile.h"

namespace profkit {

/// A frame as a file spells it.
struct FrameText {
  FunctionView function;
  std::uint32_t first_line = 0;
  std::uint32_t first_column = 0;
  std::uint32_t line = 0;
  std::uint64_t address = 0;
  bool inlined = false;
  MappingId mapping{};  ///< With one, the address is kept whatever the detail.
};

struct ThreadText {
  std::string_view name{};
  std::optional<std::int64_t> process{}, id{}, cpu{};
};

/// With only the labels that `detail` asks for.
LabelSetId intern_thread(Symbols& symbols, const ThreadText& text, Detail detail);

/// Names the functions of scripts, in which many have no name or the same one. Those get their place added.
class ScriptNames {
 public:
  explicit ScriptNames(Symbols& symbols) : symbols_(symbols) {}

  /// The function under its long name.
  FunctionId intern(const FrameText& frame);
  /// For each function, the one under its plain name if nothing else in its file has that.
  Column<FunctionId, FunctionId> shortest_names();
  /// Puts those into the stacks.
  void shorten(StackTable& table);

 private:
  Symbols& symbols_;
  std::vector<std::pair<StringId, FunctionId>> plain_names_;
};

/// What readers of stack formats fill a profile through. It drops the detail that the job does not need.
class StackCollector {
 public:
  explicit StackCollector(Detail detail) : detail_(detail) {}

  Profile profile;
  StackTableBuilder stacks;

  Detail detail() const { return detail_; }
  std::size_t metric(std::string_view name, std::string_view unit);
  std::size_t metric(const MemoryMetric& memory) { return metric(memory.name, memory.unit); }
  FrameId frame(const FrameText& text);
  LabelSetId thread(const ThreadText& text) { return intern_thread(profile.symbols, text, detail_); }
  /// The costs to add a sample's to. It may have the empty stack.
  std::span<Cost> costs_of(StackId stack, LabelSetId labels = {}, std::int64_t time = Sample::kNoTime);

  Profile finish() &&;

 private:
  Detail detail_;
  ScriptNames names_{profile.symbols};
  SampleTableBuilder samples_;
  StackId no_stack_{};
  TimeSpan span_;
};

}  // namespace profkit
