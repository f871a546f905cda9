#pragma once

#include <stop_token>

#include "formats/requests/request.h"
#include "formats/requests/result.h"
#include "libanalysis/support/job_control.h"

namespace profkit {

class Preparer;

/// Carries out requests. Any number of threads may use one.
class Runner {
 public:
  /// It keeps so many inputs, and so many results of passes, for later requests. Their warnings and notes are given
  /// only once.
  explicit Runner(std::size_t cache_size = 0);
  ~Runner();

  /// Throws Error for bad input or usage, and Cancelled soon after `stop` is asked for.
  Result run(const Request& request, Log& log = Log::silent(), const std::stop_token& stop = {});

 private:
  std::unique_ptr<Preparer> preparer_;
};

}  // namespace profkit
