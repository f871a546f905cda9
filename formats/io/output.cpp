#include "formats/io/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <filesystem>
#include <random>

#include <future>
#include "formats/io/codec.h"

namespace profkit {

class Output::Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(std::string_view bytes) = 0;
  virtual void commit() {}
};

namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBufferSize = 1 << 20;

std::atomic<const char*> unfinished_file = nullptr;

class StringSink : public Output::Sink {
 public:
  explicit StringSink(std::string& text) : text_(text) {}
  void write(std::string_view bytes) override { text_ += bytes; }

 private:
  std::string& text_;
};

class FileSink : public Output::Sink {
 public:
  FileSink(const std::string& path, Log& log) : name_(path == "-" ? "standard output" : path), log_(log) {
    struct stat old {};
    const bool exists = path != "-" && stat(path.c_str(), &old) == 0;
    if (path == "-") {
      descriptor_ = dup(STDOUT_FILENO);
    } else if (exists && (!S_ISREG(old.st_mode) || path.starts_with("/dev/std") || path.starts_with("/dev/fd/"))) {
      descriptor_ = ::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    } else {
      check(!exists || access(path.c_str(), W_OK) == 0);
      std::error_code ignored;
      target_ = exists ? fs::canonical(path, ignored) : fs::path(path);  // so that a symbolic link stays one
      temporary_ = target_.parent_path() / fmt::format(".profkit-{:08x}.tmp", std::random_device()());
      descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      if (descriptor_ >= 0) unfinished_file = temporary_.c_str();
      if (descriptor_ >= 0 && exists) fchmod(descriptor_, old.st_mode & ACCESSPERMS);
    }
    check(descriptor_ >= 0);
  }

  ~FileSink() override {
    if (descriptor_ >= 0) close(descriptor_);
    log_.end_progress();
    const char* own = temporary_.c_str();
    unfinished_file.compare_exchange_strong(own, nullptr);
    if (!temporary_.empty() && !committed_) unlink(temporary_.c_str());
  }

  void write(std::string_view bytes) override {
    written_ += bytes.size();
    while (!bytes.empty()) {
      const ssize_t count = TEMP_FAILURE_RETRY(::write(descriptor_, bytes.data(), bytes.size()));
      check(count >= 0);
      bytes.remove_prefix(static_cast<std::size_t>(count));
    }
    if (!temporary_.empty()) log_.progress("writing " + name_, written_, 0);
  }

  void commit() override {
    check(close(std::exchange(descriptor_, -1)) == 0);
    check(temporary_.empty() || rename(temporary_.c_str(), target_.c_str()) == 0);
    committed_ = true;
  }

 private:
  void check(bool succeeded) const {
    if (!succeeded) throw Error(fmt::format("{}: cannot write it: {}", name_, std::strerror(errno)));
  }

  std::string name_;
  Log& log_;
  fs::path target_;
  fs::path temporary_;
  int descriptor_ = -1;
  std::uint64_t written_ = 0;
  bool committed_ = false;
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
    writing_ = std::async(std::launch::async, [this, size] { sink_->write({busy_.begin(), size}); });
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

Output Output::to_string(std::string& text) { return Output(std::make_unique<StringSink>(text)); }

void Output::remove_unfinished_file() {
  if (const char* path = unfinished_file) unlink(path);
}

Output::Output(std::unique_ptr<Sink> sink)
    : pump_(std::make_unique<Pump>(std::move(sink))), next_(buffer_.extend(kBufferSize)) {}
Output::Output(Output&& other) noexcept = default;
Output::~Output() = default;

void Output::flush() {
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
