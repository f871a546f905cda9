#pragma once

#include <exception>
#include <stop_token>

namespace profkit {

/// The limits of the work that a thread is doing. The threads that it starts inherit them.
struct JobControl {
  unsigned threads = 0;  ///< The most that may run at once. 0 for as many as pay off.
  std::stop_token stop{};
};

const JobControl& current_job();

/// Sets the calling thread's limits for as long as it lives.
class JobScope {
 public:
  explicit JobScope(JobControl control);
  JobScope(const JobScope&) = delete;
  JobScope& operator=(const JobScope&) = delete;
  ~JobScope();

 private:
  JobControl outer_;
};

/// It is no Error, so that no handler of bad input takes it for that.
struct Cancelled : std::exception {
  const char* what() const noexcept override { return "cancelled"; }
};

/// Throws Cancelled if the job was asked to stop. Long work calls it between its pieces.
void stop_if_cancelled();

}  // namespace profkit
