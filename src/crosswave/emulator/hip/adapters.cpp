// Binds the routines of the maths libraries to their adapters. adapter_libraries.py has the design.
#include "adapters.h"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <map>

#include "access.h"
#include "cache.h"
#include "compiler.h"
#include "device.h"
#include "event_clock.h"
#include "heap.h"
#include "module.h"
#include "observer.h"
#include "operation.h"
#include "settings.h"
#include "support.h"
#include "threads.h"

namespace crosswave {
namespace {

// The front has one for each routine, and jumps to its target with its address in r11.
struct Routine {
  std::atomic<void*> target;
  const char* name;
  const char* library;
};

// Only an adapter that loads a CPU library has the link.
bool is_engine_unchanged(const std::string& link) {
  struct stat status;
  return lstat(link.c_str(), &status) != 0 || is_unchanged(link);
}

// That of the library call which this thread is running.
thread_local int library_device = 0;

class Adapters {
 public:
  void* open(const std::string& library) {
    std::lock_guard lock(mutex_);
    void*& adapter = loaded_[library];
    if (adapter) return adapter;
    const Activity preparing(Activity::kPreparing);
    const std::string folder = gpu().adapter_prefix + library, file = folder + "/adapter.so";
    hold(gpu(), folder);
    if (!is_unchanged(folder) || !is_engine_unchanged(folder + "/engine")) {
      if (access(folder.c_str(), F_OK) != 0) {
        tell(format("preparing %s for the emulator (once)", library.c_str()));
      }
      const std::string failure = ask_compiler(gpu(), {"adapter", folder, library});
      if (!failure.empty()) die(failure);
    }
    if ((adapter = dlopen(file.c_str(), RTLD_NOW))) return adapter;
    die(format("cannot load the emulator's %s: %s", library.c_str(), dlerror()), kLoadHint);
  }

 private:
  std::mutex mutex_;
  std::map<std::string, void*> loaded_;
};

}  // namespace
}  // namespace crosswave

using namespace crosswave;

extern "C" [[gnu::visibility("hidden"), gnu::used]] void* bind_routine(Routine* routine) {
  void* const adapter = lasting<Adapters>().open(routine->library);
  std::string name = routine->name;
  // hipBLAS 2 exports a routine twice if it changed types. Only the Ex ones changed their meaning.
  const bool keeps_meaning = name.find("Ex") == name.npos;
  void* entry = dlsym(adapter, ("adapted_" + name).c_str());
  if (!entry && keeps_meaning) {
    const size_t end = std::min(name.rfind("_64"), name.size());
    entry = dlsym(adapter, ("adapted_" + std::string(name).insert(end, "_v2")).c_str());
  }
  if (!entry) unsupported(name.substr(0, name.rfind("_v2")).c_str());
  return routine->target = *static_cast<void**>(entry);
}

// Every routine's first target. It keeps the registers that may hold arguments.
asm(R"(
  .pushsection .text
  .globl crosswave_first_call
  .type crosswave_first_call, @function
crosswave_first_call:
  .irp register, rdi, rsi, rdx, rcx, r8, r9
    push %\register
  .endr
  sub $72, %rsp
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movq %xmm\n, 8 * \n(%rsp)
  .endr
  mov %r11, %rdi
  call bind_routine
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movq 8 * \n(%rsp), %xmm\n
  .endr
  add $72, %rsp
  .irp register, r9, r8, rcx, rdx, rsi, rdi
    pop %\register
  .endr
  jmp *%rax
  .popsection
)");

hipError_t crosswave_submit(hipStream_t stream, const std::function<void()>& work) {
  if (!has_peers()) return submit(stream, LibraryCall{work});
  const auto on_its_device = [work, device = hipGetStreamDeviceId(stream)] {
    library_device = device;
    work();
  };
  return submit(stream, LibraryCall{on_its_device});
}

hipError_t crosswave_submit_waiting(hipStream_t stream,
                                    const std::function<std::function<void()>()>& start) {
  const auto on_its_device = [start, device = hipGetStreamDeviceId(stream)] {
    return [device, work = start()] {
      library_device = device;
      work();
    };
  };
  return submit(stream, LibraryCall{nullptr, on_its_device});
}

void* crosswave_begin_stall() { return new StalledThread; }
void crosswave_end_stall(void* stall) { delete static_cast<StalledThread*>(stall); }

bool crosswave_is_hopeless(void* stall) {
  return static_cast<StalledThread*>(stall)->is_hopeless() && all_threads_wait();
}

void crosswave_block(const std::function<void()>& wait) {
  BlockedThread blocked;
  wait();
}

size_t crosswave_bytes_at(const void* address, const char* routine) {
  if (has_peers()) expect_access(library_device, address, false, routine);
  if (observer) observer->library_uses(address);
  const auto allocation = heap().find(address);
  return allocation ? allocation->start + allocation->size - static_cast<const char*>(address) : 0;
}

hipFunction_t crosswave_caller_of(const void* function) {
  const auto found = kernels_named(format("crosswave.calls.%zx", size_t(function)));
  return found.size() == 1 ? reinterpret_cast<hipFunction_t>(handles<Kernel>().add(found[0]))
                           : nullptr;
}

void crosswave_warn(const char* message) { tell_once(message); }
void crosswave_die(const char* message, const char* hint) { die(message, hint); }
