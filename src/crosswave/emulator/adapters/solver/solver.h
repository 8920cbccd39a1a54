// What hipSOLVER's routines share.
#pragma once

#include "../lapack.h"
#include "../workspace.h"

#include <hipsolver/hipsolver.h>

namespace adapter {

// A routine's `info` is on the device, with an entry for each matrix.
inline Call with_info(Handle handle, int* info, int count = 1) {
  Call call(handle);
  require(info, "devInfo is null");
  call.array("devInfo", info, count);
  return call;
}

}  // namespace adapter

#define PROVIDE_SIZED(kinds, name, ...)            \
  PROVIDE_##kinds(hipsolverDn, name, __VA_ARGS__); \
  PROVIDE_##kinds(hipsolverDn, name##_bufferSize, workspace_size)
