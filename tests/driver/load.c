/* Loads one file, or links several, and runs the kernel `answer`. It prints the result. */
#include <cuda.h>
#include <stdio.h>
#include <string.h>

static CUresult link_files(CUmodule* module, int count, char** paths) {
  CUlinkState state;
  void* linked;
  int index;
  CUresult result = cuLinkCreate(0, NULL, NULL, &state);
  for (index = 0; index < count && result == CUDA_SUCCESS; index++) {
    const CUjitInputType type = strstr(paths[index], ".o") ? CU_JIT_INPUT_OBJECT : CU_JIT_INPUT_PTX;
    result = cuLinkAddFile(state, type, paths[index], 0, NULL, NULL);
  }
  if (result == CUDA_SUCCESS) result = cuLinkComplete(state, &linked, NULL);
  if (result == CUDA_SUCCESS) result = cuModuleLoadData(module, linked);
  cuLinkDestroy(state);
  return result;
}

int main(int count, char** arguments) {
  CUcontext context;
  CUmodule module;
  CUfunction kernel;
  CUdeviceptr out;
  void* parameters[1];
  const char* name;
  int answer = 0;
  CUresult result = cuInit(0);
  parameters[0] = &out;
  if (result == CUDA_SUCCESS) result = cuCtxCreate(&context, 0, 0);
  if (result == CUDA_SUCCESS) {
    result = count > 2 ? link_files(&module, count - 1, arguments + 1)
                       : cuModuleLoad(&module, arguments[1]);
  }
  if (result == CUDA_SUCCESS) {
    cuMemAlloc(&out, sizeof answer);
    cuModuleGetFunction(&kernel, module, "answer");
    cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, parameters, NULL);
    result = cuMemcpyDtoH(&answer, out, sizeof answer);
  }
  cuGetErrorName(result, &name);
  printf("%s %d\n", name, answer);
  return 0;
}
