// One running launch, as all the threads that work on it see it.
#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <string>

#include "allocation.h"
#include "kernel_abi.h"
#include "settings.h"

namespace crosswave {

using Sizes = std::array<uint32_t, 3>;

struct Dispatch {
  const Settings& gpu;
  int device;
  const std::string& kernel;
  const KernelCode& code;
  Sizes blocks, threads;
  size_t shared_bytes;  // The static part and the dynamic.
  int vgprs;
  bool is_cooperative;
};

// A front derives from it, and gives `context` the kernel's arguments and its module's data.
struct Grid : Dispatch {
  explicit Grid(const Dispatch& dispatch);

  // Returns when every block has ended, or the grid has failed.
  void run();
  // The next blocks in order: at most `most`, and none when the grid is done or has failed.
  std::pair<uint64_t, uint64_t> claim(uint64_t most);
  // True for the first failure, which is the one to report.
  bool fail() { return !has_failed.exchange(true); }

  // The user has been told why.
  virtual void stopped(Stop reason) = 0;
  virtual void faulted(const std::string& message, const void* address) = 0;
  virtual void interrupts() = 0;
  // For a message. A driver knows only the large blocks that the runtime divides.
  virtual std::optional<Allocation> nearest_allocation(const void*) const { return {}; }

  const uint64_t block_count;
  size_t occupied_bytes = shared_bytes;  // On a GPU, which has no gaps for the checkers.
  WaveContext context = {};  // The fields that all waves share, and the first block's index.
  std::atomic<bool> has_failed = false, is_shown = false;

  alignas(64) std::atomic<uint64_t> next_block = 0, ended_blocks = 0;
  alignas(64) std::atomic<uint64_t> barrier_arrivals = 0;

 protected:
  ~Grid() = default;
};

}  // namespace crosswave
