// Physical memory is a file, so that it can be mapped twice, or by another process.
#include "virtual_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "device.h"
#include "heap.h"
#include "memory_files.h"
#include "pool.h"
#include "stream.h"

namespace crosswave {
namespace {

constexpr int kReserving = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
constexpr size_t kRecommendedGranularity = 2 << 20;

struct Physical {
  ~Physical() {
    close(file);
    heap().refund(properties.location.id, charged);
  }

  int file;
  size_t size, charged;
  hipMemAllocationProp properties;
  int handles = 1;
};

struct MappedRange {
  size_t size;
  std::shared_ptr<Physical> memory;
  std::shared_ptr<Grants> access;
};

struct AddressSpace {
  std::mutex mutex;
  std::map<const char*, size_t> reservations;
  std::map<const char*, MappedRange> mappings;
};

AddressSpace& address_space() { return lasting<AddressSpace>(); }

size_t size_of(size_t reservation) { return reservation; }
size_t size_of(const MappedRange& mapping) { return mapping.size; }

// The first entry that ends after the address.
auto first_after(auto& ranges, const void* address) {
  const char* byte = static_cast<const char*>(address);
  const auto next = ranges.upper_bound(byte);
  if (next == ranges.begin()) return next;
  const auto before = std::prev(next);
  return byte < before->first + size_of(before->second) ? before : next;
}

bool overlaps(auto& ranges, const void* start, size_t size) {
  const auto first = first_after(ranges, start);
  return first != ranges.end() && first->first < static_cast<const char*>(start) + size;
}

// Whether entries that pass the test leave no gap in the range.
bool covers(auto& ranges, const void* start, size_t size, auto test) {
  const char *at = static_cast<const char*>(start), *end = at + size;
  for (auto entry = first_after(ranges, at); at < end; ++entry) {
    if (entry == ranges.end() || entry->first > at || !test(*entry)) return false;
    at = entry->first + size_of(entry->second);
  }
  return size != 0;
}

bool is_whole_mappings(const void* pointer, size_t size) {
  const char* start = static_cast<const char*>(pointer);
  return covers(address_space().mappings, start, size, [&](const auto& entry) {
    return entry.first >= start && entry.first + entry.second.size <= start + size;
  });
}

MappedRange* mapping_at(const void* address) {
  auto& mappings = address_space().mappings;
  return overlaps(mappings, address, 1) ? &first_after(mappings, address)->second : nullptr;
}

bool describes_device_memory(const hipMemAllocationProp* properties) {
  return properties && properties->type == hipMemAllocationTypePinned &&
         properties->location.type == hipMemLocationTypeDevice &&
         is_device(properties->location.id);
}

hipError_t give_handle(hipMemGenericAllocationHandle_t* handle, std::shared_ptr<Physical> memory) {
  return answer(handle, hipMemGenericAllocationHandle_t(handles<Physical>().add(memory)));
}

}  // namespace

bool touches_closed_memory(const void* start, size_t size) {
  AddressSpace& space = address_space();
  std::lock_guard lock(space.mutex);
  const auto is_open = [](const auto& entry) { return entry.second.access->widest() != PROT_NONE; };
  return overlaps(space.reservations, start, size) && !covers(space.mappings, start, size, is_open);
}

}  // namespace crosswave

using namespace crosswave;

hipError_t hipMemGetAllocationGranularity(size_t* bytes, const hipMemAllocationProp* properties,
                                          hipMemAllocationGranularity_flags option) {
  if (!describes_device_memory(properties) ||
      unsigned(option) > hipMemAllocationGranularityRecommended) {
    return fail(hipErrorInvalidValue);
  }
  return answer(bytes, option ? kRecommendedGranularity : kPage);
}

