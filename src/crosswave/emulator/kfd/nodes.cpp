#include "nodes.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <ctime>
#include <map>

#include "buffers.h"
#include "events.h"
#include "faults.h"
#include "kernel_abi.h"
#include "messages.h"
#include "queue.h"
#include "ranges.h"
#include "support.h"

namespace crosswave::kfd {
namespace {

// By inode, as a descriptor may be duplicated or closed unseen.
struct Nodes : std::mutex, std::map<std::pair<dev_t, ino_t>, int> {};

std::atomic<bool> has_opened;

struct Version {
  uint32_t major, minor;
};

struct Clocks {
  uint64_t gpu, cpu, system, system_frequency;
  uint32_t gpu_id;
};

struct Apertures {
  struct OfDevice {
    uint64_t shared[2], scratch[2], global[2];  // The first address and the last.
    uint32_t gpu_id;
  }* devices;
  uint32_t count;
};

struct Runtime {
  uint64_t loader;
  uint32_t mode, capabilities;
};

struct Tiling {
  uint32_t *tiles, *large_tiles;
  uint32_t tile_count, large_tile_count, gpu_id, address_configuration, banks, ranks;
};

int give_version(Version& version) { return version = {1, 17}, 0; }

int read_clocks(Clocks& clocks) {
  const int device = std::max(device_of(clocks.gpu_id), 0);
  timespec now;
  clock_gettime(CLOCK_BOOTTIME, &now);
  clocks.gpu = ticks_at(gpu(device).wall_clock_mhz());
  clocks.system_frequency = 1'000'000'000;
  clocks.cpu = clocks.system = now.tv_sec * clocks.system_frequency + now.tv_nsec;
  return 0;
}

int give_apertures(Apertures& request) {
  const uint32_t count = device_count();
  for (uint32_t device = 0; device < std::min(count, request.count); device++) {
    const uint64_t shared = uint64_t(kSharedAperture) << 32;
    const uint64_t scratch = uint64_t(kPrivateAperture) << 32;
    request.devices[device] = {{shared, shared + UINT32_MAX},
                               {scratch, scratch + UINT32_MAX},
                               {1 << 16, (uint64_t(1) << 47) - 1},
                               kFirstGpuId + device};
  }
  request.count = request.count ? std::min(count, request.count) : count;
  return 0;
}

// It is part of the GPU's target ID, so it cannot change.
int choose_xnack(int32_t& mode) {
  const bool is_on = gpu(0).target.find("xnack+") != std::string::npos;
  return mode < 0 ? (mode = is_on, 0) : bool(mode) == is_on ? 0 : EPERM;
}

// If the driver did not say that it dumps core, the runtime would try to.
int enable_runtime(Runtime& runtime) { return runtime.capabilities = 1u << 31, 0; }

int give_tiling(Tiling& tiling) {
  tiling.tile_count = tiling.large_tile_count = 0;
  tiling.address_configuration = tiling.banks = tiling.ranks = 0;
  return 0;
}

// What tunes the hardware, or prepares for work that the emulator does itself: scratch and traps.
int accept(char&) { return 0; }

template <class T>
int call(int (*handler)(T&), void* argument) {
  return handler(*static_cast<T*>(argument));
}

}  // namespace

int open_node(int device, int flags) {
  if (device >= device_count()) return errno = ENOENT, -1;
  // HIP's compiler puts back the handlers that it found, and would undo what a queue set meanwhile.
  catch_faults();
  const int file = memfd_create("crosswave-gpu", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
  struct stat status;
  if (fstat(file, &status) != 0) return -1;
  Nodes& nodes = lasting<Nodes>();
  std::lock_guard<std::mutex> lock(nodes);
  nodes[{status.st_dev, status.st_ino}] = device;
  has_opened = true;
  return file;
}

std::optional<int> node_of(int file) {
  struct stat status;
  if (!has_opened || file < 0 || fstat(file, &status) != 0) return {};
  Nodes& nodes = lasting<Nodes>();
  std::lock_guard<std::mutex> lock(nodes);
  const auto found = nodes.find({status.st_dev, status.st_ino});
  return found == nodes.end() ? std::optional<int>() : found->second;
}

bool is_in_use() { return has_opened; }

int answer_request(unsigned long number, void* argument) {
  if (_IOC_TYPE(number) != 'K') return ENOTTY;
  if (!argument) return EFAULT;
  switch (_IOC_NR(number)) {
#define REQUEST(number, handler) \
  case number:                   \
    return call(handler, argument);
#include "requests.def"
#undef REQUEST
  }
  tell_once(format("the emulated driver does not support request %#lx", _IOC_NR(number)));
  return ENOTTY;
}

}  // namespace crosswave::kfd
