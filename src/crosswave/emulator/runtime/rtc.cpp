// hipRTC, on our NVRTC: AMD's own would leave out the IR that the emulator runs.
#include <hip/hip_version.h>
#include <hip/hiprtc.h>

#include <string>
#include <type_traits>

#include "../../companion/nvrtc.c"
#include "../../companion/service.c"

// The two vendors give their results the same numbers.
static hiprtcResult as_hip(nvrtcResult result) { return hiprtcResult(result); }
static nvrtcProgram as_nvrtc(hiprtcProgram program) { return nvrtcProgram(program); }

// HIP 7 made these lists constant.
using RtcStrings = std::conditional_t<HIP_VERSION_MAJOR >= 7, const char* const*, const char**>;

const char* hiprtcGetErrorString(hiprtcResult result) {
  // Each name is NVRTC's, with another start.
#define RESULT(name) std::string("HIP") + &#name[2],
  static const std::string names[] = {CW_NVRTC_RESULTS(RESULT)};
#undef RESULT
  return size_t(result) < std::size(names) ? names[result].c_str() : "Invalid HIPRTC error code";
}

hiprtcResult hiprtcVersion(int* major, int* minor) {
  if (!major || !minor) return HIPRTC_ERROR_INVALID_INPUT;
  *major = HIP_VERSION_MAJOR;
  *minor = HIP_VERSION_MINOR;
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char* name,
                                 int count, RtcStrings headers, RtcStrings header_names) {
  return as_hip(nvrtcCreateProgram(reinterpret_cast<nvrtcProgram*>(program), source, name, count,
                                   headers, header_names));
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program) {
  return as_hip(nvrtcDestroyProgram(reinterpret_cast<nvrtcProgram*>(program)));
}

hiprtcResult hiprtcAddNameExpression(hiprtcProgram program, const char* expression) {
  return as_hip(nvrtcAddNameExpression(as_nvrtc(program), expression));
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int count, RtcStrings options) {
  return as_hip(compile_as("hiprtc", as_nvrtc(program), count, options));
}

hiprtcResult hiprtcGetLoweredName(hiprtcProgram program, const char* expression,
                                  const char** name) {
  return as_hip(nvrtcGetLoweredName(as_nvrtc(program), expression, name));
}

// Programs take a size above zero to mean that there is something to read.
hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t* size) {
  const nvrtcResult result = nvrtcGetProgramLogSize(as_nvrtc(program), size);
  if (result == NVRTC_SUCCESS) --*size;
  return as_hip(result);
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char* log) {
  if (!program) return HIPRTC_ERROR_INVALID_PROGRAM;
  const cw_field text = result_named(as_nvrtc(program), "log", 0);
  return as_hip(give_bytes(log, text.data, text.size));
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t* size) {
  return as_hip(nvrtcGetCUBINSize(as_nvrtc(program), size));
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code) {
  return as_hip(nvrtcGetCUBIN(as_nvrtc(program), code));
}
