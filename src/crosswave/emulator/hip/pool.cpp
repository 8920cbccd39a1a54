#include "pool.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <set>
#include <span>

#include "capture.h"
#include "device.h"
#include "graph_memory.h"
#include "heap.h"
#include "ipc.h"
#include "memory_files.h"
#include "observer.h"

namespace crosswave {
namespace {

struct Pool {
  explicit Pool(const hipMemPoolProps& properties)
      : properties(properties),
        access(std::make_shared<Grants>(device(), "cudaMemPoolSetAccess")) {}

  hipMemPoolProps properties;
  uint64_t release_threshold = 0;
  int reuse_policies[3] = {1, 1, 1};
  Gauge used = {}, reserved = {};
  std::multimap<size_t, void*> idle = {};  // By size.
  std::shared_ptr<Grants> access;
  ino_t shared_as = 0;  // The inode of the file that stands for it in other processes.
  std::shared_ptr<int> file = {};
  bool is_imported = false;

  int device() const { return properties.location.id; }
  void forget_memory() {
    used = reserved = {};
    idle.clear();
  }
};

struct PoolBlock {
  std::shared_ptr<Pool> pool;
  size_t size;
  bool is_given_out;
};

struct Pools {
  std::mutex mutex;
  std::map<const void*, PoolBlock> blocks;
  std::set<const void*> imported;
  std::map<int, std::shared_ptr<Pool>> defaults, chosen;  // By device.
};

Pools& pools() { return lasting<Pools>(); }

hipMemPool_t pool_handle(Pool* pool) { return reinterpret_cast<hipMemPool_t>(pool); }

std::shared_ptr<Pool> plain_pool(int device) {
  hipMemPoolProps properties = {};
  properties.allocType = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, device};
  return std::make_shared<Pool>(properties);
}

std::shared_ptr<Pool> default_pool(int device) {
  std::shared_ptr<Pool>& pool = pools().defaults[device];
  if (!pool) handles<Pool>().add(pool = plain_pool(device));
  return pool;
}

std::shared_ptr<Pool> current_pool(int device) {
  std::lock_guard lock(pools().mutex);
  return pools().chosen[device] ? pools().chosen[device] : default_pool(device);
}

void trim(Pool& pool, size_t kept_bytes) {
  while (pool.reserved.now > kept_bytes && !pool.idle.empty()) {
    const auto largest = pool.idle.extract(std::prev(pool.idle.end()));
    pool.reserved.now -= largest.key();
    pools().blocks.erase(largest.mapped());
    heap().release(largest.mapped());
  }
}

// Only a block of the very size is used again, so that an overrun is still caught.
void* take_block(const std::shared_ptr<Pool>& pool, size_t size) {
  std::lock_guard lock(pools().mutex);
  const size_t limit = pool->properties.maxSize;
  if (limit && size > limit - pool->used.now) return nullptr;
  const auto reused = pool->idle.extract(size);
  const auto allocate = [&] {
    return heap().allocate(size, Memory::kDevice, pool->device(), 0, pool->access);
  };
  void* block = reused ? reused.mapped() : allocate();
  if (!block) {
    trim(*pool, 0);
    if (!(block = allocate())) return nullptr;
  }
  if (reused && observer) observer->allocated(*heap().find(block));
  if (!reused) pool->reserved.add(size);
  pool->used.add(size);
  pools().blocks[block] = {pool, size, true};
  return block;
}

void return_block(void* pointer) {
  std::lock_guard lock(pools().mutex);
  const auto found = pools().blocks.find(pointer);
  if (found == pools().blocks.end()) return heap().release(pointer);
  const PoolBlock block = found->second;
  if (observer) observer->released(pointer, block.size);
  block.pool->idle.emplace(block.size, pointer);
  trim(*block.pool, block.pool->release_threshold);
}

// Memory from hipMalloc may be freed in stream order too.
bool mark_freed(const void* pointer) {
  std::lock_guard lock(pools().mutex);
  if (const auto found = pools().blocks.find(pointer); found != pools().blocks.end()) {
    if (!std::exchange(found->second.is_given_out, false)) return false;
    found->second.pool->used.now -= found->second.size;
    return true;
  }
  const auto plain = heap().find(pointer);
  return plain && plain->start == pointer && plain->kind == Memory::kDevice;
}

hipError_t allocate_in_order(void** pointer, size_t size, const std::shared_ptr<Pool>& pool,
                             hipStream_t stream) {
  if (!pointer || !pool || pool->is_imported) return fail(hipErrorInvalidValue);
  if (!find_stream(stream)) return fail(hipErrorInvalidHandle);
  *pointer = nullptr;
  if (kernel_error() || !size) return device_status();
  if (!is_capturing(stream)) {
    return fail((*pointer = take_block(pool, size)) ? hipSuccess : hipErrorOutOfMemory);
  }
  std::vector<hipMemAccessDesc> peers;
  for (int device = 0; device < device_count(); device++) {
    const auto flags = hipMemAccessFlags(pool->access->of_device[device].load());
    if (flags && device != pool->device())
      peers.push_back({{hipMemLocationTypeDevice, device}, flags});
  }
  hipMemAllocNodeParams parameters = {pool->properties, peers.data(), peers.size(), size, nullptr};
  UseMemory use;
  if (hipError_t error = reserve_graph_memory(&use, &parameters)) return error;
  if (hipError_t error = submit(stream, use)) return error;
  return answer(pointer, parameters.dptr);
}

hipError_t with_pool(hipMemPool_t handle, auto use) {
  const auto pool = handles<Pool>().find(handle);
  std::lock_guard lock(pools().mutex);
  return pool ? use(*pool) : fail(hipErrorInvalidValue);
}

// An IPC handle leaves its last bytes free, and there an exported pointer names its pool.
constexpr size_t kPoolNameOffset = sizeof(hipMemPoolPtrExportData) - sizeof(ino_t);

ino_t inode_of(int file) {
  struct stat status;
  return fstat(file, &status) == 0 ? status.st_ino : 0;
}

bool forget_imported(const void* pointer) {
  std::lock_guard lock(pools().mutex);
  return pools().imported.erase(pointer);
}

bool names_device(const hipMemLocation& location) {
  return location.type == hipMemLocationTypeDevice && is_device(location.id);
}

}  // namespace

