
#include <fmt/format.h>

#include "formats/bpftrace/bpftrace.h"
#include "formats/callgrind/callgrind.h"
#include "formats/chrome_trace/chrome_trace.h"
#include "formats/cpuprofile/cpuprofile.h"
#include "formats/dhat/dhat.h"
#include "formats/emacs/emacs.h"
#include "formats/firefox/firefox.h"
#include "formats/folded/folded.h"
#include "formats/gperftools/gperftools.h"
#include "formats/gprof/gprof.h"
#include "formats/guile/guile.h"
#include "formats/heapprofile/heapprofile.h"
#include "formats/heaptrack/heaptrack.h"
#include "formats/io/codec.h"
#include "formats/io/lines.h"
#include "formats/massif/massif.h"
#include "formats/perf_data/perf_data.h"
#include "formats/perf_script/perf_script.h"
#include "formats/pprof/drop_frames.h"
#include "formats/pprof/pprof.h"
#include "formats/pprof_text/pprof_text.h"
#include "formats/pstats/pstats.h"
#include "formats/speedscope/speedscope.h"
#include "formats/stack_listing/stack_listing.h"
#include "formats/store/db.h"
#include "formats/table/table.h"
#include "formats/views/views.h"
#include "formats/xctrace/xctrace.h"
#include "libanalysis/support/text.h"

