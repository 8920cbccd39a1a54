// Dynamic parallelism, which AMD's runtime lacks. A parent only writes its launches into a queue.
// Its stream then waits for a word in memory, while a thread of ours runs all its descendants in
// another stream, and at last sets that word. See retarget/library/launches.hip.
#pragma once

#include <time.h>

#include "captures.h"
#include "launch_tables.h"
#include "module_launches.h"

namespace cw_mends {

using cw_launches::Queue;
using cw_launches::Record;

// Only the libraries that launch the program's kernels have these, from ../device_queries.h.
[[gnu::weak]] hipError_t read_limits(Queue& header);
[[gnu::weak]] hipError_t read_attributes(Queue& header);

// A parent that the host has launched.
struct Family {
  const LaunchTable* table;
  hipEvent_t parent_ended;
  uint64_t number;
  Family* next;
};

// Serves one of the program's streams at a time, and so no two grids have its queue at once.
struct Launcher {
  Queue header;  // As the queue starts.
  Queue* queue;
  hipStream_t stream;
  uint64_t* last_complete;  // The number of a family. It is in pinned memory.

  pthread_mutex_t enqueuing;
  uint64_t last_begun;

  // These are under the mutex of Launchers.
  hipStream_t served;
  pthread_t serves_thread;  // If that is the stream of one thread.
  unsigned unfinished;
  Family *first, *last;
  enum { kNoThread, kRunning, kEnded } state;
  pthread_t thread;
  pid_t process;  // A forked child has none of its parent's threads.
  Launcher* next;
};

struct Launchers {
  pthread_mutex_t mutex;
  pthread_cond_t changed;
  unsigned dismissals;  // While there are any, no thread lingers.
  Launcher* first;
};
CW_PROCESS_STATE(Launchers, cw_launchers)

// The addresses of a kernel's arguments, and after them that of its queue.
struct ArgumentList {
  void** addresses;