hipError_t Gauge::reset_high(const void* value) {
  if (!value || *static_cast<const uint64_t*>(value)) return fail(hipErrorInvalidValue);
  return answer(&high, now);
}

hipError_t check_pool_properties(const hipMemPoolProps& properties) {
  if (properties.allocType != hipMemAllocationTypePinned || !names_device(properties.location)) {
    return fail(hipErrorInvalidValue);
  }
  const bool is_for_linux = properties.handleTypes <= hipMemHandleTypePosixFileDescriptor;
  return fail(is_for_linux ? hipSuccess : hipErrorNotSupported);
}

hipError_t check_access(const hipMemAccessDesc* access, size_t count) {
  if (count && !access) return fail(hipErrorInvalidValue);
  for (const auto [location, flags] : std::span(access, count)) {
    if (!names_device(location)) return fail(hipErrorInvalidDevice);
    if (unsigned(flags) > hipMemAccessFlagsProtRead && flags != hipMemAccessFlagsProtReadWrite) {
      return fail(hipErrorInvalidValue);
    }
  }
  return hipSuccess;
}

void grant(Grants& grants, const hipMemAccessDesc* access, size_t count) {
  static_assert(hipMemAccessFlagsProtRead == PROT_READ &&
                hipMemAccessFlagsProtReadWrite == (PROT_READ | PROT_WRITE));
  for (const auto [place, flags] : std::span(access, count)) grants.of_device[place.id] = flags;
}

bool takes_from_owner(const hipMemAccessDesc* access, size_t count, int owner) {
  return std::any_of(access, access + count, [=](const hipMemAccessDesc& one) {
    return one.location.id == owner && one.flags != hipMemAccessFlagsProtReadWrite;
  });
}

bool is_stream_ordered(const void* pointer) {
  if (is_graph_memory(pointer)) return true;
  std::lock_guard lock(pools().mutex);
  return pools().blocks.contains(pointer) || pools().imported.contains(pointer);
}

