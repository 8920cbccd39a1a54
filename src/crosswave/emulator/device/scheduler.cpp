#include "scheduler.h"

#include <immintrin.h>
#include <sched.h>
#include <unistd.h>

#include "faults.h"
#include "messages.h"
#include "observer.h"
#include "settings.h"
#include "support.h"

namespace crosswave {
namespace {

constexpr uint64_t kLongestRunOfBlocks = 2048;
// In a wave that still gets somewhere, a lane leaves the loop at least every few turns.
constexpr uint64_t kTurnsBeforeIdle = 256;
constexpr uint64_t kPausesBeforeNextBlock = 16;
constexpr unsigned kDefaultFloatControl = 0x1F80;
constexpr unsigned kNoSubnormals = 0x8040;  // Flush to zero, and denormals are zero.

[[gnu::tls_model("initial-exec")]] thread_local Block* block_in_progress;

size_t resident_blocks(const Grid& grid) {
  const Settings& gpu = grid.gpu;
  const int each = gpu.occupancy(grid.context.block_threads, grid.vgprs, grid.occupied_bytes,
                                 gpu.units_per_multiprocessor);
  return std::max(each, 1) * gpu.multiprocessors();
}

}  // namespace

Scheduler::Scheduler() { catch_kernel_faults(signal_stack_); }
Scheduler::~Scheduler() { stop_using_signal_stack(signal_stack_); }
Scheduler& Scheduler::of_this_thread() { return per_thread<Scheduler>(); }

Block* Scheduler::running_block() { return block_in_progress; }

void Scheduler::run(Grid& grid) {
  // The program may have changed the rounding mode, or asked for denormals to be flushed.
  const unsigned float_control = _mm_getcsr();
  _mm_setcsr(kDefaultFloatControl | (grid.code.traits.flushes_subnormals ? kNoSubnormals : 0));
  try {
    run_blocks(grid);
  } catch (const Failure& failure) {
    if (grid.fail()) keep_message(failure.text), grid.stopped(Stop::kTrap);
  }
  stalled_.reset();
  _mm_sfence();  // For the stores that bypassed the cache.
  _mm_setcsr(float_control);
}

void Scheduler::run_blocks(Grid& grid) {
  spare_.clear();
  waiting_.clear();
  assigned_ = pauses_ = idle_pauses_ = 0;
  while (!grid.has_failed && (!waiting_.empty() || start_block(grid))) {
    Block* block = waiting_.front();
    waiting_.pop_front();
    block_in_progress = block;
    block->resume();
    block_in_progress = nullptr;
    if (block->last_words) block->last_words(*block);
    if (block->has_ended()) {
      grid.ended_blocks += block->block_count;
      spare_.push_back(block);
      pauses_ = idle_pauses_ = 0;
      stalled_.reset();
    } else {
      waiting_.push_back(block);
      note_pause(grid, *block);
    }
  }
}

bool Scheduler::start_block(Grid& grid) {
  const auto [first, end] = grid.claim(grid.code.traits.waits_for_others ? 1 : kLongestRunOfBlocks);
  if (first == end) return false;
  if (spare_.empty()) {
    if (assigned_ == blocks_.size()) blocks_.emplace_back(own_);
    spare_.push_back(&blocks_[assigned_++]);
    spare_.back()->assign(grid);
  }
  waiting_.push_front(spare_.back());
  spare_.pop_back();
  waiting_.front()->start(first, end);
  return true;
}

void Scheduler::note_pause(Grid& grid, const Block& block) {
  const bool waits_for_others = grid.code.traits.waits_for_others;
  const bool wants_company = grid.is_cooperative || ++pauses_ > kPausesBeforeNextBlock;
  if (waits_for_others && wants_company && waiting_.size() < resident_blocks(grid) &&
      start_block(grid)) {
    pauses_ = idle_pauses_ = 0;
    stalled_.reset();
    return;
  }
  if (block.idle_turns < kTurnsBeforeIdle) {
    idle_pauses_ = 0;
    stalled_.reset();
    // What the waves wait for may need this core.
    if (waits_for_others && block.idle_turns % 16 == 15 && &block == &blocks_[0]) sched_yield();
    return;
  }
  const uint64_t round = waiting_.size() * block.wave_count;
  if (++idle_pauses_ < kTurnsBeforeIdle * round || idle_pauses_ % round) return;
  if (!stalled_) stalled_.emplace();
  if (waits_for_others && !stalled_->is_hopeless()) {
    usleep(20);
    return;
  }
  const std::string hint =
      (grid.code.traits.is_cuda
           ? "each thread that could end it has ended or waits too, and a kernel that device code "
             "launches starts only after its parent"
           : format("in HIP code the %d lanes of a wave run in lockstep, so one cannot wait for "
                    "another: let one lane take a lock, or release it inside the loop",
                    grid.gpu.wave_size)) +
      ". A wait for other blocks needs them all to fit on the GPU at once";
  if (observer) {
    observer->stalled(block.waves[0], block.place, hint);
    die(block.describe() + " cannot go on");
  }
  die(format("%s%s%s waits in a loop that nothing can end", block.place, *block.place ? ": " : "",
             block.describe().c_str()),
      hint);
}

}  // namespace crosswave

using namespace crosswave;

extern "C" void crosswave_pause(Wave* wave, uint64_t idle_turns, const char* place) {
  wave->block->pause(*wave, idle_turns, place);
}

extern "C" void crosswave_add_to_state(Wave* wave, uint64_t word) { wave->repetition.add(word); }

extern "C" void crosswave_pause_in_state(Wave* wave, int is_first) {
  const bool has_written = std::exchange(wave->has_written, 0);
  if (is_first) wave->last_poll = "";
  wave->block->pause(*wave, wave->repetition.end_state(is_first || has_written), wave->last_poll);
}

// One wave of each block waits for the others.
extern "C" void crosswave_grid_arrival(Wave* wave) {
  Block& block = *wave->block;
  Grid& grid = *block.grid;
  if (!grid.is_cooperative) {
    block.last_words = [](const Block& block) {
      die(block.describe() + " synchronises its grid, but the launch was not cooperative",
          is_hosted() ? "compile it with enable_cooperative_groups=True"
                      : "launch it with cudaLaunchCooperativeKernel");
    };
    block.abandon();
  }
  const uint64_t goal = align_up(++grid.barrier_arrivals, grid.block_count);
  for (uint64_t turn = 0; grid.barrier_arrivals < goal; turn++) {
    block.pause_alone(*wave, turn, "at a grid barrier");
  }
}

extern "C" void crosswave_grid_barrier(Wave* wave) {
  wave->block->barrier(*wave);
  const bool is_first_left = wave->previous->first_thread >= wave->first_thread;
  if (is_first_left) crosswave_grid_arrival(wave);
  wave->block->barrier(*wave);
}
