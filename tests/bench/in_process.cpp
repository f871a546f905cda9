// usage: profkit_bench JOB PROFILE. Prints the microseconds that the job takes through the C++ library.
#include <profkit/profkit.h>

#include <chrono>
#include <iostream>

int main(int argc, char** argv) try {
  using namespace profkit;
  if (argc != 3) throw Error("usage: profkit_bench top|hide|tree|diff|sql|save PROFILE");
  const std::string job = argv[1], path = argv[2];
  const auto start = std::chrono::steady_clock::now();
  const LoadOptions options{.read = {job == "save" ? format_named("pprof").written_detail : kFunctionsOnly}};
  Profile profile = load(path, options);
  if (job == "hide") run_passes(profile, {hide(Selector::functions("e$"))});
  if (job == "top" || job == "hide") top(profile, {.limit = 20});
  if (job == "tree") call_tree(profile);
  if (job == "sql") Query("SELECT count(*) FROM functions").run({{&profile, "profile"}});
  if (job == "save") save(profile, "out.pb.gz");
  if (job == "diff") {
    const Profile other = load(path, options);
    Comparison({&profile, 1}, {&other, 1}, {}).report();
  }
  std::cout << std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - start).count()
            << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
