#include "access.h"

#include <map>

#include "messages.h"
#include "observer.h"
#include "support.h"

namespace crosswave {
namespace {

struct Guard {
  void protect(int protection) {
    const bool narrows = protection != access->widest();
    if (std::exchange(is_narrowed, narrows) || narrows) mprotect(start, size, protection);
  }

  char* start;
  size_t size;
  std::shared_ptr<Grants> access;
  bool is_narrowed = false;
};

struct Guards {
  Guard* holder(const void* address) {
    const auto after = all.upper_bound(address);
    Guard* before = after == all.begin() ? nullptr : &std::prev(after)->second;
    return before && address < before->start + before->size ? before : nullptr;
  }

  std::mutex mutex, turn;
  std::map<const void*, Guard> all;
};

Guards& guards() { return lasting<Guards>(); }

// An observer protects the pages in its own way, and asks before it opens one.
bool closes_pages() { return has_peers() && !observer; }

bool permits(int protection, bool writes) { return protection & (writes ? PROT_WRITE : PROT_READ); }

}  // namespace

Grants::Grants(int owner, const char* way_to_grant, int own)
    : owner(owner), way_to_grant(way_to_grant) {
  of_device[owner] = own;
}

int Grants::widest() const {
  int protection = PROT_NONE;
  for (int device = 0; device < device_count(); device++) protection |= of_device[device];
  return protection;
}

// An interpreter's devices are GPUs of different kinds, which share no memory.
bool has_peers() { return !is_hosted() && device_count() > 1; }

void guard(char* start, size_t size, std::shared_ptr<Grants> access) {
  if (!has_peers()) return;
  std::lock_guard lock(guards().mutex);
  guards().all[start] = {start, size, std::move(access)};
}

void unguard(const void* start) {
  if (!has_peers()) return;
  std::lock_guard lock(guards().mutex);
  guards().all.erase(start);
}

std::shared_ptr<Grants> access_to(const void* address) {
  if (!has_peers()) return nullptr;
  std::lock_guard lock(guards().mutex);
  const Guard* found = guards().holder(address);
  return found ? found->access : nullptr;
}

bool may_access(int device, const void* address, bool writes) {
  const auto access = access_to(address);
  return !access || permits(access->of_device[device], writes);
}

void expect_access(int device, const void* address, bool writes, const std::string& culprit) {
  const auto access = access_to(address);
  if (!access || permits(access->of_device[device], writes)) return;
  die(format("memory fault in %s, at address %p, which is memory of device %d that device %d may "
             "not %s",
             culprit.c_str(), address, access->owner, device,
             access->of_device[device] ? "write" : "reach"),
      format("give device %d access with %s", device, access->way_to_grant));
}

bool reopen(const void* address, bool writes) {
  if (!closes_pages()) return false;
  std::lock_guard lock(guards().mutex);
  Guard* found = guards().holder(address);
  if (!found || !permits(found->access->widest(), writes)) return false;
  found->is_narrowed = false;
  return mprotect(found->start, found->size, found->access->widest()) == 0;
}

std::unique_lock<std::mutex> take_turn() {
  return closes_pages() ? std::unique_lock(guards().turn) : std::unique_lock<std::mutex>();
}

DeviceView::DeviceView(int device) {
  if (!closes_pages()) return;
  std::lock_guard lock(guards().mutex);
  for (auto& [start, each] : guards().all) each.protect(each.access->of_device[device]);
}

DeviceView::~DeviceView() {
  if (!closes_pages()) return;
  std::lock_guard lock(guards().mutex);
  for (auto& [start, each] : guards().all) each.protect(each.access->widest());
}

}  // namespace crosswave
