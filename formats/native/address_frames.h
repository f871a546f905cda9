#pragma once

#include <map>

#include "formats/common/format.h"
#include "formats/common/stack_collector.h"
#include "formats/native/code.h"

namespace profkit {

/// An address in a stack. A return address is named after the byte before it, which is in the call.
struct CodeAddress {
  Code* code;  ///< Null if it is unknown.
  std::uint64_t address;
  bool is_return;
  MappingId mapping{};  ///< Without one, it is made from the code.
};

/// The frames that some addresses stand for. Each binary is read once, on a thread of its own.
class AddressFrames {
 public:
  AddressFrames(Symbols& symbols, std::span<const CodeAddress> addresses, const ReadOptions& options,
                const Kernel& kernel = {});

  FrameId outermost(std::size_t index) const { return frames_of_[index].outermost; }

  /// Puts all frames of an address on top of a stack.
  StackId push(StackTableBuilder& table, StackId parent, std::size_t index) const {
    const Frames& own = frames_of_[index];
    parent = table.push(parent, own.outermost);
    for (std::uint32_t at = own.inlined; at < own.end; ++at) parent = table.push(parent, frames_[at]);
    return parent;
  }

  /// When all stacks are built.
  void finish(StackTable& table) { scripts_.shorten(table); }

  /// The paths of the code that got no names, by the reason.
  std::map<std::string, std::vector<std::string>> problems;

 private:
  struct Frames {
    FrameId outermost;
    std::uint32_t inlined, end;  // in frames_
  };

  ScriptNames scripts_;
  Column<FrameId> frames_;
  Column<Frames> frames_of_;
};

/// "a, b and 7 more".
std::string list_of_paths(std::vector<std::string> paths);

}  // namespace profkit
