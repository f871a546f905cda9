#include <absl/container/flat_hash_map.h>

#include <array>
#include <protozero/pbf_builder.hpp>

#include "formats/common/provenance_text.h"
#include "formats/pprof/pprof.h"
#include "formats/pprof/schema.h"
#include "libanalysis/model/same_metric.h"
#include "libanalysis/support/parallel.h"
#include "libanalysis/support/text.h"

namespace profkit::pprof {
namespace {

template <typename Field>
using Builder = protozero::pbf_builder<Field>;

/// Writes a message of integer fields, leaving out the zeros.
template <typename Field, typename Parent, typename ParentField>
void add_numbers(Parent& parent, ParentField field, std::initializer_list<std::pair<Field, std::uint64_t>> numbers) {
  std::string bytes;
  Builder<Field> message(bytes);
  for (const auto& [number_field, number] : numbers) {
    if (number != 0) message.add_uint64(number_field, number);
  }
  parent.add_message(field, bytes);
}

/// pprof knows all our units of time and size but Xdebug's.
Metric in_known_unit(const Metric& metric) {
  return metric.unit == "10ns" || metric.unit.ends_with("sec") ? in_smallest_unit(metric) : metric;
}

class Writer {
 public:
  Writer(const Profile& profile, Output& out)
      : profile_(profile),
        symbols_(profile.symbols),
        stacks_(*profile.stacks()),
        out_(out),
        function_ids_(symbols_.functions().size()),
        plain_chains_(symbols_.frames.size()),
        encoded_labels_(symbols_.label_sets.size()) {
    strings_.intern("");
  }

  void write() {
    for (const Metric& metric : profile_.metrics.stored) {
      const Metric written = in_known_unit(metric);
      add_type(ProfileField::sample_type, written.name, written.unit);
      factors_.push_back(written.terms.front().factor);
    }
    // pprof takes the first mapping for the main program, so they keep their order.
    for (const MappingId mapping : symbols_.mappings.ids()) {
      if (mapping != MappingId::none) mapping_id(mapping, symbols_.mappings[mapping].object);
    }
    find_locations();
    for (const Sample& sample : stacks_.samples) encode_labels(sample.labels);
    out_ << std::exchange(bytes_, {});
    run_in_order({.pieces_per_thread = 2}, [this] { return std::make_unique<SampleWorker>(*this); });
    add_metadata();
    for (const std::string_view text : strings_) top_.add_string(ProfileField::string_table, text.data(), text.size());
    out_ << bytes_;
  }

 private:
  /// A stack's innermost location, which takes in the frames that are inlined there, and the stack around it.
  struct Step {
    StackId chain{};
    StackId outer{};
  };
  /// A location's id as a varint, which is copied whole.
  struct EncodedId {
    std::array<char, 7> bytes{};
    std::uint8_t size = 0;
  };

  std::uint64_t string(std::string_view text) { return row_of(strings_.intern(text)); }

  void add_type(ProfileField field, std::string_view name, std::string_view unit) {
    add_numbers<ValueTypeField>(top_, field,
                                {{ValueTypeField::type, string(name)}, {ValueTypeField::unit, string(unit)}});
  }

  ObjectId object_of(const Frame& frame) const { return symbols_.functions()[frame.function].object; }

  std::uint64_t mapping_id(MappingId known, ObjectId object) {
    Mapping m = symbols_.mappings[known];
    if (m.object != object) {
      known = MappingId::none;
      m = {.object = object, .limit = UINT64_MAX, .has_functions = true};
    }
    if (known == MappingId::none && object == ObjectId::none) return 0;
    const auto [entry, is_new] = mapping_ids_.try_emplace({known, object}, mapping_ids_.size() + 1);
    if (!is_new) return entry->second;
    using enum MappingField;
    add_numbers<MappingField>(top_, ProfileField::mapping,
                              {{id, entry->second},
                               {memory_start, m.start},
                               {memory_limit, m.limit},
                               {file_offset, m.file_offset},
                               {filename, string(symbols_.objects[object])},
                               {build_id, string(symbols_.strings[m.build_id])},
                               {has_functions, m.has_functions},
                               {has_filenames, m.has_files},
                               {has_line_numbers, m.has_lines},
                               {has_inline_frames, m.has_inlined_frames}});
    return entry->second;
  }

  std::uint64_t function_id(FunctionId function) {
    if (function_ids_[function] != 0) return function_ids_[function];
    const FunctionDetails& details = symbols_.details(function);
    using enum FunctionField;
    // Without a system name, pprof leaves a name alone; with the same one, it strips C++ parameters and templates.
    add_numbers<FunctionField>(top_, ProfileField::function,
                               {{id, ++function_count_},
                                {name, string(symbols_.name(function))},
                                {system_name, string(symbols_.strings[details.linkage_name])},
                                {filename, string(symbols_.file(function))},
                                {start_line, details.first_line}});
    return function_ids_[function] = function_count_;
  }

