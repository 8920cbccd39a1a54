// The launch of a hipFunction_t, within CUDA's limits and with CUDA's errors.
#pragma once

#include "twins.h"

namespace cw_mends {

static inline hipError_t launch_function(hipFunction_t function, dim3 grid, dim3 block,
                                         unsigned shared_bytes, hipStream_t stream,
                                         void** arguments, void** extra) {
  int most_threads;
  if (hipError_t error = cw_sticky_error()) return error;
  Fitted fit;
  if (hipError_t error = fit_launch(function, grid.x, block, shared_bytes, &fit)) return error;
  const hipError_t status =
      hipModuleLaunchKernel(fit.twin ? fit.twin : function, grid.x, grid.y, grid.z, fit.block.x,
                            fit.block.y, fit.block.z, fit.shared_bytes, stream, arguments, extra);
  const bool passes_bounds =
      status == hipErrorLaunchFailure &&
      !hipFuncGetAttribute(&most_threads, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function) &&
      block.x * block.y * block.z > unsigned(most_threads);
  return passes_bounds ? hipErrorLaunchOutOfResources : status;
}

}  // namespace cw_mends
