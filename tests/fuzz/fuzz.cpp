#include "tests/support/exercise.h"

// One libFuzzer target for each parser: --parser=NAME picks it. `./dev fuzz` runs them.
namespace {

std::string parser;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses these names
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  for (const std::string_view word : std::span(*words, static_cast<std::size_t>(*count))) {
    if (word.starts_with("--parser=")) parser = word.substr(word.find('=') + 1);
  }
  if (parser != "rules") profkit::format_named(parser);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  profkit::exercise(parser, {data, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
