#pragma once

// A question about profiles, as plain data. The command line and Python only translate to it, and from its Result.

#include <variant>

#include "formats/requests/held_profile.h"
#include "libanalysis/passes/rules.h"
#include "libanalysis/reports/timeline.h"
#include "libanalysis/reports/top.h"
#include "libanalysis/support/amount.h"

namespace profkit {

/// Files that are read and added up.
struct Files {
  std::vector<std::string> paths{};
  std::string format{};  ///< Empty to go by content.
  bool allows_partial = false;
  bool inlines = true;                  ///< Read inlined frames and source lines from debug information.
  std::string symfs{};                  ///< The folder that stands for the recorded machine's root.
  std::optional<MergeOptions> merge{};  ///< Add them up as merge() does.
  bool symbolizes = true;               ///< Read binaries at all, to name addresses.
  bool scans_stacks = false;            ///< Guess callers where unwinding fails.

  LoadOptions load_options(Log& log) const;
  bool operator==(const Files&) const = default;
};

/// A profile, and what is to be done to it.
struct Source {
  std::variant<Files, std::shared_ptr<const HeldProfile>> input{};
  std::vector<Setting> passes{};  ///< As the command line's options.
  std::string name{};             ///< What pages and pictures call it, if not after its files.
  bool operator==(const Source&) const = default;
};

/// Where source files are looked for, beside the paths that the profile has.
struct SourcePlaces {
  std::vector<std::string> maps{};  ///< "OLD=NEW".
  std::vector<std::string> folders{};
  /// Read only what lies below those, the working folder or the system's headers. A profile can name any file.
  bool is_confined = false;
  bool operator==(const SourcePlaces&) const = default;
};

/// What a request wants to see. Each names the type of its Result::report.
namespace view {

/// Only Result::profile.
struct Itself {
  Detail detail{};
  bool operator==(const Itself&) const = default;
};

/// Overview.
struct Info {
  bool operator==(const Info&) const = default;
};

/// TopReport.
struct Top {
  GroupBy by = GroupBy::function;
  SortBy sort = SortBy::self;
  std::size_t limit = 0;  ///< 0 for all, as in every view.
  bool has_bounds = false;
  bool has_margins = false;
  std::string label{};  ///< The key, for GroupBy::label.
  bool operator==(const Top&) const = default;
};

/// CallTree.
struct Tree {
  bool inverted = false;
  Amount least{.number = 1, .is_percent = true};
  std::size_t depth = 0;
  std::size_t limit = 0;            ///< Of nodes.
  std::vector<std::string> zoom{};  ///< As in TreeOptions, each as an exact_pattern().
  bool operator==(const Tree&) const = default;
};

/// FunctionGraph.
struct Arcs {
  bool operator==(const Arcs&) const = default;
};

/// Timeline.
struct Times {
  TimelineOptions options{};
  bool operator==(const Times&) const = default;
};

/// PassEffect, of the last pass.
struct Effect {
  bool operator==(const Effect&) const = default;
};

/// A Neighbourhood for each function that find_functions() gives.
struct Callers {
  std::string function;
  bool operator==(const Callers&) const = default;
};

/// Annotation, or with `instructions` a Disassembly.
struct Lines {
  std::string function;
  std::size_t limit = 0;    ///< Of functions.
  std::size_t context = 0;  ///< The lines to read beyond the last with cost.
  SourcePlaces sources{};
  bool instructions = false;
  std::string symfs{};  ///< Where their binaries are, as in Files.
  bool operator==(const Lines&) const = default;
};

/// DataTable, as from calls_table().
struct Calls {
  bool operator==(const Calls&) const = default;
};

/// DataTable, as from samples_table().
struct Samples {
  bool operator==(const Samples&) const = default;
};

/// DataTable. A single file that is a database is queried with all its profiles.
struct Sql {
  std::string query;
  bool operator==(const Sql&) const = default;
};

/// Written.
struct Write {
  std::optional<std::string> path{};  ///< "-" is standard output. Without one, the result has the bytes.
  std::string format{};               ///< Empty to go by the path's ending, else by the input.
  bool inverted = false;
  std::optional<bool> lines{};
  std::size_t source_count = 0;  ///< The HTML report gets the source of so many functions.
  SourcePlaces sources{};
  bool compresses = false;  ///< Bytes in the result are compressed as a file of the format would be.
  bool operator==(const Write&) const = default;
};

/// Explanation.
struct Explain {
  std::optional<Write> also_write{};
  bool operator==(const Explain&) const = default;
};

/// DiffResult. The runs take the place of the request's input, and the request's passes follow their own.
struct Diff {
  std::vector<Source> base{}, next{};
  std::string new_metric{};
  GroupBy by = GroupBy::function;
  bool exact_names = false;
  bool normalize = false;
  std::vector<Setting> gates{};
  std::size_t limit = 0;
  std::optional<Write> write{};  ///< In place of the report.
  /// In place of the DiffResult: this view of both sides, which then are the result's profile.
  /// Lines gives LineChanges.
  std::variant<std::monostate, Tree, Arcs, Lines> side_by_side{};
  SourcePlaces sources{};  ///< For the lines of causes.
  bool operator==(const Diff&) const = default;
};

/// Trend, over the profiles of a database. It is also written to `page`, as HTML.
struct History {
  std::string function{};  ///< Follow its inclusive cost, and not the total.
  Amount least{.number = 1, .is_percent = true};
  SourcePlaces sources{};
  std::optional<std::string> page{};
  bool operator==(const History&) const = default;
};

}  // namespace view

using View = std::variant<view::Itself, view::Info, view::Top, view::Tree, view::Callers, view::Lines, view::Calls,
                          view::Samples, view::Sql, view::Write, view::Explain, view::Diff, view::Arcs, view::Times,
                          view::Effect, view::History>;

struct Request {
  Source source{};
  std::string metric{};  ///< For the passes and the view. Empty for the default. Top and Lines take a list.
  View view{};
  unsigned threads = 0;  ///< 0 for as many as pay off.
  bool keeps_pending_graph = false;
  bool operator==(const Request&) const = default;
};

}  // namespace profkit
