// The runtime's own threads, and whether anything in the process can still make progress.
#pragma once

#include <cstdint>
#include <functional>

namespace crosswave {

void start_thread(std::function<void()> body);

// Calls `work` here, and on each other core that is or becomes free before that call returns.
void share_work(const std::function<void()>& work);
unsigned core_count();

// Whether each of the program's own threads waits for a device.
bool all_threads_wait();

// Each marks the thread for as long as it lives.
struct BlockedThread {  // One of the program's threads waits for the device.
  BlockedThread();
  ~BlockedThread();
};

struct WorkingThread {  // It runs a stream's work.
  WorkingThread();
  ~WorkingThread();
};

struct StalledThread {  // It works, but all its waves wait for someone else.
  StalledThread();
  ~StalledThread();

  // True once nobody has been left for a while who could end the wait.
  bool is_hopeless();

 private:
  int64_t since_;
  uint64_t changes_ = 0;
};

}  // namespace crosswave
