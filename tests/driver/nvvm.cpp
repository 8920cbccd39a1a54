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
  call void @llvm.cuda.syncthreads()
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
declare void @llvm.cuda.syncthreads()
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

// It launches 2 blocks of 5 threads, each of which adds 1.
const char kParent[] = R"(
%dim3 = type { i32, i32, i32 }
define void @child(i32* %sum) {
  %old = atomicrmw add i32* %sum, i32 1 monotonic
  ret void
}
define void @parent(i32* %sum) {
  %buffer = call i8* @cudaGetParameterBufferV2(i8* bitcast (void (i32*)* @child to i8*),
      %dim3 { i32 2, i32 1, i32 1 }, %dim3 { i32 1, i32 5, i32 1 }, i32 0)
  %first = bitcast i8* %buffer to i32**
  store i32* %sum, i32** %first
  %status = call i32 @cudaLaunchDeviceV2(i8* %buffer, i8* null)
  ret void
}
declare i8* @cudaGetParameterBufferV2(i8*, %dim3, %dim3, i32)
declare i32 @cudaLaunchDeviceV2(i8*, i8*)
!nvvm.annotations = !{!0, !1}
!0 = !{void (i32*)* @child, !"kernel", i32 1}
!1 = !{void (i32*)* @parent, !"kernel", i32 1}
)";

std::string log_of(nvvmProgram program) {
  size_t size;
  CHECK(!nvvmGetProgramLogSize(program, &size));
  std::string log(size, 0);
  CHECK(!nvvmGetProgramLog(program, log.data()));
  return log;
}

// Programs link such a module with libcudadevrt, which is an empty archive here.
void launches_from_a_kernel(std::string other) {
  nvvmProgram program;
  size_t size;
  CHECK(!nvvmCreateProgram(&program));
  CHECK(!nvvmAddModuleToProgram(program, kParent, sizeof kParent, "parent"));
  CHECK(!nvvmCompileProgram(program, 0, nullptr) && !nvvmGetCompiledResultSize(program, &size));
  std::string text(size, 0), archive = "!<arch>\n";
  CHECK(!nvvmGetCompiledResult(program, text.data()));

  CUlinkState link;
  CUmodule module;
  CUfunction kernel;
  int* sum = managed<int>(1);
  void *image, *arguments[] = {&sum};
  const auto add = [&](CUjitInputType type, std::string& input) {
    return cuLinkAddData(link, type, input.data(), input.size(), nullptr, 0, nullptr, nullptr);
  };
  *sum = 0;
  CHECK(!cuLinkCreate(0, nullptr, nullptr, &link));
  CHECK(!add(CU_JIT_INPUT_PTX, text) && !add(CU_JIT_INPUT_LIBRARY, archive));
  CHECK(!cuLinkComplete(link, &image, &size) && !cuModuleLoadData(&module, image));
  CHECK(!cuModuleGetFunction(&kernel, module, "parent"));
  CHECK(!cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  finish_kernels();
  CHECK(*sum == 10);
  CHECK(!add(CU_JIT_INPUT_PTX, other));
  CHECK(cuLinkComplete(link, &image, &size) == CUDA_ERROR_INVALID_IMAGE);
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
  launches_from_a_kernel(text);
  return verdict();
}