hipError_t hipMemAddressReserve(void** pointer, size_t size, size_t alignment, void* wanted,
                                unsigned long long flags) {
  if (!pointer || flags || !size || size % kPage || alignment & (alignment - 1)) {
    return fail(hipErrorInvalidValue);
  }
  // A free address that the program asks for is given as it is, so that a range can grow.
  const size_t step = std::max(alignment, wanted ? kPage : kRecommendedGranularity);
  const size_t spare = step - kPage;
  void* pages = size > SIZE_MAX - spare ? MAP_FAILED
                                        : mmap(wanted, size + spare, PROT_NONE, kReserving, -1, 0);
  if (pages == MAP_FAILED) return fail(hipErrorOutOfMemory);
  char* start = reinterpret_cast<char*>(align_up(reinterpret_cast<size_t>(pages), step));
  const size_t lead = start - static_cast<char*>(pages);
  if (lead) munmap(pages, lead);
  if (spare > lead) munmap(start + size, spare - lead);
  heap().adopt({start, size, Memory::kImported, current_device()});
  std::lock_guard lock(address_space().mutex);
  address_space().reservations[start] = size;
  return answer(pointer, start);
}

hipError_t hipMemAddressFree(void* pointer, size_t size) {
  AddressSpace& space = address_space();
  std::lock_guard lock(space.mutex);
  const auto found = space.reservations.find(static_cast<char*>(pointer));
  if (found == space.reservations.end() || found->second != size ||
      overlaps(space.mappings, pointer, size)) {
    return fail(hipErrorInvalidValue);
  }
  space.reservations.erase(found);
  heap().release(pointer);
  munmap(pointer, size);
  return hipSuccess;
}

hipError_t hipMemCreate(hipMemGenericAllocationHandle_t* handle, size_t size,
                        const hipMemAllocationProp* properties, unsigned long long flags) {
  if (!handle || flags || !size || size % kPage || !describes_device_memory(properties)) {
    return fail(hipErrorInvalidValue);
  }
  if (properties->requestedHandleType > hipMemHandleTypePosixFileDescriptor) {
    return fail(hipErrorNotSupported);
  }
  if (!heap().charge(properties->location.id, size)) return fail(hipErrorOutOfMemory);
  const auto memory = std::make_shared<Physical>(make_file(size), size, size, *properties);
  if (memory->file >= 0) return give_handle(handle, memory);
  return refuse(hipErrorOutOfMemory,
                "the emulator needs an open file for each physical allocation, and got none\n"
                "  hint: raise the limit with ulimit -n");
}

// Its mappings keep the memory.
hipError_t hipMemRelease(hipMemGenericAllocationHandle_t handle) {
  std::lock_guard lock(address_space().mutex);
  const auto memory = handles<Physical>().find(handle);
  if (!memory) return fail(hipErrorInvalidValue);
  if (--memory->handles == 0) handles<Physical>().remove(handle);
  return hipSuccess;
}

hipError_t hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t* handle, void* address) {
  std::lock_guard lock(address_space().mutex);
  const MappedRange* mapping = mapping_at(address);
  if (!handle || !mapping) return fail(hipErrorInvalidValue);
  mapping->memory->handles++;
  return give_handle(handle, mapping->memory);
}

hipError_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp* properties,
                                                   hipMemGenericAllocationHandle_t handle) {
  const auto memory = handles<Physical>().find(handle);
  return memory ? answer(properties, memory->properties) : fail(hipErrorInvalidValue);
}

hipError_t hipMemExportToShareableHandle(void* shareable, hipMemGenericAllocationHandle_t handle,
                                         hipMemAllocationHandleType type,
                                         unsigned long long flags) {
  const auto memory = handles<Physical>().find(handle);
  if (!shareable || !memory || flags || !type || type != memory->properties.requestedHandleType) {
    return fail(hipErrorInvalidValue);
  }
  const int file = fcntl(memory->file, F_DUPFD_CLOEXEC, 0);
  return file < 0 ? fail(hipErrorOperatingSystem) : answer(static_cast<int*>(shareable), file);
}

