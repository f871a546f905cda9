
#include <fmt/format.h>

#include <array>
#include <numeric>

#include "formats/common/provenance_text.h"
#include "formats/pprof/messages.h"
#include "formats/pprof/pprof.h"
#include "formats/pprof/schema.h"
#include "libanalysis/names/demangle.h"
#include "libanalysis/support/parallel.h"
#include "libanalysis/support/text.h"
#include "libanalysis/support/text_map.h"

namespace profkit::pprof {
namespace {

class Reader {
 public:
  Reader(Input& input, const ReadOptions& options) : input_(input), options_(options) {}

  Profile read() && {
    bytes_ = input_.read_all();
    try {
      // Messages refer to ones that come later, so first find them all.
      index_messages();
      make_room();
      read_metrics();
      for_each(ProfileField::mapping, &Reader::read_mapping);
      for_each(ProfileField::function, &Reader::read_function);
      for_each(ProfileField::location, &Reader::read_location);
      location_frames_.resize(location_frames_.size() + kCopiedAtOnce);
      run_in_order({.threads = options_.threads, .pieces_per_thread = 2},
                   [this] { return std::make_unique<SampleWorker>(*this); });
      read_metadata();
    } catch (const protozero::end_of_buffer_exception&) {
      fail("the file is cut off or damaged: a message ends early");
    } catch (const protozero::exception&) {
      fail("this is not valid protobuf");
    } catch (const Error& error) {
      fail(error.what());
    }
    profile_.body = Stacks{std::move(stacks_).finish(), std::move(samples_)};

    return std::move(profile_);
  }

 private:
  struct Source {
    StringId name;
    FileId file;
    FunctionDetails details;
  };
  struct Location {
    std::uint32_t first, count;  // in location_frames_
  };
  /// Most locations have no more frames than this, so that copying them takes no branch.
  static constexpr std::uint32_t kCopiedAtOnce = 4;

  [[noreturn]] void fail(std::string_view cause) const {
    input_.fail(0, fmt::format("at offset {}: {}", at_ - bytes_.begin(), cause));
  }

  void index_messages() {
    at_ = bytes_.begin();
    for (protozero::pbf_message<ProfileField> message(bytes_.begin(), bytes_.size()); message.next();) {
      if (message.tag() == ProfileField::comment) {
        for_each_number(message, [&](std::uint64_t index) { comments_.push_back(index); });
      } else if (message.wire_type() == pbf_wire_type::length_delimited && row_of(message.tag()) < messages_.size()) {
        Column<data_view>& messages = messages_[row_of(message.tag())];
        messages.push_back(message.get_view());
      } else {
        numbers_.take(message);
      }
      at_ = message.data().data();
    }
    if (messages_[row_of(ProfileField::string_table)].empty()) throw Error("the file is cut off: it has no strings");
  }

  /// Of a small file's time, a fifth would go into growing tables.
  void make_room() {
    const auto count = [&](ProfileField field) { return messages_[row_of(field)].size(); };
    symbols_.strings.reserve(count(ProfileField::string_table));
    symbols_.reserve_functions(count(ProfileField::function));
    symbols_.frames.reserve(options_.detail.positions ? count(ProfileField::location) * 3 / 2
                                                      : count(ProfileField::function) * 2);
  }

  void for_each(ProfileField field, void (Reader::*read_one)(data_view)) {
    for (const data_view message : messages_[row_of(field)]) {
      at_ = message.data();
      (this->*read_one)(message);
    }
  }

  std::string_view text(std::uint64_t index) const {
    const Column<data_view>& table = messages_[row_of(ProfileField::string_table)];
    if (index >= table.size()) throw Error(fmt::format("the file is cut off or damaged: it has no string {}", index));
    return {table[index].data(), table[index].size()};
  }
  StringId string(std::uint64_t index) { return index == 0 ? StringId::none : symbols_.strings.intern(text(index)); }

  void read_metrics() {
    Metrics& metrics = profile_.metrics;
    if (messages_[row_of(ProfileField::period_type)].size() > 1) {
      throw Error("these are several profiles joined into one file; give them as separate inputs");
    }
    for (const data_view message : messages_[row_of(ProfileField::sample_type)]) {
      const Numbers<ValueTypeField> type(message);
      std::string name(text(type[ValueTypeField::type]));
      while (metrics.column_of(name)) name += '+';
      metrics.intern(name, text(type[ValueTypeField::unit]));
    }
    if (metrics.stored.empty()) metrics.intern(kSamplesUnit, kSamplesUnit);
    metrics.default_name = text(numbers_[ProfileField::default_sample_type]);
    if (!metrics.column_of(metrics.default_name)) metrics.default_name = metrics.stored.back().name;
    samples_.widen(metrics.stored.size());
  }

