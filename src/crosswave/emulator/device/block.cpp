#include "block.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "support.h"

namespace crosswave {
namespace {

void link(Wave& first, Wave& second) {
  first.next = &second;
  first.next_stack = second.own_stack;
  second.previous = &first;
}

}  // namespace

Block::Block(Fiber& scheduler) : scheduler(scheduler) {
  // Kernels read shared memory at any 32-bit offset without a mask, as the GPU can.
  constexpr size_t kReach = (size_t(2) << 30) + (1 << 20);
  shared = Mapping(2 * kReach, PROT_READ, kReach, kWritableSharedBytes);
  // A masked access is slow if its idle lanes reach a page that was never touched.
  [[maybe_unused]] const char before = static_cast<volatile char*>(shared.begin())[-1];
}

void Block::assign(Grid& new_grid) {
  grid = &new_grid;
  last_words = nullptr;
  shared.begin()[std::min(align_up(grid->shared_bytes, kPage), kWritableSharedBytes - 1)] = 0;
  const KernelTraits& traits = grid->code.traits;
  wave_count = traits.switches_waves ? divide_up(grid->context.block_threads, traits.width) : 1;
  if (waves.size() < wave_count) waves.resize(wave_count);
  for (size_t index = 0; index < wave_count; index++) {
    Wave& wave = waves[index];
    wave.fiber.reserve(traits.stack_bytes);
    static_cast<WaveContext&>(wave) = grid->context;
    wave.shared_base = shared.begin();
    wave.private_base = wave.fiber.stack().begin();
    wave.private_bytes = wave.fiber.stack().size();
    wave.first_thread = index * traits.width;
    wave.own_stack = wave.fiber.saved_stack_pointer();
    wave.block = this;
    wave.frame_bytes = 0;
    wave.fiber.restart(traits.switches_waves ? run_wave : run_without_switching, &wave);
  }
  resume_at_ = nullptr;
}

void Block::start(uint64_t first, uint64_t end) {
  const auto [x, y, z] = grid->blocks;
  index_[0] = first % x;
  index_[1] = first / x % y;
  index_[2] = first / x / y;
  blocks_left_ = block_count = end - first;
  begin_block();
  resume_at_ = &waves[0];
}

void Block::begin_block() {
  live_ = wave_count;
  arrived_ = 0;
  Wave* previous = &waves[wave_count - 1];
  for (auto wave = waves.begin(), end = wave + wave_count; wave != end; ++wave) {
    give_index(*wave);
    link(*previous, *wave);
    previous = &*wave;
  }
}

void Block::give_index(Wave& wave) const {
  for (int axis = 0; axis < 3; axis++) {
    wave.block_index[axis] = grid->context.block_index[axis] + index_[axis];
  }
}

void Block::step_index() {
  if (++index_[0] < grid->blocks[0]) return;
  index_[0] = 0;
  if (++index_[1] < grid->blocks[1]) return;
  index_[1] = 0;
  index_[2]++;
}

void Block::run_wave(void* argument) {
  for (Wave& wave = *static_cast<Wave*>(argument);; wave.block->end_wave(wave)) {
    wave.block->grid->code.entry(&wave);
  }
}

void Block::run_without_switching(void* argument) {
  Wave& wave = *static_cast<Wave*>(argument);
  Block& block = *wave.block;
  const Grid& grid = *block.grid;
  // Neighbouring blocks usually cover neighbouring memory, which the host reads best in order.
  constexpr uint32_t kRowsAtOnce = 8;
  const bool goes_by_rows = grid.code.traits.is_brief && !grid.shared_bytes;
  const uint32_t row = goes_by_rows
                           ? align_up(kRowsAtOnce * wave.block_size[0], grid.code.traits.width)
                           : wave.block_threads;
  for (;; wave.fiber.switch_to(block.scheduler)) {
    while (block.blocks_left_) {
      const uint64_t in_line = grid.blocks[0] - block.index_[0];
      const uint32_t count = std::min(block.blocks_left_, in_line);
      block.run_line(wave, count, row);
      block.blocks_left_ -= count;
      block.step_index();
    }
    block.resume_at_ = nullptr;
  }
}

void Block::run_line(Wave& wave, uint32_t count, uint32_t row) {
  const auto entry = grid->code.entry;
  const uint32_t width = grid->code.traits.width, left = index_[0];
  const uint32_t origin = grid->context.block_index[0];
  give_index(wave);
  for (uint32_t start = 0; start < wave.block_threads; start += row) {
    const uint32_t end = std::min(start + row, wave.block_threads);
    for (uint32_t x = left; x < left + count; x++) {
      wave.block_index[0] = origin + (index_[0] = x);
      for (uint32_t first = start; first < end; first += width) {
        wave.first_thread = first;
        entry(&wave);
      }
    }
  }
}

// Returns when the wave is to run again, as part of a later block.
void Block::end_wave(Wave& wave) {
  Fiber* next = &wave.next->fiber;
  if (--live_) {
    link(*wave.previous, *wave.next);
    release_if_all_arrived();  // A barrier does not wait for waves that have ended.
  } else if (--blocks_left_) {
    step_index();
    begin_block();
    next = &waves[0].fiber;
  } else {
    resume_at_ = nullptr;
    next = &scheduler;
  }
  if (next != &wave.fiber) wave.fiber.switch_to(*next);
}

void Block::release_if_all_arrived() {
  if (arrived_ < live_) return;
  arrived_ = 0;
  generation_++;
}

void Block::barrier(Wave& wave) {
  const size_t generation = generation_;
  arrived_++;
  release_if_all_arrived();
  if (live_ == 1) return;
  do {
    wave.fiber.switch_to(wave.next->fiber);
  } while (generation_ == generation);
}

void Block::leave(Wave& wave, Wave* next, uint64_t turns, const char* where) {
  idle_turns = turns;
  place = where;
  resume_at_ = next;
  wave.fiber.switch_to(scheduler);
}

void Block::pause(Wave& wave, uint64_t turns, const char* where) {
  leave(wave, wave.next, turns, where);
}

void Block::pause_alone(Wave& wave, uint64_t turns, const char* where) {
  leave(wave, &wave, turns, where);
}

void Block::abandon() {
  resume_at_ = nullptr;
  Fiber().switch_to(scheduler);
  std::abort();  // The next launch restarts the fiber.
}

std::string Block::describe() const {
  const uint32_t* first = grid->context.block_index;
  return format("kernel %s, block (%u, %u, %u)", demangle(grid->kernel).c_str(),
                first[0] + index_[0], first[1] + index_[1], first[2] + index_[2]);
}

}  // namespace crosswave

extern "C" void crosswave_barrier(crosswave::Wave* wave) { wave->block->barrier(*wave); }
extern "C" void crosswave_interrupt(crosswave::Wave* wave) { wave->block->grid->interrupts(); }
