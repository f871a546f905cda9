#pragma once

#include <absl/container/flat_hash_map.h>

#include "formats/common/stack_collector.h"
#include "formats/io/json_document.h"

namespace profkit {

/// Interns the `callFrame`s of one document.
class V8Frames {
 public:
  explicit V8Frames(StackCollector& collector) : collector_(collector) {}

  /// The stack in which `caller` calls it. V8's own root adds nothing.
  StackId push(StackId caller, Json call_frame, std::uint32_t line = 0);

  StackCollector& collector() const { return collector_; }

 private:
  StackCollector& collector_;
  absl::flat_hash_map<std::tuple<const void*, const void*, std::uint32_t, std::uint32_t, std::uint32_t>, FrameId>
      frames_;
};

}  // namespace profkit
