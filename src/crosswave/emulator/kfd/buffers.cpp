#include "buffers.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>

#include "access.h"
#include "loaded_code.h"
#include "memory_files.h"
#include "messages.h"
#include "process.h"
#include "ranges.h"
#include "support.h"

namespace crosswave::kfd {
namespace {

constexpr int kFreshPages = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;

struct Buffer : Allocation {
  bool is_charged() const { return flags & kVideoMemory && kind != Memory::kImported; }

  int file = -1;
  std::shared_ptr<Grants> access = nullptr;
};

struct Buffers : std::mutex {
  Buffer* find(uint64_t handle) {
    const auto found = all.find(handle);
    return found == all.end() ? nullptr : &found->second;
  }

  uint64_t add(Buffer buffer) {
    if (buffer.start && buffer.flags & kVideoMemory) {
      buffer.access = std::make_shared<Grants>(buffer.device, "cudaDeviceEnablePeerAccess");
      guard(buffer.start, buffer.size, buffer.access);
    }
    if (buffer.is_charged()) used[buffer.device] += buffer.size;
    all.emplace(++last_handle, buffer);
    return last_handle;
  }

  size_t free_bytes(int device) const { return gpu(device).memory_bytes - used[device]; }

  std::map<uint64_t, Buffer> all;
  uint64_t last_handle = 0;
  size_t used[kMostDevices] = {};
};

Buffers& buffers() { return of_process<Buffers>(); }

// Gives the buffer's file, or -1.
int shared_file(uint64_t handle, std::optional<uint32_t> users_flags = {}) {
  const std::scoped_lock lock(moving_memory(), buffers());
  Buffer* buffer = buffers().find(handle);
  if (!buffer) return -1;
  if (buffer->file < 0) {
    const auto turn = take_turn();  // Or its pages might be closed.
    buffer->file =
        buffer->start ? move_to_file(buffer->start, buffer->size) : make_file(buffer->size);
  }
  Trailer trailer = {kFirstGpuId + buffer->device, buffer->flags, 0, {}};
  const bool is_there = pread(buffer->file, &trailer, sizeof trailer, buffer->size) > 0;
  if (is_there && !users_flags) return buffer->file;
  trailer.users_flags = users_flags.value_or(0);
  return pwrite(buffer->file, &trailer, sizeof trailer, buffer->size) > 0 ? buffer->file : -1;
}

// The size is zero unless the file is a buffer's.
std::pair<size_t, Trailer> read_trailer(int file) {
  Trailer trailer = {};
  const off_t size = lseek(file, 0, SEEK_END) - sizeof trailer;
  const bool is_read = size % kPage == 0 && pread(file, &trailer, sizeof trailer, size) > 0;
  return {is_read && device_of(trailer.gpu_id) >= 0 ? size : 0, trailer};
}

// Takes the file over. Zero on failure.
uint64_t adopt_file(int file, char* address) {
  const auto [size, trailer] = read_trailer(file);
  if (!size || (address && !map_file(file, 0, size, address))) return close(file), 0;
  std::lock_guard<std::mutex> lock(buffers());
  const int device = device_of(trailer.gpu_id);
  return buffers().add({{address, size, Memory::kImported, device, trailer.flags}, file});
}

int set_access(MapMemory& request, int protection) {
  std::lock_guard<std::mutex> lock(buffers());
  const Buffer* buffer = buffers().find(request.handle);
  if (!buffer) return EINVAL;
  for (; request.done < request.count; request.done++) {
    const int device = device_of(request.gpu_ids[request.done]);
    if (device < 0) return EINVAL;
    if (buffer->access) buffer->access->of_device[device] = protection;
  }
  return 0;
}

}  // namespace

std::shared_mutex& moving_memory() {
  struct Moving : std::shared_mutex {};
  return of_process<Moving>();
}

int allocate_memory(AllocateMemory& request) {
  const auto [address, given_size, unused, pointer, gpu_id, flags] = request;
  const size_t size = align_up(given_size, kPage);
  const int device = device_of(gpu_id);
  if (device < 0 || !size) return EINVAL;
  if (flags & kUserPointer && reinterpret_cast<char*>(pointer) != address) {
    die("the emulated driver cannot give host memory a second address", "unset HSA_USE_SVM");
  }
  std::lock_guard<std::mutex> lock(buffers());
  if (flags & kVideoMemory && size > buffers().free_bytes(device)) return ENOMEM;
  if (address && !(flags & kUserPointer)) {
    if (mmap(address, size, PROT_READ | PROT_WRITE, kFreshPages, -1, 0) == MAP_FAILED) return errno;
    if (flags & kVideoMemory) madvise(address, size, MADV_HUGEPAGE);
  }
  request.handle = buffers().add({{address, size, Memory::kDevice, device, flags}});
  request.offset = request.handle * kPage;
  return 0;
}

int free_memory(uint64_t& handle) {
  std::unique_lock<std::mutex> lock(buffers());
  const auto entry = buffers().all.extract(handle);
  if (!entry) return EINVAL;
  const Buffer& buffer = entry.mapped();
  if (buffer.is_charged()) buffers().used[buffer.device] -= buffer.size;
  lock.unlock();
  if (buffer.file >= 0) close(buffer.file);
  if (!buffer.start) return 0;
  unguard(buffer.start);
  forget_range(buffer.start, buffer.size);
  forget_code(buffer.start, buffer.size);
  if (!(buffer.flags & kUserPointer))
    mmap(buffer.start, buffer.size, PROT_NONE, kFreshPages, -1, 0);
  return 0;
}

int map_memory(MapMemory& request) { return set_access(request, PROT_READ | PROT_WRITE); }
int unmap_memory(MapMemory& request) { return set_access(request, PROT_NONE); }

int available_memory(AvailableMemory& request) {
  const int device = device_of(request.gpu_id);
  if (device < 0) return EINVAL;
  std::lock_guard<std::mutex> lock(buffers());
  request.bytes = buffers().free_bytes(device);
  return 0;
}

int export_file(ExportFile& request) {
  const int command = request.flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD;
  return (request.file = fcntl(shared_file(request.handle), command, 0)) < 0 ? EINVAL : 0;
}

int describe_file(DescribeFile& request) {
  const auto [size, trailer] = read_trailer(request.file);
  request = {size, request.metadata, 0, trailer.gpu_id, trailer.flags, request.file};
  return size ? 0 : EINVAL;
}

int import_file(ImportFile& request) {
  request.handle = adopt_file(fcntl(request.file, F_DUPFD_CLOEXEC, 0), request.address);
  return request.handle ? 0 : EINVAL;
}

int export_handle(ExportHandle& request) {
  const int file = shared_file(request.handle, request.flags);
  const FileName name = FileName::of(file);
  static_assert(sizeof name == sizeof request.name);
  std::memcpy(request.name, &name, sizeof name);
  return file < 0 ? EINVAL : 0;
}

int import_handle(ImportHandle& request) {
  const int file = read_at<FileName>(request.name).open();
  request.flags = read_trailer(file).second.users_flags;
  request.handle = adopt_file(file, request.address);
  request.offset = request.handle * kPage;
  return request.handle ? 0 : EINVAL;
}

char* address_of(uint64_t handle) {
  std::lock_guard<std::mutex> lock(buffers());
  const Buffer* buffer = buffers().find(handle);
  return buffer ? buffer->start : nullptr;
}

char* map_buffer(uint64_t offset, char* address, size_t size) {
  if (address && address == address_of(offset / kPage)) return address;
  return map_file(shared_file(offset / kPage), 0, size, address);
}

std::optional<Allocation> nearest_buffer(const void* address) {
  std::lock_guard<std::mutex> lock(buffers());
  const auto distance = [&](const auto& entry) {
    return entry.second.start ? entry.second.distance_to(address) : PTRDIFF_MAX;
  };
  const auto found = std::ranges::min_element(buffers().all, {}, distance);
  return found == buffers().all.end() ? std::optional<Allocation>() : found->second;
}

}  // namespace crosswave::kfd
