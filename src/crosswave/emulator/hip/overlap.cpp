#include "overlap.h"

#include <bit>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "heap.h"

namespace crosswave {
namespace {

constexpr ptrdiff_t kSlabBytes = 2 << 20;

struct Pointer {
  const char *address, *allocation;
  bool is_written;
};

// A pointer that was moved off its own small allocation may lie inside a neighbour.
bool are_apart(const Pointer& a, const Pointer& b) {
  const bool are_starts = a.address == a.allocation && b.address == b.allocation;
  return a.allocation != b.allocation &&
         (are_starts || std::abs(a.allocation - b.allocation) > kSlabBytes);
}

}  // namespace

bool arguments_may_overlap(const KernelTraits& traits, const char* arguments) {
  std::vector<Pointer> earlier;
  for (uint64_t left = traits.used_pointers; left; left &= left - 1) {
    const int word = std::countr_zero(left);
    const char* address;
    memcpy(&address, arguments + word * sizeof address, sizeof address);
    if (!address) continue;
    // The kernel may also reach a variable by its name.
    const auto allocation = heap().find(address);
    if (!allocation || allocation->kind == Memory::kVariables) return true;
    const Pointer pointer = {address, allocation->start, bool(traits.written_pointers >> word & 1)};
    for (const Pointer& other : earlier) {
      if ((pointer.is_written || other.is_written) && !are_apart(pointer, other)) return true;
    }
    earlier.push_back(pointer);
  }
  return false;
}

}  // namespace crosswave
