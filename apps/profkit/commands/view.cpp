#include <malloc.h>
#include <csignal>
#include <thread>

#include "apps/profkit/requests.h"
#include "apps/viewer/answers.h"
#include "apps/viewer/browser.h"
#include "apps/viewer/server.h"

namespace profkit {
namespace {

std::unique_ptr<viewer::Inputs> inputs_of(const Arguments& arguments, const view::Diff& sides) {
  if (sides.base.empty() && sides.next.empty())
    return std::make_unique<viewer::Inputs>(files_of(arguments, arguments.inputs), arguments.log);
  if (sides.base.empty() || sides.next.empty() || !arguments.inputs.empty())
    throw Error("view takes profiles to add up, or --base FILE... and --new FILE...");
  return std::make_unique<viewer::Inputs>(sides, arguments.log);
}

/// Bad input or passes end the command, as they end any other. The page then finds the work done.
void try_first_question(viewer::Session& session, Log& log) {
  const viewer::Question& question = session.first_question;
  const viewer::Inquiry inquiry(session, question);
  inquiry.run(question.base ? inquiry.comparison({}) : inquiry.request(view::Itself{kFunctionsOnly}), log);
}

/// While the browser starts, a graph can be expanded for the first flame graph.
void prepare_first_picture(viewer::Session& session) {
  viewer::Question question = session.first_question;
  question.ask = "tree";
  std::thread([&session, question] {
    try {
      viewer::answer(session, question);
    } catch (const std::exception&) {
      // The page asks again, and shows the cause.
    }
  }).detach();
}

/// Each click makes and drops large tables. Fresh pages from the system would cost a third of its time.
void reuse_freed_memory() {
#ifdef __GLIBC__
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
#endif
}

/// Threads that start later leave these signals to sigwait().
sigset_t hold_ending_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

int run_view(const Arguments& arguments) {
  if (arguments.number("port") > UINT16_MAX) throw Error("--port takes a number up to 65535");
  const view::Diff sides = comparison_of(arguments, arguments.values("base"), arguments.values("new"));
  const std::unique_ptr<viewer::Inputs> inputs = inputs_of(arguments, sides);
  viewer::Session session(*inputs, {.passes = arguments.passes,
                                    .metric = arguments.value("metric").value_or(""),
                                    .comparing = sides,
                                    .sources = source_places_of(arguments),
                                    .symfs = arguments.value("symfs").value_or(""),
                                    .threads = threads_of(arguments)});
  try_first_question(session, arguments.log);

  reuse_freed_memory();
  const sigset_t ending = hold_ending_signals();
  std::signal(SIGPIPE, SIG_IGN);  // a browser may hang up at any time
  const viewer::Server server(session, static_cast<std::uint16_t>(arguments.number("port")));
  Output out = Output::open("-");
  (out << server.address() << '\n').commit();
  prepare_first_picture(session);
  arguments.log.note("Ctrl-C ends the viewer");
  if (!arguments.has("no-browser")) viewer::open_in_browser(server.address(), arguments.log);

  int signal = 0;
  sigwait(&ending, &signal);
  // There is nothing to save, so nobody need wait for the work in hand.
  std::_Exit(0);
}

}  // namespace

Command view_command() {
  std::vector<Option> options{Option::flag("no-browser", "only print the address"),
                              Option::number("port", "listen on this port of 127.0.0.1 (default: any that is free)")};
  for (const std::vector<Option>& more : {comparison_options(), source_options()})
    options.insert(options.end(), more.begin(), more.end());
  return {"view",
          "INPUT...",
          "Explore a profile in the browser: hide, focus and compare by clicking",
          "  profkit view callgrind.out.1234\n"
          "  profkit view --preset system --source-dir src perf.data\n"
          "  profkit view --base before.cg --new after.cg\n"
          "  profkit view --no-browser --port 8080 runs.profdb\n",
          options,
          run_view};
}

}  // namespace profkit
