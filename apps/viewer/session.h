#pragma once

#include "apps/viewer/inputs.h"
#include "apps/viewer/question.h"
#include "formats/requests/runner.h"
#include "formats/views/function_list.h"

namespace profkit::viewer {

/// What the command line asked for, beside the inputs.
struct Settings {
  std::vector<Setting> passes{};  ///< A page starts with these, and with this metric.
  std::string metric{};           ///< It may be a list, as for top.
  view::Diff comparing{};         ///< How to compare. Its runs do not count.
  SourcePlaces sources{};
  std::string symfs{};
  unsigned threads = 0;
};

/// What all questions share. Any thread may use it.
class Session {
 public:
  /// Reads the inputs that a page starts with.
  Session(Inputs& all_inputs, Settings wanted);

  /// Cancels the work for its page's earlier turns. The token tells when that happens to this one.
  std::stop_token begin_turn(const Question& question);

  Inputs& inputs;
  const Settings settings;
  /// What a page starts with, and the metrics that its tables show beside that one.
  Question first_question;
  std::vector<std::string> first_columns;
  Runner runner{kRemembered};
  FunctionList functions;

 private:
  /// Enough for the passes before and after a click, each with and without lines, and for a search.
  static constexpr std::size_t kRemembered = 6;

  std::mutex mutex_;  // guards the rest
  std::string page_;
  std::int64_t turn_ = 0;
  std::stop_source stop_;
};

/// Turns one question into requests, and carries them out.
class Inquiry {
 public:
  Inquiry(Session& session, const Question& question)
      : session_(session), question_(question), stop_(session.begin_turn(question)) {}

  /// Of the chosen input, or of its first run.
  Request request(View view) const;
  /// Of both sides. Throws unless the question has a base.
  Request comparison(view::Diff view) const;
  /// One of those two, on files as the command line would name them.
  Request on_files() const;
  /// Of a comparison, the first run of the new side.
  Source source_on_files() const;

  Result run(const Request& request, Log& log = Log::silent()) const {
    return session_.runner.run(request, log, stop_);
  }
  Result show(View view) const { return run(request(std::move(view))); }
  Result compare(view::Diff view = {}) const { return run(comparison(std::move(view))); }

 private:
  Session& session_;
  const Question& question_;
  std::stop_token stop_;
};

}  // namespace profkit::viewer
