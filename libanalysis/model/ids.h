#pragma once

#include <cstdint>

namespace profkit {

// Each table has its own id type. Where `none` exists it is row 0: the empty name, the empty set, the empty stack.
enum class StringId : std::uint32_t { none };
enum class ObjectId : std::uint32_t { none };
enum class FileId : std::uint32_t { none };
enum class MappingId : std::uint32_t { none };
enum class LabelSetId : std::uint32_t { none };
enum class StackId : std::uint32_t { none };
enum class FunctionId : std::uint32_t {};
enum class FrameId : std::uint32_t {};
enum class NodeId : std::uint32_t {};

}  // namespace profkit
