#pragma once

#include "formats/views/function_list.h"
#include "libanalysis/reports/function_graph.h"
#include "libanalysis/reports/tables.h"

namespace profkit {

/// Writes reports as the page reads them, whether from a server or from a file. Each call adds fields to an object that
/// is open. page/answers.d.ts has their types.
struct PageAnswers {
  /// What figures count, and what their percentages are of.
  void scale(const Metric& metric, Cost whole) const;

  void summary(const Profile& profile, const Metric& metric) const;
  void summary(const DiffReport& report) const;
  void table(const Profile& profile, const TopReport& report) const;
  void table(const DiffReport& report, GroupBy by) const;
  void tree(const Profile& profile, const CallTree& tree, const Metric& metric, bool is_diff) const;
  /// In a comparison its metrics are the two sides.
  void arcs(const Profile& profile, const FunctionGraph& graph) const;
  void changes(const DiffView& view) const;
  void trend(const Trend& history) const;
  /// Of its first function.
  void line_changes(const LineChanges& changes) const;
  void source(const Profile& profile, const Annotation& annotation, FunctionId function) const;
  void instructions(const Profile& profile, const Disassembly& disassembly) const;

  JsonWriter& json;
  FunctionList& functions;
};

}  // namespace profkit
