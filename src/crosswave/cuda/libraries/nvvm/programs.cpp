// libNVVM's calls. run/services/nvvm.py does the work.
namespace nv {

static cw_program* own(nvvmProgram program) { return bits<cw_program*>(program); }

const char* nvvmGetErrorString(nvvmResult error) { return name_of(error) ?: "NVVM_ERROR_UNKNOWN"; }

nvvmResult nvvmVersion(int* major, int* minor) {
  if (!major || !minor) return invalid();
  return *major = 2, *minor = 0, NVVM_SUCCESS;
}

nvvmResult nvvmIRVersion(int* major, int* minor, int* debug_major, int* debug_minor) {
  if (!debug_major || !debug_minor) return invalid();
  return *debug_major = 3, *debug_minor = 1, nvvmVersion(major, minor);
}

nvvmResult nvvmCreateProgram(nvvmProgram* program) {
  if (!program) return NVVM_ERROR_INVALID_PROGRAM;
  *program = (nvvmProgram)calloc(1, sizeof(cw_program));
  return *program ? NVVM_SUCCESS : NVVM_ERROR_OUT_OF_MEMORY;
}

nvvmResult nvvmDestroyProgram(nvvmProgram* program) {
  return cw_destroy_program(bits<cw_program**>(program)) ? NVVM_ERROR_INVALID_PROGRAM
                                                         : NVVM_SUCCESS;
}

static nvvmResult add_module(nvvmProgram program, const char* key, const char* ir, size_t size) {
  if (!program) return NVVM_ERROR_INVALID_PROGRAM;
  if (!ir) return invalid();
  cw_add_bytes(&own(program)->request, key, ir, size);
  return own(program)->request.lacks_memory ? NVVM_ERROR_OUT_OF_MEMORY : NVVM_SUCCESS;
}

nvvmResult nvvmAddModuleToProgram(nvvmProgram program, const char* ir, size_t size, const char*) {
  return add_module(program, "input", ir, size);
}

nvvmResult nvvmLazyAddModuleToProgram(nvvmProgram program, const char* ir, size_t size,
                                      const char*) {
  return add_module(program, "library", ir, size);
}

static nvvmResult process(const char* job, nvvmProgram program, int count, const char** options,
                          nvvmResult failure) {
  if (!program) return NVVM_ERROR_INVALID_PROGRAM;
  if (!cw_find_field(&own(program)->request, "input", 0).data)
    return NVVM_ERROR_NO_MODULE_IN_PROGRAM;
  const cw_rtc_result outcome = cw_compile_program(job, own(program), count, options);
  if (outcome == CW_RTC_INVALID_INPUT || outcome == CW_RTC_INVALID_OPTION)
    return NVVM_ERROR_INVALID_OPTION;
  return outcome ? failure : NVVM_SUCCESS;
}

nvvmResult nvvmVerifyProgram(nvvmProgram program, int count, const char** options) {
  return process("nvvm-verify", program, count, options, NVVM_ERROR_INVALID_IR);
}

nvvmResult nvvmCompileProgram(nvvmProgram program, int count, const char** options) {
  return process("nvvm", program, count, options, NVVM_ERROR_COMPILATION);
}

static nvvmResult outcome_of(cw_rtc_result outcome) {
  return outcome == CW_RTC_INVALID_PROGRAM ? NVVM_ERROR_INVALID_PROGRAM
         : outcome                         ? invalid()
                                           : NVVM_SUCCESS;
}

#define CW_PRODUCT_CALLS(Name, key)                                   \
  nvvmResult nvvmGet##Name##Size(nvvmProgram program, size_t* size) { \
    return outcome_of(cw_product_size(own(program), key, 1, size));   \
  }                                                                   \
  nvvmResult nvvmGet##Name(nvvmProgram program, char* place) {        \
    return outcome_of(cw_product(own(program), key, 1, place));       \
  }
CW_PRODUCT_CALLS(ProgramLog, "log")
CW_PRODUCT_CALLS(CompiledResult, "text")
#undef CW_PRODUCT_CALLS

}  // namespace nv
