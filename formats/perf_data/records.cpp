#include "formats/perf_data/records.h"

#include <fmt/format.h>

#include <cstdio>

#include "formats/io/codec.h"

namespace profkit::perf_data {
namespace {

constexpr std::size_t kBlockSize = 1 << 18;
constexpr std::uint64_t kNoEnd = ~std::uint64_t{0};

using Block = std::shared_ptr<Column<char>>;

/// Bytes that are cut into records. They stay in their block for as long as a record waits for its turn.
class Stream {
 public:
  /// A block that begins with the bytes that are left, for more to be appended to.
  Column<char>& next_block() {
    std::rotate(blocks_.begin(), blocks_.begin() + (blocks_.empty() ? 0 : 1), blocks_.end());
    if (blocks_.empty() || blocks_.front().use_count() > 1)
      blocks_.insert(blocks_.begin(), std::make_shared<Column<char>>());
    blocks_.front()->clear();
    if (block) blocks_.front()->append(rest().data(), rest().size());
    used_ = 0;
    return *(block = blocks_.front());
  }

  std::string_view rest() const { return block ? std::string_view(block->begin() + used_, block->size() - used_) : ""; }
  void skip(std::size_t count) { used_ += count; }

  /// Empty if the next is not yet whole.
  std::string_view next_record() {
    if (rest().size() < sizeof(perf_event_header)) return {};
    const std::size_t size = Fields(rest()).take<perf_event_header>().size;
    if (size < sizeof(perf_event_header)) throw Error("its size is less than its header's");
    if (size > rest().size()) return {};
    used_ += size;
    return {rest().data() - size, size};
  }

  Block block;

 private:
  std::vector<Block> blocks_;  // in the order in which they fall free, after the current one
  std::size_t used_ = 0;
};

class RecordReader {
 public:
  RecordReader(Input& input, Header& header, const TakeRecord& take) : input_(input), header_(header), take_(take) {}

  /// `source` is at the start of the file.
  void read(Input& source, std::uint64_t start, std::uint64_t end) {
    std::uint64_t read = 0;
    to_skip_ = start;
    while (const std::size_t count =
               source.read(plain_.next_block(), std::min<std::uint64_t>(kBlockSize, end - read))) {
      read += count;
      while (skip_bytes()) {
        const std::uint64_t offset = read - plain_.rest().size();
        std::string_view record;
        at(offset, [&] {
          if (!(record = plain_.next_record()).empty()) add(record, plain_, offset);
        });
        if (record.empty()) break;
        if (is_round_finished_) release(std::exchange(round_end_, latest_));
      }
    }
    release(kNoEnd);
    if (!plain_.rest().empty() || !unpacked_.rest().empty() || to_skip_ > 0)
      input_.report_cut_off(0, "its last record is incomplete");
  }

 private:
  struct Waiting {
    std::uint64_t time, offset;
    std::string_view record;
    Block block;
  };

  template <typename Job>
  static void at(std::uint64_t offset, Job job) {
    try {
      job();
    } catch (const Error& error) {
      throw Error(fmt::format("the record at offset {}: {}", offset, error.what()));
    }
  }

  bool skip_bytes() {
    const std::size_t count = std::min<std::uint64_t>(to_skip_, plain_.rest().size());
    plain_.skip(count);
    return (to_skip_ -= count) == 0;
  }

  void add(std::string_view record, const Stream& stream, std::uint64_t offset) {
    Fields fields(record);
    const auto head = fields.take<perf_event_header>();
    if (head.type == kCompressed) return unpack(fields.rest(), offset);
    if (head.type == kCompressedAligned) return unpack(fields.bytes(fields.u64()), offset);
    add_plain(record, stream, offset);
  }

  void add_plain(std::string_view record, const Stream& stream, std::uint64_t offset) {
    Fields fields(record);
    const auto head = fields.take<perf_event_header>();
    if (head.type == kFinishedRound) {
      is_round_finished_ = true;
    } else if (head.type == kTracingData) {
      to_skip_ = fields.u32();
    } else if (head.type >= kAttribute) {
      header_.read_record(head, fields);
    } else if (const std::uint64_t time = header_.time_of(head.type, fields.rest()); time == 0 || time == kNoEnd) {
      take_(head, fields.rest());
    } else {
      latest_ = std::max(latest_, time);
      waiting_.push_back({time, offset, record, stream.block});
    }
  }

