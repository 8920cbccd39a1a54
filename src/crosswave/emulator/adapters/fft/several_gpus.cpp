// Complex transforms spread over GPUs. Each GPU has a slab of the data, always in natural order.
#include "plan.h"

namespace adapter {

struct Spread {
  hipLibXtDesc library;  // First, as the program holds its address.
  hipXtDesc slabs;
};

// It is the current device for as long as this lives.
struct OnDevice {
  explicit OnDevice(int device) {
    require_success(hipGetDevice(&outer));
    if (hipSetDevice(device)) refuse(HIPFFT_INVALID_DEVICE, "there is no GPU %d", device);
  }
  ~OnDevice() { (void)hipSetDevice(outer); }
  int outer;
};

void set_devices(hipfftHandle handle, int count, int* devices) {
  Plan& plan = find<Plan>(handle);
  require(devices && count > 0 && count <= MAX_HIP_DESCRIPTOR_GPUS, "it is given %d GPUs", count);
  require(!plan.made, "the GPUs must be set before the plan is made");
  for (int i = 0; i < count; i++) OnDevice{devices[i]};
  plan.devices.assign(devices, devices + count);
}

void allocate_slabs(hipfftHandle handle, hipLibXtDesc** result, hipfftXtSubFormat format) {
  const Plan& plan = find<Plan>(handle);
  const Transform& transform = plan.transform();
  if (transform.reads_reals() || transform.writes_reals() || transform.input || transform.output) {
    lacks("real or strided transforms on several GPUs");
  }
  require(!plan.devices.empty(), "the plan has no GPUs");
  size_t bytes = transform.is_double() ? 16 : 8;
  for (size_t size : transform.sizes) bytes *= size;
  const size_t slices = transform.sizes[transform.sizes[0] == 1], count = plan.devices.size();

  create<Spread>(result);
  auto& [library, slabs] = find<Spread>(*result);
  library = {0, &slabs, HIPLIB_FORMAT_HIPFFT, format, nullptr};
  for (int device : plan.devices) {
    const size_t i = slabs.nGPUs++;
    const OnDevice on(slabs.GPUs[i] = device);
    slabs.size[i] = bytes / slices * (slices / count + (i < slices % count));
    if (hipMalloc(&slabs.data[i], slabs.size[i])) throw std::bad_alloc();
  }
}

void free_slabs(hipLibXtDesc* descriptor) {
  const hipXtDesc slabs = find<Spread>(descriptor).slabs;
  for (int i = 0; i < slabs.nGPUs; i++) require_success(hipFree(slabs.data[i]));
  destroy<Spread>(descriptor);
}

// Calls `visit` with each slab and its place in the whole, once its GPU is idle. Returns the size.
size_t each_slab(const void* descriptor, auto visit) {
  const hipXtDesc& slabs = find<Spread>(descriptor).slabs;
  size_t offset = 0;
  for (int i = 0; i < slabs.nGPUs; offset += slabs.size[i++]) {
    const OnDevice on(slabs.GPUs[i]);
    require_success(hipDeviceSynchronize());
    visit(slabs.data[i], offset, slabs.size[i]);
  }
  return offset;
}

size_t whole_size(const void* descriptor) {
  return each_slab(descriptor, [](auto...) {});
}

void gather(const void* descriptor, void* whole) {
  each_slab(descriptor, [=](void* slab, size_t offset, size_t size) {
    require_success(hipMemcpy(static_cast<char*>(whole) + offset, slab, size, hipMemcpyDefault));
  });
}

void scatter(const void* whole, const void* descriptor) {
  each_slab(descriptor, [=](void* slab, size_t offset, size_t size) {
    require_success(
        hipMemcpy(slab, static_cast<const char*>(whole) + offset, size, hipMemcpyDefault));
  });
}

void move_through(const void* source, const void* target, const std::function<void(void*)>& work) {
  require(whole_size(source) == whole_size(target), "the descriptors differ in size");
  void* memory;
  if (hipHostMalloc(&memory, whole_size(source))) throw std::bad_alloc();
  const std::unique_ptr<void, decltype(&hipHostFree)> whole(memory, hipHostFree);
  gather(source, memory);
  work(memory);
  scatter(memory, target);
}

void copy_slabs(hipfftHandle plan, void* target, void* source, hipfftXtCopyType kind) {
  find<Plan>(plan);
  require(target && source, "the source or the target is null");
  if (kind == HIPFFT_COPY_HOST_TO_DEVICE) return scatter(source, target);
  if (kind == HIPFFT_COPY_DEVICE_TO_HOST) return gather(source, target);
  require(kind == HIPFFT_COPY_DEVICE_TO_DEVICE, "%d is no kind of copy", kind);
  move_through(source, target, [](void*) {});
}

void execute_slabs(hipfftHandle plan, hipLibXtDesc* input, hipLibXtDesc* output, int direction) {
  const Transform& transform = find<Plan>(plan).transform();
  const bool forward = is_forward(transform, direction);
  move_through(input, output, [&](void* whole) {
    Call(Context()).run_and_wait([&] { compute(transform, whole, whole, forward); });
  });
}

PROVIDE(hipfftXtSetGPUs, set_devices);
PROVIDE(hipfftXtMalloc, allocate_slabs);
PROVIDE(hipfftXtFree, free_slabs);
PROVIDE(hipfftXtMemcpy, copy_slabs);
PROVIDE(hipfftXtExecDescriptor, execute_slabs);
PROVIDE(hipfftXtExecDescriptorC2C, execute_slabs);
PROVIDE(hipfftXtExecDescriptorZ2Z, execute_slabs);

}  // namespace adapter
