// Events that processes share. ROCm 6 never tells another process that one was recorded, so a wait
// for it ends at once. Here each recording gets a number, which its stream writes to shared memory.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "captures.h"
#include "modules.h"

namespace cw_mends {

// Recordings in different streams may end out of order, so each has a slot. Only they are pinned.
struct Recordings {
  static constexpr size_t kSlots = 512;

  uint64_t ended[kSlots];
  std::atomic<uint64_t> last;
};

struct IpcEvent {
  hipEvent_t event;
  int device, file;
  Recordings* recordings;
  uint64_t* slots;  // As the GPUs reach them.
  IpcEvent* next;
};

struct IpcEvents {
  std::atomic<bool> has_any;
  pthread_mutex_t mutex;
  IpcEvent* first;
};
CW_PROCESS_STATE(IpcEvents, cw_ipc_events)

// It names the file as /proc does.
struct IpcEventHandle {
  uint64_t mark;
  int process, file;
  ino_t inode;
};
constexpr uint64_t kIpcEventMark = 0x31746e6576657763;

// It may also be taken out of the list.
template <class Test>
static IpcEvent* find_ipc_event(Test test, bool takes) {
  if (!cw_ipc_events()->has_any) return nullptr;
  const Lock lock(cw_ipc_events()->mutex);
  IpcEvent** link = link_where(&cw_ipc_events()->first, test);
  IpcEvent* const found = *link;
  if (found && takes) *link = found->next;
  return found;
}

static inline IpcEvent* ipc_event(hipEvent_t event, bool takes = false) {
  return find_ipc_event([&](const IpcEvent& each) { return each.event == event; }, takes);
}

static inline void release(const IpcEvent& shared) {
  if (shared.slots) (void)hipHostUnregister(shared.recordings);
  if (shared.recordings != MAP_FAILED) munmap(shared.recordings, sizeof(Recordings));
  if (shared.file >= 0) close(shared.file);
}

static inline void forget_ipc_events_on(int device) {
  const auto is_its = [&](const IpcEvent& each) { return each.device == device; };
  while (IpcEvent* shared = find_ipc_event(is_its, true)) release(*shared), free(shared);
}

// Takes the file over.
static inline hipError_t make_ipc_event(hipEvent_t* event, unsigned flags, int file) {
  void* pages = mmap(nullptr, sizeof(Recordings), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  IpcEvent shared = {nullptr, 0, file, static_cast<Recordings*>(pages), nullptr, nullptr};
  constexpr unsigned kEverywhere = hipHostRegisterPortable | hipHostRegisterMapped;
  hipError_t status = pages == MAP_FAILED ? hipErrorOutOfMemory : hipGetDevice(&shared.device);
  if (!status) status = hipHostRegister(pages, sizeof Recordings::ended, kEverywhere);
  if (!status) status = hipHostGetDevicePointer(reinterpret_cast<void**>(&shared.slots), pages, 0);
  if (!status) status = hipEventCreateWithFlags(event, flags & ~hipEventInterprocess);
  if (status) return release(shared), status;
  const Lock lock(cw_ipc_events()->mutex);
  shared.event = *event, shared.next = cw_ipc_events()->first;
  cw_ipc_events()->first = copy_on_heap(shared);
  cw_ipc_events()->has_any = true;
  return hipSuccess;
}

static inline hipError_t mended_hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  if (!(flags & hipEventInterprocess)) return hipEventCreateWithFlags(event, flags);
  if (!event || !(flags & hipEventDisableTiming)) return hipErrorInvalidValue;
  const int file = memfd_create("crosswave-event", MFD_CLOEXEC);
  if (file >= 0 && ftruncate(file, sizeof(Recordings)) != 0)
    return close(file), hipErrorOutOfMemory;
  return make_ipc_event(event, flags, file);
}

static inline hipError_t mended_hipEventDestroy(hipEvent_t event) {
  if (IpcEvent* shared = ipc_event(event, true)) release(*shared), free(shared);
  return hipEventDestroy(event);
}

static inline hipError_t mended_hipIpcGetEventHandle(hipIpcEventHandle_t* handle,
                                                     hipEvent_t event) {
  const IpcEvent* shared = ipc_event(event);
  struct stat status;
  if (!handle) return hipErrorInvalidValue;
  if (!shared || fstat(shared->file, &status) != 0) return hipErrorInvalidHandle;
  const IpcEventHandle own = {kIpcEventMark, getpid(), shared->file, status.st_ino};
  memcpy(&(*handle = {}), &own, sizeof own);
  return hipSuccess;
}

static inline hipError_t mended_hipIpcOpenEventHandle(hipEvent_t* event,
                                                      hipIpcEventHandle_t handle) {
  IpcEventHandle given;
  memcpy(&given, &handle, sizeof given);
  if (!event || given.mark != kIpcEventMark) return hipErrorInvalidValue;
  if (given.process == getpid()) return hipErrorInvalidContext;
  char path[64];
  struct stat status;
  snprintf(path, sizeof path, "/proc/%d/fd/%d", given.process, given.file);
  if (stat(path, &status) != 0 || status.st_ino != given.inode) {
    fprintf(stderr,
            "crosswave: cannot open an IPC event of process %d; that process must still run, as "
            "the same user, and hold the event\n",
            given.process);
    return hipErrorInvalidHandle;
  }
  return make_ipc_event(event, hipEventDisableTiming, open(path, O_RDWR | O_CLOEXEC));
}

static inline hipError_t mended_hipEventRecord(hipEvent_t event, hipStream_t stream = nullptr) {
  if (const IpcEvent* shared = ipc_event(event); shared && !capture_status(stream)) {
    const uint64_t number = ++shared->recordings->last, slot = number % Recordings::kSlots;
    if (hipError_t error = hipStreamWriteValue64(stream, shared->slots + slot, number, 0)) {
      return shared->recordings->ended[slot] = number, error;
    }
  }
  return hipEventRecord(event, stream);
}

static inline hipError_t mended_hipStreamWaitEvent(hipStream_t stream, hipEvent_t event,
                                                   unsigned flags = 0) {
  if (hipError_t error = hipStreamWaitEvent(stream, event, flags)) return error;
  const IpcEvent* shared = ipc_event(event);
  const uint64_t number = shared && !capture_status(stream) ? shared->recordings->last.load() : 0;
  if (!number) return hipSuccess;
  return hipStreamWaitValue64(stream, shared->slots + number % Recordings::kSlots, number,
                              hipStreamWaitValueGte, ~uint64_t(0));
}

static inline hipError_t await_recording(hipEvent_t event, bool blocks) {
  const IpcEvent* shared = ipc_event(event);
  const uint64_t number = shared ? shared->recordings->last.load() : 0;
  if (hipError_t error = blocks ? hipEventSynchronize(event) : hipEventQuery(event)) return error;
  if (!number) return hipSuccess;
  const uint64_t* slot = shared->recordings->ended + number % Recordings::kSlots;
  for (; __atomic_load_n(slot, __ATOMIC_ACQUIRE) < number; usleep(50)) {
    if (!blocks) return hipErrorNotReady;
  }
  return hipSuccess;
}

static inline hipError_t mended_hipEventSynchronize(hipEvent_t event) {
  return waiting([&] { return await_recording(event, true); });
}

static inline hipError_t mended_hipEventQuery(hipEvent_t event) {
  return waiting([&] { return await_recording(event, false); });
}

}  // namespace cw_mends
