// Source: libdrm's amdgpu.h, and the kernel's amdgpu_drm.h.
#include "libdrm.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <map>

#include "access.h"
#include "buffers.h"
#include "memory_files.h"
#include "nodes.h"
#include "process.h"
#include "support.h"

namespace crosswave::kfd {
namespace {

constexpr int kFileShift = 40;  // In an offset, the descriptor stands above the place in its file.

struct DrmDevice {
  int file, device;
};

struct DrmObject {
  int file, device, owner;
  size_t size;
  char* host_view = nullptr;
};

// One address serves the host and each GPU, so its pages allow what any of them may do.
struct View {
  void protect(char* address) { mprotect(address, size, access->widest() | of_host); }

  size_t size;
  std::shared_ptr<Grants> access;
  int of_host = PROT_NONE;
};

struct Views : std::mutex, std::map<char*, View> {
  View* open(int file, size_t offset, size_t size, char* address, int owner) {
    if (!map_file(file, offset, size, address)) return nullptr;
    const auto [entry, is_new] = try_emplace(address, size);
    if (is_new) {
      entry->second.access = std::make_shared<Grants>(owner, "cuMemSetAccess", PROT_NONE);
      guard(address, size, entry->second.access);
    }
    return &entry->second;
  }
};

// Source of the families: AMDGPU_FAMILY_VI, AI, NV, GC_11_0_0, GC_11_5_0 and GC_12_0_0.
uint32_t family_of(const Settings& gpu) {
  constexpr uint32_t kFamilies[] = {130, 141, 143, 145, 152};
  return gpu.major == 11 && gpu.minor == 5 ? 150 : kFamilies[gpu.major - 8];
}

}  // namespace

char* map_object(uint64_t offset, char* address, size_t size, int protection) {
  Views& views = of_process<Views>();
  std::lock_guard<std::mutex> lock(views);
  const int file = (offset - kObjectOffsets) >> kFileShift;
  offset %= uint64_t(1) << kFileShift;
  if (!address) return map_file(file, offset, size);
  View* view = views.open(file, offset, size, address, 0);
  if (!view) return nullptr;
  view->of_host = protection;
  view->protect(address);
  return address;
}

#pragma GCC visibility push(default)
extern "C" {

int drmOpenRender(int minor) {
  return open(format("/dev/dri/renderD%d", minor).c_str(), O_RDWR | O_CLOEXEC);
}

int amdgpu_device_initialize(int file, uint32_t* major, uint32_t* minor, DrmDevice** handle) {
  const auto device = node_of(file);
  if (!device) return -ENODEV;
  *major = 3, *minor = 60;
  *handle = new DrmDevice{fcntl(file, F_DUPFD_CLOEXEC, 0), *device};
  return 0;
}

int amdgpu_device_initialize2(int file, bool, uint32_t* major, uint32_t* minor,
                              DrmDevice** handle) {
  return amdgpu_device_initialize(file, major, minor, handle);
}

int amdgpu_device_deinitialize(DrmDevice* handle) { return close(handle->file), delete handle, 0; }
int amdgpu_device_get_fd(DrmDevice* handle) { return handle->file; }
const char* amdgpu_get_marketing_name(DrmDevice* handle) {
  return gpu(handle->device).title.c_str();
}

struct GpuInformation {
  uint32_t chip, revision, external_revision, family;
  uint64_t is_integrated, engine_khz, memory_khz;
  uint32_t unused[8], counter_khz;
  uint32_t rest[85];
};
static_assert(sizeof(GpuInformation) == 416);

int amdgpu_query_gpu_info(DrmDevice* handle, GpuInformation* information) {
  const Settings& own = gpu(handle->device);
  *information = {0,
                  0,
                  0,
                  family_of(own),
                  own.integrated,
                  1000ul * own.clock_mhz,
                  1000ul * own.memory_clock_mhz,
                  {},
                  1000u * own.wall_clock_mhz(),
                  {}};
  return 0;
}

struct Imported {
  DrmObject* object;
  uint64_t size;
};

int amdgpu_bo_import(DrmDevice* handle, int, int file, Imported* result) {
  DescribeFile described = {};
  described.file = file;
  if (const int error = describe_file(described)) return -error;
  const int own = fcntl(file, F_DUPFD_CLOEXEC, 0);
  if (own < 0) return -errno;
  *result = {new DrmObject{own, handle->device, device_of(described.gpu_id), described.size},
             described.size};
  return 0;
}

int amdgpu_bo_export(DrmObject* object, int type, int* name) {
  constexpr int kAsFile = 2;
  *name = type == kAsFile ? fcntl(object->file, F_DUPFD_CLOEXEC, 0) : object->file;
  return *name < 0 ? -errno : 0;
}

struct ObjectInformation {
  uint64_t size, alignment, heap, flags;
  char metadata[sizeof(Trailer::metadata)];
};

int amdgpu_bo_query_info(DrmObject* object, ObjectInformation* information) {
  *information = {object->size, kPage, 0, 0, {}};
  const off_t place = object->size + offsetof(Trailer, metadata);
  return pread(object->file, information->metadata, sizeof(Trailer::metadata), place) < 0 ? -errno
                                                                                          : 0;
}

int amdgpu_bo_set_metadata(DrmObject* object, const void* metadata) {
  const off_t place = object->size + offsetof(Trailer, metadata);
  return pwrite(object->file, metadata, sizeof(Trailer::metadata), place) < 0 ? -errno : 0;
}

int amdgpu_bo_free(DrmObject* object) {
  if (object->host_view) munmap(object->host_view, object->size);
  return close(object->file), delete object, 0;
}

int amdgpu_bo_cpu_map(DrmObject* object, char** address) {
  if (!object->host_view) object->host_view = map_file(object->file, 0, object->size);
  return (*address = object->host_view) ? 0 : -ENOMEM;
}

int amdgpu_bo_va_op(DrmObject* object, uint64_t offset, uint64_t size, char* address,
                    uint64_t flags, uint32_t operation) {
  constexpr uint32_t kMap = 1, kReadable = 2, kWritable = 4;
  if (address == object->host_view) return 0;
  Views& views = of_process<Views>();
  std::lock_guard<std::mutex> lock(views);
  if (operation == kMap) {
    View* view = views.open(object->file, offset, size, address, object->owner);
    if (!view) return -errno;
    view->access->of_device[object->device] =
        (flags & kReadable ? PROT_READ : 0) | (flags & kWritable ? PROT_WRITE : 0);
    return view->protect(address), 0;
  }
  const auto found = views.find(address);
  if (found == views.end()) return 0;
  View& view = found->second;
  view.access->of_device[object->device] = PROT_NONE;
  if (view.access->widest()) return view.protect(address), 0;
  unguard(address);
  if (!view.of_host) {
    mmap(address, view.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1,
         0);
  }
  return views.erase(found), 0;
}

// The runtime asks only for the offset at which an object is mapped.
int drmCommandWriteRead(int file, unsigned long command, uint64_t* data, unsigned long) {
  constexpr unsigned long kOffsetOfObject = 1;
  if (!node_of(file) || command != kOffsetOfObject) return -EINVAL;
  *data = kObjectOffsets + (uint64_t(uint32_t(*data)) << kFileShift);
  return 0;
}
}
#pragma GCC visibility pop

}  // namespace crosswave::kfd
