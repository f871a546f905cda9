#include "libanalysis/support/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace profkit {
namespace {

class OrderedJob {
 public:
  OrderedJob(unsigned threads, const std::function<std::unique_ptr<OrderedWorker>()>& make_worker, bool is_large)
      : threads_(threads), make_worker_(make_worker), is_large_(is_large) {}

  void run() {
    serve(*make_worker_());
    // Fetching has ended, so no thread is added any more.
    for (std::thread& helper : helpers_) helper.join();
    if (error_) std::rethrow_exception(error_);
  }

 private:
  void serve(OrderedWorker& worker) {
    while (true) {
      std::unique_lock lock(fetching_);
      if (ended_) return;
      const std::uint32_t ticket = fetched_++;
      bool has_piece = false;
      std::exception_ptr error = attempt([&] {
        stop_if_cancelled();
        has_piece = worker.fetch();
        if (has_piece && (ticket > 0 || is_large_)) add_helper();
      });
      ended_ = !has_piece;
      lock.unlock();

      if (has_piece && !error) error = attempt([&] { worker.work(); });
      for (std::uint32_t turn = committed_; turn != ticket; turn = committed_) committed_.wait(turn);
      if (has_piece && !error && !error_) error = attempt([&] { worker.commit(); });
      if (error && !error_) {
        error_ = error;
        lock.lock();
        ended_ = true;
      }
      ++committed_;
      committed_.notify_all();
    }
  }

  void add_helper() {
    if (helpers_.size() + 1 >= threads_) return;
    helpers_.emplace_back([this, worker = make_worker_(), job = current_job()] {
      const JobScope scope(job);
      serve(*worker);
    });
  }

  template <typename Step>
  static std::exception_ptr attempt(Step step) {
    try {
      step();
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  unsigned threads_;
  const std::function<std::unique_ptr<OrderedWorker>()>& make_worker_;
  bool is_large_;
  std::mutex fetching_;  // guards the next three
  std::vector<std::thread> helpers_;
  std::uint32_t fetched_ = 0;
  bool ended_ = false;
  std::atomic<std::uint32_t> committed_ = 0;
  std::exception_ptr error_;  // belongs to whoever has the turn to commit
};

}  // namespace

unsigned thread_count(unsigned requested) {
  // Beyond this the ordered steps are the limit, and each thread only adds a cache.
  constexpr int kMostUseful = 6;
  if (requested > 0) return requested;
  if (current_job().threads > 0) return current_job().threads;
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) != 0) return kMostUseful;
  return static_cast<unsigned>(std::min(CPU_COUNT(&cores), kMostUseful));
}

void run_in_order(unsigned threads, const std::function<std::unique_ptr<OrderedWorker>()>& make_worker, bool is_large) {
  OrderedJob(thread_count(threads), make_worker, is_large).run();
}

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& job,
                    const std::function<void(std::size_t)>& finish, unsigned threads) {
  struct Worker : OrderedWorker {
    using Step = const std::function<void(std::size_t)>&;
    Worker(std::size_t& counter, std::size_t end, Step first, Step second)
        : next(counter), count(end), job(first), finish(second) {}

    bool fetch() override { return (index = next++) < count; }
    void work() override { job(index); }
    void commit() override {
      if (finish) finish(index);
    }

    std::size_t& next;
    std::size_t count;
    Step job, finish;
    std::size_t index = 0;
  };
  std::size_t next = 0;
  threads = static_cast<unsigned>(std::clamp<std::size_t>(count, 1, thread_count(threads)));
  run_in_order(
      threads, [&] { return std::make_unique<Worker>(next, count, job, finish); }, true);
}

}  // namespace profkit
