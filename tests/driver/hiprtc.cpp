// HIP's own calls for run-time compilation, contexts and modules. It prints what the kernel wrote.
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include <cstdio>
#include <vector>

#define OK(call) \
  if (int error = call) return printf("%s gave %d\n", #call, error)

int main() {
  const char* source = "template <int N> __global__ void f(int* out) { *out = N + warpSize; }";
  const char* symbol;
  hiprtcProgram program;
  size_t size, log_size;
  OK(hiprtcCreateProgram(&program, source, "f.hip", 0, nullptr, nullptr));
  OK(hiprtcAddNameExpression(program, "f<100>"));
  OK(hiprtcCompileProgram(program, 0, nullptr));
  OK(hiprtcGetProgramLogSize(program, &log_size));
  OK(hiprtcGetLoweredName(program, "f<100>", &symbol));
  OK(hiprtcGetCodeSize(program, &size));
  std::vector<char> code(size);
  OK(hiprtcGetCode(program, code.data()));

  hipCtx_t context;
  hipModule_t module;
  hipFunction_t function;
  int* out;
  void* arguments[] = {&out};
  OK(hipCtxCreate(&context, 0, 0));
  OK(hipMallocManaged(&out, sizeof *out));
  OK(hipModuleLoadDataEx(&module, code.data(), 0, nullptr, nullptr));
  OK(hipModuleGetFunction(&function, module, symbol));
  OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  OK(hipDeviceSynchronize());
  OK(hipCtxDestroy(context));
  printf("%d %zu %s\n", *out, log_size, hiprtcGetErrorString(HIPRTC_ERROR_COMPILATION));
}
