// Where does our own code spend its time? usage: own_code PROFILE FOLDER_OF_OUR_OBJECTS [OUTPUT]
#include <profkit/profkit.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc < 3) throw profkit::Error("usage: own_code PROFILE FOLDER_OF_OUR_OBJECTS [OUTPUT]");
  profkit::Profile profile = profkit::load(argv[1]);
  const auto is_ours = [&](const profkit::FunctionView& function) { return function.object.starts_with(argv[2]); };
  profkit::run_passes(profile, {profkit::show_only(profkit::Selector::where(is_ours)), profkit::shorten_templates()});
  for (const profkit::TopRow& row : profkit::top(profile, {.limit = 10}).rows) {
    std::cout << (row.is_self_estimated ? "~" : "") << row.self << ' ' << row.name << '\n';
  }
  if (argc > 3) profkit::save(profile, argv[3]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
