/* A program is the request that will compile it, and then the reply. */
#include "../include/crosswave/nvrtc.h"

#include <string.h>

#include "../include/crosswave/level.h"
#include "service.h"

struct _nvrtcProgram {
  cw_message request, reply;
};

static const int kCapabilities[] = {35, 37, 50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90};

static nvrtcResult give_bytes(void* place, const void* value, size_t size) {
  if (!place) return NVRTC_ERROR_INVALID_INPUT;
  memcpy(place, value, size);
  return NVRTC_SUCCESS;
}

const char* nvrtcGetErrorString(nvrtcResult result) {
#define CW_RESULT(name) \
  if (result == name) return #name;
  CW_NVRTC_RESULTS(CW_RESULT)
#undef CW_RESULT
  return "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int* major, int* minor) {
  if (!major || !minor) return NVRTC_ERROR_INVALID_INPUT;
  *major = CW_CUDA_VERSION / 1000;
  *minor = CW_CUDA_VERSION % 1000 / 10;
  return NVRTC_SUCCESS;
}

/* The architecture that a program names is ignored, so all of CUDA 11.8's will do. */
nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  const int known = sizeof kCapabilities / sizeof *kCapabilities;
  return give_bytes(count, &known, sizeof known);
}

nvrtcResult nvrtcGetSupportedArchs(int* capabilities) {
  return give_bytes(capabilities, kCapabilities, sizeof kCapabilities);
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name,
                               int count, const char* const* headers,
                               const char* const* header_names) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!source || count < 0) return NVRTC_ERROR_INVALID_INPUT;
  for (int index = 0; index < count; index++) {
    if (!headers || !header_names || !headers[index] || !header_names[index]) {
      return NVRTC_ERROR_INVALID_INPUT;
    }
  }
  if (!(*program = (nvrtcProgram)calloc(1, sizeof **program))) return NVRTC_ERROR_OUT_OF_MEMORY;
  cw_message* request = &(*program)->request;
  cw_add_text(request, "source", source);
  cw_add_text(request, "name", name && *name ? name : "default_program");
  for (int index = 0; index < count; index++) {
    cw_add_text(request, "header", headers[index]);
    cw_add_text(request, "header_name", header_names[index]);
  }
  return request->lacks_memory ? NVRTC_ERROR_OUT_OF_MEMORY : NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  if (!program || !*program) return NVRTC_ERROR_INVALID_PROGRAM;
  free((*program)->request.data);
  free((*program)->reply.data);
  free(*program);
  *program = NULL;
  return NVRTC_SUCCESS;
}

static int is_compiled(nvrtcProgram program) {
  return cw_find_field(&program->reply, "module", 0).data != NULL;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char* expression) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!expression) return NVRTC_ERROR_INVALID_INPUT;
  if (is_compiled(program)) return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
  cw_add_text(&program->request, "expression", expression);
  return program->request.lacks_memory ? NVRTC_ERROR_OUT_OF_MEMORY : NVRTC_SUCCESS;
}

static nvrtcResult compile_as(const char* job, nvrtcProgram program, int count,
                              const char* const* options) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (count < 0) return NVRTC_ERROR_INVALID_INPUT;
  for (int index = 0; index < count; index++) {
    if (!options || !options[index]) return NVRTC_ERROR_INVALID_INPUT;
  }
  const size_t without_options = program->request.size;
  for (int index = 0; index < count; index++) {
    cw_add_text(&program->request, "option", options[index]);
  }
  free(program->reply.data);
  program->reply = cw_ask(job, &program->request);
  program->request.size = without_options;

  const char* failure = cw_find_field(&program->reply, "failure", 0).data;
  if (!failure) return is_compiled(program) ? NVRTC_SUCCESS : NVRTC_ERROR_INTERNAL_ERROR;
  return strcmp(failure, "option") == 0 ? NVRTC_ERROR_INVALID_OPTION : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
  return compile_as("nvrtc", program, count, options);
}

nvrtcResult cw_compile_for_native_warp(nvrtcProgram program, int count,
                                       const char* const* options) {
  return compile_as("nvrtc-native", program, count, options);
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char* expression, const char** name) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!expression || !name) return NVRTC_ERROR_INVALID_INPUT;
  if (!is_compiled(program)) return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
  const char* added;
  for (size_t index = 0; (added = cw_find_field(&program->request, "expression", index).data);
       index++) {
    if (strcmp(added, expression) != 0) continue;
    *name = cw_find_field(&program->reply, "symbol", index).data;
    return NVRTC_SUCCESS;
  }
  return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
}

/* What is not there yet is empty. The size of text counts its closing zero. */
static cw_field result_named(nvrtcProgram program, const char* key, int is_text) {
  cw_field field = cw_find_field(&program->reply, key, 0);
  if (!field.data) field.data = (char*)"";
  field.size += (size_t)is_text;
  return field;
}

#define CW_RESULT_CALLS(Name, key, is_text)                              \
  nvrtcResult nvrtcGet##Name##Size(nvrtcProgram program, size_t* size) { \
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;                    \
    const cw_field field = result_named(program, key, is_text);          \
    return give_bytes(size, &field.size, sizeof field.size);             \
  }                                                                      \
  nvrtcResult nvrtcGet##Name(nvrtcProgram program, char* place) {        \
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;                    \
    const cw_field field = result_named(program, key, is_text);          \
    return give_bytes(place, field.data, field.size);                    \
  }
CW_RESULT_CALLS(ProgramLog, "log", 1)
CW_RESULT_CALLS(PTX, "text", 1)
CW_RESULT_CALLS(CUBIN, "module", 0)
#undef CW_RESULT_CALLS