  /// All compressed records are pieces of one stream, which can be cut within a record.
  void unpack(std::string_view packed, std::uint64_t offset) {
    if (!decoder_ && !(decoder_ = decoder_for(packed))) throw Error("it is not compressed with zstd");
    for (bool is_full = true; is_full || !packed.empty();) {
      Column<char>& block = unpacked_.next_block();
      std::span<char> room(block.extend(kBlockSize), kBlockSize);
      const std::size_t offered = packed.size();
      decoder_->step(packed, room, false);
      block.truncate(room.data());
      is_full = room.empty();
      require_sane_ratio(unpacked_size_ += kBlockSize - room.size(), offset + offered);
      if (!packed.empty() && packed.size() == offered && room.size() == kBlockSize)
        throw Error("its compressed data is damaged");
      for (std::string_view record; !(record = unpacked_.next_record()).empty();) add_plain(record, unpacked_, offset);
    }
  }

  /// perf empties the buffer of each CPU in turn. After a round, all that is older than the round before has come.
  void release(std::uint64_t until) {
    is_round_finished_ = false;
    std::stable_sort(waiting_.begin(), waiting_.end(),
                     [](const Waiting& a, const Waiting& b) { return a.time < b.time; });
    auto next = waiting_.begin();
    for (; next != waiting_.end() && next->time <= until; ++next) {
      at(next->offset, [&] {
        Fields fields(next->record);
        const auto head = fields.take<perf_event_header>();
        take_(head, fields.rest());
      });
    }
    waiting_.erase(waiting_.begin(), next);
  }

  Input& input_;
  Header& header_;
  const TakeRecord& take_;
  Stream plain_, unpacked_;
  std::unique_ptr<Codec> decoder_;
  std::vector<Waiting> waiting_;
  std::uint64_t unpacked_size_ = 0, to_skip_ = 0, latest_ = 0, round_end_ = 0;
  bool is_round_finished_ = false;
};

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File temporary_copy(Input& input) {
  File file(std::tmpfile(), std::fclose);
  bool is_written = file != nullptr;
  for (Column<char> block; is_written && input.read(block, kBlockSize) > 0; block.clear())
    is_written = std::fwrite(block.begin(), block.size(), 1, file.get()) == 1;
  if (!is_written || std::fflush(file.get()) != 0)
    throw Error(fmt::format("cannot make a temporary copy of it: {}", std::strerror(errno)));
  return file;
}

}  // namespace

void read_records(Input& input, Header& header, const TakeRecord& take) {
  constexpr std::size_t kPipeHeaderSize = 16;
  const std::string_view start = input.peek(kPipeHeaderSize);
  if (start.starts_with("2ELIFREP")) refuse("a recording in the other byte order");
  if (!start.starts_with("PERFILE2")) refuse("no PERFILE2 header, as before Linux 3.4");
  if (start.size() < kPipeHeaderSize) throw Error("the file is cut off: its header is incomplete");
  RecordReader reader(input, header, take);
  if (Fields(start.substr(8)).u64() == kPipeHeaderSize) return reader.read(input, kPipeHeaderSize, kNoEnd);

  // The build ids come after the records but are needed first, so this takes a file that can be read in any order.
  const bool is_plain = input.is_plain_file();
  const File file = is_plain ? File(std::fopen(input.name().c_str(), "rbe"), std::fclose) : temporary_copy(input);
  if (!file) throw Error(fmt::format("cannot open it: {}", std::strerror(errno)));
  const auto [offset, size] = header.read_sections(fileno(file.get()));
  if (size == 0) input.report_cut_off(0, "perf did not finish it, or it lacks its end");
  const std::uint64_t end = size == 0 ? kNoEnd : offset + size;
  if (is_plain) return reader.read(input, offset, end);
  Input copy = Input::open(fmt::format("/proc/self/fd/{}", fileno(file.get())));
  reader.read(copy, offset, end);
}

}  // namespace profkit::perf_data
