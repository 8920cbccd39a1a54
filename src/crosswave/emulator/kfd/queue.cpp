#include "queue.h"

#include <sched.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <condition_variable>
#include <map>

#include "buffers.h"
#include "events.h"
#include "faults.h"
#include "memory_files.h"
#include "messages.h"
#include "process.h"
#include "support.h"
#include "threads.h"

namespace crosswave::kfd {
namespace {

enum QueueType : uint32_t { kPm4, kSdma, kAql, kSdmaForPeers, kSdmaOfAnEngine };

constexpr uint32_t kMostQueues = 1024;
constexpr size_t kDoorbellBytes = kMostQueues * sizeof(uint64_t);
constexpr int64_t kEagerNanoseconds = 50'000, kLongestNap = 1'000'000;

struct Doorbells {
  const int file = make_file(kDoorbellBytes);
  char* const page = map_file(file, 0, kDoorbellBytes);
};

struct Queues : std::mutex {
  std::map<uint32_t, std::shared_ptr<Queue>> all;
  std::map<int, Doorbells> doorbells;
};

struct Naps : std::mutex {
  std::condition_variable woken;
};

int with_queue(uint32_t id, auto action) {
  Queues& queues = of_process<Queues>();
  std::unique_lock<std::mutex> lock(queues);
  const auto found = queues.all.find(id);
  if (found == queues.all.end()) return EINVAL;
  const auto queue = found->second;
  lock.unlock();
  action(*queue);
  return 0;
}

}  // namespace

int create_queue(CreateQueue& request) {
  const int device = device_of(request.gpu_id);
  if (device < 0 || !std::has_single_bit(request.ring_bytes) || request.ring_bytes < 1024) {
    return EINVAL;
  }
  const bool is_old = gpu(device).major < 9;
  // The runtime does without SDMA on gfx8, whose commands differ.
  if (request.type == kPm4 || request.type > kSdmaOfAnEngine || (is_old && request.type != kAql)) {
    tell_once("the emulated driver has only AQL queues, and from gfx9 on SDMA queues");
    return ENOTSUP;
  }
  Queues& queues = of_process<Queues>();
  std::lock_guard<std::mutex> lock(queues);
  for (request.id = 0; queues.all.contains(request.id);) request.id++;
  char* page = queues.doorbells[device].page;
  if (request.id == kMostQueues || !page) return ENOMEM;
  const size_t offset = request.id * (is_old ? sizeof(uint32_t) : sizeof(uint64_t));
  request.doorbell = kDoorbellOffsets + device * kDoorbellBytes + (is_old ? 0 : offset);
  auto* doorbell = reinterpret_cast<volatile uint32_t*>(page + offset);
  *doorbell = ~0u;  // An earlier queue may have left the value that this one will ring first.
  const auto queue = (request.type == kAql ? aql_queue : sdma_queue)(request, doorbell);
  queues.all[request.id] = queue;
  start_thread([queue] { queue->serve(); });
  return 0;
}

int update_queue(UpdateQueue& request) {
  const bool pauses = !request.ring || request.percentage % 256 == 0;
  return with_queue(request.id, [&](Queue& queue) { queue.is_paused = pauses; });
}

int destroy_queue(uint32_t& id) {
  return with_queue(id, [&](Queue& queue) {
    queue.stop();
    std::lock_guard<std::mutex> lock(of_process<Queues>());
    of_process<Queues>().all.erase(id);
  });
}

int make_cooperative(uint32_t& id) {
  return with_queue(id, [](Queue& queue) { queue.is_cooperative = true; });
}

char* map_doorbells(uint64_t offset, char* address, size_t size) {
  Queues& queues = of_process<Queues>();
  std::lock_guard<std::mutex> lock(queues);
  const auto found = queues.doorbells.find((offset - kDoorbellOffsets) / kDoorbellBytes);
  return found == queues.doorbells.end() ? nullptr : map_file(found->second.file, 0, size, address);
}

void wake_queues() { of_process<Naps>().woken.notify_all(); }

Queue::Queue(const CreateQueue& request, volatile uint32_t* doorbell)
    : device(device_of(request.gpu_id)),
      ring(request.ring),
      ring_bytes(request.ring_bytes),
      keeps_memory_still(moving_memory(), std::defer_lock),
      write_pointer_(request.write_pointer),
      read_pointer_(request.read_pointer),
      save_area_(request.save_area),
      doorbell_(doorbell) {}

// Threads may ring out of order, so a ring says only that the write pointer is worth reading.
bool Queue::has_work() {
  if (const uint32_t rung = *doorbell_; std::exchange(last_rung_, rung) != rung) {
    end_ = std::atomic_ref(*write_pointer_).load(std::memory_order_acquire);
  }
  return position < end_ && !is_paused;
}

void Queue::serve() {
  const auto bad = first_bad_address([&] {
    while (wait_until([&] { return has_work(); })) step();
  });
  if (keeps_memory_still) keeps_memory_still.unlock();
  if (bad) fault(format("a command in a queue of device %d uses address %p", device, *bad), *bad);
  has_ended_ = true;
  has_ended_.notify_all();
}

void Queue::stop() {
  is_stopped = true;
  if (std::lock_guard lock(mutex_); running_) running_->fail();
  wake_queues();
  has_ended_.wait(false);
}

bool Queue::wait_until(const std::function<bool()>& condition) {
  for (const int64_t start = nanoseconds(); !is_stopped;) {
    if (condition()) return true;
    if (const int64_t waited = nanoseconds() - start; waited < kEagerNanoseconds) {
      sched_yield();
    } else {
      Naps& naps = of_process<Naps>();
      std::unique_lock<std::mutex> lock(naps);
      naps.woken.wait_for(lock, std::chrono::nanoseconds(std::min(waited / 8, kLongestNap)));
    }
  }
  return false;
}

void Queue::advance(uint64_t distance) {
  std::atomic_ref(*read_pointer_).store(position += distance, std::memory_order_release);
}

void Queue::run(Grid& grid) {
  if (std::lock_guard lock(mutex_); (running_ = &grid, is_stopped)) grid.fail();
  if (!grid.code.traits.waits_for_others) keeps_memory_still.lock();
  {
    const WorkingThread working;
    grid.run();
  }
  if (keeps_memory_still) keeps_memory_still.unlock();
  std::lock_guard lock(mutex_);
  running_ = nullptr;
}

void Queue::refuse(Exception exception, const std::string& message) {
  tell(format("error: a queue of device %d has %s", device, message.c_str()));
  raise(exception);
}

void Queue::raise(Exception exception) {
  is_stopped = true;
  if (!save_area_ || !save_area_->errors) die("the queue cannot go on");
  std::atomic_ref(*save_area_->errors) |= uint64_t(1) << (int(exception) - 1);
  uint32_t event = save_area_->event;
  set_event(event);
}

void Queue::fault(const std::string& message, const void* address) {
  is_stopped = true;
  tell("error: " + message);
  if (!raise_memory_fault(device, address)) die("the queue cannot go on");
}

}  // namespace crosswave::kfd