  void read_mapping(data_view message) {
    using enum MappingField;
    const Numbers<MappingField> m(message);
    mappings_.add(
        m[id], symbols_.mappings.intern({symbols_.objects.intern(text(m[filename])), string(m[build_id]),
                                         m[memory_start], m[memory_limit], m[file_offset], m[has_functions] != 0,
                                         m[has_filenames] != 0, m[has_line_numbers] != 0, m[has_inline_frames] != 0}));
  }

  static std::uint32_t line_number(std::uint64_t line) {
    return line > UINT32_MAX ? 0 : static_cast<std::uint32_t>(line);
  }

  void read_function(data_view message) {
    using enum FunctionField;
    const Numbers<FunctionField> f(message);
    const StringId own_name = string(f[name]);
    const StringId linkage_name = f[system_name] == f[name] ? own_name : string(f[system_name]);
    Source source{own_name, symbols_.files.intern(text(f[filename])), {linkage_name, line_number(f[start_line])}};
    if (own_name == StringId::none || own_name == linkage_name) {
      const std::string_view symbol = symbols_.strings[linkage_name];
      source.name = symbol.starts_with('_') ? symbols_.strings.intern(demangled(symbol)) : linkage_name;
    }
    source.details.nameless = is_nameless(symbols_.strings[source.name]);
    functions_.add(f[id], source);
  }

  void read_location(data_view message) {
    lines_.clear();
    const Numbers<LocationField> location(message, [&](LocationField field, data_view line) {
      if (field == LocationField::line) lines_.push_back(line);
    });
    const std::uint64_t address = location[LocationField::address];
    const MappingId mapping_id =
        location[LocationField::mapping_id] == 0 ? MappingId::none : mappings_[location[LocationField::mapping_id]];
    const Mapping mapping = symbols_.mappings[mapping_id];
    const auto first = static_cast<std::uint32_t>(location_frames_.size());
    if (lines_.empty()) lines_.push_back({});
    // The last line is the function that the others were inlined into.
    for (std::size_t index = 0; index < lines_.size(); ++index) {
      const Numbers<LineField> line(lines_[index]);
      Source source = line[LineField::function_id] == 0 ? Source{} : functions_[line[LineField::function_id]];
      if (source.name == StringId::none) {
        source.name = symbols_.strings.intern(name_for_address(mapping, address));
        source.details.nameless = true;
      }
      Frame frame{.function = symbols_.intern_function({mapping.object, source.file, source.name}, source.details),
                  .inlined = index + 1 < lines_.size()};
      if (options_.detail.positions || (options_.symbolizes && is_clue(frame.function, source))) {
        frame.mapping = mapping_id;
        frame.position = {source.file, line_number(line[LineField::line]), mapping.to_object(address)};
        frame.is_folded = location[LocationField::is_folded] != 0;
        frame.column = line_number(line[LineField::column]);
      }
      location_frames_.push_back(symbols_.frames.intern(frame));
    }
    locations_.add(location[LocationField::id], {first, static_cast<std::uint32_t>(lines_.size())});
  }

  /// Nameless code is named by its address. The first address of any other function shows whether a binary fits.
  bool is_clue(FunctionId function, const Source& source) {
    if (source.details.nameless) return true;
    const bool is_first = row_of(function) >= has_clue_.size() || !has_clue_[function];
    has_clue_.resize(symbols_.functions().size());
    has_clue_[function] = true;
    return is_first;
  }

  /// Samples are most of a file. They are decoded in batches, side by side.
  class SampleWorker : public OrderedWorker {
   public:
    explicit SampleWorker(Reader& reader) : reader_(reader) {}

    bool fetch() override {
      constexpr std::size_t kBatchSize = 4096;
      const Column<data_view>& all = reader_.messages_[row_of(ProfileField::sample)];
      batch_ = {all.begin() + reader_.fetched_samples_, std::min(kBatchSize, all.size() - reader_.fetched_samples_)};
      reader_.fetched_samples_ += batch_.size();
      return !batch_.empty();
    }

