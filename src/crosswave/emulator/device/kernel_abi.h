// What compiled kernels and the runtime agree on. compiler/abi.py is the other side.
#pragma once

#include <cstddef>
#include <cstdint>

namespace crosswave {

constexpr size_t kWritableSharedBytes = 1 << 20;
constexpr uint32_t kSharedAperture = 0x10000, kPrivateAperture = 0x20000;

struct WaveContext {
  const void* arguments;
  const void* implicit_arguments;
  const void* dispatch_packet;
  void* module_data;
  char* shared_base;
  char* private_base;
  uint32_t block_index[3];
  uint32_t block_size[3];
  uint32_t block_threads;
  uint32_t first_thread;
  uint32_t private_bytes;
  uint32_t has_written;            // This and `last_poll` are noted for repetition.h.
  void **own_stack, **next_stack;  // Where this wave and the next keep their stack pointers.
  uint64_t grid_threads;
  uint64_t cache_bytes;  // More than the cores in use can keep.
  const char* last_poll;
  void *observed_launch, *observed_wave;  // The observer's own.
};
static_assert(offsetof(WaveContext, block_index) == 48);
static_assert(offsetof(WaveContext, last_poll) == 120);

struct KernelTraits {
  int64_t width;         // The threads that one call of the entry runs.
  int64_t shared_bytes;  // The static part. The dynamic part follows it.
  int64_t stack_bytes;
  int64_t switches_waves;
  int64_t waits_for_others;  // For other blocks, other kernels or the host.
  int64_t is_brief;          // It has no loops and calls nothing.
  // One bit for each 8 bytes of the arguments. The code is right only if no written pointer leads
  // to the same memory as another that is used.
  uint64_t written_pointers, used_pointers;
  int64_t flushes_subnormals;  // It is to run with the host's subnormals switched off.
  int64_t is_cuda;
};

struct KernelCode {
  void (*entry)(WaveContext*);
  KernelTraits traits;
};

enum class Stop : int32_t {
  kTrap,
  kUnreachable,
  kBadCall,
  kPartialWave,
  kUnknownInstruction,
  kWildJump
};

// The hidden arguments of code object versions 5 and 6. Source: LLVM's AMDGPU user guide.
struct ImplicitArguments {
  uint32_t block_count[3];
  uint16_t group_size[3];
  uint16_t remainder[3];
  uint8_t reserved[16];
  uint64_t global_offset[3];
  uint16_t grid_dimensions;
  uint8_t printf_buffer[14];
  void* hostcall;
  void* grid_sync;  // Not null in a cooperative launch.
  void* heap;
  uint8_t queue_services[16];
  uint32_t dynamic_shared_bytes;
  uint8_t unused[68];
  uint32_t private_aperture, shared_aperture;
  uint8_t rest[56];
};
static_assert(offsetof(ImplicitArguments, private_aperture) == 192);
static_assert(offsetof(ImplicitArguments, dynamic_shared_bytes) == 120);

// What AMD's device library needs for a barrier of the grid. Source: MGSyncInfo in AMD's runtime.
struct GridSync {
  void* other_grids;
  uint32_t grid_index, grid_count;
  uint64_t threads_before, threads_in_all;
  uint32_t counters[2];
  uint32_t block_count;
};

// Source: hsa_kernel_dispatch_packet_t in the HSA runtime specification.
struct DispatchPacket {
  uint16_t header;
  uint16_t dimensions;
  uint16_t group_size[4];
  uint32_t grid_size[3];
  uint32_t private_bytes;
  uint32_t shared_bytes;
  const char* descriptor;
  const void* arguments;
  uint64_t reserved;
  void* completion;
};
static_assert(sizeof(DispatchPacket) == 64);

}  // namespace crosswave
