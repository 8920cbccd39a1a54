// NVRTC's calls, on companion/program.c.
namespace nv {

// For one beyond what we implement, the compiler takes the best that we do.
static const int kCapabilities12[] = {50, 52, 53, 60, 61,  62,  70,  72,  75, 80,
                                      86, 87, 89, 90, 100, 101, 103, 120, 121};
static const int kCapabilities13[] = {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};

static bool is_13() { return CW_CUDA_VERSION >= 13000; }
static size_t capabilities_bytes() {
  return is_13() ? sizeof kCapabilities13 : sizeof kCapabilities12;
}

static cw_program* own(nvrtcProgram program) { return bits<cw_program*>(program); }

const char* nvrtcGetErrorString(nvrtcResult error) {
  switch (error) {
    case NVRTC_SUCCESS:
      return "NVRTC_SUCCESS";
#define CW_NAME(name)      \
  case NVRTC_ERROR_##name: \
    return "NVRTC_ERROR_" #name;
#define CW_SAME(name) static_assert(int(NVRTC_ERROR_##name) == CW_RTC_##name);
      CW_RTC_ERRORS(CW_NAME)
      CW_RTC_ERRORS(CW_SAME)
      CW_NAME(TIME_FILE_WRITE_FAILED)
      CW_NAME(NO_PCH_CREATE_ATTEMPTED)
      CW_NAME(PCH_CREATE_HEAP_EXHAUSTED)
      CW_NAME(PCH_CREATE)
      CW_NAME(CANCELLED)
      CW_NAME(TIME_TRACE_FILE_WRITE_FAILED)
#undef CW_SAME
#undef CW_NAME
  }
  return "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int* major, int* minor) {
  if (!major || !minor) return invalid();
  *major = CW_CUDA_VERSION / 1000;
  *minor = CW_CUDA_VERSION % 1000 / 10;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  if (!count) return invalid();
  *count = capabilities_bytes() / sizeof(int);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int* capabilities) {
  if (!capabilities) return invalid();
  memcpy(capabilities, is_13() ? kCapabilities13 : kCapabilities12, capabilities_bytes());
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name,
                               int count, const char* const* headers,
                               const char* const* header_names) {
  return nvrtcResult(
      cw_create_program(bits<cw_program**>(program), source, name, count, headers, header_names));
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  return nvrtcResult(cw_destroy_program(bits<cw_program**>(program)));
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char* expression) {
  return nvrtcResult(cw_add_name_expression(own(program), expression));
}

// Kernels get the release and the warp that the host code expects.
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
  const char* job = CW_WARP_LANES ? "nvrtc" : "nvrtc-native";
  if (is_13()) job = CW_WARP_LANES ? "nvrtc13" : "nvrtc13-native";
  return nvrtcResult(cw_compile_program(job, own(program), count, options));
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char* expression, const char** name) {
  return nvrtcResult(cw_lowered_name(own(program), expression, name));
}

#define CW_PRODUCT_CALLS(Name, key, zeros)                               \
  nvrtcResult nvrtcGet##Name##Size(nvrtcProgram program, size_t* size) { \
    return nvrtcResult(cw_product_size(own(program), key, zeros, size)); \
  }                                                                      \
  nvrtcResult nvrtcGet##Name(nvrtcProgram program, char* place) {        \
    return nvrtcResult(cw_product(own(program), key, zeros, place));     \
  }
CW_PRODUCT_CALLS(ProgramLog, "log", 1)
CW_PRODUCT_CALLS(PTX, "text", 1)
CW_PRODUCT_CALLS(CUBIN, "module", 0)
CW_PRODUCT_CALLS(LTOIR, "lto", 0)
#undef CW_PRODUCT_CALLS

}  // namespace nv