  std::uint64_t address_of(const Frame& frame) const {
    return symbols_.mappings[frame.mapping].to_process(frame.position.address);
  }

  /// Whether its name says nothing that its address does not. In stripped code, a name joins many addresses.
  bool is_named_by_address(const Frame& frame) const {
    if (frame.mapping == MappingId::none || !symbols_.details(frame.function).nameless) return false;
    return symbols_.name(frame.function) == name_for_address(symbols_.mappings[frame.mapping], address_of(frame));
  }

  /// `frames` are innermost first.
  std::uint32_t add_location(const std::vector<FrameId>& frames) {
    const Frame& outermost = symbols_.frames[frames.back()];
    std::string bytes;
    Builder<LocationField> location(bytes);
    location.add_uint64(LocationField::id, ++location_count_);
    location.add_uint64(LocationField::mapping_id, mapping_id(outermost.mapping, object_of(outermost)));
    location.add_uint64(LocationField::address, address_of(outermost));
    if (outermost.is_folded) location.add_bool(LocationField::is_folded, true);
    for (const FrameId id : frames) {
      const Frame& frame = symbols_.frames[id];
      if (frames.size() == 1 && is_named_by_address(frame)) break;
      add_numbers<LineField>(location, LocationField::line,
                             {{LineField::function_id, function_id(frame.function)},
                              {LineField::line, frame.position.line},
                              {LineField::column, frame.column}});
    }
    top_.add_message(ProfileField::location, bytes);
    return location_count_;
  }

  /// Locations are numbered here as chains of frames. They are written in the order in which samples use them.
  void find_locations() {
    steps_.resize(stacks_.table.size());
    for (const StackId stack : stacks_.table.ids()) {
      if (stack == StackId::none) continue;
      const auto [parent, id] = stacks_.table[stack];
      if (parent != StackId::none && symbols_.is_inlined_into(id, stacks_.table[parent].frame)) {
        steps_[stack] = {chains_.push(steps_[parent].chain, id), steps_[parent].outer};
      } else {
        StackId& chain = plain_chains_[id];
        if (chain == StackId::none) chain = chains_.push(StackId::none, id);
        steps_[stack] = {chain, parent};
      }
    }
    location_ids_.resize(chains_.table().size());
    Column<bool, StackId> is_seen(steps_.size());
    is_seen[StackId::none] = true;
    for (const Sample& sample : stacks_.samples) {
      for (StackId stack = sample.stack; !std::exchange(is_seen[stack], true); stack = steps_[stack].outer) {
        EncodedId& id = location_ids_[steps_[stack].chain];
        if (id.size == 0) id = add_chain(steps_[stack].chain);
      }
    }
  }

  EncodedId add_chain(StackId chain) {
    std::vector<FrameId> frames = frames_of(chains_.table(), chain);
    std::ranges::reverse(frames);
    EncodedId id;
    id.size = static_cast<std::uint8_t>(protozero::add_varint_to_buffer(id.bytes.data(), add_location(frames)));
    return id;
  }

  void encode_labels(LabelSetId labels) {
    std::string& bytes = encoded_labels_[row_of(labels)];
    if (!bytes.empty()) return;
    Builder<SampleField> sample(bytes);
    for (const Label& label : symbols_.label_sets[labels]) {
      using enum LabelField;
      // pprof drops a label of 0 that has no unit. The key is what it takes for the unit of the others.
      const bool is_bare_zero = label.text == StringId::none && label.number == 0 && label.unit == StringId::none;
      add_numbers<LabelField>(sample, SampleField::label,
                              {{key, string(symbols_.strings[label.key])},
                               {str, string(symbols_.strings[label.text])},
                               {num, static_cast<std::uint64_t>(label.number)},
                               {num_unit, string(symbols_.strings[is_bare_zero ? label.key : label.unit])}});
    }
  }

  /// Samples are most of a file. They are encoded in batches, side by side.
  class SampleWorker : public OrderedWorker {
   public:
    explicit SampleWorker(Writer& writer) : writer_(writer), samples_(writer.stacks_.samples) {}

    bool fetch() override {
      constexpr std::size_t kBatchSize = 2048;
      first_ = writer_.fetched_samples_;
      end_ = writer_.fetched_samples_ = std::min(first_ + kBatchSize, samples_.size());
      return first_ < end_;
    }