    void work() override {
      ends_.clear();
      frames_.clear();
      values_.clear();
      labels_.clear();
      try {
        for (const data_view sample : batch_) decode(sample);
      } catch (...) {
        error_ = std::current_exception();  // for commit(), where the offset can be set
      }
      sort_by_stack();
    }

    void commit() override {
      const std::size_t width = reader_.samples_.width();
      stacks_.resize(ends_.size());
      for (const std::uint32_t index : order_) stacks_[index] = reader_.stack_of(frames_of(index));
      for (std::size_t index = 0; index < ends_.size(); ++index) {
        const Ends start = index == 0 ? Ends{} : ends_[index - 1];
        reader_.at_ = batch_[index].data();
        reader_.add_sample(stacks_[index], {values_.begin() + index * width, width},
                           {labels_.begin() + start.labels, labels_.begin() + ends_[index].labels});
      }
      if (!error_) return;
      reader_.at_ = batch_[ends_.size()].data();
      std::rethrow_exception(error_);
    }

   private:
    struct Ends {
      std::size_t frames = 0;
      std::size_t labels = 0;
    };

    std::span<const FrameId> frames_of(std::size_t index) const {
      return {frames_.begin() + (index == 0 ? 0 : ends_[index - 1].frames), frames_.begin() + ends_[index].frames};
    }

    /// Neighbours then share most of their frames, which commit() need not look up again.
    void sort_by_stack() {
      order_.resize(ends_.size());
      std::iota(order_.begin(), order_.end(), 0);
      const auto bytes_of = [&](std::uint32_t index) {
        const std::span<const FrameId> frames = frames_of(index);
        return std::string_view(reinterpret_cast<const char*>(frames.data()), frames.size_bytes());
      };
      std::ranges::sort(order_, {}, bytes_of);
    }

    void decode(data_view bytes) {
      const std::size_t first_frame = frames_.size();
      const std::size_t first_value = values_.size();
      for (protozero::pbf_message<SampleField> message(bytes); message.next();) {
        if (message.tag() == SampleField::location_id) {
          decode_stack(message);
        } else if (message.tag() == SampleField::value) {
          for_each_number(message, [&](std::uint64_t value) { values_.push_back(static_cast<Cost>(value)); });
        } else if (message.tag() == SampleField::label && message.wire_type() == pbf_wire_type::length_delimited) {
          labels_.push_back(message.get_view());
        } else {
          message.skip();
        }
      }
      const std::size_t width = reader_.profile_.metrics.stored.size();
      if (values_.size() - first_value != width) {
        throw Error(fmt::format("a sample has {} for {}; were several profiles joined into one file?",
                                count_of(values_.size() - first_value, "value"), count_of(width, "type")));
      }
      std::reverse(frames_.begin() + first_frame, frames_.end());
      ends_.push_back({frames_.size(), labels_.size()});
    }

    void decode_stack(protozero::pbf_message<SampleField>& message) {
      // Held in locals, which the stores of frames cannot alias.
      const FrameId* const known = reader_.location_frames_.begin();
      FrameId* next = frames_.end();
      FrameId* limit = next;
      for_each_number(message, [&](std::uint64_t id) {
        const Location location = reader_.locations_[id];
        if (location.count + kCopiedAtOnce > static_cast<std::size_t>(limit - next)) [[unlikely]] {
          frames_.truncate(next);
          require_sane_depth(frames_.size() - (ends_.empty() ? 0 : ends_.back().frames));
          next = frames_.extend(location.count + 64 * kCopiedAtOnce);
          limit = frames_.end();
        }
        for (std::uint32_t done = 0; done < location.count; done += kCopiedAtOnce) {
          std::memcpy(next + done, known + location.first + done, kCopiedAtOnce * sizeof(FrameId));
        }
        next += location.count;
      });
      frames_.truncate(next);
    }

    Reader& reader_;
    std::span<const data_view> batch_;
    Column<Ends> ends_;
    std::vector<std::uint32_t> order_;
    Column<StackId> stacks_;
    Column<FrameId> frames_;
    Column<Cost> values_;
    Column<data_view> labels_;
    std::exception_ptr error_;
  };

  StackId stack_of(std::span<const FrameId> frames) {
    if (!frames.empty()) return stacks_.push_path(frames);
    return stacks_.push(StackId::none, symbols_.frames.intern({no_stack_function(symbols_)}));
  }

