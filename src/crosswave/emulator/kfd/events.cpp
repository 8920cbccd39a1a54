#include "events.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "buffers.h"
#include "process.h"

namespace crosswave::kfd {
namespace {

constexpr uint32_t kSignal = 0, kDebug = 5, kMemoryFault = 8;
constexpr uint32_t kSlots = 4096, kFirstOtherId = 1 << 30, kForEver = ~0u;
constexpr uint64_t kUnwritten = ~uint64_t(0);

struct Event {
  bool has_slot() const { return type == kSignal || type == kDebug; }

  void set() {
    is_set = !resets_itself || waiters.empty();
    age++;
    for (std::condition_variable* waiter : waiters) waiter->notify_one();
  }

  uint32_t type;
  bool resets_itself, is_set = false, is_destroyed = false;
  uint64_t age = 1;  // Counts the times that it was set, so that a late waiter misses none.
  std::vector<std::condition_variable*> waiters = {};
  EventData::MemoryFault fault = {};
};

struct Events : std::mutex {
  std::shared_ptr<Event> find(uint32_t id) {
    const auto found = all.find(id);
    return found == all.end() ? nullptr : found->second;
  }

  bool take_slot(uint32_t id) {
    if (id >= kSlots || !all.contains(id) || page[id] == kUnwritten) return false;
    page[id] = kUnwritten;
    all[id]->set();
    return true;
  }

  std::map<uint32_t, std::shared_ptr<Event>> all;
  std::atomic<uint64_t>* page = nullptr;
  uint32_t last_slot = 0, last_other = kFirstOtherId;
};

Events& events() { return of_process<Events>(); }

int with_event(uint32_t id, auto action) {
  std::lock_guard<std::mutex> lock(events());
  const auto event = events().find(id);
  return event ? (action(*event), 0) : EINVAL;
}

}  // namespace

int create_event(CreateEvent& request) {
  char* page = request.page ? address_of(request.page) : nullptr;
  Events& table = events();
  std::lock_guard<std::mutex> lock(table);
  if (page) table.page = reinterpret_cast<std::atomic<uint64_t>*>(page);
  const Event event = {request.type, bool(request.resets_itself)};
  if (event.has_slot()) {
    if (!table.page) return EINVAL;
    for (uint32_t tried = 0; !table.last_slot || table.all.contains(table.last_slot); tried++) {
      if (tried == kSlots) return ENOSPC;
      table.last_slot = (table.last_slot + 1) % kSlots;
    }
    request.id = request.slot = request.trigger = table.last_slot;
    table.page[request.slot] = kUnwritten;
  } else {
    request.id = ++table.last_other;
  }
  request.page = event.has_slot();
  table.all[request.id] = std::make_shared<Event>(event);
  return 0;
}

int destroy_event(uint32_t& id) {
  return with_event(id, [&](Event& event) {
    event.is_destroyed = true;
    event.set();
    events().all.erase(id);
  });
}

int set_event(uint32_t& id) {
  return with_event(id, [](Event& event) { event.set(); });
}

int reset_event(uint32_t& id) {
  return with_event(id, [](Event& event) { event.is_set = false; });
}

int wait_for_events(WaitForEvents& request) {
  struct Awaited {
    bool has_come() const { return event->age != age; }

    std::shared_ptr<Event> event;
    uint64_t age;
    EventData& data;
  };
  std::vector<Awaited> awaited;
  std::condition_variable woken;
  std::unique_lock<std::mutex> lock(events());
  for (EventData& data : std::span(request.events, request.count)) {
    const auto event = events().find(data.id);
    if (!event) return EINVAL;
    const uint64_t known = event->type == kSignal && data.age ? data.age : event->age;
    awaited.push_back({event, event->is_set ? 0 : known, data});
  }
  for (const Awaited& each : awaited) {
    each.event->is_set &= !each.event->resets_itself;
    each.event->waiters.push_back(&woken);
  }
  const auto is_lost = [](const Awaited& each) { return each.event->is_destroyed; };
  const auto is_over = [&] {
    const size_t come = std::ranges::count_if(awaited, &Awaited::has_come);
    return come >= (request.needs_all ? awaited.size() : 1) ||
           std::ranges::any_of(awaited, is_lost);
  };
  if (request.milliseconds == kForEver) woken.wait(lock, is_over);
  request.has_timed_out =
      !woken.wait_for(lock, std::chrono::milliseconds(request.milliseconds), is_over);
  for (const Awaited& each : awaited) {
    std::erase(each.event->waiters, &woken);
    if (!each.has_come()) continue;
    each.event->is_set |= request.has_timed_out;  // The caller has not seen it.
    if (each.event->type == kMemoryFault) each.data.fault = each.event->fault;
    if (each.event->type == kSignal && each.data.age) each.data.age = each.event->age;
  }
  return std::ranges::any_of(awaited, is_lost) ? EIO : 0;
}

void interrupt(uint32_t hint) {
  Events& table = events();
  std::lock_guard<std::mutex> lock(table);
  if (table.take_slot(hint)) return;
  for (const auto& [id, event] : table.all) table.take_slot(id);
}

bool raise_memory_fault(int device, const void* address) {
  std::lock_guard<std::mutex> lock(events());
  bool is_heard = false;
  for (const auto& [id, event] : events().all) {
    if (event->type != kMemoryFault) continue;
    event->fault = {true, false, false, false, address, kFirstGpuId + device, 0};
    event->set();
    is_heard = true;
  }
  return is_heard;
}

}  // namespace crosswave::kfd
