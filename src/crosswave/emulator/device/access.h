// Which devices may reach which memory.
//
// All devices share one address space, so while a kernel runs, the pages that its device may not
// reach are closed. Whoever else needs one meanwhile faults, and has it opened again. A program
// with one device has none of this.
#pragma once

#include <sys/mman.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "settings.h"

namespace crosswave {

// Each device has a protection, as mprotect takes it.
struct Grants {
  // `way_to_grant` names the call that changes it.
  Grants(int owner, const char* way_to_grant, int own = PROT_READ | PROT_WRITE);
  // What any device may do.
  int widest() const;

  const int owner;
  const char* const way_to_grant;
  std::atomic<int> of_device[kMostDevices] = {};
};

bool has_peers();
// For whole pages.
void guard(char* start, size_t size, std::shared_ptr<Grants> access);
void unguard(const void* start);
// Null for memory that every device reaches.
std::shared_ptr<Grants> access_to(const void* address);
// Ends the program if the device may not do that. `culprit` is a kernel or a library's routine.
void expect_access(int device, const void* address, bool writes, const std::string& culprit);
bool may_access(int device, const void* address, bool writes);
// For a fault. False unless the access may be tried again.
bool reopen(const void* address, bool writes);

// Work that ends on its own runs under this lock, so that it does not open what a kernel has
// closed.
std::unique_lock<std::mutex> take_turn();

// While it lives, the memory is as that device sees it.
struct DeviceView {
  explicit DeviceView(int device);
  ~DeviceView();
};

}  // namespace crosswave
