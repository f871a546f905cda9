#include "libanalysis/support/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <map>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <vector>

namespace profkit {
namespace {

/// Whoever finishes the piece whose turn it is commits that, and all that are ready behind it. Where committing is the
/// slower step it thus stays with one thread, whose cache holds the tables.
class OrderedJob {
 public:
  OrderedJob(const OrderedOptions& options, const MakeWorker& make_worker)
      : options_(options), threads_(thread_count(options.threads)), make_worker_(make_worker) {}

  void run() {
    serve(desks_.emplace_back());
    // Fetching has ended, so no thread is added any more.
    for (std::thread& helper : helpers_) helper.join();
    if (error_) std::rethrow_exception(error_);
  }

 private:
  struct Piece {
    std::unique_ptr<OrderedWorker> worker;
    bool exists = false;  // there was one left to fetch
    bool awaits_commit = false;
    std::exception_ptr error;
  };
  /// A thread's own workers. They outlive it, since another may commit for them.
  using Desk = std::deque<Piece>;

  void serve(Desk& desk) {
    while (true) {
      Piece& piece = free_piece(desk);
      const std::optional<std::uint64_t> ticket = fetch(piece);
      if (!ticket) return;
      if (piece.exists && !piece.error) piece.error = attempt([&] { piece.worker->work(); });
      hand_in(*ticket, piece);
    }
  }

  Piece& free_piece(Desk& desk) {
    std::unique_lock lock(turns_);
    while (true) {
      const auto found = std::ranges::find(desk, false, &Piece::awaits_commit);
      if (found != desk.end()) return *found;
      if (desk.size() < options_.pieces_per_thread) return desk.emplace_back();
      piece_was_freed_.wait(lock);
    }
  }

  std::optional<std::uint64_t> fetch(Piece& piece) {
    const std::lock_guard lock(fetching_);
    if (has_ended_) return std::nullopt;
    piece.exists = false;
    piece.error = attempt([&] {
      stop_if_cancelled();
      if (!piece.worker) piece.worker = make_worker_();
      piece.exists = piece.worker->fetch();
      if (piece.exists && (fetched_ > 0 || options_.is_large)) add_helper();
    });
    if (!piece.exists) has_ended_ = true;
    return fetched_++;
  }

  void hand_in(std::uint64_t ticket, Piece& piece) {
    if (piece.error) has_ended_ = true;
    std::unique_lock lock(turns_);
    piece.awaits_commit = true;
    ready_.emplace(ticket, &piece);
    while (const auto next = ready_.extract(committed_)) {
      lock.unlock();
      commit(*next.mapped());
      lock.lock();
      next.mapped()->awaits_commit = false;
      ++committed_;
      piece_was_freed_.notify_all();
    }
  }

  void commit(const Piece& piece) {
    if (!error_) error_ = piece.error;
    if (!error_ && piece.exists) error_ = attempt([&] { piece.worker->commit(); });
    if (error_) has_ended_ = true;
  }

  void add_helper() {
    if (helpers_.size() + 1 >= threads_) return;
    try {
      helpers_.emplace_back([this, &desk = desks_.emplace_back(), job = current_job()] {
        const JobScope scope(job);
        serve(desk);
      });
    } catch (const std::system_error&) {
      threads_ = 1;  // the system allows no more, so those that run do the rest
    }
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

  OrderedOptions options_;
  unsigned threads_;
  const MakeWorker& make_worker_;
  std::atomic<bool> has_ended_ = false;
  std::exception_ptr error_;  // belongs to whoever has the turn to commit

  std::mutex fetching_;  // guards the next three
  std::deque<Desk> desks_;
  std::vector<std::thread> helpers_;
  std::uint64_t fetched_ = 0;

  std::mutex turns_;  // guards the rest, and whether a piece awaits its commit
  std::condition_variable piece_was_freed_;
  std::map<std::uint64_t, Piece*> ready_;
  std::uint64_t committed_ = 0;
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

void run_in_order(const OrderedOptions& options, const MakeWorker& make_worker) {
  OrderedJob(options, make_worker).run();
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
  // A result takes memory until it is finished. Without that step, one long job need hold up few others.
  constexpr unsigned kFewAhead = 2, kManyAhead = 256;
  run_in_order({.threads = threads, .pieces_per_thread = finish ? kFewAhead : kManyAhead, .is_large = true},
               [&] { return std::make_unique<Worker>(next, count, job, finish); });
}

}  // namespace profkit
