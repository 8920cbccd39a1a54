// The few functions of libdrm that ROCr calls, for the name of a GPU and for virtual memory.
#pragma once

#include <cstddef>
#include <cstdint>

namespace crosswave::kfd {

constexpr uint64_t kObjectOffsets = uint64_t(1) << 59;
// For mmap. Null on failure.
char* map_object(uint64_t offset, char* address, size_t size, int protection);

}  // namespace crosswave::kfd