  // They are `given`, or else lie in `packed`.
  ArgumentList(ListedKernel kernel, void** given, char* packed, Launcher& launcher) {
    const unsigned count = kernel.facts().parameter_count;
    const unsigned* offsets = kernel.table->at<unsigned>(kernel.facts().offsets_at);
    addresses = static_cast<void**>(allocated(sizeof(void*) * (count + 1)));
    for (unsigned n = 0; n < count; n++) addresses[n] = given ? given[n] : packed + offsets[n];
    addresses[count] = &launcher.queue;
  }
  ~ArgumentList() { free(addresses); }
};

// A record that has yet to run, and then its arguments.
struct Child {
  Child* next;
  char bytes[];
};

static inline hipError_t give_up(const char* what, const char* symbol, hipError_t reason) {
  hipError_t none = hipSuccess;
  fprintf(stderr, "crosswave: error: %s%s: %s\n", what, symbol, hipGetErrorString(reason));
  cw_failure()->error.compare_exchange_strong(none, hipErrorLaunchFailure);
  return reason;
}

// Puts them before `*waiting`: the tail launches last, and otherwise as they were made.
static inline hipError_t add_children(const char* records, size_t size, const LaunchTable& table,
                                      Child** waiting) {
  for (Record::Kind kind : {Record::kInOrder, Record::kTail}) {
    for (size_t at = 0; at < size;) {
      const auto record = read_at<Record>(records + at);
      if (!record.bytes) break;
      if (record.bytes % sizeof record || record.bytes > size - at ||
          (record.kind == kind && record.kernel - 1 >= table.count())) {
        return give_up("a kernel has overwritten its queue of launches", "",
                       hipErrorIllegalAddress);
      }
      if (record.kind == kind) {
        Child* child = static_cast<Child*>(allocated(sizeof(Child) + record.bytes));
        memcpy(child->bytes, records + at, record.bytes);
        child->next = *waiting;
        *waiting = child;
        waiting = &child->next;
      }
      at += record.bytes;
    }
  }
  return hipSuccess;
}

// Waits for the launcher's stream, and empties its queue.
static inline hipError_t take_children(Launcher& launcher, const LaunchTable& table,
                                       Child** waiting) {
  const auto fetch = [&](void* to, const void* from, size_t size) {
    const hipError_t status =
        hipMemcpyAsync(to, from, size, hipMemcpyDeviceToHost, launcher.stream);
    return status ? status : hipStreamSynchronize(launcher.stream);
  };
  size_t used = 0;
  hipError_t status = fetch(&used, &launcher.queue->used, sizeof used);
  if (status || !used || (status = cw_sticky_error())) return status;
  if (used > launcher.header.capacity) {
    fputs(
        "crosswave: a grid made more launches than its queue holds, and the last of them failed; "
        "raise cudaLimitDevRuntimePendingLaunchCount to their number\n",
        stderr);
    used = launcher.header.capacity;
  }
  char* records = static_cast<char*>(allocated(used));
  status = fetch(records, launcher.queue + 1, used);
  if (!status) status = add_children(records, used, table, waiting);
  free(records);
  return status ? status : hipMemsetAsync(&launcher.queue->used, 0, sizeof used, launcher.stream);
}

static inline hipError_t run_child(Launcher& launcher, const LaunchTable& table, Child& child,
                                   Child** waiting) {
  const auto record = read_at<Record>(child.bytes);
  const ListedKernel kernel = {&table, record.kernel - 1};
  const ArgumentList arguments(kernel, nullptr, child.bytes + sizeof record, launcher);
  const cw_launches::Extent grid = record.grid, block = record.block;
  if (hipError_t error = launch_function(table.functions[kernel.index], {grid.x, grid.y, grid.z},
                                         {block.x, block.y, block.z}, unsigned(record.shared_bytes),
                                         launcher.stream, arguments.addresses, nullptr)) {
    // The program hears of an earlier kernel's failure from its own calls.
    const bool is_earlier = hipStreamSynchronize(launcher.stream) || cw_sticky_error();
    return is_earlier ? error : give_up("device code cannot launch ", kernel.symbol(), error);
  }
  return kernel.facts().is_parent ? take_children(launcher, table, waiting) : hipSuccess;
}

// Depth first, so that a grid is complete with all that it launched before the next one starts.
static inline void run_family(Launcher& launcher, const Family& family) {
  Child* waiting = nullptr;
  hipError_t status = hipEventSynchronize(family.parent_ended);
  if (!status) status = take_children(launcher, *family.table, &waiting);
  while (Child* child = waiting) {
    waiting = child->next;
    if (!status) status = run_child(launcher, *family.table, *child, &waiting);
    free(child);
  }
  (void)hipStreamSynchronize(launcher.stream);
  (void)hipEventDestroy(family.parent_ended);
}

// Null if none has come for a while. The caller holds the mutex.
static inline Family* next_family(Launcher& launcher) {
  constexpr int kLingerSeconds = 1;
  Launchers& all = *cw_launchers();
  timespec end;
  clock_gettime(CLOCK_REALTIME, &end);
  end.tv_sec += kLingerSeconds;
  while (!launcher.first && !all.dismissals) {
    if (pthread_cond_timedwait(&all.changed, &all.mutex, &end)) break;
  }
  Family* family = launcher.first;
  if (family) launcher.first = family->next;
  return family;
}

static inline void* run_families(void* given) {
  Launcher& launcher = *static_cast<Launcher*>(given);
  Launchers& all = *cw_launchers();
  hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
  (void)hipSetDevice(launcher.header.device);
  (void)hipThreadExchangeStreamCaptureMode(&mode);
  const Lock lock(all.mutex);
  while (Family* family = next_family(launcher)) {
    pthread_mutex_unlock(&all.mutex);
    run_family(launcher, *family);
    pthread_mutex_lock(&all.mutex);
    launcher.unfinished--;
    __atomic_store_n(launcher.last_complete, family->number, __ATOMIC_SEQ_CST);
    free(family);
  }
  launcher.state = Launcher::kEnded;
  pthread_cond_broadcast(&all.changed);
  return nullptr;
}

// The caller holds the mutex.
static inline void reap_thread(Launcher& launcher) {
  if (launcher.state != Launcher::kEnded) return;
  pthread_join(launcher.thread, nullptr);
  launcher.state = Launcher::kNoThread;
}

static inline void hand_over(Launcher& launcher, const Family& family) {
  const Lock lock(cw_launchers()->mutex);
  Family* kept = copy_on_heap(family);
  (launcher.first ? launcher.last->next : launcher.first) = kept;
  launcher.last = kept;
  pthread_cond_broadcast(&cw_launchers()->changed);
  reap_thread(launcher);
  if (launcher.state == Launcher::kRunning) return;
  if (pthread_create(&launcher.thread, nullptr, run_families, &launcher)) {
    fputs("crosswave: error: cannot start a thread for the launches of device code\n", stderr);
    abort();
  }
  launcher.state = Launcher::kRunning;
  launcher.process = getpid();
}

// The limits of the current device, and room for as many of the table's launches as they promise.
static inline hipError_t size_queue(Queue& header, const LaunchTable& table) {
  constexpr unsigned kPendingLaunchCount = 4;
  // NVIDIA's children may start, and make room, while their parent runs. Ours cannot.
  constexpr size_t kLeastBytes = 32 << 20, kMostPending = 1 << 30;
  header.device = table.device;
  if (hipError_t error = read_limits(header)) return error;
  const size_t limit = header.limits[kPendingLaunchCount];
  // A launch with a buffer of parameters takes two records.
  const size_t records = 2 * (limit < kMostPending ? limit : kMostPending);
  header.capacity = kLeastBytes;
  for (unsigned index = 0; index < table.count(); index++) {
    const size_t each =
        sizeof(Record) + cw_launches::aligned(table.kernels()[index].argument_bytes);
    if (header.capacity < each * records) header.capacity = each * records;
  }
  return hipSuccess;
}

static inline void free_resources(const Launcher& launcher) {
  if (launcher.stream) (void)hipStreamDestroy(launcher.stream);
  if (launcher.last_complete) (void)hipHostFree(launcher.last_complete);
  if (launcher.queue) (void)hipFree(launcher.queue);
}

static inline hipError_t make_resources(Launcher& launcher) {
  // AMD's streams of one priority share a few hardware queues, where a stream that waits holds the
  // others up. So the lowest priority is kept for us. See priorities.h.
  constexpr int kLowestPriority = 1;
  Queue& header = launcher.header;
  const size_t bytes = sizeof header + header.capacity + sizeof(Record);
  hipError_t status = read_attributes(header);
  if (!status) status = hipMalloc(reinterpret_cast<void**>(&launcher.queue), bytes);
  if (!status) status = copy_apart(launcher.queue, &header, sizeof header);
  if (!status) {
    status = hipHostMalloc(reinterpret_cast<void**>(&launcher.last_complete), sizeof(uint64_t),
                           hipHostMallocCoherent);
  }
  if (!status) {
    *launcher.last_complete = 0;
    status = hipStreamCreateWithPriority(&launcher.stream, hipStreamNonBlocking, kLowestPriority);
  }
  if (status) free_resources(launcher);
  return status;
}

// The one that serves the stream, or an idle one, or a new one. It then counts one more family.
static inline hipError_t claim_launcher(Launcher** claimed, const LaunchTable& table,
                                        hipStream_t stream) {
  Launchers& all = *cw_launchers();
  Launcher wanted = {};
  if (hipError_t error = size_queue(wanted.header, table)) return error;
  const pthread_t thread = stream == hipStreamPerThread ? pthread_self() : pthread_t();
  const auto claim = [&](Launcher* launcher) {
    launcher->served = stream, launcher->serves_thread = thread, launcher->unfinished++;
    return *claimed = launcher, hipSuccess;
  };
  for (bool takes_idle : {false, true}) {
    const Lock lock(all.mutex);
    for (Launcher* each = all.first; each; each = each->next) {
      const Queue &has = each->header, &needs = wanted.header;
      const bool fits = has.device == needs.device && has.capacity >= needs.capacity &&
                        memcmp(has.limits, needs.limits, sizeof has.limits) == 0;
      const bool is_ours = each->served == stream && each->serves_thread == thread;
      if (fits && (is_ours || (takes_idle && !each->unfinished))) return claim(each);
    }
  }
  if (hipError_t error = beside_captures([&] { return make_resources(wanted); })) return error;
  const Lock lock(all.mutex);
  wanted.next = all.first;
  return claim(all.first = copy_on_heap(wanted));
}

// For the ways to launch that leave no room for the children.
static inline hipError_t refuse_if_parent(const void* kernel, const char* where) {
  ListedKernel parent;
  if (hipError_t error = find_parent(kernel, &parent)) return error;
  if (!parent) return hipSuccess;
  fprintf(stderr,
          "crosswave: %s launches kernels or queries the device, so it cannot be in %s; launch it "
          "into a stream\n",
          parent.symbol(), where);
  return hipErrorNotSupported;
}

// Calls `launch` with the arguments that HIP is to have. `extra` is as HIP's launch takes it.
template <class Launch>
static hipError_t launch_family(const void* kernel, hipStream_t stream, void** given, void** extra,
                                Launch launch) {
  ListedKernel parent;
  if (hipError_t error = find_parent(kernel, &parent)) return error;
  if (!parent) return launch(given, extra);
  if (capture_status(stream)) {
    return refuse_to_capture(stream, "a kernel that launches kernels or queries the device",
                             "launch it into a stream that is not being captured");
  }
  const bool is_packed = extra && *static_cast<size_t*>(extra[3]) >= parent.facts().argument_bytes;
  if (parent.facts().parameter_count && !given && !is_packed) return hipErrorInvalidValue;

  Launcher* launcher;
  if (hipError_t error = claim_launcher(&launcher, *parent.table, stream)) return error;
  const Lock lock(launcher->enqueuing);
  const ArgumentList arguments(parent, given, is_packed ? static_cast<char*>(extra[1]) : nullptr,
                               *launcher);
  Family family = {parent.table, nullptr, ++launcher->last_begun, nullptr};
  hipError_t status = hipEventCreateWithFlags(&family.parent_ended, hipEventDisableTiming);
  if (!status) status = launch(arguments.addresses, nullptr);
  // The parent may have failed already, which CUDA leaves for a later call to report.
  if (status || hipEventRecord(family.parent_ended, stream)) {
    if (family.parent_ended) (void)hipEventDestroy(family.parent_ended);
    const Lock counting(cw_launchers()->mutex);
    launcher->unfinished--;
    return status;
  }
  status = hipStreamWaitValue64(stream, launcher->last_complete, family.number,
                                hipStreamWaitValueGte, ~uint64_t(0));
  hand_over(*launcher, family);
  return status;
}

// Waits for every family, and for our threads, whose code may be about to be unloaded.
static inline void dismiss_launchers() {
  Launchers& all = *cw_launchers();
  (void)waiting([&] {
    const Lock lock(all.mutex);
    all.dismissals++;
    pthread_cond_broadcast(&all.changed);
    for (Launcher* each = all.first; each; each = each->next) {
      if (each->process != getpid()) continue;
      while (each->state == Launcher::kRunning) pthread_cond_wait(&all.changed, &all.mutex);
      reap_thread(*each);
    }
    return all.dismissals--, hipSuccess;
  });
}

// For a Module or a hipModule_t that is about to go.
static inline void forget_families(const void* owner) {
  forget_launch_tables([&](const LaunchTable& table) { return table.owner == owner; },
                       dismiss_launchers);
}

// The device is idle, and about to be reset.
static inline void forget_families_on(int device) {
  forget_launch_tables([&](const LaunchTable& table) { return table.device == device; },
                       dismiss_launchers);
  const Lock lock(cw_launchers()->mutex);
  for (Launcher** link = &cw_launchers()->first; Launcher* launcher = *link;) {
    if (launcher->header.device != device) {
      link = &launcher->next;
      continue;
    }
    *link = launcher->next;
    free_resources(*launcher);
    free(launcher);
  }
}

}  // namespace cw_mends