hipError_t free_in_order(Stream* stream, void* pointer) {
  if (is_graph_memory(pointer)) return free_graph_memory(pointer, stream);
  if (forget_imported(pointer)) return hipIpcCloseMemHandle(pointer);
  if (!mark_freed(pointer)) {
    if (observer) observer->refused_free(pointer);
    return fail(hipErrorInvalidValue);
  }
  if (stream) stream->enqueue([pointer] { return_block(pointer); }, Timing::kEndsAlone);
  if (!stream) return_block(pointer);
  return hipSuccess;
}

void forget_pooled_memory(int device) {
  forget_graph_memory(device);
  std::lock_guard lock(pools().mutex);
  std::erase_if(pools().blocks, [&](auto& entry) {
    Pool& pool = *entry.second.pool;
    if (pool.device() == device) pool.forget_memory();
    return pool.device() == device;
  });
  pools().chosen.erase(device);
}

}  // namespace crosswave

using namespace crosswave;

hipError_t hipMallocAsync(void** pointer, size_t size, hipStream_t handle) {
  const auto stream = find_stream(handle);
  if (!stream) return fail(hipErrorInvalidHandle);
  return allocate_in_order(pointer, size, current_pool(stream->device), handle);
}

hipError_t hipMallocFromPoolAsync(void** pointer, size_t size, hipMemPool_t pool,
                                  hipStream_t stream) {
  return allocate_in_order(pointer, size, handles<Pool>().find(pool), stream);
}

hipError_t hipFreeAsync(void* pointer, hipStream_t stream) {
  if (!pointer) return fail(kIsHip6 ? hipErrorInvalidValue : hipSuccess);
  if (is_capturing(stream) && !is_graph_memory(pointer)) return fail(hipErrorInvalidValue);
  return submit(stream, FreeMemory{pointer});
}

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t* pool, int device) {
  if (!is_device(device)) return fail(hipErrorInvalidDevice);
  std::lock_guard lock(pools().mutex);
  return answer(pool, pool_handle(default_pool(device).get()));
}

hipError_t hipDeviceGetMemPool(hipMemPool_t* pool, int device) {
  if (!is_device(device)) return fail(hipErrorInvalidDevice);
  return answer(pool, pool_handle(current_pool(device).get()));
}

hipError_t hipDeviceSetMemPool(int device, hipMemPool_t handle) {
  const auto pool = handles<Pool>().find(handle);
  if (!pool || pool->device() != device) return fail(hipErrorInvalidValue);
  std::lock_guard lock(pools().mutex);
  return answer(&pools().chosen[device], pool);
}

hipError_t hipMemPoolCreate(hipMemPool_t* pool, const hipMemPoolProps* properties) {
  if (!pool || !properties) return fail(hipErrorInvalidValue);
  if (hipError_t error = check_pool_properties(*properties)) return error;
  const auto made = std::make_shared<Pool>(*properties);
  if (properties->handleTypes) {
    made->file.reset(new int(make_file(0)), [](int* file) { close(*file), delete file; });
    made->shared_as = inode_of(*made->file);
  }
  return answer(pool, pool_handle(handles<Pool>().add(made)));
}

// Blocks that are still given out keep the pool until they come back.
hipError_t hipMemPoolDestroy(hipMemPool_t handle) {
  return with_pool(handle, [&](Pool& pool) {
    if (&pool == default_pool(pool.device()).get()) return fail(hipErrorInvalidValue);
    if (&pool == pools().chosen[pool.device()].get()) pools().chosen.erase(pool.device());
    trim(pool, pool.release_threshold = 0);
    handles<Pool>().remove(handle);
    return hipSuccess;
  });
}

hipError_t hipMemPoolTrimTo(hipMemPool_t handle, size_t kept_bytes) {
  return with_pool(handle, [&](Pool& pool) {
    trim(pool, kept_bytes);
    return hipSuccess;
  });
}

