#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <array>
#include <protozero/pbf_message.hpp>

#include "formats/pprof/pprof.h"
#include "formats/pprof/schema.h"
#include "libanalysis/support/text.h"

namespace profkit::pprof {
namespace {

using protozero::data_view;
using protozero::pbf_wire_type;

/// The integer fields of a small message, by field number.
template <typename Field>
class Numbers {
 public:
  Numbers() = default;

  /// `on_bytes(field, bytes)` gets the fields that are not integers.
  template <typename OnBytes>
  Numbers(data_view bytes, OnBytes on_bytes) {
    for (protozero::pbf_message<Field> message(bytes); message.next();) {
      if (message.wire_type() == pbf_wire_type::length_delimited) {
        const Field field = message.tag();
        on_bytes(field, message.get_view());
      } else {
        take(message);
      }
    }
  }
  explicit Numbers(data_view bytes) : Numbers(bytes, [](Field, data_view) {}) {}

  void take(protozero::pbf_message<Field>& message) {
    const std::size_t field = row_of(message.tag());
    if (message.wire_type() != pbf_wire_type::varint || field >= values_.size()) return message.skip();
    values_[field] = message.get_uint64();
  }

  std::uint64_t operator[](Field field) const { return values_[row_of(field)]; }
  std::int64_t signed_value(Field field) const { return static_cast<std::int64_t>((*this)[field]); }

 private:
  std::array<std::uint64_t, 16> values_{};
};

/// Appends a repeated integer field, which may be packed or not.
template <typename Field>
void take_repeated(protozero::pbf_message<Field>& message, Column<std::uint64_t>& values) {
  if (message.wire_type() == pbf_wire_type::varint) return static_cast<void>(values.push_back(message.get_uint64()));
  if (message.wire_type() != pbf_wire_type::length_delimited) throw Error("a field has the wrong type");
  const data_view bytes = message.get_view();
  std::uint64_t* next = values.extend(bytes.size());
  const char* const end = bytes.data() + bytes.size();
  for (const char* at = bytes.data(); at != end;) *next++ = protozero::decode_varint(&at, end);
  values.resize(static_cast<std::size_t>(next - values.begin()));
}

/// Values by a message's id. Ids mostly count up from 1, which needs no hashing.
template <typename Value>
class ById {
 public:
  explicit ById(std::string_view kind) : kind_(kind) {}

  void add(std::uint64_t id, Value value) {
    if (id - 1 < dense_.size() || sparse_.contains(id)) {
      throw Error(fmt::format("the {} id {} is used twice; profiles cannot be joined with cat", kind_, id));
    }
    if (id - 1 == dense_.size()) {
      dense_.push_back(value);
    } else {
      sparse_.emplace(id, value);
    }
  }
  const Value& operator[](std::uint64_t id) const { return id - 1 < dense_.size() ? dense_[id - 1] : find_sparse(id); }

 private:
  const Value& find_sparse(std::uint64_t id) const {
    const auto found = sparse_.find(id);
    if (found == sparse_.end()) throw Error(fmt::format("there is no {} with the id {}", kind_, id));
    return found->second;
  }

  std::string_view kind_;
  Column<Value> dense_;
  absl::flat_hash_map<std::uint64_t, Value> sparse_;
};

class Reader {
 public:
  Reader(Input& input, Detail detail) : input_(input), detail_(detail) {}

  Profile read() && {
    constexpr std::size_t kLargest = std::size_t{2} << 30;  // protobuf's own limit
    while (input_.read(bytes_, 1 << 20) > 0) {
      if (bytes_.size() > kLargest) input_.fail(0, "it unpacks to more than the limit of 2 GB");
    }
    try {
      // Messages refer to ones that come later, so first find them all.
      index_messages();
      read_metrics();
      for_each(ProfileField::mapping, &Reader::read_mapping);
      for_each(ProfileField::function, &Reader::read_function);
      for_each(ProfileField::location, &Reader::read_location);
      for_each(ProfileField::sample, &Reader::read_sample);
      read_metadata();
    } catch (const protozero::end_of_buffer_exception&) {
      fail("the file is cut off or damaged: a message ends early");
    } catch (const protozero::exception&) {
      fail("this is not valid protobuf");
    } catch (const Error& error) {
      fail(error.what());
    }
    profile_.body = Stacks{std::move(stacks_).finish(), std::move(samples_).finish()};
    return std::move(profile_);
  }

 private:
  struct Source {
    StringId name;
    FileId file;
    FunctionDetails details;
  };
  struct Location {
    std::uint32_t first_frame;
    std::uint32_t frame_count;
  };

  [[noreturn]] void fail(std::string_view cause) const {
    input_.fail(0, fmt::format("at offset {}: {}", at_ - bytes_.begin(), cause));
  }

