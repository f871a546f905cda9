#pragma once

#include <map>
#include <vector>

#include "libanalysis/model/profile.h"
#include "libanalysis/reports/columns.h"
#include "libanalysis/reports/hidden_callee.h"

namespace profkit {

struct LineCost {
  FunctionId function{};
  FileId file{};
  std::uint32_t line = 0;  ///< 0 if unknown.
  Cost self = 0;
  Cost inclusive = 0;  ///< With what is called from it, and each stack counted once.
  bool is_estimated = false;
  std::vector<HiddenCallee> hidden{};
  std::vector<ColumnFigures> columns{};  ///< Only if there are several figures.
};

/// The lines that a page shows before and after those with cost.
inline constexpr std::size_t kPageContext = 12;

/// As much of a source file as is wanted.
struct SourceFile {
  std::optional<std::string> path{};   ///< Where it was found.
  std::vector<std::string> lines{""};  ///< By number, and so with an empty first one.
};

/// Lines with their cost, and the files that they are in.
struct Annotation {
  std::vector<LineCost> lines;
  std::map<FileId, SourceFile> sources{};
  std::vector<MetricColumn> columns{};
};

/// The lines of these functions that have cost, by function as given, then by file with its own first, then by number.
/// The profile must have been read with positions.
std::vector<LineCost> line_costs(const Profile& profile, const Metric& metric,
                                 const std::vector<FunctionId>& functions);
std::vector<LineCost> line_costs(const Profile& profile, std::span<const MetricColumn> columns,
                                 const std::vector<FunctionId>& functions);

}  // namespace profkit
