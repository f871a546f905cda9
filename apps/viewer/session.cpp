#include "apps/viewer/session.h"

namespace profkit::viewer {

Session::Session(Inputs& all_inputs, Settings wanted)
    : inputs(all_inputs),
      settings(std::move(wanted)),
      first_question{.input = inputs.first_choice(),
                     .base = inputs.first_base(),
                     .passes = settings.passes,
                     .metric = settings.metric} {
  const Source source = inputs.in_memory(first_question.input).front();
  if (settings.metric.empty() || first_question.base) return;
  const std::shared_ptr<const Profile> profile =
      std::get<std::shared_ptr<const HeldProfile>>(source.input)->get(kFunctionsOnly);
  first_question.metric.clear();
  // Trees and arcs take one plain metric.
  for (const MetricColumn& column : parse_metric_columns(profile->metrics, settings.metric)) {
    const bool is_plain = !column.divisor && profile->metrics.has(column.metric.name);
    if (is_plain && first_question.metric.empty()) {
      first_question.metric = column.metric.name;
    } else {
      first_columns.push_back(column.title);
    }
  }
}

std::stop_token Session::begin_turn(const Question& question) {
  const std::lock_guard lock(mutex_);
  const bool is_same_page = !question.page.empty() && question.page == page_;
  if (is_same_page && question.turn < turn_) throw Cancelled();
  if (is_same_page && question.turn == turn_) return stop_.get_token();
  if (is_same_page) stop_.request_stop();
  page_ = question.page;
  turn_ = question.turn;
  stop_ = {};
  return stop_.get_token();
}

Request Inquiry::request(View view) const {
  Source source = session_.inputs.in_memory(question_.input).front();
  source.passes = question_.passes;
  const std::string& new_metric = session_.settings.comparing.new_metric;
  const bool has_own_metric = question_.base && !new_metric.empty();
  return {std::move(source), has_own_metric ? new_metric : question_.metric, std::move(view),
          session_.settings.threads};
}

Request Inquiry::comparison(view::Diff view) const {
  if (!question_.base) throw Error("there is nothing to compare with");
  const view::Diff& how = session_.settings.comparing;
  view.base = session_.inputs.in_memory(*question_.base);
  view.next = session_.inputs.in_memory(question_.input);
  view.new_metric = how.new_metric;
  view.exact_names = how.exact_names;
  view.normalize = how.normalize;
  return {{.passes = question_.passes}, question_.metric, std::move(view), session_.settings.threads};
}

Source Inquiry::source_on_files() const {
  return {session_.inputs.as_files(question_.input).front().input, question_.passes};
}

Request Inquiry::on_files() const {
  if (!question_.base) return {source_on_files(), question_.metric, view::Top{}};
  Request both = comparison({});
  std::get<view::Diff>(both.view).base = session_.inputs.as_files(*question_.base);
  std::get<view::Diff>(both.view).next = session_.inputs.as_files(question_.input);
  return both;
}

}  // namespace profkit::viewer