  void index_messages() {
    at_ = bytes_.begin();
    for (protozero::pbf_message<ProfileField> message(bytes_.begin(), bytes_.size()); message.next();) {
      if (message.tag() == ProfileField::comment) {
        take_repeated(message, comments_);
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
    functions_.add(f[id], {own_name == StringId::none ? linkage_name : own_name,
                           symbols_.files.intern(text(f[filename])),
                           {linkage_name, line_number(f[start_line])}});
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
    for (std::size_t index = lines_.size(); index-- > 0;) {
      const Numbers<LineField> line(lines_[index]);
      Source source = line[LineField::function_id] == 0 ? Source{} : functions_[line[LineField::function_id]];
      if (source.name == StringId::none) {
        const bool is_inside = mapping.start <= address && address < mapping.limit;
        source.name = symbols_.strings.intern(
            fmt::format("{:#x}", is_inside ? address - mapping.start + mapping.file_offset : address));
        source.details.nameless = true;
      }
      Frame frame{.function = symbols_.intern_function({mapping.object, source.file, source.name}, source.details),
                  .inlined = index + 1 < lines_.size()};
      if (detail_.positions) {
        frame.mapping = mapping_id;
        frame.position = {source.file, line_number(line[LineField::line]), address};
      }
      location_frames_.push_back(symbols_.frames.intern(frame));
    }
    locations_.add(location[LocationField::id], {first, static_cast<std::uint32_t>(lines_.size())});
  }

  void read_sample(data_view bytes) {
    ids_.clear();
    values_.clear();
    label_key_.clear();
    lines_.clear();
    for (protozero::pbf_message<SampleField> message(bytes); message.next();) {
      if (message.tag() == SampleField::location_id || message.tag() == SampleField::value) {
        take_repeated(message, message.tag() == SampleField::value ? values_ : ids_);
      } else if (message.tag() == SampleField::label && message.wire_type() == pbf_wire_type::length_delimited) {
        const data_view label = message.get_view();
        lines_.push_back(label);
        label_key_.append(label.data(), label.size()).push_back('\0');
      } else {
        message.skip();
      }
    }
    if (values_.size() != profile_.metrics.stored.size()) {
      throw Error(fmt::format("a sample has {} for {}; were several profiles joined into one file?",
                              count_of(values_.size(), "value"), count_of(profile_.metrics.stored.size(), "type")));
    }
    frames_.clear();
    for (std::size_t index = ids_.size(); index-- > 0;) {
      const Location location = locations_[ids_[index]];
      for (std::uint32_t i = 0; i < location.frame_count; ++i)
        frames_.push_back(location_frames_[location.first_frame + i]);
    }
    if (frames_.empty()) frames_.push_back(symbols_.frames.intern({no_stack_function(symbols_)}));
    const std::span<Cost> costs = samples_.costs_of({stacks_.push_path(frames_), labels_of(lines_)});
    for (std::size_t column = 0; column < costs.size(); ++column)
      add_cost(costs[column], static_cast<Cost>(values_[column]));
  }

  LabelSetId labels_of(const Column<data_view>& messages) {
    if (messages.empty()) return LabelSetId::none;
    const auto [entry, is_new] = label_sets_.try_emplace(label_key_);
    if (!is_new) return entry->second;
    std::vector<Label> labels;
    for (const data_view message : messages) {
      using enum LabelField;
      const Numbers<LabelField> label(message);
      labels.push_back({string(label[key]), string(label[str]), string(label[num_unit]), label.signed_value(num)});
    }
    return entry->second = symbols_.label_sets.intern(labels);
  }

  void read_metadata() {
    Metadata& metadata = profile_.metadata;
    metadata.start_time = numbers_.signed_value(ProfileField::time_nanos);
    metadata.duration = numbers_.signed_value(ProfileField::duration_nanos);
    metadata.period = numbers_.signed_value(ProfileField::period);
    metadata.drop_frames = text(numbers_[ProfileField::drop_frames]);
    metadata.keep_frames = text(numbers_[ProfileField::keep_frames]);
    for (const data_view message : messages_[row_of(ProfileField::period_type)]) {
      const Numbers<ValueTypeField> type(message);
      metadata.period_name = text(type[ValueTypeField::type]);
      metadata.period_unit = text(type[ValueTypeField::unit]);
    }
    for (const std::uint64_t index : comments_) {
      std::string_view comment = text(index);
      std::vector<std::string>& list = take_prefix(comment, kPassComment) ? metadata.passes : metadata.comments;
      list.emplace_back(comment);
    }
  }

  Input& input_;
  Detail detail_;
  Column<char> bytes_;
  const char* at_ = nullptr;  // the message being read, for errors
  std::array<Column<data_view>, row_of(ProfileField::doc_url)> messages_;
  Numbers<ProfileField> numbers_;
  Column<std::uint64_t> comments_;

  Profile profile_;
  Symbols& symbols_ = profile_.symbols;
  StackTableBuilder stacks_;
  SampleTableBuilder samples_;
  ById<MappingId> mappings_{"mapping"};
  ById<Source> functions_{"function"};
  ById<Location> locations_{"location"};
  Column<FrameId> location_frames_;
  absl::flat_hash_map<std::string, LabelSetId> label_sets_;

  // Scratch space, kept between messages.
  Column<data_view> lines_;
  Column<std::uint64_t> ids_, values_;
  Column<FrameId> frames_;
  std::string label_key_;
};

}  // namespace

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

Profile read(Input& input, const ReadOptions& options) { return Reader(input, options.detail).read(); }

}  // namespace profkit::pprof
