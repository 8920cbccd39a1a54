// hipRTC, made as our NVRTC is: AMD's own would leave out the IR that the emulator runs.
#include <hip/hip_version.h>
#include <hip/hiprtc.h>

#include <iterator>
#include <type_traits>

#include "../../companion/program.c"

static cw_program* own_program(hiprtcProgram program) {
  return reinterpret_cast<cw_program*>(program);
}

// HIP 7 made these lists constant.
using RtcStrings = std::conditional_t<HIP_VERSION_MAJOR >= 7, const char* const*, const char**>;

const char* hiprtcGetErrorString(hiprtcResult result) {
#define RESULT(name) "HIPRTC_ERROR_" #name,
  static const char* const names[] = {"HIPRTC_SUCCESS", CW_RTC_ERRORS(RESULT)};
#undef RESULT
  return size_t(result) < std::size(names) ? names[result] : "Invalid HIPRTC error code";
}

hiprtcResult hiprtcVersion(int* major, int* minor) {
  if (!major || !minor) return HIPRTC_ERROR_INVALID_INPUT;
  *major = HIP_VERSION_MAJOR;
  *minor = HIP_VERSION_MINOR;
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char* name,
                                 int count, RtcStrings headers, RtcStrings header_names) {
  return hiprtcResult(cw_create_program(reinterpret_cast<cw_program**>(program), source, name,
                                        count, headers, header_names));
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program) {
  return hiprtcResult(cw_destroy_program(reinterpret_cast<cw_program**>(program)));
}

hiprtcResult hiprtcAddNameExpression(hiprtcProgram program, const char* expression) {
  return hiprtcResult(cw_add_name_expression(own_program(program), expression));
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int count, RtcStrings options) {
  return hiprtcResult(cw_compile_program("hiprtc", own_program(program), count, options));
}

hiprtcResult hiprtcGetLoweredName(hiprtcProgram program, const char* expression,
                                  const char** name) {
  return hiprtcResult(cw_lowered_name(own_program(program), expression, name));
}

// Programs take a size above zero to mean that there is something to read.
hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t* size) {
  return hiprtcResult(cw_product_size(own_program(program), "log", 0, size));
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char* log) {
  return hiprtcResult(cw_product(own_program(program), "log", 0, log));
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t* size) {
  return hiprtcResult(cw_product_size(own_program(program), "module", 0, size));
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code) {
  return hiprtcResult(cw_product(own_program(program), "module", 0, code));
}