    void work() override {
      bytes_.clear();
      for (std::size_t row = first_; row < end_; ++row) {
        constexpr std::size_t kAhead = 4;
        if (row + kAhead < end_) __builtin_prefetch(&writer_.steps_[samples_[row + kAhead].stack]);
        add_sample(row);
      }
    }

    void commit() override { writer_.out_ << bytes_; }

   private:
    void add_sample(std::size_t row) {
      sample_.clear();
      Builder<SampleField> sample(sample_);
      pack_locations(samples_[row].stack);
      sample.add_bytes(SampleField::location_id, packed_.begin(), packed_.size());
      pack_values(samples_.costs(row));
      sample.add_bytes(SampleField::value, packed_.begin(), packed_.size());
      sample_ += writer_.encoded_labels_[row_of(samples_[row].labels)];
      Builder<ProfileField>(bytes_).add_message(ProfileField::sample, sample_);
    }

    void pack_locations(StackId stack) {
      constexpr std::size_t kIdsAtOnce = 64;
      // Held in locals, which the stores of bytes cannot alias.
      const Step* const steps = writer_.steps_.begin();
      const EncodedId* const ids = writer_.location_ids_.begin();
      for (packed_.clear(); stack != StackId::none;) {
        char* next = packed_.extend(kIdsAtOnce * sizeof(EncodedId));
        for (std::size_t count = 0; count < kIdsAtOnce && stack != StackId::none; ++count) {
          const Step step = steps[row_of(stack)];
          const EncodedId id = ids[row_of(step.chain)];
          std::memcpy(next, &id, sizeof(id));
          next += id.size;
          stack = step.outer;
        }
        packed_.truncate(next);
      }
    }

    void pack_values(std::span<const Cost> costs) {
      packed_.clear();
      char* next = packed_.extend(costs.size() * protozero::max_varint_length);
      for (std::size_t metric = 0; metric < costs.size(); ++metric) {
        const Cost value = multiply_cost(costs[metric], writer_.factors_[metric]);
        next += protozero::add_varint_to_buffer(next, static_cast<std::uint64_t>(value));
      }
      packed_.truncate(next);
    }

    Writer& writer_;
    const CostTable<Sample>& samples_;
    std::size_t first_ = 0;
    std::size_t end_ = 0;
    std::string bytes_;
    std::string sample_;
    Column<char> packed_;
  };

  void add_metadata() {
    const Metadata& metadata = profile_.metadata;
    if (!metadata.drop_frames.empty()) top_.add_uint64(ProfileField::drop_frames, string(metadata.drop_frames));
    if (!metadata.keep_frames.empty()) top_.add_uint64(ProfileField::keep_frames, string(metadata.keep_frames));
    top_.add_int64(ProfileField::time_nanos, metadata.start_time);
    top_.add_int64(ProfileField::duration_nanos, metadata.duration);
    const Period& period = metadata.period;
    const Metric one_period =
        in_known_unit({.name = period.name, .unit = period.unit, .terms = {{.factor = period.amount}}});
    if (!period.name.empty()) add_type(ProfileField::period_type, period.name, one_period.unit);
    top_.add_int64(ProfileField::period, one_period.terms.front().factor);
    if (!metadata.doc_url.empty()) top_.add_uint64(ProfileField::doc_url, string(metadata.doc_url));
    for (const std::string& comment : comments_with_provenance(metadata))
      top_.add_uint64(ProfileField::comment, string(comment));
    for (const std::string& pass : metadata.passes) {
      top_.add_uint64(ProfileField::comment, string(std::string(kPassComment) + pass));
    }
    // Without a default, pprof shows the last metric.
    if (profile_.metrics.default_column() + 1 < profile_.metrics.stored.size())
      top_.add_uint64(ProfileField::default_sample_type, string(profile_.metrics.find("").name));
  }

  const Profile& profile_;
  const Symbols& symbols_;
  const Stacks& stacks_;
  Output& out_;
  std::string bytes_;
  Builder<ProfileField> top_{bytes_};

  InternTable<std::string_view, StringId> strings_;
  absl::flat_hash_map<std::pair<MappingId, ObjectId>, std::uint64_t> mapping_ids_;
  Column<std::uint32_t, FunctionId> function_ids_;
  std::uint32_t function_count_ = 0;
  StackTableBuilder chains_;
  Column<StackId, FrameId> plain_chains_;
  Column<EncodedId, StackId> location_ids_;
  std::uint32_t location_count_ = 0;
  Column<Step, StackId> steps_;
  std::vector<std::string> encoded_labels_;
  Column<Cost> factors_;  // into the units that are written

  std::size_t fetched_samples_ = 0;
};

}  // namespace

void write(const Subject& subject, Output& output, const WriteOptions& /*options*/) {
  Writer(subject.profile, output).write();
}

}  // namespace profkit::pprof
