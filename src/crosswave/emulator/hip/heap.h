// Every allocation that the devices know of.
//
// They lie far apart in one reserved range, so that a stray access faults and does not corrupt.
// Small ones share slabs, as on a GPU, since Linux limits the number of mappings.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "allocation.h"
#include "support.h"

namespace crosswave {

struct Grants;

class Heap {
 public:
  Heap();

  // Null when the device, or the host, has no room. Without `access`, the device's peers reach it.
  char* allocate(size_t size, Memory kind, int device, unsigned flags = 0,
                 std::shared_ptr<Grants> access = nullptr);
  // Notes memory that is someone else's. Fails if any of it is known already.
  bool adopt(const Allocation& allocation);
  void release(const void* start);
  // All but its variables, which AMD's runtime keeps as they are through a reset.
  void release_all(int device);

  std::optional<Allocation> find(const void* address);
  std::optional<Allocation> nearest(const void* address);
  // False for a range that starts in our memory and leaves its allocation.
  bool is_accessible(const void* address, size_t bytes);
  size_t free_bytes(int device);
  // For a device's memory that has no address yet. Fails when the device has no room.
  bool charge(int device, size_t bytes);
  void refund(int device, size_t bytes);

  // Puts the region around an address in a file. Gives the file, and the address's offset in it.
  std::pair<int, size_t> share(const void* address);
  bool is_shared(const void* address);

 private:
  bool in_range(const void* address) const;
  const Allocation* holder(const void* address) const;
  std::pair<size_t, size_t> region_of(const void* address) const;
  char* map_region(size_t size, const std::shared_ptr<Grants>& access);
  char* take_piece(size_t size, const std::shared_ptr<Grants>& access);

  std::recursive_mutex mutex_;
  char* range_;
  size_t cursor_ = 0, staggered_ = 0;
  std::map<size_t, size_t> regions_;  // From each one's offset in the range to its size.
  // By size, and by who may reach them, as that holds for a whole slab.
  std::map<std::pair<size_t, const Grants*>, std::vector<char*>> free_pieces_;
  std::map<size_t, int> files_;  // By the offset of the region in each.
  std::map<const char*, Allocation> allocations_;
  uint32_t last_id_ = 0;
  std::vector<size_t> used_;
};

inline Heap& heap() { return lasting<Heap>(); }

}  // namespace crosswave
