#pragma once

#include "formats/requests/request.h"
#include "libanalysis/reports/instructions.h"

namespace profkit {

/// The instructions of these functions that have cost, and those around them. Where the binary is missing or does not
/// fit, it warns and lists the bare addresses.
Disassembly disassemble_functions(const Profile& profile, std::vector<MetricColumn> columns,
                                  const std::vector<FunctionId>& functions, const view::Lines& wanted, Log& log);

}  // namespace profkit
