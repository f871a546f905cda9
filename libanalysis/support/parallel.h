#pragma once

#include <functional>
#include <future>
#include <memory>

#include "libanalysis/support/job_control.h"

namespace profkit {

/// `requested`. For 0 it is the job's limit, or else the cores that this process may use, up to the number that pays.
unsigned thread_count(unsigned requested = 0);

/// Starts `work` on another thread. If the job may have only one, it runs when its result is asked for.
template <typename Work>
auto start_aside(Work work) {
  const std::launch if_possible = std::launch::async | std::launch::deferred;
  const std::launch policy = current_job().threads == 1 ? std::launch::deferred : if_possible;
  return std::async(policy, [work = std::move(work), job = current_job()] {
    const JobScope scope(job);
    return work();
  });
}

/// Takes one piece at a time of a job whose pieces are worked on side by side, but fetched and committed in order.
/// The result is thus the same on any number of threads.
class OrderedWorker {
 public:
  virtual ~OrderedWorker() = default;

  /// Takes the next piece, or returns false when none is left. One worker at a time.
  virtual bool fetch() = 0;
  /// Works on the piece, touching nothing that is shared.
  virtual void work() = 0;
  /// Hands in the result. One worker at a time, in the order of fetching, on any thread.
  virtual void commit() = 0;
};

/// For `pieces_per_thread`: enough to even out steps of differing length.
inline constexpr unsigned kPiecesAhead = 4;

struct OrderedOptions {
  unsigned threads = 0;
  /// With more than one, a thread goes on while its earlier pieces await their turn. Each needs a worker.
  unsigned pieces_per_thread = 1;
  bool is_large = false;  ///< If not, a further thread starts only with a further piece, so small jobs stay cheap.
};
/// Called one at a time, on the thread that will fetch and work with the result.
using MakeWorker = std::function<std::unique_ptr<OrderedWorker>()>;

/// Runs the job to its end, and throws the error of the earliest piece that failed.
void run_in_order(const OrderedOptions& options, const MakeWorker& make_worker);

/// Calls `job` with each number below `count`, side by side. Then, in order and one at a time, `finish` if it is given.
void for_each_index(std::size_t count, const std::function<void(std::size_t)>& job,
                    const std::function<void(std::size_t)>& finish = {}, unsigned threads = 0);

}  // namespace profkit
