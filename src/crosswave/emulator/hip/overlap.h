// Tests, at a launch, what the kernel compiler assumed of the pointers in the arguments.
#pragma once

#include "kernel_abi.h"

namespace crosswave {

// True also where that cannot be told.
bool arguments_may_overlap(const KernelTraits& traits, const char* arguments);

}  // namespace crosswave
