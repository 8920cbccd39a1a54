// Runs a launch on the device, with the hidden arguments and the packet that AMD's runtime gives.
#pragma once

#include "kernel_abi.h"
#include "operation.h"

namespace crosswave {

void run_launch(const Launch& launch, const KernelCode& code, int device, char* module_data);

}  // namespace crosswave
