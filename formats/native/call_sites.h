#pragma once

#include "formats/native/unwinder.h"

namespace profkit {

/// Whether the instruction before this address of a process is a call. False where its code is not at hand.
bool follows_call(const AddressSpace& space, std::uint64_t address, Architecture architecture);

}  // namespace profkit
