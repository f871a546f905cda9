#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace profkit {

/// Receives what the user should know beside the result. This base class discards it all.
/// Calls may come from any thread, but never two of one kind at once.
class Log {
 public:
  virtual ~Log() = default;

  virtual void note(std::string_view /*message*/) {}
  virtual void warn(std::string_view /*message*/) {}
  /// `total` is 0 when the size of the job is not known.
  virtual void progress(std::string_view /*task*/, std::uint64_t /*bytes*/, std::uint64_t /*total*/) {}
  virtual void end_progress() {}

  static Log& silent() {
    static Log log;
    return log;
  }
};

/// Keeps what a job on another thread says, so that it can be passed on in a fixed order.
class HeldLog : public Log {
 public:
  void note(std::string_view message) override { messages_.emplace_back(&Log::note, message); }
  void warn(std::string_view message) override { messages_.emplace_back(&Log::warn, message); }

  void pass_on(Log& log, const std::string& prefix = "") {
    for (const auto& [say, message] : messages_)
      (log.*say)(message.starts_with(prefix) ? message : prefix + ' ' + message);
    messages_ = {};
  }

 private:
  std::vector<std::pair<void (Log::*)(std::string_view), std::string>> messages_;
};

/// Passes everything on, and keeps the warnings.
class WarningRecorder : public Log {
 public:
  explicit WarningRecorder(Log& log) : log_(log) {}

  void note(std::string_view message) override { log_.note(message); }
  void warn(std::string_view message) override { log_.warn(warnings.emplace_back(message)); }
  void progress(std::string_view task, std::uint64_t bytes, std::uint64_t total) override {
    log_.progress(task, bytes, total);
  }
  void end_progress() override { log_.end_progress(); }

  std::vector<std::string> warnings;

 private:
  Log& log_;
};

}  // namespace profkit
