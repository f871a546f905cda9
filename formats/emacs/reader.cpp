#include <fmt/format.h>

#include "formats/common/legend.h"
#include "formats/common/stack_collector.h"
#include "formats/emacs/emacs.h"
#include "formats/io/lisp.h"
#include "libanalysis/model/sampling.h"
#include "libanalysis/model/truncated_stacks.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/text_map.h"

namespace profkit::emacs {
namespace {

using enum LispReader::Kind;

bool is_label(std::string_view name) {
  return name == "Automatic GC" || name == "Discarded Samples" || name == kTruncationName;
}

class Reader {
 public:
  Reader(Input& input, Detail detail) : lisp_(input), collector_(detail) {}

  Profile read() && {
    std::optional<Legend> legend;
    LispReader::Token token = lisp_.next();
    do {
      lisp_.check(token, open, "a profile");
      read_profile();
      token = lisp_.next();
      if (token.kind != string) continue;
      legend = Legend::parse(token.text);
      token = lisp_.next();
    } while (token.kind != end);
    Profile profile = std::move(collector_).finish();
    if (legend) legend->apply_to(profile);
    infer_period_from_ticks(profile);
    mark_truncated_stacks(profile, full_stacks_);
    return profile;
  }

 private:
  // [profiler-profile "28.1" cpu #s(hash-table test equal data (STACK COUNT...)) (HIGH LOW USEC PSEC) nil]
  void read_profile() {
    if (!lisp_.next().is_atom("profiler-profile")) lisp_.fail("expected profiler-profile");
    if (const std::string_view version = lisp_.expect(string, "a version").text; version != "28.1" && version != "24.3")
      lisp_.fail(fmt::format("it is an Emacs profile of version {}; 24.3 and 28.1 are read", excerpt(version)));
    const std::string type(lisp_.expect(atom, "cpu or memory").text);
    if (type != "cpu" && type != "memory") lisp_.fail(fmt::format("expected cpu or memory, not {}", excerpt(type)));
    const std::size_t column = collector_.metric(type, type == "cpu" ? kSamplesUnit : "bytes");
    lisp_.expect(atom, "#s");
    lisp_.expect(open, "a hash table");
    for (LispReader::Token token = lisp_.next(); token.kind != close; token = lisp_.next()) {
      if (lisp_.check(token, atom, "a hash table's property").text == "data") read_log(column);
    }
    for (std::size_t depth = 1; depth > 0;) {
      const LispReader::Token token = lisp_.next();
      if (token.kind == end) lisp_.check(token, close, "");
      depth += token.kind == open ? 1 : 0;
      depth -= token.kind == close ? 1 : 0;
    }
  }

  void read_log(std::size_t column) {
    lisp_.expect(open, "a list of stacks");
    for (LispReader::Token token = lisp_.next(); token.kind != close; token = lisp_.next()) {
      lisp_.check(token, open, "a stack");
      const StackId stack = read_stack();
      add_cost(collector_.costs_of(stack)[column], lisp_.integer("a count"));
    }
  }

  // [innermost ... outermost nil nil]
  StackId read_stack() {
    path_.clear();
    bool is_full = true;
    for (LispReader::Token token = lisp_.next(); token.kind != close; token = lisp_.next()) {
      if (token.is_atom("nil")) {
        is_full = false;
      } else {
        path_.push_back(frame_named(token.kind == string ? token.text : lisp_.check(token, atom, "a function").text));
        require_sane_depth(path_.size());
      }
    }
    std::reverse(path_.begin(), path_.end());
    const StackId stack = collector_.stacks.push_path(path_);
    const Symbols& symbols = collector_.profile.symbols;
    if (is_full && !path_.empty() && !is_label(symbols.name(symbols.frames[path_[0]].function)))
      full_stacks_.push_back(stack);
    return stack;
  }

  FrameId frame_named(std::string_view name) {
    if (const auto known = frames_.find(name); known != frames_.end()) return known->second;
    const FrameId frame =
        collector_.frame({{.name = name, .kind = is_label(name) ? FunctionKind::label : FunctionKind::interpreted}});
    const Symbols& symbols = collector_.profile.symbols;
    return frames_[symbols.name(symbols.frames[frame].function)] = frame;
  }

  LispReader lisp_;
  StackCollector collector_;
  TextMap<FrameId> frames_;
  Column<FrameId> path_;
  std::vector<StackId> full_stacks_;
};

}  // namespace

bool sniff(std::string_view head) { return trim_space(head).starts_with("[profiler-profile"); }

Profile read(Input& input, const ReadOptions& options) { return Reader(input, options.detail).read(); }

}  // namespace profkit::emacs
