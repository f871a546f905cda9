#pragma once

#include "formats/common/format.h"

namespace profkit::pprof {

/// What a location without a symbol is called: its offset in the file.
std::string name_for_address(const Mapping& mapping, std::uint64_t address);

bool sniff(std::string_view head);
Profile read(Input& input, const ReadOptions& options);
void write(const Subject& subject, Output& output, const WriteOptions& options);

}  // namespace profkit::pprof
