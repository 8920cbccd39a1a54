// Device code that a program loads as it runs, and reaches by name.
#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

#include "bundle.h"
#include "device.h"
#include "hosted.h"
#include "launch.h"
#include "module.h"
#include "support.h"

namespace crosswave {
namespace {

// `extra` gives the arguments as one buffer, laid out as the kernel takes them.
std::vector<void*> arguments_in(void** extra, const Kernel& kernel) {
  char* buffer = nullptr;
  size_t size = 0;
  for (; *extra == HIP_LAUNCH_PARAM_BUFFER_POINTER || *extra == HIP_LAUNCH_PARAM_BUFFER_SIZE;
       extra += 2) {
    if (*extra == HIP_LAUNCH_PARAM_BUFFER_POINTER) buffer = static_cast<char*>(extra[1]);
    if (*extra == HIP_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<size_t*>(extra[1]);
  }
  std::vector<void*> arguments;
  for (const auto [offset, bytes] : kernel.arguments) {
    arguments.push_back(buffer && offset + bytes <= size ? buffer + offset : nullptr);
  }
  return arguments;
}

hipError_t launch_function(hipFunction_t function, dim3 grid, dim3 block, size_t shared_bytes,
                           hipStream_t stream, void** arguments, void** extra, bool cooperative) {
  Launch launch = {handles<Kernel>().find(function), function, grid, block, shared_bytes, {}};
  if (!launch.kernel) return fail(hipErrorInvalidHandle);
  if (arguments && extra) return fail(hipErrorInvalidValue);
  std::vector<void*> unpacked;
  if (extra) arguments = (unpacked = arguments_in(extra, *launch.kernel)).data();
  if (hipError_t error = add_arguments(&launch, arguments)) return error;
  if (hipError_t error = cooperative ? make_cooperative(&launch) : hipSuccess) return error;
  return guarded([&] {
    return cooperative ? submit_uncaptured(stream, launch, "a cooperative launch")
                       : submit(stream, launch);
  });
}

}  // namespace
}  // namespace crosswave

using namespace crosswave;

hipError_t hipModuleLoadData(hipModule_t* handle, const void* image) {
  if (!handle || !image) return fail(hipErrorInvalidValue);
  const char* start = static_cast<const char*>(image);
  if (!is_device_code(start)) {
    return refuse_kernel(
        hipErrorInvalidImage,
        "the emulator loads AMD code objects and bundles of them, and this is neither\n"
        "  hint: build it with crosswave-hipcc --genco");
  }
  return guarded([&] {
    const auto module = std::make_shared<Module>(start, false);
    if (hipError_t error = module->load()) return error;
    module->data(current_device());
    for (const auto& [name, kernel] : module->kernels) handles<Kernel>().add(kernel);
    return answer(handle, reinterpret_cast<hipModule_t>(handles<Module>().add(module)));
  });
}

// AMD's runtime ignores the options, as it compiles nothing. A caller that asks for a log of errors
// is ready for an image that does not fit, and so that is not reported.
hipError_t hipModuleLoadDataEx(hipModule_t* handle, const void* image, unsigned count,
                               hipJitOption* options, void**) {
  const char* start = static_cast<const char*>(image);
  if (options && std::count(options, options + count, hipJitOptionErrorLogBuffer) && start &&
      is_device_code(start) && select_code_object(start).code_object.empty()) {
    return fail(hipErrorNoBinaryForGpu);
  }
  return hipModuleLoadData(handle, image);
}

hipError_t hipModuleLoad(hipModule_t* handle, const char* path) {
  if (!path) return fail(hipErrorInvalidValue);
  std::ifstream file(path, std::ios::binary);
  if (!file) return fail(hipErrorFileNotFound);
  std::ostringstream content;
  content << file.rdbuf();
  return hipModuleLoadData(handle, content.str().c_str());
}

hipError_t hipModuleUnload(hipModule_t handle) {
  const auto module = handles<Module>().remove(handle);
  if (!module) return fail(hipErrorInvalidHandle);
  for (int device = 0; device < device_count(); device++) {
    wait_for_device(device);
    module->forget_data(device);
  }
  for (const auto& [name, kernel] : module->kernels) handles<Kernel>().remove(kernel.get());
  return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t handle, const char* name) {
  const auto module = handles<Module>().find(handle);
  if (!module || !name) return fail(module ? hipErrorInvalidValue : hipErrorInvalidHandle);
  const auto found = module->kernels.find(name);
  if (found == module->kernels.end()) return fail(hipErrorNotFound);
  return answer(function, reinterpret_cast<hipFunction_t>(found->second.get()));
}

hipError_t hipGetFuncBySymbol(hipFunction_t* function, const void* host_function) {
  std::shared_ptr<Kernel> kernel;
  if (hipError_t error = find_kernel(&kernel, host_function)) return error;
  return answer(function, reinterpret_cast<hipFunction_t>(handles<Kernel>().add(kernel)));
}

hipError_t hipFuncGetAttribute(int* value, hipFunction_attribute attribute,
                               hipFunction_t function) {
  hipFuncAttributes all;
  if (!handles<Kernel>().find(function)) return fail(hipErrorInvalidHandle);
  if (hipError_t error = hipFuncGetAttributes(&all, function)) return error;
  const int in_order[] = {all.maxThreadsPerBlock,
                          int(all.sharedSizeBytes),
                          int(all.constSizeBytes),
                          int(all.localSizeBytes),
                          all.numRegs,
                          all.ptxVersion,
                          all.binaryVersion,
                          all.cacheModeCA,
                          all.maxDynamicSharedSizeBytes,
                          all.preferredShmemCarveout};
  if (size_t(attribute) >= std::size(in_order)) return fail(hipErrorInvalidValue);
  return answer(value, in_order[attribute]);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function,
                                                              int threads, size_t shared_bytes) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, static_cast<const void*>(function),
                                                      threads, shared_bytes);
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, hipFunction_t function, int threads, size_t shared_bytes, unsigned flags) {
  if (flags > hipOccupancyDisableCachingOverride) return fail(hipErrorInvalidValue);
  return hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads,
                                                            shared_bytes);
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int* grid, int* block, hipFunction_t function,
                                                   size_t shared_bytes, int limit) {
  return hipOccupancyMaxPotentialBlockSize(grid, block, static_cast<const void*>(function),
                                           shared_bytes, limit);
}

hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block,
                                                            hipFunction_t function,
                                                            size_t shared_bytes, int limit,
                                                            unsigned flags) {
  if (flags > hipOccupancyDisableCachingOverride) return fail(hipErrorInvalidValue);
  return hipModuleOccupancyMaxPotentialBlockSize(grid, block, function, shared_bytes, limit);
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* size, hipModule_t handle,
                              const char* name) {
  const auto module = handles<Module>().find(handle);
  if (!module || !name) return fail(module ? hipErrorInvalidValue : hipErrorInvalidHandle);
  const auto found = module->variables.find(name);
  if (found == module->variables.end()) return fail(hipErrorNotFound);
  if (address) *address = module->data(current_device()) + found->second.offset;
  if (size) *size = found->second.size;
  return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned x, unsigned y, unsigned z,
                                 unsigned shared_bytes, hipStream_t stream, void** arguments,
                                 void** extra) {
  return launch_function(function, {grid_x, grid_y, grid_z}, {x, y, z}, shared_bytes, stream,
                         arguments, extra, false);
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x,
                                            unsigned grid_y, unsigned grid_z, unsigned x,
                                            unsigned y, unsigned z, unsigned shared_bytes,
                                            hipStream_t stream, void** arguments) {
  return launch_function(function, {grid_x, grid_y, grid_z}, {x, y, z}, shared_bytes, stream,
                         arguments, nullptr, true);
}
