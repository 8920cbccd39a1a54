// nvJitLink joins what NVRTC compiled apart.
#include <cuda.h>
#include <nvJitLink.h>
#include <nvrtc.h>

#include <string>

#include "../programs/check.h"

#define OK(...) CHECK((__VA_ARGS__) == 0)

template <class Owner, class Result, class Place>
std::string product(Owner owner, Result (*measure)(Owner, size_t*), Result (*get)(Owner, Place*)) {
  size_t size = 0;
  OK(measure(owner, &size));
  std::string bytes(size, '?');
  OK(get(owner, &bytes[0]));
  return bytes;
}

nvrtcProgram compiled(const char* source, const char* option) {
  nvrtcProgram program;
  OK(nvrtcCreateProgram(&program, source, "part.cu", 0, nullptr, nullptr));
  OK(nvrtcCompileProgram(program, 1, &option));
  return program;
}

bool is_in_log(nvJitLinkHandle link, const char* words) {
  return product(link, nvJitLinkGetErrorLogSize, nvJitLinkGetErrorLog).find(words) !=
         std::string::npos;
}

void runs(const std::string& image) {
  CUmodule module;
  CUfunction function;
  int* out = managed<int>(8);
  void* arguments[] = {&out};
  OK(cuModuleLoadData(&module, image.data()));
  OK(cuModuleGetFunction(&function, module, "fill"));
  OK(cuLaunchKernel(function, 1, 1, 1, 8, 1, 1, 0, nullptr, arguments, nullptr));
  OK(cuCtxSynchronize());
  for (int i = 0; i < 8; i++) CHECK(out[i] == i * i * i);
}

int main() {
  const char* options[] = {"-lto", "-arch=sm_80", "-ltox"};
  const nvrtcProgram first = compiled(R"(
      __device__ int cube(int);
      extern "C" __global__ void fill(int* out) { out[threadIdx.x] = cube(threadIdx.x); })",
                                      "-dlto");
  const nvrtcProgram second = compiled("__device__ int cube(int x) { return x * x * x; }", "-dc");
  const std::string caller = product(first, nvrtcGetLTOIRSize, nvrtcGetLTOIR);
  const std::string callee = product(second, nvrtcGetPTXSize, nvrtcGetPTX);
  CHECK(product(second, nvrtcGetLTOIRSize, nvrtcGetLTOIR).empty());
  OK(cuInit(0));

  nvJitLinkHandle link;
  size_t size;
  OK(nvJitLinkCreate(&link, 2, options));
  OK(nvJitLinkAddData(link, NVJITLINK_INPUT_LTOIR, caller.data(), caller.size(), "caller"));
  CHECK(nvJitLinkComplete(link) != NVJITLINK_SUCCESS && is_in_log(link, "cube"));
  CHECK(nvJitLinkGetLinkedCubinSize(link, &size) != NVJITLINK_SUCCESS);
  OK(nvJitLinkAddData(link, NVJITLINK_INPUT_PTX, callee.data(), callee.size(), nullptr));
  OK(nvJitLinkComplete(link));
  CHECK(!is_in_log(link, "cube"));
  runs(product(link, nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedCubin));
  runs(product(link, nvJitLinkGetLinkedPtxSize, nvJitLinkGetLinkedPtx));

  const std::string ptx = ".version 8.0\n.target sm_80\n";
  OK(nvJitLinkAddData(link, NVJITLINK_INPUT_PTX, ptx.data(), ptx.size(), nullptr));
  CHECK(nvJitLinkComplete(link) != NVJITLINK_SUCCESS && is_in_log(link, "input 3"));
  CHECK(nvJitLinkAddFile(link, NVJITLINK_INPUT_ANY, "absent.o") == NVJITLINK_ERROR_INVALID_INPUT);
  CHECK(is_in_log(link, "absent.o"));
  OK(nvJitLinkDestroy(&link));

  CHECK(nvJitLinkCreate(&link, 1, options) == NVJITLINK_ERROR_MISSING_ARCH);
  OK(nvJitLinkDestroy(&link));
  CHECK(nvJitLinkCreate(&link, 3, options) == NVJITLINK_ERROR_UNRECOGNIZED_OPTION);
  CHECK(is_in_log(link, "-ltox"));
  OK(nvJitLinkDestroy(&link));
  return verdict();
}
