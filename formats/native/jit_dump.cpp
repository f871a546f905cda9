// The format is that of tools/perf/Documentation/jitdump-specification.txt in Linux.

#include "formats/native/jit_dump.h"

#include <absl/container/flat_hash_map.h>

#include <filesystem>

#include "formats/common/jit_symbol.h"
#include "formats/io/fields.h"
#include "formats/io/input.h"

namespace profkit {

class JitDump::Reader {
 public:
  Reader(JitDump& dump, std::string_view bytes) : dump_(dump), bytes_(bytes) {}

  void read() {
    constexpr std::uint32_t kJitMagic = 0x4A695444;
    enum Kind : std::uint32_t { kLoad, kMove, kLines };
    struct Head {
      std::uint32_t kind, size;
      std::uint64_t time;
    };

    Fields header(bytes_);
    if (header.u32() != kJitMagic) return;
    header.u32();  // the version
    Fields records(bytes_);
    records.bytes(header.u32());
    header.bytes(3, sizeof(std::uint32_t));  // the processor, padding and the process
    dump_.start_time_ = header.u64();
    while (!records.rest().empty()) {
      const auto head = records.take<Head>();
      const Fields body(records.bytes(head.size - sizeof(Head)));
      if (head.kind == kLoad) load(body, head.time);
      if (head.kind == kMove) move(body, head.time);
      if (head.kind == kLines) read_lines(body);
    }
  }

 private:
  void load(Fields fields, std::uint64_t time) {
    fields.bytes(2, sizeof(std::uint64_t));  // the process and thread, and the address once more
    const std::uint64_t start = fields.u64(), size = fields.u64(), number = fields.u64();
    const StringId name = dump_.strings_.intern(take_text(fields));
    const auto offset = static_cast<std::uint64_t>(fields.bytes(size).data() - bytes_.data());
    offsets_[number] = offset;
    dump_.pieces_.push_back({start, start + size, time, offset});
    if (lines_start_ != start) lines_.clear();
    // V8 counts from the start of the ELF file that `perf inject` would make.
    constexpr std::uint64_t kElfHeaderSize = 64;
    if (!lines_.empty() && lines_.front().distance >= kElfHeaderSize && read_jit_symbol(dump_.strings_[name])) {
      for (Line& line : lines_) line.distance -= kElfHeaderSize;
    }
    dump_.functions_.push_back({offset, name, std::move(lines_)});
    lines_.clear();
  }

  void move(Fields fields, std::uint64_t time) {
    fields.bytes(3, sizeof(std::uint64_t));  // as above, and the old address
    const std::uint64_t start = fields.u64(), size = fields.u64(), number = fields.u64();
    if (const auto known = offsets_.find(number); known != offsets_.end())
      dump_.pieces_.push_back({start, start + size, time, known->second});
  }

  /// They come before their code.
  void read_lines(Fields fields) {
    lines_start_ = fields.u64();
    lines_.clear();
    for (std::uint64_t count = fields.u64(); count > 0; --count) {
      const std::uint64_t distance = fields.u64() - lines_start_;
      const std::uint32_t number = fields.u32();
      fields.u32();  // the column
      const std::string_view file = take_text(fields);
      const bool is_same_file = file == "\xff" && !lines_.empty();
      lines_.push_back({distance, is_same_file ? lines_.back().file : dump_.strings_.intern(file), number});
    }
  }

  static std::string_view take_text(Fields& fields) {
    const std::string_view text = fields.bytes(fields.rest().find('\0'));
    fields.bytes(1);
    return text;
  }

  JitDump& dump_;
  std::string_view bytes_;
  absl::flat_hash_map<std::uint64_t, std::uint64_t> offsets_;  // by the number that the process gave the code
  std::uint64_t lines_start_ = 0;
  std::vector<Line> lines_;
};

JitDump::JitDump(const std::string& path) {
  strings_.intern({});
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return;
  try {
    const Column<char> bytes = Input::open(path).read_all();
    Reader(*this, {bytes.begin(), bytes.size()}).read();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a process that is killed leaves half a record
  }
  std::stable_sort(pieces_.begin(), pieces_.end(), [](const Piece& a, const Piece& b) { return a.start < b.start; });
  std::uint64_t reach = 0;
  for (Piece& piece : pieces_) piece.reach = reach = std::max(reach, piece.end);
}

std::optional<std::uint64_t> JitDump::offset_at(std::uint64_t address, std::uint64_t time) const {
  // The latest that was there by then. The clocks may differ a little, so failing that it is the first to come.
  const auto rank = [&](const Piece& piece) {
    return std::pair(piece.time <= time, piece.time <= time ? piece.time : ~piece.time);
  };
  const auto begins_by_there = [&](const Piece& piece) { return piece.start <= address; };
  const Piece* best = nullptr;
  for (auto after = std::partition_point(pieces_.begin(), pieces_.end(), begins_by_there);
       after != pieces_.begin() && after[-1].reach > address; --after) {
    const Piece& piece = after[-1];
    if (address < piece.end && (best == nullptr || rank(piece) > rank(*best))) best = &piece;
  }
  return best == nullptr ? std::nullopt : std::optional(address - best->start + best->offset);
}

Locations JitDump::locate(std::span<const std::uint64_t> offsets) const {
  Locations locations;
  locations.strings = strings_;
  for (const std::uint64_t offset : offsets) {
    Locations::Frame& frame = locations.frames.emplace_back();
    locations.end_address();
    const auto begins_by_there = [&](const Function& function) { return function.offset <= offset; };
    const auto after = std::partition_point(functions_.begin(), functions_.end(), begins_by_there);
    if (after == functions_.begin()) continue;
    frame.name = after[-1].name;
    for (const Line& line : after[-1].lines) {
      if (line.distance > offset - after[-1].offset) continue;
      frame.line_file = line.file;
      frame.line = line.number;
    }
  }
  return locations;
}

}  // namespace profkit
