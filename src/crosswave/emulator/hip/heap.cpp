#include "heap.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "device.h"
#include "errors.h"
#include "memory_files.h"
#include "observer.h"
#include "settings.h"

namespace crosswave {
namespace {

constexpr size_t kHeapRange = size_t(8) << 40;
constexpr size_t kHugePage = 2 << 20;
constexpr size_t kShortestStaggered = 4 * kHugePage;
constexpr size_t kRegionGap = 64 << 20;
constexpr size_t kSmallestPiece = 512, kLargestPiece = 256 << 10;
constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

size_t room_for(size_t size) {
  if (size > kLargestPiece) return align_up(size, kPage);
  return std::max(kSmallestPiece, std::bit_ceil(size));
}

bool has_own_region(size_t size) { return size > kLargestPiece || observer; }

bool is_on_device(Memory kind) { return kind == Memory::kDevice || kind == Memory::kVariables; }
bool is_adopted(Memory kind) { return kind == Memory::kRegistered || kind == Memory::kImported; }

}  // namespace

Heap::Heap() : used_(kMostDevices) {
  void* range = mmap(nullptr, kHeapRange + kHugePage, PROT_NONE, kAnonymous, -1, 0);
  if (range == MAP_FAILED) {
    die("cannot reserve address space for device memory",
        "lift the limit with ulimit -v unlimited");
  }
  range_ = reinterpret_cast<char*>(align_up(reinterpret_cast<size_t>(range), kHugePage));
  // Linux limits the number of mappings, and joins closed neighbours only if they have the same
  // flags and stem from one that had been written. An observer closes many.
  madvise(range_, kHeapRange, MADV_NOHUGEPAGE);
  if (mprotect(range_, kPage, PROT_READ | PROT_WRITE) == 0) *range_ = 0;
  mprotect(range_, kPage, PROT_NONE);
}

char* Heap::map_region(size_t size, const std::shared_ptr<Grants>& access) {
  const bool fills_large_pages = size > kLargestPiece;
  // Arrays that start at the same place in a large page fight over the host's caches. The pages
  // before the start stay closed, so the first large page is lost, which only a long one can spare.
  const size_t lead = size >= kShortestStaggered ? staggered_++ * 5 % 32 * kPage : 0;
  // GPUs map memory in large pages, and programs that read a little past an end rely on that.
  size = align_up(lead + size + kPage, kHugePage);
  size_t start = cursor_ + kRegionGap;
  for (bool wrapped = false;;) {
    if (start + size + kRegionGap > kHeapRange) {
      if (std::exchange(wrapped, true)) return nullptr;
      start = kRegionGap;
    }
    auto after = regions_.lower_bound(start + size + kRegionGap);
    if (after == regions_.begin()) break;
    const size_t taken_until = std::prev(after)->first + std::prev(after)->second + kRegionGap;
    if (taken_until <= start) break;
    start = taken_until;
  }
  start += lead, size -= lead;
  if (mprotect(range_ + start, size, PROT_READ | PROT_WRITE) != 0) return nullptr;
  if (fills_large_pages) madvise(range_ + start, size, MADV_HUGEPAGE);
  if (access) guard(range_ + start, size, access);
  regions_[start] = size;
  cursor_ = start + size;
  return range_ + start;
}

char* Heap::take_piece(size_t size, const std::shared_ptr<Grants>& access) {
  std::vector<char*>& pieces = free_pieces_[{size, access.get()}];
  if (pieces.empty()) {
    // With a gap, a pointer to the end of one piece is not the start of the next.
    const size_t stride = size + kSmallestPiece, count = (kHugePage - kPage) / stride;
    char* slab = map_region(count * stride, access);
    if (!slab) return nullptr;
    for (size_t index = count; index--;) pieces.push_back(slab + index * stride);
  }
  char* piece = pieces.back();
  pieces.pop_back();
  return piece;
}

char* Heap::allocate(size_t size, Memory kind, int device, unsigned flags,
                     std::shared_ptr<Grants> access) {
  std::lock_guard lock(mutex_);
  if (size > (is_on_device(kind) ? free_bytes(device) : kHeapRange / 8)) return nullptr;
  if (!access && is_on_device(kind)) access = device_state(device).access;
  if (!has_peers()) access = nullptr;
  char* start =
      has_own_region(size) ? map_region(size, access) : take_piece(room_for(size), access);
  if (!start) return nullptr;
  allocations_[start] = {start, size, kind, device, flags, ++last_id_};
  if (is_on_device(kind)) used_[device] += room_for(size);
  if (observer) observer->allocated(allocations_[start]);
  return start;
}

bool Heap::adopt(const Allocation& allocation) {
  std::lock_guard lock(mutex_);
  auto next = allocations_.lower_bound(allocation.start);
  const bool overlaps_next = next != allocations_.end() && allocation.holds(next->first, 1);
  if (overlaps_next || holder(allocation.start)) return false;
  (allocations_[allocation.start] = allocation).id = ++last_id_;
  if (observer) observer->allocated(allocation);
  return true;
}

void Heap::release(const void* address) {
  std::lock_guard lock(mutex_);
  auto entry = allocations_.extract(static_cast<const char*>(address));
  if (entry && observer) observer->released(address, entry.mapped().size);
  if (!entry || is_adopted(entry.mapped().kind)) return;
  const auto [start, size, kind, device, flags, id] = entry.mapped();
  if (is_on_device(kind)) used_[device] -= room_for(size);
  if (!has_own_region(size)) {
    free_pieces_[{room_for(size), access_to(start).get()}].push_back(start);
  } else {
    if (const auto file = files_.extract(start - range_)) close(file.mapped());
    const size_t mapped = regions_.extract(start - range_).mapped();
    unguard(start);
    mmap(start, mapped, PROT_NONE, kAnonymous | MAP_FIXED, -1, 0);
    madvise(start, mapped, MADV_NOHUGEPAGE);
  }
}

void Heap::release_all(int device) {
  std::lock_guard lock(mutex_);
  if (observer) observer->resets(device);
  for (const auto& [start, allocation] : std::map(allocations_)) {
    if (allocation.device == device && allocation.kind != Memory::kVariables) release(start);
  }
}

bool Heap::in_range(const void* address) const {
  return size_t(static_cast<const char*>(address) - range_) < kHeapRange;
}

const Allocation* Heap::holder(const void* address) const {
  auto after = allocations_.upper_bound(static_cast<const char*>(address));
  if (after == allocations_.begin()) return nullptr;
  const Allocation& before = std::prev(after)->second;
  return before.holds(address, 1) ? &before : nullptr;
}

std::optional<Allocation> Heap::find(const void* address) {
  std::lock_guard lock(mutex_);
  const Allocation* allocation = holder(address);
  return allocation ? std::optional(*allocation) : std::nullopt;
}

std::optional<Allocation> Heap::nearest(const void* address) {
  std::lock_guard lock(mutex_);
  if (!in_range(address) || allocations_.empty()) return std::nullopt;
  const auto distance = [&](const auto& entry) { return entry.second.distance_to(address); };
  return std::ranges::min_element(allocations_, {}, distance)->second;
}

bool Heap::is_accessible(const void* address, size_t bytes) {
  std::lock_guard lock(mutex_);
  if (!in_range(address)) return reinterpret_cast<size_t>(address) >= kPage;
  const Allocation* allocation = holder(address);
  return allocation && allocation->holds(address, bytes);
}

std::pair<size_t, size_t> Heap::region_of(const void* address) const {
  return *std::prev(regions_.upper_bound(static_cast<const char*>(address) - range_));
}

bool Heap::is_shared(const void* address) {
  std::lock_guard lock(mutex_);
  return files_.contains(region_of(address).first);
}

std::pair<int, size_t> Heap::share(const void* address) {
  std::lock_guard lock(mutex_);
  if (observer) observer->exported(address);
  const auto [start, size] = region_of(address);
  const int file = is_shared(address) ? files_[start] : move_to_file(range_ + start, size);
  if (file >= 0) files_[start] = file;
  return {file, static_cast<const char*>(address) - (range_ + start)};
}

bool Heap::charge(int device, size_t bytes) {
  std::lock_guard lock(mutex_);
  if (bytes > free_bytes(device)) return false;
  used_[device] += bytes;
  return true;
}

void Heap::refund(int device, size_t bytes) {
  std::lock_guard lock(mutex_);
  used_[device] -= bytes;
}

size_t Heap::free_bytes(int device) {
  std::lock_guard lock(mutex_);
  return gpu(device).memory_bytes - std::min(used_[device], gpu(device).memory_bytes);
}

}  // namespace crosswave
