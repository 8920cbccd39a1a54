#include "ipc.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "device.h"
#include "heap.h"
#include "memory_files.h"
#include "pool.h"
#include "settings.h"

namespace crosswave {
namespace {

constexpr size_t kMostSharedEvents = 1 << 22;
constexpr uint64_t kMemoryMark = 0x63772d6d656d31, kEventMark = 0x63772d65767431;

struct IpcHandle {
  uint64_t mark;
  FileName name;
  size_t offset, size;
};
static_assert(sizeof(IpcHandle) + sizeof(ino_t) <= HIP_IPC_HANDLE_SIZE);  // pool.cpp adds one.

// A place is never used twice, as another process may still watch it.
struct EventFile {
  const int file = make_file(kMostSharedEvents * sizeof(SharedEvent));
  SharedEvent* const events =
      reinterpret_cast<SharedEvent*>(map_file(file, 0, kMostSharedEvents * sizeof(SharedEvent)));
  std::atomic<size_t> count = 0;
};

hipError_t write_handle(char* bytes, uint64_t mark, int file, size_t offset, size_t size) {
  if (file < 0) return fail(hipErrorOperatingSystem);
  const IpcHandle handle = {mark, FileName::of(file), offset, size};
  std::memset(bytes, 0, HIP_IPC_HANDLE_SIZE);
  std::memcpy(bytes, &handle, sizeof handle);
  return hipSuccess;
}

hipError_t open_handle(char** start, size_t* size, const char* bytes, uint64_t mark) {
  IpcHandle handle;
  std::memcpy(&handle, bytes, sizeof handle);
  if (handle.mark != mark) return fail(hipErrorInvalidValue);
  if (handle.name.process == getpid()) return fail(hipErrorInvalidContext);
  const int file = handle.name.open();
  if (file < 0) {
    return refuse(hipErrorInvalidHandle,
                  format("cannot open an IPC handle of process %d\n  hint: that process must still "
                         "run, as the same user, and hold what it shared",
                         handle.name.process));
  }
  const size_t lead = handle.offset % kPage;
  const size_t length = lseek(file, 0, SEEK_END);
  const bool fits = handle.size <= length && handle.offset <= length - handle.size;
  char* pages = fits ? map_file(file, handle.offset - lead, lead + handle.size) : nullptr;
  close(file);
  if (!pages) return fail(fits ? hipErrorMapFailed : hipErrorInvalidHandle);
  *start = pages + lead;
  return answer(size, handle.size);
}

}  // namespace

SharedEvent* make_shared_event() {
  EventFile& shared = lasting<EventFile>();
  const size_t index = shared.count++;
  return shared.events && index < kMostSharedEvents ? shared.events + index : nullptr;
}

}  // namespace crosswave

using namespace crosswave;

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t* handle, void* pointer) {
  const auto found = heap().find(pointer);
  if (found && is_stream_ordered(found->start)) return fail(hipErrorInvalidValue);
  return export_memory(handle, pointer);
}

hipError_t crosswave::export_memory(hipIpcMemHandle_t* handle, const void* pointer) {
  const auto found = heap().find(pointer);
  if (!handle || !found || found->kind != Memory::kDevice) return fail(hipErrorInvalidValue);
  // A write made while the pages move would be lost.
  if (!heap().is_shared(pointer)) {
    for (int device = 0; device < device_count(); device++) wait_for_device(device);
  }
  const auto [file, offset] = heap().share(found->start);
  return write_handle(handle->reserved, kMemoryMark, file, offset, found->size);
}

hipError_t hipIpcOpenMemHandle(void** pointer, hipIpcMemHandle_t handle, unsigned flags) {
  if (!pointer || flags > hipIpcMemLazyEnablePeerAccess) return fail(hipErrorInvalidValue);
  char* start;
  size_t size;
  if (hipError_t error = open_handle(&start, &size, handle.reserved, kMemoryMark)) return error;
  if (!heap().adopt({start, size, Memory::kImported, current_device()})) {
    return fail(hipErrorMapFailed);
  }
  return answer(pointer, start);
}

hipError_t hipIpcCloseMemHandle(void* pointer) {
  const auto found = heap().find(pointer);
  if (!found || found->start != pointer || found->kind != Memory::kImported) {
    return fail(hipErrorInvalidValue);
  }
  wait_for_device(found->device);
  heap().release(pointer);
  const size_t lead = reinterpret_cast<size_t>(pointer) % kPage;
  munmap(found->start - lead, lead + found->size);
  return hipSuccess;
}

hipError_t hipIpcGetEventHandle(hipIpcEventHandle_t* handle, hipEvent_t event_handle) {
  const auto event = handles<Event>().find(event_handle);
  if (!handle || !event || !event->shared) return fail(hipErrorInvalidValue);
  const EventFile& own = lasting<EventFile>();
  const size_t offset =
      reinterpret_cast<size_t>(event->shared) - reinterpret_cast<size_t>(own.events);
  if (offset / sizeof(SharedEvent) >= own.count) return fail(hipErrorInvalidValue);
  return write_handle(handle->reserved, kEventMark, own.file, offset, sizeof(SharedEvent));
}

hipError_t hipIpcOpenEventHandle(hipEvent_t* event, hipIpcEventHandle_t handle) {
  if (!event) return fail(hipErrorInvalidValue);
  char* start;
  size_t size;
  if (hipError_t error = open_handle(&start, &size, handle.reserved, kEventMark)) return error;
  auto made = std::make_shared<Event>(hipEventInterprocess | hipEventDisableTiming);
  made->shared = reinterpret_cast<SharedEvent*>(start);
  return answer(event, reinterpret_cast<hipEvent_t>(handles<Event>().add(made)));
}
