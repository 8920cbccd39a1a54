// Buffer objects: the memory that the runtime allocates, maps to GPUs, and shares.
//
// A GPU's addresses are the process's own, so each buffer is plain memory at its GPU address.
#pragma once

#include <optional>
#include <shared_mutex>

#include "allocation.h"
#include "interface.h"

namespace crosswave::kfd {

// It follows a buffer's pages in its file, for whoever imports that.
struct Trailer {
  uint32_t gpu_id, flags, users_flags;
  char metadata[280];  // An amdgpu_bo_metadata, by which ROCm 7 tells a stale IPC handle.
};

// Requests give zero or an errno.
int allocate_memory(AllocateMemory& request);
int free_memory(uint64_t& handle);
int map_memory(MapMemory& request);
int unmap_memory(MapMemory& request);
int available_memory(AvailableMemory& request);
int export_file(ExportFile& request);
int describe_file(DescribeFile& request);
int import_file(ImportFile& request);
int export_handle(ExportHandle& request);
int import_handle(ImportHandle& request);

// For mmap. Null on failure.
char* map_buffer(uint64_t offset, char* address, size_t size);
char* address_of(uint64_t handle);
// The one that holds the address, or else the closest.
std::optional<Allocation> nearest_buffer(const void* address);

// Work that ends on its own shares this lock, so that no write is lost as a buffer moves to a file.
std::shared_mutex& moving_memory();

}  // namespace crosswave::kfd