hipError_t hipMemPoolGetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute, void* value) {
  return with_pool(handle, [&](Pool& pool) {
    const uint64_t sizes[] = {pool.release_threshold, pool.reserved.now, pool.reserved.high,
                              pool.used.now, pool.used.high};
    const unsigned policy = attribute - hipMemPoolReuseFollowEventDependencies;
    const unsigned size = attribute - hipMemPoolAttrReleaseThreshold;
    if (size < std::size(sizes)) return answer(static_cast<uint64_t*>(value), sizes[size]);
    if (policy >= std::size(pool.reuse_policies)) return fail(hipErrorInvalidValue);
    return answer(static_cast<int*>(value), pool.reuse_policies[policy]);
  });
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute, void* value) {
  if (!value) return fail(hipErrorInvalidValue);
  return with_pool(handle, [&](Pool& pool) {
    if (attribute == hipMemPoolAttrReservedMemHigh) return pool.reserved.reset_high(value);
    if (attribute == hipMemPoolAttrUsedMemHigh) return pool.used.reset_high(value);
    if (attribute == hipMemPoolAttrReleaseThreshold) {
      return answer(&pool.release_threshold, *static_cast<uint64_t*>(value));
    }
    const unsigned policy = attribute - hipMemPoolReuseFollowEventDependencies;
    if (policy >= std::size(pool.reuse_policies)) return fail(hipErrorInvalidValue);
    return answer(&pool.reuse_policies[policy], *static_cast<int*>(value));
  });
}

hipError_t hipMemPoolSetAccess(hipMemPool_t handle, const hipMemAccessDesc* access, size_t count) {
  if (hipError_t error = check_access(access, count)) return error;
  return with_pool(handle, [&](Pool& pool) {
    if (takes_from_owner(access, count, pool.device())) return fail(hipErrorInvalidValue);
    grant(*pool.access, access, count);
    return hipSuccess;
  });
}

hipError_t hipMemPoolGetAccess(hipMemAccessFlags* flags, hipMemPool_t handle,
                               hipMemLocation* location) {
  if (!location || !names_device(*location)) return fail(hipErrorInvalidValue);
  return with_pool(handle, [&](Pool& pool) {
    return answer(flags, hipMemAccessFlags(pool.access->of_device[location->id].load()));
  });
}

hipError_t hipMemPoolExportToShareableHandle(void* shareable, hipMemPool_t handle,
                                             hipMemAllocationHandleType type, unsigned flags) {
  return with_pool(handle, [&](Pool& pool) {
    if (!shareable || flags || !type || type != pool.properties.handleTypes || !pool.file)
      return fail(hipErrorInvalidValue);
    const int copy = fcntl(*pool.file, F_DUPFD_CLOEXEC, 0);
    return copy < 0 ? fail(hipErrorOperatingSystem) : answer(static_cast<int*>(shareable), copy);
  });
}

hipError_t hipMemPoolImportFromShareableHandle(hipMemPool_t* handle, void* shareable,
                                               hipMemAllocationHandleType type, unsigned flags) {
  const auto pool = plain_pool(current_device());
  pool->shared_as = inode_of(int(reinterpret_cast<size_t>(shareable)));
  pool->is_imported = true;
  if (!handle || flags || type != hipMemHandleTypePosixFileDescriptor || !pool->shared_as)
    return fail(hipErrorInvalidValue);
  return answer(handle, pool_handle(handles<Pool>().add(pool)));
}

hipError_t hipMemPoolExportPointer(hipMemPoolPtrExportData* data, void* pointer) {
  ino_t pool_name = 0;
  {
    std::lock_guard lock(pools().mutex);
    const auto block = pools().blocks.find(pointer);
    if (block != pools().blocks.end()) pool_name = block->second.pool->shared_as;
  }
  hipIpcMemHandle_t memory;
  if (!data || !pool_name) return fail(hipErrorInvalidValue);
  if (hipError_t error = export_memory(&memory, pointer)) return error;
  std::memcpy(data->reserved, memory.reserved, kPoolNameOffset);
  std::memcpy(data->reserved + kPoolNameOffset, &pool_name, sizeof pool_name);
  return hipSuccess;
}

hipError_t hipMemPoolImportPointer(void** pointer, hipMemPool_t handle,
                                   hipMemPoolPtrExportData* data) {
  const auto pool = handles<Pool>().find(handle);
  if (!data || !pool || !pool->is_imported ||
      std::memcmp(data->reserved + kPoolNameOffset, &pool->shared_as, sizeof(ino_t)) != 0)
    return fail(hipErrorInvalidValue);
  hipIpcMemHandle_t memory = {};
  std::memcpy(memory.reserved, data->reserved, kPoolNameOffset);
  if (hipError_t error = hipIpcOpenMemHandle(pointer, memory, 0)) return error;
  std::lock_guard lock(pools().mutex);
  pools().imported.insert(*pointer);
  return hipSuccess;
}
