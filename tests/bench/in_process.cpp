// usage: profkit_bench JOB PROFILE. Prints the microseconds that the job takes through the C++ library.
#include <profkit/profkit.h>

#include <chrono>
#include <iostream>
#include <map>

namespace profkit {
namespace {

/// The same jobs as in interfaces.py.
Request request_for(const std::string& job, const std::string& path) {
  const Source plain{Files{{path}}};
  const view::Top top{.limit = 20};
  const auto after = [&](const Setting& pass) { return Source{plain.input, {pass}}; };
  const std::map<std::string, Request> requests{
      {"top", {.source = plain, .view = top}},
      {"by line", {.source = plain, .view = view::Top{.by = GroupBy::line, .limit = top.limit}}},
      {"hide", {.source = after({"hide-function", "e$"}), .view = top}},
      {"hide inlined", {.source = after({"hide-inlined"}), .view = top}},
      {"preset", {.source = after({"preset", "system,cxx-std"}), .view = top}},
      {"focus", {.source = after({"focus", "alloc"}), .view = top}},
      {"explain", {.source = after({"hide-function", "e$"}), .view = view::Explain{}}},
      {"tree", {.source = plain, .view = view::Tree{}}},
      {"callers", {.source = plain, .view = view::Callers{"alloc"}}},
      {"annotate", {.source = plain, .view = view::Lines{"alloc"}}},
      {"diff", {.view = view::Diff{.base = {plain}, .next = {plain}, .limit = top.limit}}},
      {"trend", {.source = {Files{{"history.profdb"}}}, .view = view::History{}}},
      {"pprof", {.source = plain, .view = view::Write{"out.pb.gz"}}},
      {"html", {.source = plain, .view = view::Write{"out.html"}}}};
  return requests.at(job);
}

}  // namespace
}  // namespace profkit

int main(int argc, char** argv) try {
  using namespace profkit;
  if (argc != 3) throw Error("usage: profkit_bench JOB PROFILE");
  const Request request = request_for(argv[1], argv[2]);
  const auto start = std::chrono::steady_clock::now();
  Runner().run(request);
  const auto time = std::chrono::steady_clock::now() - start;
  std::cout << std::chrono::duration_cast<std::chrono::microseconds>(time).count() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