  void add_sample(StackId stack, std::span<const Cost> values, std::span<const data_view> labels) {
    samples_.add({stack, labels_of(labels)}, values);
  }

  LabelSetId labels_of(std::span<const data_view> messages) {
    if (messages.empty()) return LabelSetId::none;
    // A sample's labels lie side by side, so their bytes identify the set.
    const auto [entry, is_new] =
        label_sets_.try_emplace({messages.front().data(), messages.back().data() + messages.back().size()});
    if (!is_new) return entry->second;
    std::vector<Label> labels;
    for (const data_view message : messages) {
      using enum LabelField;
      const Numbers<LabelField> label(message);
      if (!options_.detail.labels && text(label[key]) != kCommandLabel && text(label[key]) != kBaseLabel) continue;
      const StringId unit = label[num_unit] == label[key] && label[num] == 0 ? StringId::none : string(label[num_unit]);
      labels.push_back({string(label[key]), string(label[str]), unit, label.signed_value(num)});
    }
    return entry->second = symbols_.label_sets.intern(labels);
  }

  void read_metadata() {
    Metadata& metadata = profile_.metadata;
    metadata.start_time = numbers_.signed_value(ProfileField::time_nanos);
    metadata.duration = numbers_.signed_value(ProfileField::duration_nanos);
    metadata.period.amount = numbers_.signed_value(ProfileField::period);
    metadata.drop_frames = text(numbers_[ProfileField::drop_frames]);
    metadata.keep_frames = text(numbers_[ProfileField::keep_frames]);
    metadata.doc_url = text(numbers_[ProfileField::doc_url]);
    for (const data_view message : messages_[row_of(ProfileField::period_type)]) {
      const Numbers<ValueTypeField> type(message);
      metadata.period.name = text(type[ValueTypeField::type]);
      metadata.period.unit = text(type[ValueTypeField::unit]);
    }
    for (const std::uint64_t index : comments_) {
      std::string_view comment = text(index);
      if (read_provenance(comment, metadata.provenance)) continue;
      std::vector<std::string>& list = take_prefix(comment, kPassComment) ? metadata.passes : metadata.comments;
      list.emplace_back(comment);
    }
  }

  Input& input_;
  ReadOptions options_;
  Column<char> bytes_;
  const char* at_ = nullptr;  // the message being read, for errors
  std::array<Column<data_view>, row_of(ProfileField::doc_url)> messages_;
  Numbers<ProfileField> numbers_;
  Column<std::uint64_t> comments_;

  Profile profile_;
  Symbols& symbols_ = profile_.symbols;
  StackTableBuilder stacks_;
  CostTable<Sample> samples_;
  Definitions<MappingId> mappings_{"mapping"};
  Definitions<Source> functions_{"function"};
  Definitions<Location> locations_{"location"};
  Column<FrameId> location_frames_;
  FunctionSet has_clue_;
  TextMap<LabelSetId> label_sets_;
  std::size_t fetched_samples_ = 0;
  Column<data_view> lines_;  // scratch space
};

}  // namespace

std::string name_for_address(const Mapping& mapping, std::uint64_t address) {
  const bool is_inside = mapping.start <= address && address < mapping.limit;
  return fmt::format("{:#x}", is_inside ? mapping.to_object(address) : address);
}

bool sniff(std::string_view head) {
  // The format has no magic number. Text can begin like protobuf, but has no control characters such as these tags.
  constexpr std::size_t kLookedAt = 4096;
  if (head.substr(0, kLookedAt).find_first_of("\x08\x10\x12") == std::string_view::npos) return false;
  int fields = 0;
  try {
    for (protozero::pbf_message<ProfileField> message(head.data(), head.size()); fields < 16 && message.next();
         ++fields) {
      const ProfileField field = message.tag();
      const bool is_message = field <= ProfileField::string_table || field == ProfileField::period_type;
      if (field > ProfileField::doc_url) return false;
      if (field != ProfileField::comment &&
          message.wire_type() != (is_message ? pbf_wire_type::length_delimited : pbf_wire_type::varint)) {
        return false;
      }
      message.skip();
    }
  } catch (const protozero::end_of_buffer_exception&) {
    return fields > 1;
  } catch (const protozero::exception&) {
    return false;
  }
  return true;
}

Profile read(Input& input, const ReadOptions& options) { return Reader(input, options).read(); }

}  // namespace profkit::pprof
