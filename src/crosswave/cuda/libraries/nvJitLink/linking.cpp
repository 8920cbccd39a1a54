// nvJitLink's calls. run/services/linking.py does the work.
namespace nv {

struct nvJitLink {
  cw_message inputs, reply;
};

// The code is compiled already, and always optimised across inputs, so none has an effect.
static const char* const kOptions[] = {"-arch=",
                                       "-maxrregcount=",
                                       "-time",
                                       "-verbose",
                                       "-lto",
                                       "-ptx",
                                       "-O0",
                                       "-O3",
                                       "-g",
                                       "-lineinfo",
                                       "-ftz=",
                                       "-prec-div=",
                                       "-prec-sqrt=",
                                       "-fma=",
                                       "-kernels-used=",
                                       "-variables-used=",
                                       "-optimize-unused-variables",
                                       "-Xptxas=",
                                       "-split-compile=",
                                       "-split-compile-extended=",
                                       "-jump-table-density=",
                                       "-no-cache",
                                       "-device-stack-protector"};

static bool is_option(const char* word, const char* option) {
  const size_t size = strlen(option);
  return strncmp(word, option, size) == 0 && (option[size - 1] == '=') == (word[size] != 0);
}

static nvJitLinkResult fail(nvJitLinkHandle link, nvJitLinkResult error, const char* what,
                            const char* name) {
  char log[1024];
  snprintf(log, sizeof log, "%s %s\n", what, name);
  link->reply.size = 0;
  cw_add_text(&link->reply, "log", log);
  return error;
}

nvJitLinkResult nvJitLinkVersion(unsigned* major, unsigned* minor) {
  if (!major || !minor) return invalid();
  *major = CW_CUDA_VERSION / 1000;
  *minor = CW_CUDA_VERSION % 1000 / 10;
  return NVJITLINK_SUCCESS;
}

// There is a handle even if an option is wrong, so that the log can be read.
nvJitLinkResult nvJitLinkCreate(nvJitLinkHandle* link, unsigned count, const char** options) {
  if (!link || (count && !options)) return invalid();
  if (!(*link = nvJitLinkHandle(calloc(1, sizeof **link)))) return NVJITLINK_ERROR_INTERNAL;
  bool has_architecture = false;
  for (unsigned index = 0; index < count; index++) {
    const char* word = options[index];
    bool is_known = false;
    if (!word) return invalid();
    for (const char* option : kOptions) is_known |= is_option(word, option);
    if (!is_known) return fail(*link, NVJITLINK_ERROR_UNRECOGNIZED_OPTION, "unknown option", word);
    has_architecture |= is_option(word, "-arch=");
  }
  if (has_architecture) return NVJITLINK_SUCCESS;
  return fail(*link, NVJITLINK_ERROR_MISSING_ARCH, "missing option", "-arch=sm_NN");
}

nvJitLinkResult nvJitLinkDestroy(nvJitLinkHandle* link) {
  if (!link || !*link) return invalid();
  free((*link)->inputs.data);
  free((*link)->reply.data);
  free(*link);
  *link = nullptr;
  return NVJITLINK_SUCCESS;
}

// The content tells what kind of input it is.
nvJitLinkResult nvJitLinkAddData(nvJitLinkHandle link, nvJitLinkInputType type, const void* data,
                                 size_t size, const char*) {
  if (!link || !data || !size || type == NVJITLINK_INPUT_NONE) return invalid();
  cw_add_bytes(&link->inputs, "input", data, size);
  return link->inputs.lacks_memory ? NVJITLINK_ERROR_INTERNAL : NVJITLINK_SUCCESS;
}

nvJitLinkResult nvJitLinkAddFile(nvJitLinkHandle link, nvJitLinkInputType type, const char* path) {
  if (!link || !path) return invalid();
  FILE* file = fopen(path, "rb");
  const long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
  const Array<char> content(size > 0 ? size : 0);
  const bool is_read = size > 0 && content.data && fseek(file, 0, SEEK_SET) == 0 &&
                       fread(content.data, size, 1, file);
  if (file) fclose(file);
  if (!is_read) return fail(link, NVJITLINK_ERROR_INVALID_INPUT, "cannot read", path);
  return nvJitLinkAddData(link, type, content.data, size, path);
}

static bool is_linked(nvJitLinkHandle link) {
  return link && cw_find_field(&link->reply, "module", 0).data;
}

nvJitLinkResult nvJitLinkComplete(nvJitLinkHandle link) {
  if (!link) return invalid();
  free(link->reply.data);
  link->reply = cw_ask("link", &link->inputs);
  return is_linked(link) ? NVJITLINK_SUCCESS : NVJITLINK_ERROR_INTERNAL;
}

// `key` is null for a log that is empty. Text ends with a zero, and a log without text has no size.
static nvJitLinkResult give(nvJitLinkHandle link, const char* key, bool is_text, size_t* size,
                            void* place) {
  if (!link || (!size && !place)) return invalid();
  const cw_field field = key ? cw_find_field(&link->reply, key, 0) : cw_field{};
  const size_t bytes = field.size ? field.size + is_text : 0;
  if (size) *size = bytes;
  if (place && bytes) memcpy(place, field.data, bytes);
  return NVJITLINK_SUCCESS;
}

#define CW_PRODUCT_CALLS(Name, Place, is_there, key, is_text)                    \
  nvJitLinkResult nvJitLinkGet##Name##Size(nvJitLinkHandle link, size_t* size) { \
    return is_there ? give(link, key, is_text, size, nullptr) : invalid();       \
  }                                                                              \
  nvJitLinkResult nvJitLinkGet##Name(nvJitLinkHandle link, Place* place) {       \
    return is_there ? give(link, key, is_text, nullptr, place) : invalid();      \
  }
CW_PRODUCT_CALLS(LinkedCubin, void, is_linked(link), "module", false)
CW_PRODUCT_CALLS(LinkedPtx, char, is_linked(link), "text", true)
CW_PRODUCT_CALLS(ErrorLog, char, link, is_linked(link) ? nullptr : "log", true)
CW_PRODUCT_CALLS(InfoLog, char, link, is_linked(link) ? "log" : nullptr, true)
#undef CW_PRODUCT_CALLS

// NVIDIA's header calls each by a name that has its release.
#define CW_IN_RELEASE(Name, release)                             \
  CW_API decltype(nvJitLink##Name) __nvJitLink##Name##_##release \
      __attribute__((alias("nvJitLink" #Name)));
#define CW_RELEASES(Name) CW_IN_RELEASE(Name, 12_9) CW_IN_RELEASE(Name, 13_0)
#define CW_WITH_SIZE(Name) CW_RELEASES(Get##Name) CW_RELEASES(Get##Name##Size)
CW_RELEASES(Create)
CW_RELEASES(Destroy)
CW_RELEASES(AddData)
CW_RELEASES(AddFile)
CW_RELEASES(Complete)
CW_WITH_SIZE(LinkedCubin)
CW_WITH_SIZE(LinkedPtx)
CW_WITH_SIZE(ErrorLog)
CW_WITH_SIZE(InfoLog)

}  // namespace nv
