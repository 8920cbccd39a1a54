// Turns a kernel's bad memory access into a message that names the kernel.
#pragma once

#include <functional>
#include <optional>

#include "fiber.h"

namespace crosswave {

void catch_faults();
// For the calling thread too. The handler runs on `signal_stack`, as the wave's own may be full.
void catch_kernel_faults(Mapping& signal_stack);
void stop_using_signal_stack(const Mapping& signal_stack);

// For work outside kernels on addresses that a program gave. A fault cuts it short and runs no
// destructor, so it must hold no lock.
std::optional<const void*> first_bad_address(const std::function<void()>& work);

// An interpreter and its other libraries set handlers whenever they like, so there the runtime has
// the signals only while one of these lives.
struct BorrowedSignals {
  BorrowedSignals();
  ~BorrowedSignals();
};

}  // namespace crosswave
