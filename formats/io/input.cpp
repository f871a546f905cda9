#include "formats/io/input.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <span>

#include "formats/io/codec.h"
#include "libanalysis/support/job_control.h"

namespace profkit {

/// A stream of bytes with a look-ahead buffer. Decoders stack on one another.
class Input::Layer {
 public:
  virtual ~Layer() = default;

  std::string_view peek(std::size_t count) {
    if (ahead_.size() - used_ < count && !ended_) {
      ahead_.erase(0, std::exchange(used_, 0));
      const std::size_t had = ahead_.size();
      ahead_.resize(count);
      ahead_.resize(had + fill({ahead_.data() + had, count - had}));
    }
    return std::string_view(ahead_).substr(used_);
  }
  void skip(std::size_t count) { used_ += count; }
  bool has_nothing_beyond_peeked() const { return ended_; }

  std::size_t read(std::span<char> out) {
    const std::size_t buffered = ahead_.copy(out.data(), out.size(), used_);
    used_ += buffered;
    return buffered + fill(out.subspan(buffered));
  }

  virtual bool is_cut_off() const { return false; }
  /// How many bytes it has produced, and how many of the file's that took.
  std::uint64_t produced() const { return produced_; }
  virtual std::uint64_t consumed() const { return produced_; }

 private:
  /// Returns 0 only at the end.
  virtual std::size_t produce(std::span<char> out) = 0;

  std::size_t fill(std::span<char> out) {
    std::size_t filled = 0;
    while (filled < out.size() && !ended_) {
      const std::size_t count = produce(out.subspan(filled));
      ended_ = count == 0;
      filled += count;
      produced_ += count;
    }
    return filled;
  }

  std::string ahead_;
  std::size_t used_ = 0;
  std::uint64_t produced_ = 0;
  bool ended_ = false;
};

namespace {

class FileLayer : public Input::Layer {
 public:
  FileLayer(int descriptor, std::string task, Log& log) : descriptor_(descriptor), task_(std::move(task)), log_(log) {
    struct stat status {};
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) size_ = static_cast<std::uint64_t>(status.st_size);
  }
  ~FileLayer() override {
    if (descriptor_ != STDIN_FILENO) close(descriptor_);
    log_.end_progress();
  }

  bool has_size() const { return size_ > 0; }

 private:
  std::size_t produce(std::span<char> out) override {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, out.data(), out.size()));
    if (count < 0) throw Error(fmt::format("cannot read it: {}", std::strerror(errno)));
    done_ += static_cast<std::uint64_t>(count);
    log_.progress(task_, done_, size_);
    return static_cast<std::size_t>(count);
  }

  int descriptor_;
  std::string task_;
  Log& log_;
  std::uint64_t done_ = 0;
  std::uint64_t size_ = 0;
};

class StringLayer : public Input::Layer {
 public:
  explicit StringLayer(std::string bytes) : bytes_(std::move(bytes)) {}

 private:
  std::size_t produce(std::span<char> out) override {
    const std::size_t count = bytes_.copy(out.data(), out.size(), done_);
    done_ += count;
    return count;
  }

  std::string bytes_;
  std::size_t done_ = 0;
};

class DecodingLayer : public Input::Layer {
 public:
  DecodingLayer(std::unique_ptr<Layer> below, std::unique_ptr<Codec> codec)
      : below_(std::move(below)), codec_(std::move(codec)) {}

  bool is_cut_off() const override { return is_cut_off_ || below_->is_cut_off(); }
  std::uint64_t consumed() const override { return below_->consumed(); }

 private:
  static constexpr std::size_t kBlock = 1 << 16;

  std::size_t produce(std::span<char> out) override {
    require_sane_ratio(produced(), consumed());
    // A decoder may need room for a whole character, so small requests go through a buffer.
    if (spare_.empty() && out.size() < sizeof(spare_bytes_)) spare_ = {spare_bytes_, decode(spare_bytes_)};
    if (spare_.empty()) return decode(out);
    const std::size_t count = spare_.copy(out.data(), out.size());
    spare_.remove_prefix(count);
    return count;
  }

  std::size_t decode(std::span<char> out) {
    std::span<char> room = out;
    while (room.size() == out.size() && !finished_) {
      std::string_view in = below_->peek(0);
      if (in.size() < sizeof(spare_bytes_)) in = below_->peek(kBlock);
      const std::size_t offered = in.size();
      const bool is_last = below_->has_nothing_beyond_peeked();
      const bool may_end = codec_->step(in, room, is_last);
      below_->skip(offered - in.size());
      const bool is_stuck = in.size() == offered && room.size() == out.size();
      finished_ = is_stuck || (is_last && may_end && in.empty());
      is_cut_off_ = is_stuck && !(may_end && in.empty());
    }
    return out.size() - room.size();
  }

