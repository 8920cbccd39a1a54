// The functions of the C library through which AMD's runtime reaches its driver.
//
// Every process of a command has these, so for any other file they only pass the call on.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "buffers.h"
#include "libdrm.h"
#include "nodes.h"
#include "queue.h"
#include "ranges.h"

namespace crosswave::kfd {
namespace {

constexpr std::string_view kRenderNodes = "/dev/dri/renderD";
// Each folder of sysfs, and its place in that of topology.py.
constexpr std::pair<std::string_view, const char*> kFolders[] = {
    {"/sys/devices/virtual/kfd/kfd/topology", ""},
    {"/sys/class/kfd/kfd/topology", ""},
    {"/sys/module/amdgpu/", "/module/"},
};

// A program may clear its environment, so it is read at once.
const char* topology = std::getenv("CROSSWAVE_EMULATED_TOPOLOGY");

// Calls the C library's function of that name, for the emulated topology if the path leads there.
template <class Result, class... Rest>
Result pass_on(void* function, const char* path, Rest... rest) {
  const auto next = reinterpret_cast<Result (*)(const char*, ...)>(function);
  for (const auto& [real, own] : kFolders) {
    if (!topology || !path || !std::string_view(path).starts_with(real)) continue;
    return next((std::string(topology) + own + (path + real.size())).c_str(), rest...);
  }
  return next(path, rest...);
}

int open_file(void* function, const char* path, int flags, mode_t mode) {
  const std::string_view name = topology && path ? path : "";
  if (name == "/dev/kfd") return open_node(kComputeNode, flags);
  if (name.starts_with(kRenderNodes)) {
    const int device = std::atoi(path + kRenderNodes.size()) - kFirstRenderNode;
    if (device >= 0) return open_node(device, flags);
  }
  return pass_on<int>(function, path, flags, mode);
}

void* map(void* address, size_t size, int protection, int flags, int file, uint64_t offset) {
  if (!node_of(file)) {
    // An allocator may call this as it starts, when dlsym would call the allocator.
    return reinterpret_cast<void*>(
        syscall(SYS_mmap, address, size, protection, flags, file, offset));
  }
  char* const place = flags & MAP_FIXED ? static_cast<char*>(address) : nullptr;
  char* const start = offset >= kDoorbellOffsets ? map_doorbells(offset, place, size)
                      : offset >= kObjectOffsets ? map_object(offset, place, size, protection)
                                                 : map_buffer(offset, place, size);
  return start ? start : (errno = EINVAL, MAP_FAILED);
}

}  // namespace
}  // namespace crosswave::kfd

using namespace crosswave::kfd;

// The headers declare these names in ways of their own, so each function has its symbol apart.
#define REPLACE(name, result, ...)                                          \
  [[gnu::visibility("default")]] result own_##name(__VA_ARGS__) asm(#name); \
  result own_##name(__VA_ARGS__)
#define NEXT(name)                                     \
  [] {                                                 \
    static void* const next = dlsym(RTLD_NEXT, #name); \
    return next;                                       \
  }()

// On x86-64 a function's further arguments come as named ones would.
#define REPLACE_OPEN(name)                                       \
  REPLACE(name, int, const char* path, int flags, mode_t mode) { \
    return open_file(NEXT(name), path, flags, mode);             \
  }
REPLACE_OPEN(open)
REPLACE_OPEN(open64)
REPLACE_OPEN(__open_2)
REPLACE_OPEN(__open64_2)

#define REPLACE_READER(name)                                 \
  REPLACE(name, void*, const char* path, const char* mode) { \
    return pass_on<void*>(NEXT(name), path, mode);           \
  }
REPLACE_READER(fopen)
REPLACE_READER(fopen64)
REPLACE_READER(opendir)

#define REPLACE_MAP(name)                                                                          \
  REPLACE(name, void*, void* at, size_t size, int protection, int flags, int file, off_t offset) { \
    return map(at, size, protection, flags, file, offset);                                         \
  }
REPLACE_MAP(mmap)
REPLACE_MAP(mmap64)

REPLACE(munmap, int, void* address, size_t size) {
  if (is_in_use()) forget_range(address, size);
  return syscall(SYS_munmap, address, size);
}

REPLACE(ioctl, int, int file, unsigned long number, void* argument) {
  if (!node_of(file)) {
    return reinterpret_cast<int (*)(int, unsigned long, ...)>(NEXT(ioctl))(file, number, argument);
  }
  wake_queues();
  const int error = answer_request(number, argument);
  return error ? (errno = error, -1) : 0;
}

// For an interpreter, which has no such environment.
extern "C" [[gnu::visibility("default")]] void crosswave_set_up_driver(const char* description,
                                                                       const char* helper,
                                                                       const char* folder) {
  crosswave::set_devices(new crosswave::Settings(description, helper));
  topology = strdup(folder);
}
