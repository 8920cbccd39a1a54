// libNVVM compiles IR with typed pointers, as NVIDIA's does, and the driver loads the result.
#include <cuda.h>
#include <nvvm.h>

#include <cstring>
#include <string>

#include "../programs/check.h"

// Each thread takes its mirror's number through shared memory.
const char kKernel[] = R"(
target triple = "nvptx64-nvidia-cuda"
@tile = internal addrspace(3) global [64 x float] undef
@count = internal addrspace(1) global i32 100
define void @mirror(float* %out) {
  %me = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %square = call float @square(i32 %me)
  %mine = getelementptr [64 x float], [64 x float] addrspace(3)* @tile, i32 0, i32 %me
  store float %square, float addrspace(3)* %mine
  call void @llvm.nvvm.barrier0()
  %other = sub i32 63, %me
  %theirs = getelementptr [64 x float], [64 x float] addrspace(3)* @tile, i32 0, i32 %other
  %value = load float, float addrspace(3)* %theirs
  %root = call float @__nv_sqrtf(float %value)
  %place = getelementptr float, float* %out, i32 %me
  store float %root, float* %place
  %old = atomicrmw add i32 addrspace(1)* @count, i32 1 monotonic
  ret void
}
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier0()
declare float @__nv_sqrtf(float)
declare float @square(i32)
!nvvm.annotations = !{!0, !1}
!0 = !{void (float*)* @mirror, !"kernel", i32 1}
!1 = !{i32 addrspace(1)* @count, !"managed", i32 1}
)";
const char kLibrary[] = R"(
define float @square(i32 %x) {
  %whole = mul i32 %x, %x
  %real = sitofp i32 %whole to float
  ret float %real
})";

std::string log_of(nvvmProgram program) {
  size_t size;
  CHECK(!nvvmGetProgramLogSize(program, &size));
  std::string log(size, 0);
  CHECK(!nvvmGetProgramLog(program, log.data()));
  return log;
}

int main() {
  nvvmProgram program, broken;
  const char* options[] = {"-arch=compute_80", "-ftz=1", "-gen-lto"};
  CHECK(!nvvmCreateProgram(&program) && !nvvmCreateProgram(&broken));
  CHECK(nvvmCompileProgram(program, 0, nullptr) == NVVM_ERROR_NO_MODULE_IN_PROGRAM);
  CHECK(!nvvmAddModuleToProgram(broken, "define nonsense", 15, "broken"));
  CHECK(nvvmVerifyProgram(broken, 0, nullptr) == NVVM_ERROR_INVALID_IR);
  CHECK(log_of(broken).find("nonsense") != std::string::npos);

  CHECK(!nvvmAddModuleToProgram(program, kKernel, sizeof kKernel, "kernel"));
  CHECK(!nvvmLazyAddModuleToProgram(program, kLibrary, strlen(kLibrary), "library"));
  CHECK(nvvmCompileProgram(program, 3, options) == NVVM_ERROR_INVALID_OPTION);
  if (nvvmCompileProgram(program, 2, options)) return puts(log_of(program).c_str());
  size_t size;
  CHECK(!nvvmGetCompiledResultSize(program, &size));
  std::string text(size, 0);
  CHECK(!nvvmGetCompiledResult(program, text.data()) && !nvvmDestroyProgram(&program));

  float* out = managed<float>(64);
  void* arguments[] = {&out};
  CUmodule module;
  CUfunction kernel;
  CUdeviceptr count;
  CHECK(!cuModuleLoadData(&module, text.c_str()) &&
        !cuModuleGetFunction(&kernel, module, "mirror"));
  CHECK(!cuLaunchKernel(kernel, 1, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr));
  finish_kernels();
  for (int at = 0; at < 64; at++) CHECK(out[at] == 63 - at);
  CHECK(!cuModuleGetGlobal(&count, nullptr, module, "count") && *(int*)count == 164);
  return verdict();
}
