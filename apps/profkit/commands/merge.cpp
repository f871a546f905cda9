#include "apps/profkit/heap.h"
#include "apps/profkit/requests.h"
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

int run_merge(const Arguments& arguments) {
  give_each_thread_a_heap();
  std::vector<std::string> paths = arguments.inputs;
  for (const std::string& list : arguments.values("list")) add_listed_paths(list, paths);

  Files files = files_of(arguments, paths);
  files.merge = {.average = arguments.has("average"),
                 .keeps_threads = arguments.has("keep-threads"),
                 .skips_unreadable = arguments.has("skip-unreadable"),
                 .output = arguments.value("output").value_or("")};
  return write_profile(arguments, files);
}

}  // namespace

Command merge_command() {
  std::vector<Option> options = write_options();
  options.insert(options.end(), {Option::file("list", "also read the inputs that this file names, one on each line"),
                                 Option::flag("average", "divide by the number of profiles"),
                                 Option::flag("skip-unreadable", "warn about a bad file instead of stopping"),
                                 Option::flag("keep-threads", "keep process and thread ids")});
  return {"merge",
          "INPUT|FOLDER...",
          "Add up or average any number of profiles",
          "  profkit merge fleet/ -o all.pb.gz\n"
          "  profkit merge --average callgrind.out.* -o mean.cg\n"
          "  find . -name '*.pb.gz' | profkit merge --list - --skip-unreadable -o all.pb.gz\n",
          options,
          run_merge};
}

}  // namespace profkit
