/* NVRTC. Its calls are in the library that -lnvrtc names, and have Crosswave compile. */
#ifndef CROSSWAVE_NVRTC_H
#define CROSSWAVE_NVRTC_H

#include <stdlib.h>

#define CW_NVRTC_RESULTS(X)                            \
  X(NVRTC_SUCCESS)                                     \
  X(NVRTC_ERROR_OUT_OF_MEMORY)                         \
  X(NVRTC_ERROR_PROGRAM_CREATION_FAILURE)              \
  X(NVRTC_ERROR_INVALID_INPUT)                         \
  X(NVRTC_ERROR_INVALID_PROGRAM)                       \
  X(NVRTC_ERROR_INVALID_OPTION)                        \
  X(NVRTC_ERROR_COMPILATION)                           \
  X(NVRTC_ERROR_BUILTIN_OPERATION_FAILURE)             \
  X(NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION) \
  X(NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION)   \
  X(NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID)             \
  X(NVRTC_ERROR_INTERNAL_ERROR)

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
#define CW_RESULT(name) name,
  CW_NVRTC_RESULTS(CW_RESULT)
#undef CW_RESULT
} nvrtcResult;

typedef struct _nvrtcProgram* nvrtcProgram;

const char* nvrtcGetErrorString(nvrtcResult result);
nvrtcResult nvrtcVersion(int* major, int* minor);
nvrtcResult nvrtcGetNumSupportedArchs(int* count);
nvrtcResult nvrtcGetSupportedArchs(int* capabilities);

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name,
                               int count, const char* const* headers,
                               const char* const* header_names);
nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program);
nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char* expression);
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options);

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char* expression, const char** name);
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size);
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log);
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* size);
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* text);
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size);
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* module);

/* Kernels get the warp that the host code expects. */
nvrtcResult cw_compile_for_native_warp(nvrtcProgram program, int count, const char* const* options);
#ifdef CW_NATIVE_WARP
#define nvrtcCompileProgram cw_compile_for_native_warp
#endif

#ifdef __cplusplus
}

#if defined(NVRTC_GET_TYPE_NAME) && NVRTC_GET_TYPE_NAME
extern "C++" {
#include <cxxabi.h>

#include <string>
#include <typeinfo>

inline nvrtcResult nvrtcGetTypeName(const std::type_info& type, std::string* result) {
  char* name = abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr);
  if (!name) return NVRTC_ERROR_INTERNAL_ERROR;
  *result = name;
  free(name);
  return NVRTC_SUCCESS;
}

template <class T>
nvrtcResult nvrtcGetTypeName(std::string* result) {
  return nvrtcGetTypeName(typeid(T), result);
}
}
#endif
#endif

#endif
