#include "libanalysis/support/job_control.h"

#include <utility>

namespace profkit {
namespace {

thread_local JobControl own_job;

}  // namespace

const JobControl& current_job() { return own_job; }

JobScope::JobScope(JobControl control) : outer_(std::exchange(own_job, std::move(control))) {}

JobScope::~JobScope() { own_job = std::move(outer_); }

void stop_if_cancelled() {
  if (own_job.stop.stop_requested()) throw Cancelled();
}

}  // namespace profkit