  std::unique_ptr<Layer> below_;
  std::unique_ptr<Codec> codec_;
  char spare_bytes_[16] = {};
  std::string_view spare_;
  bool finished_ = false;
  bool is_cut_off_ = false;
};

std::string located(std::string_view name, std::uint64_t line, std::string_view message) {
  return line == 0 ? fmt::format("{}: {}", name, message) : fmt::format("{}:{}: {}", name, line, message);
}

}  // namespace

template <typename Step>
auto Input::guarded(Step step) {
  try {
    return step();
  } catch (const Error& error) {
    fail(0, error.what());
  }
}

Input Input::open(const std::string& path, const InputOptions& options) {
  const int descriptor = path == "-" ? STDIN_FILENO : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw Error(located(path, 0, fmt::format("cannot open it: {}", std::strerror(errno))));
  const std::string name = path == "-" ? "standard input" : path;
  auto file = std::make_unique<FileLayer>(descriptor, "reading " + name, *options.log);
  const FileLayer* const bottom = file.get();
  Input input(name, std::move(file), options);
  input.path_ = path == "-" ? "/dev/stdin" : path;
  input.is_plain_file_ = path != "-" && input.top_.get() == bottom && bottom->has_size();
  return input;
}

Input Input::from_bytes(std::string name, std::string bytes, const InputOptions& options) {
  return {std::move(name), std::make_unique<StringLayer>(std::move(bytes)), options};
}

Input::Input(std::string name, std::unique_ptr<Layer> source, const InputOptions& options)
    : name_(std::move(name)), top_(std::move(source)), options_(options) {
  constexpr int kMostLayers = 4;
  constexpr std::size_t kLongestMark = 8;
  for (int layers = 0; std::unique_ptr<Codec> codec = decoder_for(peek(kLongestMark)); ++layers) {
    if (layers == kMostLayers) fail(0, fmt::format("it is compressed more than {} times over", kMostLayers));
    top_ = std::make_unique<DecodingLayer>(std::move(top_), std::move(codec));
  }
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (peek(kByteOrderMark.size()) == kByteOrderMark) top_->skip(kByteOrderMark.size());
}

Input::Input(Input&& other) noexcept = default;
Input::~Input() = default;

std::string_view Input::peek(std::size_t count) {
  const std::string_view bytes = guarded([&] { return top_->peek(count); }).substr(0, count);
  if (!options_.allow_partial) report_early_end();
  return bytes;
}

std::size_t Input::read(Column<char>& buffer, std::size_t count) {
  stop_if_cancelled();
  const std::size_t had = buffer.size();
  const std::size_t got = guarded([&] { return top_->read({buffer.extend(count), count}); });
  buffer.resize(had + got);
  if (!options_.allow_partial) report_early_end();
  return got;
}

void Input::report_early_end() {
  if (top_->is_cut_off()) report_cut_off(0, "its compressed data ends early");
}

Column<char> Input::read_all() {
  Column<char> bytes;
  while (read(bytes, 1 << 18) > 0) {
    if (bytes.size() > kLargestDocument)
      fail(0, fmt::format("it is larger than the limit of {} MB for reading it into memory",
                          kLargestDocument / 1'000'000));
  }
  return bytes;
}

void Input::fail(std::uint64_t line, std::string_view cause) const { throw Error(located(name_, line, cause)); }

void Input::warn(std::uint64_t line, std::string_view message) const {
  options_.log->warn(located(name_, line, message));
}

void Input::report_damage(std::uint64_t line, std::string_view cause) {
  constexpr std::size_t kMostWarnings = 5;
  if (!options_.allow_partial) fail(line, fmt::format("{} (--allow-partial passes over it)", cause));
  ++damaged_lines_;
  if (damaged_lines_ <= kMostWarnings) warn(line, fmt::format("{}; passed over", cause));
  if (damaged_lines_ == kMostWarnings + 1) warn(line, "further bad lines are passed over without a word");
}

void Input::report_cut_off(std::uint64_t line, std::string_view evidence) {
  const std::string message = fmt::format("the file is cut off: {}", evidence);
  if (!options_.allow_partial) fail(line, message + " (--allow-partial reads what is there)");
  if (!std::exchange(was_cut_off_, true)) warn(line, message);
}

}  // namespace profkit