hipError_t hipMemImportFromShareableHandle(hipMemGenericAllocationHandle_t* handle, void* shareable,
                                           hipMemAllocationHandleType type) {
  // Before release 7.1, HIP takes the address of the descriptor.
  const size_t value = reinterpret_cast<size_t>(shareable);
  if (!handle || type != hipMemHandleTypePosixFileDescriptor) return fail(hipErrorInvalidValue);
  if (HIP_VERSION < 70100000 && value < 16 * kPage) return fail(hipErrorInvalidValue);
  const int theirs = HIP_VERSION < 70100000 ? *static_cast<int*>(shareable) : int(value);
  struct stat status;
  if (fstat(theirs, &status) != 0 || !status.st_size) return fail(hipErrorInvalidValue);
  hipMemAllocationProp properties = {};
  properties.type = hipMemAllocationTypePinned;
  properties.requestedHandleType = type;
  properties.location = {hipMemLocationTypeDevice, current_device()};
  const int file = fcntl(theirs, F_DUPFD_CLOEXEC, 0);
  if (file < 0) return fail(hipErrorOperatingSystem);
  return give_handle(handle, std::make_shared<Physical>(file, status.st_size, 0, properties));
}

hipError_t hipMemMap(void* pointer, size_t size, size_t offset,
                     hipMemGenericAllocationHandle_t handle, unsigned long long flags) {
  AddressSpace& space = address_space();
  const auto memory = handles<Physical>().find(handle);
  std::lock_guard lock(space.mutex);
  if (!memory || offset || flags || size > memory->size || size % kPage ||
      !covers(space.reservations, pointer, size, [](const auto&) { return true; }) ||
      overlaps(space.mappings, pointer, size) ||
      mmap(pointer, size, PROT_NONE, MAP_SHARED | MAP_FIXED, memory->file, 0) == MAP_FAILED) {
    return fail(hipErrorInvalidValue);
  }
  const auto access = std::make_shared<Grants>(memory->properties.location.id, "cuMemSetAccess",
                                               hipMemAccessFlagsProtNone);
  space.mappings[static_cast<char*>(pointer)] = {size, memory, access};
  guard(static_cast<char*>(pointer), size, access);
  return hipSuccess;
}

hipError_t hipMemUnmap(void* pointer, size_t size) {
  for (int device = 0; device < device_count(); device++) wait_for_device(device);
  std::lock_guard lock(address_space().mutex);
  if (!is_whole_mappings(pointer, size)) return fail(hipErrorInvalidValue);
  auto& mappings = address_space().mappings;
  const char* start = static_cast<char*>(pointer);
  for (auto at = mappings.find(start); at != mappings.end() && at->first < start + size;) {
    unguard(mappings.extract(at++).key());
  }
  mmap(pointer, size, PROT_NONE, kReserving | MAP_FIXED, -1, 0);
  return hipSuccess;
}

hipError_t hipMemSetAccess(void* pointer, size_t size, const hipMemAccessDesc* access,
                           size_t count) {
  if (hipError_t error = check_access(access, count)) return error;
  std::lock_guard lock(address_space().mutex);
  if (!count || !is_whole_mappings(pointer, size)) return fail(hipErrorInvalidValue);
  for (char *at = static_cast<char*>(pointer), *end = at + size; at < end;) {
    MappedRange& mapping = *mapping_at(at);
    grant(*mapping.access, access, count);
    if (mprotect(at, mapping.size, mapping.access->widest()) != 0) return fail(hipErrorOutOfMemory);
    at += mapping.size;
  }
  return hipSuccess;
}

hipError_t hipMemGetAccess(unsigned long long* flags, const hipMemLocation* location,
                           void* address) {
  std::lock_guard lock(address_space().mutex);
  MappedRange* mapping = mapping_at(address);
  if (!mapping || !location || !is_device(location->id)) return fail(hipErrorInvalidValue);
  return answer(flags, mapping->access->of_device[location->id]);
}
