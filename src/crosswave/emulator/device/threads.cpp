#include "threads.h"

#include <immintrin.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <thread>

#include "support.h"

namespace crosswave {
namespace {

std::atomic<int> own_threads, blocked_threads, working_threads, stalled_threads;
std::atomic<uint64_t> thread_changes;

// Kernels often come in quick succession, and waking a thread costs more than a small one does.
template <class Condition>
bool spin_until(Condition condition) {
  constexpr int64_t kSpinNanoseconds = 100'000;
  for (const int64_t end = nanoseconds() + kSpinNanoseconds; !condition(); _mm_pause()) {
    if (nanoseconds() > end) return false;
  }
  return true;
}

class Workers {
 public:
  Workers() {
    for (unsigned core = 1; core < core_count(); core++) start_thread([this] { serve(); });
  }

  void share(const std::function<void()>& work) {
    Job job = {work};
    std::unique_lock lock(mutex_);
    jobs_.push_back(&job);
    open_jobs_ = jobs_.size();
    lock.unlock();
    posted_.notify_all();
    work();
    lock.lock();
    close(&job);
    lock.unlock();
    if (spin_until([&] { return job.helpers == 0; })) return;
    StalledThread stalled;
    lock.lock();
    left_.wait(lock, [&] { return job.helpers == 0; });
  }

 private:
  struct Job {
    const std::function<void()>& work;
    std::atomic<int> helpers = 0;
  };

  void close(Job* job) {
    std::erase(jobs_, job);
    open_jobs_ = jobs_.size();
  }

  void serve() {
    for (;;) {
      spin_until([&] { return open_jobs_ != 0; });
      std::unique_lock lock(mutex_);
      posted_.wait(lock, [&] { return !jobs_.empty(); });
      Job* job = jobs_.front();
      job->helpers++;
      lock.unlock();
      {
        WorkingThread working;
        job->work();
      }
      lock.lock();
      close(job);  // A call returns only when no work is left to take.
      job->helpers--;
      left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable posted_, left_;
  std::vector<Job*> jobs_;
  std::atomic<size_t> open_jobs_ = 0;
};

int threads_in_process() {
  struct stat folder = {};
  stat("/proc/self/task", &folder);
  return int(folder.st_nlink) - 2;
}

}  // namespace

void start_thread(std::function<void()> body) {
  // Signals meant for the program must reach its own threads.
  sigset_t blocked, usual;
  sigfillset(&blocked);
  for (int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &usual);
  own_threads++;
  std::thread([body = std::move(body)] {
    body();
    own_threads--;
  }).detach();
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
}

unsigned core_count() {
  static const unsigned count = [] {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  }();
  return count;
}

void share_work(const std::function<void()>& work) {
  if (core_count() == 1) return work();
  // A forked child has none of its parent's threads.
  static std::atomic<Workers*> workers;
  static std::mutex starting;
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { workers = nullptr, own_threads = 0; });
  if (!workers) {
    std::lock_guard lock(starting);
    if (!workers) workers = new Workers;
  }
  workers.load()->share(work);
}

BlockedThread::BlockedThread() { blocked_threads++; }
BlockedThread::~BlockedThread() { blocked_threads--, thread_changes++; }
WorkingThread::WorkingThread() { working_threads++; }
WorkingThread::~WorkingThread() { working_threads--, thread_changes++; }
StalledThread::StalledThread() : since_(nanoseconds()) { stalled_threads++; }
StalledThread::~StalledThread() { stalled_threads--, thread_changes++; }

bool all_threads_wait() { return blocked_threads + own_threads >= threads_in_process(); }

bool StalledThread::is_hopeless() {
  // A thread of the program that is not waiting for the device may yet write what the waves want.
  constexpr int64_t kSecond = 1'000'000'000, kIfAllWait = 3 * kSecond, kIfSomeWait = 60 * kSecond;
  const bool has_changed = std::exchange(changes_, thread_changes) != changes_;
  if (has_changed || stalled_threads < working_threads || blocked_threads == 0) {
    since_ = nanoseconds();
  }
  const int64_t waited = nanoseconds() - since_;
  if (waited < kIfAllWait) return false;
  return waited > kIfSomeWait || all_threads_wait();
}

}  // namespace crosswave
