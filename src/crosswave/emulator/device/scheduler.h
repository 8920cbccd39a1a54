// Runs one thread's share of a grid.
//
// Blocks start in order, and one usually ends before the next begins. While a block waits, more
// are started beside it, up to as many as the GPU would hold.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "block.h"
#include "threads.h"

namespace crosswave {

class Scheduler {
 public:
  Scheduler();
  ~Scheduler();

  static Scheduler& of_this_thread();
  // The block whose code this thread is in, if any. Safe in a signal handler.
  static Block* running_block();

  void run(Grid& grid);

 private:
  void run_blocks(Grid& grid);
  bool start_block(Grid& grid);
  void note_pause(Grid& grid, const Block& block);

  Fiber own_;
  Mapping signal_stack_;
  std::deque<Block> blocks_;
  std::vector<Block*> spare_;
  std::deque<Block*> waiting_;
  size_t assigned_ = 0;
  uint64_t pauses_ = 0, idle_pauses_ = 0;
  std::optional<StalledThread> stalled_;
};

}  // namespace crosswave
