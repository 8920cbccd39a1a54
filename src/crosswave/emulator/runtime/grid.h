// One running launch, as all the threads that work on it see it.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "kernel.h"
#include "operation.h"

namespace crosswave {

struct Grid {
  Grid(const Launch& launch, const KernelCode& code, int device, char* module_data);

  // The next blocks in order: at most `most`, and none when the grid is done or has failed.
  std::pair<uint64_t, uint64_t> claim(uint64_t most);
  // True for the first failure, which is the one to report.
  bool fail(hipError_t error);

  const Launch& launch;
  const KernelCode& code;
  const int device;
  const uint64_t block_count;
  ImplicitArguments implicit = {};
  DispatchPacket packet = {};
  GridSync sync = {};
  std::vector<char> segment;  // Machine code has all its arguments in one piece.
  WaveContext context = {};   // The fields that all waves share.
  std::atomic<bool> has_failed = false, is_shown = false;

  alignas(64) std::atomic<uint64_t> next_block = 0, ended_blocks = 0;
  alignas(64) std::atomic<uint64_t> barrier_arrivals = 0;
};

void run_grid(const Launch& launch, const KernelCode& code, int device, char* module_data);

}  // namespace crosswave
