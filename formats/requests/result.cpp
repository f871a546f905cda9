#include "formats/requests/result.h"

#include "libanalysis/diff/diff_profile.h"
#include "libanalysis/support/overloaded.h"

namespace profkit {

DiffReport ComparedRuns::report() const {
  return report_.get({}, [&] { return comparison.report(); });
}

std::shared_ptr<const SideBySide> ComparedRuns::sides(bool needs_stacks) const {
  return sides_.get(needs_stacks,
                    [&] { return std::make_shared<const SideBySide>(side_by_side(comparison, needs_stacks)); });
}

ResultData data_of(const Result& result) {
  const Profile* const profile = result.profile.get();
  return std::visit(
      Overloaded{
          [&](const Overview& facts) -> ResultData { return overview_fields(*profile, facts); },
          [&](const TopReport& report) -> ResultData { return top_fields(report); },
          [&](const CallTree& tree) -> ResultData { return tree_table(*profile, tree); },
          [&](const std::vector<Neighbourhood>& found) -> ResultData { return neighbours_table(*profile, found); },
          [&](const Annotation& annotation) -> ResultData { return lines_table(*profile, annotation); },
          [&](const Disassembly& disassembly) -> ResultData { return instructions_table(*profile, disassembly); },
          [&](const DataTable& table) -> ResultData { return table; },
          [&](const Explanation& explanation) -> ResultData { return explanation_fields(*profile, explanation); },
          [&](const DiffResult& diff) -> ResultData { return diff.written ? DataFields() : diff_fields(diff.view); },
          [&](const LineChanges& changes) -> ResultData { return line_changes_table(changes); },
          [&](const Trend& trend) -> ResultData { return trend_fields(trend); },
          [&](const auto& /*nothing*/) -> ResultData { return DataFields(); },
      },
      result.report);
}

}  // namespace profkit
