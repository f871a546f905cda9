#include "formats/views/page.h"
#include "formats/views/page_answers.h"
#include "formats/views/views.h"
#include "libanalysis/attribution/expand.h"
#include "libanalysis/support/parallel.h"
#include "libanalysis/support/printable.h"

// The report is the viewer's page, followed by the answers to the questions that it can ask without the engine.
namespace profkit {
namespace {

/// The stacks of a subject, and all that is made of them.
struct ReportTrees {
  ReportTrees(const Subject& subject, const std::vector<Metric>& metrics) {
    const bool expands = subject.with_stacks == nullptr && subject.profile.graph() != nullptr;
    if (expands) own = std::make_unique<Profile>(expanded(subject.profile, subject.metric().name));
    stacks = expands ? own.get() : (subject.with_stacks != nullptr ? subject.with_stacks : &subject.profile);

    constexpr std::size_t kMostNodesInAll = 120'000;
    constexpr std::size_t kMostNodesInOne = 40'000;
    trees.resize(2 * (subject.is_diff() ? 1 : metrics.size()));
    const auto make_tree = [&](std::size_t number) {
      trees[number] = call_tree(
          *stacks, {.metric = subject.is_diff() ? subject.metric().name : metrics[number / 2].name,
                    .base_metric = subject.is_diff() ? metrics.front().name : "",
                    .inverted = number % 2 == 1,
                    .least_share = kLeastSavedShare,
                    .most_nodes = std::clamp<std::size_t>(kMostNodesInAll / trees.size(), 1, kMostNodesInOne)});
    };
    for_each_index(trees.size(), make_tree);
    index = stack_index(*stacks, metrics);
  }

  std::unique_ptr<Profile> own;
  const Profile* stacks;
  std::vector<CallTree> trees;  ///< For each metric, from the roots and from the leaves.
  std::string index;
};

class ReportWriter {
 public:
  ReportWriter(const Subject& subject, const WriteOptions& options, Output& out)
      : subject_(subject),
        profile_(subject.profile),
        options_(options),
        out_(out),
        metrics_(subject.is_diff() ? subject.metrics : profile_.metrics.all()) {}

  void write() {
    std::future<ReportTrees> making = start_aside([this] { return ReportTrees(subject_, metrics_); });
    out_ << page_html() << R"(<script id="results" type="application/json">)";
    json_.begin_object().key("answers").begin_array();
    write_facts();
    if (subject_.is_diff()) {
      write_comparison();
    } else {
      for (const Metric& metric : metrics_) write_tables(metric);
    }
    write_answer("arcs", [&] { answers_.arcs(profile_, FunctionGraph(profile_, metrics_)); });
    if (options_.source != nullptr) write_source(*options_.source);
    const ReportTrees trees = making.get();
    write_trees(trees);
    json_.end_array().field("stackIndex", trees.index).key("functions");
    functions_.write(0, json_);
    json_.end_object();
    out_ << "</script>\n";
  }

 private:
  /// It answers every question that has the fields which `narrow` writes.
  template <typename Answer, typename Narrow>
  void write_answer(std::string_view ask, Answer answer, Narrow narrow) {
    json_.begin_object().key("question").begin_object().field("ask", ask);
    narrow();
    json_.end_object();
    answer();
    json_.end_object();
  }
  template <typename Answer>
  void write_answer(std::string_view ask, Answer answer) {
    write_answer(ask, answer, [] {});
  }
  void narrow_to(const Metric& metric) {
    if (!subject_.is_diff()) json_.field("metric", printable(metric.name));
  }

  void write_facts() {
    write_answer("facts", [&] {
      const std::string chosen = printable(subject_.metric_name);
      json_.field("title", title_of(profile_, options_)).field("metric", chosen).field("inverted", options_.inverted);
      json_.column("metrics", std::span(metrics_).first(subject_.is_diff() ? 1 : metrics_.size()),
                   [&](const Metric& metric) { return subject_.is_diff() ? chosen : printable(metric.name); });
      json_.column("applied", profile_.metadata.passes, printable);
      if (subject_.is_diff()) json_.column("sides", options_.sides, printable);
      const std::size_t grouping_count = subject_.is_diff() ? 1 : kFunctionGroupNames.size();
      json_.column("groupings", kFunctionGroupNames.first(grouping_count));
    });
  }

  void write_tables(const Metric& metric) {
    write_answer(
        "summary", [&] { answers_.summary(profile_, metric); }, [&] { narrow_to(metric); });
    for (const GroupBy by : {GroupBy::function, GroupBy::object, GroupBy::file}) {
      const auto narrow = [&] {
        narrow_to(metric);
        json_.field("by", kGroupNames[row_of(by)]);
      };
      write_answer(
          "table",
          [&] {
            answers_.table(profile_, top(profile_, {metric.name, by}));
          },
          narrow);
    }
  }

  void write_comparison() {
    const DiffView view{.report = subject_.comparison->report(), .by = subject_.comparison->options().by};
    write_answer("summary", [&] { answers_.summary(view.report); });
    // Whatever was matched stands for a function in the trees and arcs.
    write_answer("table", [&] { answers_.table(view.report, GroupBy::function); });
    write_answer("changes", [&] { answers_.changes(view); });
  }

  void write_source(const Annotation& annotation) {
    std::optional<FunctionId> latest;
    for (const LineCost& line : annotation.lines) {
      if (std::exchange(latest, line.function) == line.function) continue;
      write_answer(
          "source", [&] { answers_.source(profile_, annotation, line.function); },
          [&] { json_.field("function", functions_.number_of(profile_.symbols.view(line.function))); });
    }
  }

  void write_trees(const ReportTrees& made) {
    for (std::size_t number = 0; number < made.trees.size(); ++number) {
      Metric metric = subject_.is_diff() ? subject_.metric() : metrics_[number / 2];
      if (subject_.is_diff()) metric.name = subject_.metric_name;
      const auto narrow = [&] {
        narrow_to(metric);
        json_.field("inverted", number % 2 == 1);
      };
      write_answer(
          "tree", [&] { answers_.tree(*made.stacks, made.trees[number], metric, subject_.is_diff()); }, narrow);
    }
  }

  const Subject& subject_;
  const Profile& profile_;
  const WriteOptions& options_;
  Output& out_;
  std::vector<Metric> metrics_;
  JsonWriter json_{out_, JsonWriter::Place::page};
  FunctionList functions_;
  PageAnswers answers_{json_, functions_};
};

}  // namespace

void write_html(const Subject& subject, Output& output, const WriteOptions& options) {
  ReportWriter(subject, options, output).write();
}

}  // namespace profkit
