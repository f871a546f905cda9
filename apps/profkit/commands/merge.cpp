#include "apps/profkit/pipeline.h"
#include "formats/io/lines.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

void add_listed_paths(const std::string& list, std::vector<std::string>& paths) {
  Input input = Input::open(list);
  ChunkReader chunks(input);
  for (TextChunk chunk; chunks.next(chunk);) {
    for (std::string_view rest = chunk.text(); !rest.empty();) {
      if (const std::string_view path = trim(take_until(rest, '\n')); !path.empty()) paths.emplace_back(path);
    }
  }
}

int run(const Arguments& arguments) {
  std::vector<std::string> paths = arguments.inputs;
  for (const std::string& list : arguments.values("list")) add_listed_paths(list, paths);

  const MergeOptions options{.average = arguments.has("average"),
                             .keeps_threads = arguments.has("keep-threads") || needed_detail(arguments.passes).labels,
                             .skips_unreadable = arguments.has("skip-unreadable"),
                             .output = arguments.value("output").value_or("")};
  Profile profile = merge(paths, options, load_options(arguments, output_detail(arguments)));
  run_passes(profile, arguments.passes, {arguments.metric(), &arguments.log});
  write_profile(profile, arguments, {arguments.metric()});
  return 0;
}

}  // namespace

Command merge_command() {
  return {"merge",
          "INPUT|FOLDER...",
          "Add up or average any number of profiles",
          "  profkit merge fleet/ -o all.pb.gz\n"
          "  profkit merge --average callgrind.out.* -o mean.cg\n"
          "  find . -name '*.pb.gz' | profkit merge --list - --skip-unreadable -o all.pb.gz\n",
          {kOutputOption,
           kToOption,
           kLinesOption,
           kNoLinesOption,
           {"list", "FILE", "also read the inputs that this file names, one on each line"},
           {"average", "", "divide by the number of profiles"},
           {"skip-unreadable", "", "warn about a bad file instead of stopping"},
           {"keep-threads", "", "keep process and thread ids"}},
          run};
}

}  // namespace profkit
