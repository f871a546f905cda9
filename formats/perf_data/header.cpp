#include "formats/perf_data/header.h"

#include <fmt/format.h>
#include <unistd.h>

#include <bit>

#include "libanalysis/model/metrics.h"
#include "libanalysis/support/text.h"

namespace profkit::perf_data {
namespace {

enum Feature {
  kBuildIds = 2,
  kRelease = 4,
  kArchitecture = 6,
  kCommandLine = 11,
  kEventNames = 12,
  kStat = 19,
  kFolder = 24,
  kFeatureCount = 256
};

struct Section {
  std::uint64_t offset, size;
};

std::string default_name(const perf_event_attr& event) {
  constexpr std::string_view kHardware[] = {"cycles",       "instructions", "cache-references",
                                            "cache-misses", "branches",     "branch-misses"};
  constexpr std::string_view kSoftware[] = {"cpu-clock", "task-clock", "page-faults", "context-switches",
                                            "cpu-migrations"};
  if (event.type == PERF_TYPE_HARDWARE && event.config < std::size(kHardware))
    return std::string(kHardware[event.config]);
  if (event.type == PERF_TYPE_SOFTWARE && event.config < std::size(kSoftware))
    return std::string(kSoftware[event.config]);
  return fmt::format("event-{}-{:#x}", event.type, event.config);
}

/// How many words these fields of a sample take.
std::size_t words(const Event& event, std::uint64_t fields) {
  return static_cast<std::size_t>(std::popcount(event.attributes.sample_type & fields));
}

std::uint64_t word_from_start(std::string_view body, std::size_t index) {
  Fields fields(body);
  fields.bytes(index, 8);
  return fields.u64();
}

std::uint64_t word_from_end(std::string_view body, std::size_t index) {
  return word_from_start(body, body.size() / 8 - 1 - index);
}

}  // namespace

void refuse(std::string_view what, std::string_view options) {
  throw Error(
      fmt::format("it holds {}, which profkit does not decode; read it with `perf script{} -i FILE | profkit top -`",
                  what, options));
}

std::pair<std::uint64_t, std::uint64_t> Header::read_sections(int descriptor) {
  const auto file_size = static_cast<std::uint64_t>(lseek(descriptor, 0, SEEK_END));
  const auto fits = [&](Section section) {
    return section.offset <= file_size && section.size <= file_size - section.offset;
  };
  const auto read = [&](Section section) {
    std::string bytes(fits(section) ? section.size : 0, '\0');
    if (!fits(section) || pread(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(section.offset)) !=
                              static_cast<ssize_t>(bytes.size()))
      throw Error(fmt::format("the file is cut off: it lacks the section at offset {}", section.offset));
    return bytes;
  };
  struct Start {
    std::uint64_t magic, size, event_size;
    Section events, records, unused;
    std::uint64_t features[kFeatureCount / 64];
  };
  const auto start = Fields(read({0, sizeof(Start)})).take<Start>();
  const std::string event_table = read(start.events);
  if (start.event_size < PERF_ATTR_SIZE_VER0 + sizeof(Section)) throw Error("its header is damaged");
  std::uint64_t id_bytes = 0;
  for (Fields table(event_table); !table.rest().empty();) {
    const std::string_view attributes = table.bytes(start.event_size - sizeof(Section));
    const std::string ids = read(table.take<Section>());
    if ((id_bytes += ids.size()) > file_size) throw Error("its header is damaged");
    add_event(attributes, ids);
  }
  if (start.records.size == 0 || !fits(start.records)) return {start.records.offset, 0};
  std::uint64_t entry = start.records.offset + start.records.size;
  for (std::uint64_t feature = 0; feature < kFeatureCount; ++feature) {
    if ((start.features[feature / 64] >> feature % 64 & 1) == 0) continue;
    const Section place{std::exchange(entry, entry + sizeof(Section)), sizeof(Section)};
    if (!fits(place)) throw Error("the file is cut off: it lacks the sections after its records");
    read_feature(feature, Fields(read(Fields(read(place)).take<Section>())));
  }
  return {start.records.offset, start.records.size};
}

void Header::add_event(std::string_view attributes, std::string_view ids) {
  if (2 * events.size() == Metrics::kMaxStored)
    throw Error(fmt::format("it has more than the limit of {} events", events.size()));
  Event& event = events.emplace_back();
  std::memcpy(&event.attributes, attributes.data(), std::min(attributes.size(), sizeof(perf_event_attr)));
  event.name = default_name(event.attributes);
  for (Fields list(ids); !list.rest().empty();) event_of_id_[list.u64()] = events.size() - 1;
  if (event.has(PERF_SAMPLE_BRANCH_STACK) && (event.attributes.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0)
    refuse("LBR call stacks");
}

void Header::read_feature(std::uint64_t feature, Fields fields) {
  if (feature == kStat) throw Error("it is from `perf stat`, and has no samples");
  if (feature == kFolder) refuse("only the start of a recording by several threads (--threads)");
  if (feature == kRelease) release = fields.counted_text();
  if (feature == kArchitecture) architecture = fields.counted_text();
  if (feature == kCommandLine) {
    std::vector<std::string> words;
    for (std::uint32_t count = fields.u32(); count > 0; --count) words.emplace_back(fields.counted_text());
    command = join(words, " ");
  }
  while (feature == kBuildIds && !fields.rest().empty()) {
    const auto head = fields.take<perf_event_header>();
    read_build_id(head, Fields(fields.bytes(head.size - sizeof(head))));
  }
  if (feature != kEventNames) return;
  const std::uint32_t count = fields.u32();
  const std::uint32_t attribute_size = fields.u32();
  for (std::size_t index = 0; index < count; ++index) {
    fields.bytes(attribute_size);
    const std::uint32_t id_count = fields.u32();
    const std::string_view name = fields.counted_text();
    fields.bytes(id_count, 8);
    if (index < events.size() && !name.empty()) events[index].name = name;
  }
}

void Header::read_build_id(const perf_event_header& head, Fields fields) {
  constexpr std::uint16_t kHasSize = 1 << 15;
  constexpr std::size_t kLongest = 20;
  fields.id();
  const std::string_view id = fields.bytes(kLongest + 4);
  const std::size_t size = (head.misc & kHasSize) != 0
                               ? std::min<std::size_t>(static_cast<unsigned char>(id[kLongest]), kLongest)
                               : kLongest;
  const int mode = head.misc & PERF_RECORD_MISC_CPUMODE_MASK;
  if (mode != PERF_RECORD_MISC_GUEST_KERNEL && mode != PERF_RECORD_MISC_GUEST_USER)
    build_ids.try_emplace(std::string(fields.text()), in_hex(id.substr(0, size)));
}

void Header::read_record(const perf_event_header& head, Fields fields) {
  if (head.type == kAttribute) {
    const std::string_view attributes = fields.bytes(word_from_start(fields.rest(), 0) >> 32);
    add_event(attributes, fields.rest());
  } else if (head.type == kFeature) {
    const std::uint64_t feature = fields.u64();
    if (!fields.rest().empty()) read_feature(feature, fields);
  } else if (head.type == kBuildId) {
    read_build_id(head, fields);
  } else if (constexpr std::uint64_t kName = 2; head.type == kEventUpdate && fields.u64() == kName) {
    const std::size_t event = event_with(fields.u64());
    events[event].name = fields.text();
  } else if (head.type == kTraceInfo) {
    constexpr std::string_view kTraces[] = {"a hardware trace", "an Intel PT trace", "an Intel BTS trace",
                                            "a CoreSight trace", "an Arm SPE trace"};
    const std::uint32_t kind = fields.u32();
    refuse(kTraces[kind < std::size(kTraces) ? kind : 0], " --itrace=i100usg");
  }
}

std::size_t Header::event_with(std::uint64_t id) const {
  if (events.empty()) throw Error("it comes before any event");
  if (events.size() == 1 || id == 0) return 0;
  const auto found = event_of_id_.find(id);
  if (found == event_of_id_.end())
    throw Error(fmt::format("it belongs to the event with id {}, which is not there", id));
  return found->second;
}

std::size_t Header::event_of(std::uint32_t type, std::string_view body) const {
  if (events.size() < 2) return event_with(0);
  const Event& any = events.front();
  const bool is_sample = type == PERF_RECORD_SAMPLE;
  if (!is_sample && !any.attributes.sample_id_all) return 0;
  if (any.has(PERF_SAMPLE_IDENTIFIER)) return event_with(is_sample ? word_from_start(body, 0) : word_from_end(body, 0));
  if (!is_sample || !any.has(PERF_SAMPLE_ID)) return 0;  // all events then have the same fields
  return event_with(
      word_from_start(body, words(any, PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)));
}

std::uint64_t Header::time_of(std::uint32_t type, std::string_view body) const {
  const Event& event = events[event_of(type, body)];
  if (!event.has(PERF_SAMPLE_TIME) || !event.attributes.sample_id_all) return 0;
  if (type == PERF_RECORD_SAMPLE)
    return word_from_start(body, words(event, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID));
  return word_from_end(body,
                       words(event, PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER));
}

}  // namespace profkit::perf_data
