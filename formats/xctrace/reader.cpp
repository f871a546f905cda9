#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <pugixml.hpp>

#include "formats/common/stack_collector.h"
#include "formats/io/lines.h"
#include "formats/xctrace/xctrace.h"
#include "libanalysis/support/text.h"

namespace profkit::xctrace {
namespace {

constexpr std::string_view kRoot = "trace-query-result";

/// The values of one kind of element. Each is spelled out once, with an id, and later only referred to.
template <typename Value>
class Values {
 public:
  template <typename Parse>
  Value of(pugi::xml_node element, Parse parse) {
    if (element.empty()) return {};
    if (const pugi::xml_attribute ref = element.attribute("ref")) {
      const auto known = values_.find(ref.as_llong());
      if (known == values_.end())
        throw Error(fmt::format("a <{}> refers to id {}, which is not there", element.name(), excerpt(ref.value())));
      return known->second;
    }
    const Value value = parse();
    if (const pugi::xml_attribute id = element.attribute("id")) values_[id.as_llong()] = value;
    return value;
  }

 private:
  absl::flat_hash_map<std::int64_t, Value> values_;
};

class Reader {
 public:
  Reader(Input& input, Detail detail) : input_(input), collector_(detail) {}

  /// Rows are parsed one by one: a document of all would take six times the file's size.
  Profile read() && {
    const auto after_last_row = [](std::string_view text) {
      const std::size_t end = text.rfind("</row>");
      return end == std::string_view::npos ? 0 : end + std::string_view("</row>").size();
    };
    ChunkReader chunks(input_, {.record_end = after_last_row, .has_lines = false});
    bool is_whole = false;
    for (TextChunk chunk; chunks.next(chunk);) is_whole |= read_chunk(chunk.text());
    if (!is_whole) input_.report_cut_off(line_, fmt::format("</{}> is missing", kRoot));
    return std::move(collector_).finish();
  }

 private:
  using Number = std::optional<std::int64_t>;

  /// Returns whether the document ends in it.
  bool read_chunk(std::string_view text) {
    const auto skip = [&](std::size_t count) {
      line_ += static_cast<std::uint64_t>(std::count(text.begin(), text.begin() + count, '\n'));
      text.remove_prefix(count);
    };
    for (std::size_t start = 0; (start = text.find('<', start)) != std::string_view::npos; ++start) {
      const std::string_view tag = text.substr(start + 1);
      if (tag.starts_with('/') && tag.substr(1).starts_with(kRoot)) return true;
      const std::string_view closing = tag.starts_with("row>")      ? "</row>"
                                       : tag.starts_with("schema ") ? "</schema>"
                                                                    : "";
      if (closing.empty()) continue;
      skip(start);
      const std::size_t end = text.find(closing);
      if (end == std::string_view::npos) return false;
      read_element(text.substr(0, end + closing.size()));
      skip(end);
      start = 0;
    }
    skip(text.size());
    return false;
  }

  void read_element(std::string_view text) {
    const pugi::xml_parse_result result = document_.load_buffer(
        text.data(), text.size(), pugi::parse_default | pugi::parse_embed_pcdata, pugi::encoding_utf8);
    if (!result) input_.fail(line_, fmt::format("bad XML: {}", result.description()));
    try {
      const pugi::xml_node element = document_.first_child();
      element.name() == std::string_view("row") ? read_row(element) : read_schema(element);
    } catch (const Error& error) {
      input_.fail(line_, error.what());
    }
  }

  void read_schema(pugi::xml_node schema) {
    const std::string_view name = schema.attribute("name").value();
    if (name != "time-profile" && name != "cpu-profile")
      throw Error(fmt::format("it holds the table {}; export time-profile or cpu-profile", excerpt(name)));
    const bool is_time = name == "time-profile";
    weight_name_ = is_time ? "weight" : "cycle-weight";
    weight_column_ = collector_.metric(is_time ? "time" : "cycles", is_time ? "nanoseconds" : kEventsUnit);
    count_column_ = collector_.metric(sample_count_name(is_time ? "time" : "cycles"), kSamplesUnit);
  }

