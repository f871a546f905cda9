#include "formats/io/output.h"

#include <array>
#include <cerrno>

#include <future>
#include "formats/io/codec.h"
#include "formats/io/output_file.h"
#include "libanalysis/support/parallel.h"

namespace profkit {

class Output::Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(std::string_view bytes) = 0;
  virtual void commit() {}
};

namespace {

constexpr std::size_t kBufferSize = 1 << 20;

class StringSink : public Output::Sink {
 public:
  explicit StringSink(std::string& text) : text_(text) {}
  void write(std::string_view bytes) override { text_ += bytes; }

 private:
  std::string& text_;
};

class FileSink : public Output::Sink {
 public:
  FileSink(const std::string& path, Log& log) : file_(path), log_(log) {}
  ~FileSink() override { log_.end_progress(); }

  void write(std::string_view bytes) override {
    file_.write(bytes);
    written_ += bytes.size();
    if (file_.is_regular()) log_.progress("writing " + file_.name(), written_, 0);
  }

  void commit() override { file_.commit(); }

 private:
  OutputFile file_;
  Log& log_;
  std::uint64_t written_ = 0;
};

class EncodingSink : public Output::Sink {
 public:
  EncodingSink(std::unique_ptr<Sink> below, std::unique_ptr<Codec> codec)
      : below_(std::move(below)), codec_(std::move(codec)) {}

  void write(std::string_view bytes) override {
    while (!bytes.empty()) step(bytes, false);
  }
  void commit() override {
    std::string_view nothing = "";  // NOLINT(readability-redundant-string-init): codecs want a pointer
    while (!step(nothing, true)) {
    }
    below_->commit();
  }

 private:
  bool step(std::string_view& bytes, bool is_last) {
    std::span<char> room = packed_;
    const bool is_complete = codec_->step(bytes, room, is_last);
    below_->write({packed_.data(), packed_.size() - room.size()});
    return is_complete;
  }

  std::unique_ptr<Sink> below_;
  std::unique_ptr<Codec> codec_;
  std::array<char, 1 << 16> packed_{};
};

}  // namespace

/// Compresses and writes one buffer on another thread, while the next one fills.
class Output::Pump {
 public:
  explicit Pump(std::unique_ptr<Sink> sink) : sink_(std::move(sink)) {}

  /// Takes the first `size` bytes of `buffer`, and leaves a free buffer in its place.
  void start(Column<char>& buffer, std::size_t size) {
    wait();
    if (busy_.empty()) busy_.extend(buffer.size());
    std::swap(buffer, busy_);
    writing_ = start_aside([this, size] { sink_->write({busy_.begin(), size}); });
  }

  void finish(std::string_view rest) {
    wait();
    sink_->write(rest);
    sink_->commit();
  }

 private:
  void wait() {
    if (writing_.valid()) writing_.get();
  }

  std::unique_ptr<Sink> sink_;
  Column<char> busy_;
  std::future<void> writing_;  // last, so that it ends before the others go
};

Output Output::open(const std::string& path, std::string_view default_ending, Log& log) {
  std::unique_ptr<Sink> sink = std::make_unique<FileSink>(path, log);
  std::unique_ptr<Codec> codec = encoder_for(path);
  if (!codec) codec = encoder_for(default_ending);
  if (codec) sink = std::make_unique<EncodingSink>(std::move(sink), std::move(codec));
  return Output(std::move(sink));
}

Output Output::to_string(std::string& text, std::string_view ending) {
  std::unique_ptr<Sink> sink = std::make_unique<StringSink>(text);
  if (std::unique_ptr<Codec> codec = encoder_for(ending))
    sink = std::make_unique<EncodingSink>(std::move(sink), std::move(codec));
  return Output(std::move(sink));
}

void Output::remove_unfinished_file() { OutputFile::remove_unfinished(); }

Output::Output(std::unique_ptr<Sink> sink)
    : pump_(std::make_unique<Pump>(std::move(sink))), next_(buffer_.extend(kBufferSize)) {}
Output::Output(Output&& other) noexcept = default;
Output::~Output() = default;

void Output::flush() {
  stop_if_cancelled();
  pump_->start(buffer_, static_cast<std::size_t>(next_ - buffer_.begin()));
  next_ = buffer_.begin();
}

Output& Output::write_long(std::string_view text) {
  while (!text.empty()) {
    if (room() == 0) flush();
    const std::size_t count = text.copy(next_, room());
    next_ += count;
    text.remove_prefix(count);
  }
  return *this;
}

void Output::commit() { pump_->finish({buffer_.begin(), next_}); }

}  // namespace profkit
