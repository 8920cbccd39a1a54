// A block in progress: its shared memory, and its waves, each on a fiber of its own.
//
// The waves that have not ended form a ring. One that must wait switches straight to the next.
#pragma once

#include <deque>
#include <functional>
#include <string>

#include "fiber.h"
#include "grid.h"
#include "repetition.h"

namespace crosswave {

struct Block;

struct Wave : WaveContext {
  Fiber fiber;
  Block* block;
  Wave *next, *previous;
  size_t frame_bytes;  // Of the recursive calls in progress, in its deepest lane.
  Repetition repetition;
};

struct Block {
  explicit Block(Fiber& scheduler);

  void assign(Grid& grid);
  // Prepares to run the blocks from `first` to `end`, one after another.
  void start(uint64_t first, uint64_t end);
  // Runs until those blocks have ended or a wave has paused.
  void resume() { scheduler.switch_to(resume_at_->fiber); }
  bool has_ended() const { return !resume_at_; }

  void barrier(Wave& wave);
  void pause(Wave& wave, uint64_t idle_turns, const char* place);
  // Holds the whole block up.
  void pause_alone(Wave& wave, uint64_t idle_turns, const char* place);
  [[noreturn]] void abandon();

  // "kernel NAME, block (X, Y, Z)"
  std::string describe() const;

  Fiber& scheduler;
  Grid* grid = nullptr;
  Mapping shared;
  std::deque<Wave> waves;
  size_t wave_count = 0;
  uint64_t block_count = 0;  // From `first` to `end`.

  // About the latest pause.
  uint64_t idle_turns = 0;
  const char* place = "";
  // Why it was abandoned, if that ends the program. The scheduler calls it, on a sound stack.
  std::function<void(const Block&)> last_words;

 private:
  static void run_wave(void* wave);
  static void run_without_switching(void* wave);
  // Runs `count` blocks along x: `row` threads of each, then the next `row` of each.
  void run_line(Wave& wave, uint32_t count, uint32_t row);
  void begin_block();
  void give_index(Wave& wave) const;
  void step_index();
  void end_wave(Wave& wave);
  void leave(Wave& wave, Wave* next, uint64_t idle_turns, const char* place);
  void release_if_all_arrived();

  Wave* resume_at_ = nullptr;
  uint32_t index_[3] = {};
  uint64_t blocks_left_ = 0;
  size_t live_ = 0, arrived_ = 0, generation_ = 0;
};

}  // namespace crosswave
