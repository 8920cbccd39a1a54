// RCCL's version, its statuses, and its memory, which needs no registering here.
#include "communicators.h"

namespace adapter {

const Statuses kStatuses = {ncclInvalidArgument, ncclInvalidArgument, ncclInvalidUsage,
                            ncclSystemError, ncclUnhandledCudaError};

namespace {

void get_version(int* version) { answer(version, NCCL_VERSION_CODE); }

const char* status_text(ncclResult_t status) {
  constexpr const char* kTexts[] = {"no error",
                                    "unhandled cuda error",
                                    "unhandled system error",
                                    "internal error",
                                    "invalid argument",
                                    "invalid usage",
                                    "remote process exited or there was a network error",
                                    "NCCL operation in progress",
                                    "unknown result code"};
  return kTexts[std::min<unsigned>(status, ncclNumResults)];
}

const char* last_error(ncclComm_t) {
  return (crosswave::per_thread<std::string>() = last_message()).c_str();
}

void allocate(void** memory, size_t size) { require_success(hipMalloc(memory, size)); }
void release(void* memory) { require_success(hipFree(memory)); }

template <class Token, class... Flags>
void register_memory(ncclComm_t handle, void* memory, size_t size, Token* token, Flags...) {
  find<Communicator>(handle);
  require(room_at(memory) >= size, "the memory is not %zu bytes of an allocation", size);
  answer(token, Token(memory));
}

template <class Token>
void deregister_memory(ncclComm_t handle, Token) {
  find<Communicator>(handle);
}

}  // namespace

EXPORT(ncclGetErrorString, status_text);
EXPORT(ncclGetLastError, last_error);
EXPORT(ncclResetDebugInit, [] {});  // The emulator keeps no log.
PROVIDE(ncclGetVersion, get_version);
PROVIDE(ncclMemAlloc, allocate);
PROVIDE(ncclMemFree, release);
PROVIDE(ncclCommRegister, register_memory<void*>);
PROVIDE(ncclCommDeregister, deregister_memory<void*>);
PROVIDE(ncclCommWindowRegister, register_memory<ncclWindow_t, int>);
PROVIDE(ncclCommWindowDeregister, deregister_memory<ncclWindow_t>);

}  // namespace adapter
