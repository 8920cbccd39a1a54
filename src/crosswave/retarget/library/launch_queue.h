// What kernels that launch kernels and the host's library agree on. Such a kernel, a parent, gets
// a Queue as one more argument. See launches.hip and cuda/libraries/mends/child_launches.h.
#pragma once

namespace cw_launches {

using Size = unsigned long;

// CUDA aligns a buffer of parameters to this.
constexpr Size kAlignment = 64;
constexpr unsigned kVersion = 1, kLimits = 5, kAttributes = 128;
constexpr int kNoAttribute = -0x7fffffff;

constexpr Size aligned(Size bytes) { return (bytes + kAlignment - 1) / kAlignment * kAlignment; }

struct Extent {
  unsigned x, y, z;
};

// The child's arguments follow it.
struct alignas(kAlignment) Record {
  enum Kind : unsigned { kInOrder, kTail, kParameterBuffer };

  unsigned bytes;  // With the arguments. Zero ends a queue that has overflowed.
  Kind kind;
  unsigned kernel;
  Extent grid, block;
  Size shared_bytes;
};

// The records follow it, and there is room for one more Record than `capacity` says.
struct alignas(kAlignment) Queue {
  Size used, capacity;
  int device, device_count, runtime_version, capability;
  Size limits[kLimits];
  int attributes[kAttributes];
};

// Places are counted in bytes from the start of the Table.
struct Kernel {
  unsigned name_at, offsets_at, parameter_count, argument_bytes, is_parent;
  unsigned most_threads, most_dynamic_bytes, shared_bytes, local_bytes, registers;  // The host's.
};

// The variable __cw_launch_table, which ../launch_table.py writes. A Kernel follows for each parent
// and each child. In device code, the address of the nth is n, counted from 1.
struct Table {
  unsigned version, bytes, count;
};

}  // namespace cw_launches