namespace profkit {
namespace {

constexpr Format kFormats[] = {
    {.name = "db", .endings = ".profdb", .sniff = db::sniff, .read = db::read, .write = db::write, .is_binary = true},
#ifdef PROFKIT_ELFUTILS
    {.name = "perf-data", .sniff = perf_data::sniff, .read = perf_data::read, .is_binary = true},
#endif
    {.name = "gperftools",
     .sniff = gperftools::sniff,
     .read = gperftools::read,
     .addresses = AddressKind::offset,
     .is_binary = true},
    {.name = "pstats", .sniff = pstats::sniff, .read = pstats::read, .is_binary = true},
    {.name = "pprof",
     .endings = ".pb.gz .pb .pprof",
     .sniff = pprof::sniff,
     .read = pprof::read,
     .addresses = AddressKind::offset,
     .finish = pprof::drop_frames,
     .write = pprof::write,
     .written_detail = {.times = false},
     .needs_stacks = true,
     .spells_stacks = true,
     .is_binary = true,
     .diff_form = DiffForm::signed_costs},
    {.name = "speedscope",
     .endings = ".speedscope.json",
     .sniff = speedscope::sniff,
     .read = speedscope::read,
     .write = speedscope::write,
     .written_detail = kFunctionsOnly,
     .needs_stacks = true},
    {.name = "dhat", .sniff = dhat::sniff, .read = dhat::read},
    {.name = "chrome-trace", .sniff = chrome_trace::sniff, .read = chrome_trace::read},
    {.name = "heapprofile", .sniff = heapprofile::sniff, .read = heapprofile::read},
    {.name = "firefox",
     .endings = ".json",
     .sniff = firefox::sniff,
     .read = firefox::read,
     .addresses = AddressKind::relative,
     .finish = firefox::warn_of_missing_symbols,
     .write = firefox::write,
     .written_detail = {.positions = false},
     .needs_stacks = true},
    {.name = "cpuprofile", .sniff = cpuprofile::sniff, .read = cpuprofile::read},
    {.name = "xctrace", .sniff = xctrace::sniff, .read = xctrace::read},
    {.name = "emacs",
     .endings = ".profile",
     .sniff = emacs::sniff,
     .read = emacs::read,
     .write = emacs::write,
     .written_detail = kFunctionsOnly,
     .needs_stacks = true,
     .spells_stacks = true},
    {.name = "heaptrack", .sniff = heaptrack::sniff, .read = heaptrack::read},
    {.name = "massif", .sniff = massif::sniff, .read = massif::read},
    {.name = "pprof-text", .sniff = pprof_text::sniff, .read = pprof_text::read, .addresses = AddressKind::offset},
    {.name = "bpftrace", .sniff = bpftrace::sniff, .read = bpftrace::read},
    {.name = "gprof", .sniff = gprof::sniff, .read = gprof::read},
    {.name = "guile", .sniff = guile::sniff, .read = guile::read},
    {.name = "callgrind",
     .endings = ".cg .callgrind",
     .sniff = callgrind::sniff,
     .read = callgrind::read,
     .addresses = AddressKind::linked,
     .write = callgrind::write,
     .written_detail = {.times = false, .labels = false},
     .sniffs_lines = true},
    {.name = "stack-listing", .sniff = stack_listing::sniff, .read = stack_listing::read, .sniffs_lines = true},
    {.name = "perf-script",
     .endings = ".perf",
     .sniff = perf_script::sniff,
     .read = perf_script::read,
     .addresses = AddressKind::offset,
     .write = perf_script::write,
     .needs_stacks = true,
     .spells_stacks = true,
     .sniffs_lines = true,
     .diff_form = DiffForm::none},
    {.name = "folded",
     .endings = ".folded .collapsed",
     .sniff = folded::sniff,
     .read = folded::read,
     .write = folded::write,
     .written_detail = kFunctionsOnly,
     .needs_stacks = true,
     .spells_stacks = true,
     .sniffs_lines = true},
    {.name = "html",
     .endings = ".html .htm",
     .write = write_html,
     .written_detail = kFunctionsOnly,
     .diff_form = DiffForm::side_by_side_with_stacks},
    {.name = "svg",
     .endings = ".svg",
     .write = write_flame_graph,
     .written_detail = kFunctionsOnly,
     .needs_stacks = true},
    {.name = "dot", .endings = ".dot .gv", .write = write_dot, .written_detail = kFunctionsOnly},
    {.name = "graphml", .endings = ".graphml", .write = write_graphml, .written_detail = kFunctionsOnly},
};

struct Unreadable {
  std::string_view mark;
  std::string_view advice;
};

constexpr Unreadable kUnreadable[] = {
#ifndef PROFKIT_ELFUTILS
    {"PERFILE", "it is a perf.data file, and this profkit was built without elfutils; use `perf script` first"},
#endif
    {"BZh9", "it is compressed with bzip2; unpack it with `bunzip2 FILE`"},
    {"\x04\x22\x4d\x18",
     "it is compressed with lz4; unpack it with `lz4 -d FILE`. memray compresses its captures that way"},
    {{"memray\0", 7}, "it is a memray capture; convert it with `memray transform speedscope FILE`"},
    {{"FLR\0", 4},
     "it is a Java Flight Recorder file; convert it with async-profiler's `jfrconv -o pprof FILE out.pb.gz`"},
    {"v8-version,",
     "it is a V8 log; record with `node --cpu-prof` instead, or turn it into text with `node --prof-process FILE`"},
    {"shared-library,",
     "it is a V8 log; record with `node --cpu-prof` instead, or turn it into text with `node --prof-process FILE`"},
    {R"({"snapshot":)",
     "it is a V8 heap snapshot, which has objects but no costs by call; record with `node --heap-prof`"},
    {"--- heapz ", "it is a Java heap profile; convert it with `pprof -proto FILE`"},
    {"--- contentionz 1 ---\nformat = java", "it is a Java contention profile; convert it with `pprof -proto FILE`"},
    {"--- threadz ", "it is a list of threads; convert it with `pprof -proto FILE`"},
    {"PK\x03\x04", "it is a zip archive; unpack it first"},
    {"gmon\x01", "it is gprof's raw data; turn it into text with `gprof PROGRAM gmon.out`"},
    {"\177ELF", "it is a program, not a profile"},
};

std::string format_names(bool only_readable = false) {
  std::vector<std::string> names;
  for (const Format& format : kFormats) {
    if (format.read != nullptr || !only_readable) names.emplace_back(format.name);
  }
  return join(names, ", ");
}

}  // namespace

std::span<const Format> formats() { return kFormats; }

const Format& format_named(std::string_view name) {
  for (const Format& format : kFormats) {
    if (format.name == name) return format;
  }
  throw Error(fmt::format("there is no format '{}'; the formats are: {}", name, format_names()));
}

const Format* format_for_path(std::string_view path) {
  for (const Format& format : kFormats) {
    for (std::string_view endings = format.endings; !endings.empty();) {
      if (without_compression_ending(path).ends_with(take_word(endings))) return &format;
    }
  }
  return nullptr;
}

const Format& detect_format(Input& input) {
  constexpr std::size_t kFirstLook = 1 << 14;
  constexpr std::size_t kLastLook = 1 << 24;
  std::string_view head = input.peek(kFirstLook);
  for (const Unreadable& kind : kUnreadable) {
    if (head.starts_with(kind.mark)) input.fail(0, kind.advice);
  }
  constexpr std::size_t kTarMarkOffset = 257;
  if (head.size() > kTarMarkOffset && head.substr(kTarMarkOffset).starts_with("ustar") &&
      head[kTarMarkOffset - 1] == 0) {
    input.fail(0, "it is a tar archive; unpack it first");
  }
  // A header or a first line can be long, so look further while nothing fits.
  for (std::size_t size = kFirstLook; size <= kLastLook; size *= 4) {
    head = input.peek(size);
    const bool is_all = head.size() < size;
    const std::string_view lines = is_all ? head : head.substr(0, head.rfind('\n') + 1);
    for (const Format& format : kFormats) {
      if (format.sniff != nullptr && format.sniff(format.sniffs_lines ? lines : head)) return format;
    }
    if (is_all) break;
  }
  if (head.find_first_not_of(" \t\r\n") == std::string_view::npos) input.fail(0, "the file is empty");
  if (head.find('\0') == std::string_view::npos) require_line_feeds(input);
  input.fail(1, fmt::format("this is no profile in a known format ({}); --from forces one", format_names(true)));
}

}  // namespace profkit
