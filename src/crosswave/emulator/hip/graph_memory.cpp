#include "graph_memory.h"

#include <sys/mman.h>

#include <map>
#include <mutex>

#include "device.h"
#include "heap.h"
#include "pool.h"
#include "stream.h"

namespace crosswave {
namespace {

struct GraphMemories {
  std::recursive_mutex mutex;
  std::map<const void*, GraphMemory*> all;
  std::map<const void*, std::shared_ptr<GraphMemory>> in_use;  // These outlive their graphs.
  std::map<int, Gauge> used, reserved;                         // By device.
  std::map<std::vector<int>, std::shared_ptr<Grants>> accesses;
};

GraphMemories& graph_memories() { return lasting<GraphMemories>(); }

int device_of(const GraphMemory& memory) { return memory.parameters.poolProps.location.id; }

void unreserve(GraphMemory& memory) {
  if (!std::exchange(memory.is_reserved, false)) return;
  graph_memories().reserved[device_of(memory)].now -= memory.parameters.bytesize;
  // Only whole pages are its own to give back.
  const size_t start = reinterpret_cast<size_t>(memory.parameters.dptr);
  const size_t size = memory.parameters.bytesize / kPage * kPage;
  if (start % kPage == 0) madvise(memory.parameters.dptr, size, MADV_DONTNEED);
}

// Nodes that grant the same get the same, so that their small allocations can share a slab.
std::shared_ptr<Grants> access_for(const hipMemAllocNodeParams& p) {
  const auto access = std::make_shared<Grants>(
      p.poolProps.location.id, "the node's accessDescs, or cudaMemPoolSetAccess before a capture");
  grant(*access, p.accessDescs, p.accessDescCount);
  std::vector<int> key(access->of_device, access->of_device + device_count());
  key.push_back(access->owner);
  std::lock_guard lock(graph_memories().mutex);
  return graph_memories().accesses.try_emplace(key, access).first->second;
}

Gauge* graph_gauge(int device, hipGraphMemAttributeType attribute) {
  if (!is_device(device) || unsigned(attribute) > hipGraphMemAttrReservedMemHigh) return nullptr;
  const bool is_used = attribute <= hipGraphMemAttrUsedMemHigh;
  return &(is_used ? graph_memories().used : graph_memories().reserved)[device];
}

bool is_high_mark(hipGraphMemAttributeType attribute) {
  return attribute == hipGraphMemAttrUsedMemHigh || attribute == hipGraphMemAttrReservedMemHigh;
}

}  // namespace

GraphMemory::~GraphMemory() {
  std::lock_guard lock(graph_memories().mutex);
  const auto found = graph_memories().all.find(parameters.dptr);
  if (found == graph_memories().all.end() || found->second != this) return;
  graph_memories().all.erase(found);
  unreserve(*this);
  heap().release(parameters.dptr);
}

bool GraphMemory::is_in_use() const {
  std::lock_guard lock(graph_memories().mutex);
  return graph_memories().in_use.contains(parameters.dptr);
}

hipError_t reserve_graph_memory(UseMemory* use, hipMemAllocNodeParams* p) {
  if (hipError_t error = check_pool_properties(p->poolProps)) return error;
  if (p->poolProps.handleTypes) return fail(hipErrorInvalidValue);  // It cannot be shared.
  if (hipError_t error = check_access(p->accessDescs, p->accessDescCount)) return error;
  if (!p->bytesize ||
      takes_from_owner(p->accessDescs, p->accessDescCount, p->poolProps.location.id)) {
    return fail(hipErrorInvalidValue);
  }
  p->dptr =
      heap().allocate(p->bytesize, Memory::kDevice, p->poolProps.location.id, 0, access_for(*p));
  if (!p->dptr) return fail(hipErrorOutOfMemory);
  if (observer) observer->given_to_graph(p->dptr);
  use->memory = std::make_shared<GraphMemory>(
      *p, std::vector(p->accessDescs, p->accessDescs + p->accessDescCount));
  use->memory->parameters.accessDescs = use->memory->access.data();
  std::lock_guard lock(graph_memories().mutex);
  graph_memories().all[p->dptr] = use->memory.get();
  return hipSuccess;
}

bool is_graph_memory(const void* pointer) {
  std::lock_guard lock(graph_memories().mutex);
  return graph_memories().all.contains(pointer);
}

hipError_t use_graph_memory(const std::shared_ptr<GraphMemory>& memory) {
  GraphMemories& memories = graph_memories();
  const hipMemAllocNodeParams& p = memory->parameters;
  std::lock_guard lock(memories.mutex);
  if (!memories.all.contains(p.dptr) || !memories.in_use.emplace(p.dptr, memory).second) {
    return fail(hipErrorInvalidValue);
  }
  memories.used[device_of(*memory)].add(p.bytesize);
  if (!std::exchange(memory->is_reserved, true))
    memories.reserved[device_of(*memory)].add(p.bytesize);
  return hipSuccess;
}

hipError_t free_graph_memory(const void* pointer, Stream* stream) {
  std::unique_lock lock(graph_memories().mutex);
  const auto entry = graph_memories().in_use.extract(pointer);
  if (!entry) return fail(hipErrorInvalidValue);
  graph_memories().used[device_of(*entry.mapped())].now -= entry.mapped()->parameters.bytesize;
  lock.unlock();
  // If its graph is gone, this was all that kept it, and queued work may still use it.
  const auto let_go = [kept = entry.mapped()]() mutable { kept.reset(); };
  const Marker freed = stream ? stream->enqueue(let_go, Timing::kEndsAlone) : Marker{};
  lock.lock();
  entry.mapped()->last_use = freed;
  return hipSuccess;
}

void forget_graph_memory(int device) {
  GraphMemories& memories = graph_memories();
  const auto is_there = [&](auto& entry) { return device_of(*entry.second) == device; };
  std::lock_guard lock(memories.mutex);
  std::erase_if(memories.all, is_there);
  std::erase_if(memories.in_use, is_there);
  memories.used[device] = memories.reserved[device] = {};
}

}  // namespace crosswave

using namespace crosswave;

hipError_t hipDeviceGetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
                                         void* value) {
  std::lock_guard lock(graph_memories().mutex);
  const Gauge* gauge = graph_gauge(device, attribute);
  if (!gauge) return fail(is_device(device) ? hipErrorInvalidValue : hipErrorInvalidDevice);
  return answer(static_cast<uint64_t*>(value), is_high_mark(attribute) ? gauge->high : gauge->now);
}

hipError_t hipDeviceSetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
                                         void* value) {
  std::lock_guard lock(graph_memories().mutex);
  Gauge* gauge = graph_gauge(device, attribute);
  if (gauge && is_high_mark(attribute)) return gauge->reset_high(value);
  return fail(is_device(device) ? hipErrorInvalidValue : hipErrorInvalidDevice);
}

hipError_t hipDeviceGraphMemTrim(int device) {
  if (!is_device(device)) return fail(hipErrorInvalidDevice);
  std::lock_guard lock(graph_memories().mutex);
  for (const auto& [pointer, memory] : graph_memories().all) {
    const bool is_idle = !memory->is_in_use() && memory->last_use.is_reached();
    if (device_of(*memory) == device && is_idle) unreserve(*memory);
  }
  return hipSuccess;
}
