#include "formats/common/mapped_stacks.h"
#include "formats/io/lines.h"
#include "formats/pprof_text/counts.h"
#include "formats/pprof_text/pprof_text.h"
#include "libanalysis/support/text.h"

// The text profiles that came before pprof's own format: of gperftools, jemalloc and Go.
namespace profkit::pprof_text {
namespace {

class Reader {
 public:
  Reader(Input& input, Detail detail) : input_(input), stacks_(detail) {}

  Profile read() && {
    const std::uint64_t last_line = for_each_record(
        input_, [&](std::uint64_t number, std::string_view line) { read_line(number, trim_front(line)); });
    if (!counts_) input_.fail(0, "the file is empty");
    begin_samples(*counts_);
    end_sample();
    if (!has_mappings_ && !has_names_ && has_addresses_)
      input_.warn(last_line, "it has no list of mappings, so its addresses get no names; it may be cut off");
    return std::move(stacks_).finish();
  }

 private:
  void read_line(std::uint64_t number, std::string_view line) {
    if (has_mappings_) return stacks_.read_mapping(line);
    if (!counts_) {
      counts_ = Counts::for_header(line);
      if (!counts_ && !line.starts_with('#'))
        input_.fail(number, "this is no header of a heap, contention or goroutine profile");
    } else if (take_prefix(line, "#")) {
      if (is_pending_) read_named_frame(trim_front(line));
    } else if (line == "MAPPED_LIBRARIES:" || line == "--- Memory map: ---") {
      has_mappings_ = true;
    } else if (!costs_.empty() || !counts_->read_setting(line)) {
      read_sample(line, *counts_);
    }
  }

  void begin_samples(const Counts& counts) {
    if (!costs_.empty()) return;
    counts.name_metrics(stacks_.collector);
    costs_.resize(stacks_.collector.profile.metrics.stored.size());
  }

  // 3: 4096 [ 7: 9216] @ 0x4011a6 0x401232
  // jemalloc has the numbers on the next line, after "t*:", and then those of each thread.
  void read_sample(std::string_view line, const Counts& counts) {
    begin_samples(counts);
    if (counts.kind() == Counts::Kind::jemalloc && !line.starts_with('@')) {
      if (!take_prefix(line, "t*:")) return;
      counts.to_costs(line, costs_);
      is_pending_ = true;
      return end_sample();
    }
    end_sample();
    if (line.starts_with("---")) return;
    if (!contains(line, "@")) throw Error("expected numbers, an @ and addresses");
    const std::string_view numbers = take_until(line, '@');
    read_addresses(line);
    if (counts.kind() == Counts::Kind::jemalloc) return;
    counts.to_costs(numbers, costs_);
    is_pending_ = true;
  }

  void read_addresses(std::string_view text) {
    constexpr int kHexadecimal = 16;
    addresses_.clear();
    for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
      const auto address = take_prefix(word, "0x") ? parse_integer<std::uint64_t>(word, kHexadecimal) : std::nullopt;
      if (!address) throw Error("expected an address");
      require_sane_depth(addresses_.size());
      // The innermost is a return address too.
      addresses_.push_back(addresses_.empty() ? *address - 1 : *address);
    }
  }

  // Go names the frames in comments: 0x4a1b2c	main.parse+0x3a	/src/main.go:12
  void read_named_frame(std::string_view line) {
    if (!line.starts_with("0x")) return;
    require_sane_depth(named_.size());
    const auto [entry, is_new] = frames_.try_emplace(static_cast<std::size_t>(texts_.intern(line)));
    if (is_new) {
      FrameText frame{{take_word(line)}};
      line = trim_front(line);
      const std::size_t offset = line.rfind("+0x");
      if (offset != std::string_view::npos) {
        frame.function.name = line.substr(0, offset);
        line.remove_prefix(offset);
        take_word(line);
        frame.line = take_last_number(line, ':').value_or(0);
        frame.function.file = trim(line);
      }
      entry->second = stacks_.collector.frame(frame);
    }
    named_.push_back(entry->second);
  }

  void end_sample() {
    if (!std::exchange(is_pending_, false)) return;
    has_names_ |= !named_.empty();
    has_addresses_ |= !addresses_.empty();
    std::reverse(named_.begin(), named_.end());
    StackCollector& collector = stacks_.collector;
    add_costs(named_.empty() ? stacks_.costs_of(addresses_) : collector.costs_of(collector.stacks.push_path(named_)),
              costs_);
    named_.clear();
  }

  Input& input_;
  MappedStacks stacks_;
  std::optional<Counts> counts_;
  bool has_mappings_ = false, has_names_ = false, has_addresses_ = false;
  InternTable<std::string_view, StringId> texts_;
  absl::flat_hash_map<std::size_t, FrameId> frames_;  // for each of those
  // The sample that further lines may add to.
  bool is_pending_ = false;
  std::vector<Cost> costs_;
  std::vector<std::uint64_t> addresses_;
  std::vector<FrameId> named_;
};

}  // namespace

bool sniff(std::string_view head) {
  head = trim_space(head);
  while (head.starts_with('#')) take_until(head, '\n');
  return Counts::for_header(trim_back(take_until(head, '\n'))).has_value();
}

Profile read(Input& input, const ReadOptions& options) { return Reader(input, options.detail).read(); }

}  // namespace profkit::pprof_text
