// The requests of Linux's compute driver for AMD GPUs, at version 1.17.
// Source: the kernel's uapi/linux/kfd_ioctl.h, and AMD's copy of it for the two IPC requests.
#pragma once

#include <cstdint>

#include "settings.h"

namespace crosswave::kfd {

// topology.py gives the same numbers.
constexpr uint32_t kFirstGpuId = 4096, kFirstRenderNode = 224;

// Negative for no device.
inline int device_of(uint32_t gpu_id) {
  return gpu_id - kFirstGpuId < uint32_t(device_count()) ? int(gpu_id - kFirstGpuId) : -1;
}

enum MemoryFlag : uint32_t {
  kVideoMemory = 1,
  kSystemMemory = 2,
  kUserPointer = 4,
  kDoorbellPage = 8,
};

struct AllocateMemory {
  char* address;
  uint64_t size, handle, offset;
  uint32_t gpu_id, flags;
};

struct MapMemory {
  uint64_t handle;
  const uint32_t* gpu_ids;
  uint32_t count, done;
};

struct AvailableMemory {
  uint64_t bytes;
  uint32_t gpu_id;
};

struct ExportFile {
  uint64_t handle;
  uint32_t flags;
  int file;
};

struct DescribeFile {
  uint64_t size, metadata;
  uint32_t metadata_size, gpu_id, flags;
  int file;
};

struct ImportFile {
  char* address;
  uint64_t handle;
  uint32_t gpu_id;
  int file;
};

struct ExportHandle {
  uint64_t handle;
  uint32_t name[4], gpu_id, flags;
};

struct ImportHandle {
  uint64_t handle;
  char* address;
  uint64_t offset;
  uint32_t name[4], gpu_id, flags;
};

struct RangeAttributes {
  struct Attribute {
    uint32_t type, value;
  };

  uint64_t start, size;
  uint32_t is_query, count;
  Attribute attributes[1];
};

struct CreateEvent {
  uint64_t page;
  uint32_t trigger, type, resets_itself, node, id, slot;
};

struct EventData {
  struct MemoryFault {
    uint32_t is_absent, is_read_only, is_not_code, is_imprecise;
    const void* address;
    uint32_t gpu_id, error_type;
  };

  union {
    MemoryFault fault;
    uint64_t age;
  };
  uint64_t extension;
  uint32_t id;
};
static_assert(sizeof(EventData) == 48);

struct WaitForEvents {
  EventData* events;
  uint32_t count, needs_all, milliseconds, has_timed_out;
};

// Where the runtime wants to hear of a queue's errors. It starts the area for saved waves.
struct SaveAreaHeader {
  uint32_t unused[6];
  uint64_t* errors;
  uint32_t event;
};

struct CreateQueue {
  char* ring;
  uint64_t *write_pointer, *read_pointer, doorbell;
  uint32_t ring_bytes, gpu_id, type, percentage, priority, id;
  uint64_t unused[2];
  const SaveAreaHeader* save_area;
};

struct UpdateQueue {
  char* ring;
  uint32_t id, ring_bytes, percentage, priority;
};

// Bit n - 1 of a queue's errors.
enum class Exception {
  kAbort = 1,
  kIllegalInstruction = 4,
  kBadDimensions = 16,
  kTooMuchSharedMemory = 17,
  kBadCode = 18,
  kBadPacket = 20,
  kBadBlock = 21,
  kBadVendorPacket = 23,
};

}  // namespace crosswave::kfd