  void read_row(pugi::xml_node row) {
    if (weight_name_ == nullptr) throw Error("a row comes before any schema; export the whole table");
    ThreadText thread = thread_of(row.child("thread"));
    if (const Number process = process_of(row.child("process"))) thread.process = process;
    thread.cpu = number_of(row.child("core"));
    const auto [labels, is_new] = labels_.try_emplace({thread.name.data(), thread.process, thread.id, thread.cpu});
    if (is_new) labels->second = collector_.thread(thread);
    const pugi::xml_node tagged = row.child("tagged-backtrace");
    const StackId stack = stacks_.of(tagged, [&] {
      return tagged.child("backtrace").empty() ? frames_in(tagged) : stack_of(tagged.child("backtrace"));
    });
    const std::span<Cost> costs =
        collector_.costs_of(tagged.empty() ? stack_of(row.child("backtrace")) : stack, labels->second,
                            number_of(row.child("sample-time")).value_or(Sample::kNoTime));
    add_cost(costs[weight_column_], number_of(row.child(weight_name_)).value_or(0));
    ++costs[count_column_];
  }

  Number number_of(pugi::xml_node element) {
    return numbers_.of(element, [&] {
      const Number number = parse_integer<std::int64_t>(trim(element.text().get()));
      if (!number)
        throw Error(fmt::format("<{}> holds {}, which is no number", element.name(), excerpt(element.text().get())));
      return number;
    });
  }

  Number process_of(pugi::xml_node process) {
    return numbers_.of(process, [&] { return number_of(process.child("pid")); });
  }

  // fmt="main  0x8480c1 (rust_test2, pid: 49374)"
  ThreadText thread_of(pugi::xml_node thread) {
    return threads_.of(thread, [&] {
      const std::string_view title = thread.attribute("fmt").value();
      return ThreadText{kept(trim(title.substr(0, title.rfind(" 0x", title.rfind(" ("))))),
                        process_of(thread.child("process")), number_of(thread.child("tid"))};
    });
  }

  StackId stack_of(pugi::xml_node backtrace) {
    return stacks_.of(backtrace, [&] { return frames_in(backtrace); });
  }

  StackId frames_in(pugi::xml_node backtrace) {
    if (!backtrace.child("text-addresses").empty())
      throw Error("its backtraces are bare addresses, as before Xcode 14.3; export it with a later Xcode");
    path_.clear();
    for (const pugi::xml_node frame : backtrace.children("frame"))
      path_.push_back(frames_.of(frame, [&] { return frame_of(frame); }));
    std::reverse(path_.begin(), path_.end());
    return collector_.stacks.push_path(path_);
  }

  FrameId frame_of(pugi::xml_node frame) {
    const pugi::xml_node binary = frame.child("binary");
    const pugi::xml_node source = frame.child("source");
    const std::string_view object =
        texts_.of(binary, [&] { return kept(binary.attribute("path").as_string(binary.attribute("name").value())); });
    const std::string_view file =
        texts_.of(source.child("path"), [&] { return kept(source.child("path").text().get()); });
    const std::uint64_t load_address =
        load_addresses_.of(binary, [&] { return binary.attribute("load-addr").as_ullong(); });
    return collector_.frame(
        {.function = {frame.attribute("name").as_string(frame.attribute("addr").value()), object, file},
         .line = source.attribute("line").as_uint(),
         .address = Mapping{.start = load_address}.to_object(frame.attribute("addr").as_ullong())});
  }

  std::string_view kept(std::string_view text) { return strings_[strings_.intern(text)]; }

  Input& input_;
  StackCollector collector_;
  pugi::xml_document document_;
  std::uint64_t line_ = 1;
  const char* weight_name_ = nullptr;
  std::size_t weight_column_ = 0, count_column_ = 0;
  InternTable<std::string_view, StringId> strings_;
  Values<Number> numbers_;
  Values<std::string_view> texts_;
  Values<ThreadText> threads_;
  Values<std::uint64_t> load_addresses_;
  Values<FrameId> frames_;
  Values<StackId> stacks_;
  absl::flat_hash_map<std::tuple<const void*, Number, Number, Number>, LabelSetId> labels_;
  Column<FrameId> path_;
};

}  // namespace

bool sniff(std::string_view head) {
  return trim_space(head).starts_with('<') && contains(trim_space(head).substr(0, 1000), kRoot);
}

Profile read(Input& input, const ReadOptions& options) { return Reader(input, options.detail).read(); }

}  // namespace profkit::xctrace
