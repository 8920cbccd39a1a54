// CUDA's device runtime. A launch adds a record to the grid's queue, and the host runs the records
// when the grid has ended. It runs them one by one, in an order that agrees with every stream and
// event, so those need no state. Structs that CUDA passes by value arrive as references.
#define CW_WITHOUT_HIP
#include "export.h"
#include "launch_queue.h"

using namespace cw_launches;

extern "C" {
__device__ __attribute__((const)) Size __ockl_get_local_id(unsigned), __ockl_get_group_id(unsigned);
__device__ __attribute__((const)) Size __ockl_get_num_groups(unsigned);
__device__ void* malloc(Size);
__device__ void free(void*);

// These wait for the device link. See ../launch_table.py.
__device__ Queue* cw_launch_queue();
__device__ int cw_last_error();
__device__ void cw_set_last_error(int);
extern __device__ Table __cw_launch_table;
}

// As in cudaError_t.
using Error = int;
enum : Error {
  success = 0,
  invalid_value = 1,
  memory_allocation = 2,
  invalid_configuration = 9,
  invalid_pitch = 12,
  invalid_direction = 21,
  too_many_pending = 69,
  invalid_function = 98,
  invalid_device = 101,
  unsupported_limit = 215,
  out_of_resources = 701,
};

constexpr Size tail_stream = 3, fire_and_forget_stream = 4, any_handle = 16;

static CW_DEVICE Error fail(Error error) { return cw_set_last_error(error), error; }
static CW_DEVICE Error check(bool holds) { return holds ? success : fail(invalid_value); }

template <class T>
static CW_DEVICE Error answer(T* place, T value) {
  if (place) *place = value;
  return check(place);
}

CW_EXPORT int cudaPeekAtLastError() { return cw_last_error(); }

CW_EXPORT int cudaGetLastError() {
  const int error = cw_last_error();
  cw_set_last_error(success);
  return error;
}

// Launches.

static CW_DEVICE const Kernel* find_kernel(Size number) {
  const Table* table = &__cw_launch_table;
  return number - 1 < table->count ? reinterpret_cast<const Kernel*>(table + 1) + number - 1 : 0;
}

// Null if the queue is full.
static CW_DEVICE Record* reserve(Size bytes) {
  Queue* queue = cw_launch_queue();
  const Size at =
      __hip_atomic_fetch_add(&queue->used, bytes, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  Record* record = reinterpret_cast<Record*>(queue + 1) + at / sizeof(Record);
  if (at + bytes <= queue->capacity) return record;
  if (at <= queue->capacity) record->bytes = 0;
  return nullptr;
}

static CW_DEVICE Error check_launch(const Record& launch, const Kernel* kernel) {
  constexpr unsigned most_threads = 1024, deepest = 64, longest = 0x7fffffff, widest = 65535;
  const auto [x, y, z] = launch.block;
  const Extent grid = launch.grid;
  if (!kernel) return invalid_function;
  if (grid.x - 1 >= longest || grid.y - 1 >= widest || grid.z - 1 >= widest ||
      x - 1 >= most_threads || y - 1 >= most_threads || z - 1 >= deepest ||
      x * y * z > most_threads) {
    return invalid_configuration;
  }
  if (x * y * z > kernel->most_threads) return out_of_resources;
  return launch.shared_bytes > kernel->most_dynamic_bytes ? invalid_value : success;
}

static CW_DEVICE Error append(Record launch, const void* arguments, Size bytes) {
  if (const Error error = check_launch(launch, find_kernel(launch.kernel))) return fail(error);
  launch.bytes = sizeof launch + aligned(bytes);
  Record* record = reserve(launch.bytes);
  if (!record) return fail(too_many_pending);
  *record = launch;
  __builtin_memcpy(record + 1, arguments, bytes);
  return success;
}

static CW_DEVICE unsigned number_of(const void* kernel) {
  return Size(kernel) >> 32 ? 0 : unsigned(Size(kernel));
}

static CW_DEVICE Record::Kind kind_in(const void* stream) {
  return Size(stream) == tail_stream ? Record::kTail : Record::kInOrder;
}

// The two halves of <<< >>>. Between them, ../passes/launches.py puts the arguments after `launch`.
CW_EXPORT void __cw_launch_configure(Record* launch, const Extent& grid, const Extent& block,
                                     Size shared_bytes, const void* stream) {
  *launch = {0, kind_in(stream), 0, grid, block, shared_bytes};
}

CW_EXPORT void __cw_launch(Record* launch, const void* kernel, Size argument_bytes) {
  launch->kernel = number_of(kernel);
  append(*launch, launch + 1, argument_bytes);
}

static CW_DEVICE void* parameter_buffer(Record launch, Size bytes) {
  constexpr Size most_bytes = 1 << 15;
  if (check(bytes <= most_bytes)) return nullptr;
  launch.bytes = sizeof launch + aligned(bytes);
  launch.kind = Record::kParameterBuffer;
  Record* record = reserve(launch.bytes);
  if (!record) return fail(too_many_pending), nullptr;
  *record = launch;
  return record + 1;
}

static CW_DEVICE Error launch_from(const void* buffer, const Record& launch) {
  const Kernel* kernel = find_kernel(launch.kernel);
  const Size bytes = kernel ? kernel->argument_bytes : 0;
  return check(buffer || !bytes) ?: append(launch, buffer, bytes);
}

CW_EXPORT void* cudaGetParameterBuffer(Size, Size bytes) { return parameter_buffer({}, bytes); }

CW_EXPORT Error cudaLaunchDevice(const void* kernel, const void* buffer, const Extent& grid,
                                 const Extent& block, unsigned shared_bytes, const void* stream) {
  return launch_from(buffer, {0, kind_in(stream), number_of(kernel), grid, block, shared_bytes});
}

CW_EXPORT void* cudaGetParameterBufferV2(const void* kernel, const Extent& grid,
                                         const Extent& block, unsigned shared_bytes) {
  const Record launch = {0, {}, number_of(kernel), grid, block, shared_bytes};
  const Kernel* found = find_kernel(launch.kernel);
  if (const Error error = check_launch(launch, found)) return fail(error), nullptr;
  return parameter_buffer(launch, found->argument_bytes);
}

CW_EXPORT Error cudaLaunchDeviceV2(const Record* buffer, const void* stream) {
  if (!buffer) return fail(invalid_value);
  Record launch = buffer[-1];
  launch.kind = kind_in(stream);
  return launch_from(buffer, launch);
}

// Streams and events. Each kind must have the one flag that device code allows.

static CW_DEVICE Error create(Size* handle, bool has_flag) {
  return answer(handle, any_handle) ?: check(has_flag);
}

static CW_DEVICE Error check_event(const void* event, const void* stream) {
  return check(event && Size(stream) != tail_stream && Size(stream) != fire_and_forget_stream);
}

CW_EXPORT Error cudaStreamCreateWithFlags(Size* stream, unsigned flags) {
  constexpr unsigned non_blocking = 1;
  return create(stream, flags == non_blocking);
}

CW_EXPORT Error cudaEventCreateWithFlags(Size* event, unsigned flags) {
  constexpr unsigned disable_timing = 2;
  return create(event, flags & disable_timing);
}

CW_EXPORT Error cudaStreamDestroy(const void* stream) { return check(Size(stream) == any_handle); }
CW_EXPORT Error cudaEventDestroy(const void* event) { return check(Size(event) == any_handle); }
CW_EXPORT Error cudaEventRecord(void* event, void* stream) { return check_event(event, stream); }

CW_EXPORT Error cudaEventRecordWithFlags(void* event, void* stream, unsigned flags) {
  return check(!flags) ?: check_event(event, stream);
}

CW_EXPORT Error cudaStreamWaitEvent(void* stream, void* event, unsigned flags) {
  return check(!flags) ?: check_event(event, stream);
}

// Memory. A copy or a fill is a child like any other, as the host's calls do not take the heap.

CW_EXPORT Error cudaMalloc(void** pointer, Size bytes) {
  if (!pointer) return fail(invalid_value);
  *pointer = bytes ? malloc(bytes) : nullptr;
  return *pointer || !bytes ? success : fail(memory_allocation);
}

CW_EXPORT Error cudaFree(void* pointer) { return free(pointer), success; }

struct Triple {  // cudaExtent and cudaPos.
  Size x, y, z;
};

struct Pitched {  // cudaPitchedPtr.
  char* start;
  Size pitch, width, height;

  CW_DEVICE char* at(Triple place) const {
    return start + (place.z * height + place.y) * pitch + place.x;
  }
};

struct Transfer {
  Pitched to, from;  // A fill comes from null.
  Triple extent;
  unsigned byte;
};

constexpr unsigned transfer_threads = 256;

template <class Word>
static CW_DEVICE void transfer_row(char* to, const char* from, Size bytes, Word filling) {
  const Size step = __ockl_get_num_groups(0) * transfer_threads;
  for (Size at = __ockl_get_group_id(0) * transfer_threads + __ockl_get_local_id(0);
       at < bytes / sizeof(Word); at += step) {
    reinterpret_cast<Word*>(to)[at] = from ? reinterpret_cast<const Word*>(from)[at] : filling;
  }
}

extern "C" __attribute__((global)) void __cw_copy_or_fill(Transfer job) {
  const auto [bytes, height, depth] = job.extent;
  for (Size row = __ockl_get_group_id(1); row < height * depth; row += __ockl_get_num_groups(1)) {
    const Triple place = {0, row % height, row / height};
    char *to = job.to.at(place), *from = job.from.start ? job.from.at(place) : nullptr;
    if ((Size(to) | Size(from) | bytes) % sizeof(unsigned)) {
      transfer_row(to, from, bytes, char(job.byte));
    } else {
      transfer_row(to, from, bytes, job.byte * 0x01010101u);
    }
  }
}

// A device function may not name a kernel.
constexpr auto transfer_kernel = &__cw_copy_or_fill;

static CW_DEVICE Error transfer(const Transfer& job, const void* stream) {
  constexpr Size most_blocks = 1024, block_bytes = 16 * transfer_threads;
  const auto [bytes, height, depth] = job.extent;
  if (!bytes || !height || !depth) return success;
  if (!job.to.start) return fail(invalid_value);
  if (job.to.pitch < bytes || job.from.pitch < bytes) return fail(invalid_pitch);
  const auto blocks = [](Size wanted) {
    return unsigned(wanted < most_blocks ? wanted : most_blocks);
  };
  const Extent grid = {blocks((bytes - 1) / block_bytes + 1), blocks(height * depth), 1};
  const unsigned kernel = number_of(reinterpret_cast<const void*>(transfer_kernel));
  return append({0, kind_in(stream), kernel, grid, {transfer_threads, 1, 1}, 0}, &job, sizeof job);
}

static CW_DEVICE Error copy(Pitched to, Pitched from, Triple extent, int kind, const void* stream) {
  constexpr int device_to_device = 3, by_address = 4;
  if (kind != device_to_device && kind != by_address) return fail(invalid_direction);
  return check(from.start || !extent.x) ?: transfer({to, from, extent, 0}, stream);
}

CW_EXPORT Error cudaMemcpy2DAsync(char* to, Size to_pitch, char* from, Size from_pitch, Size width,
                                  Size height, int kind, const void* stream) {
  return copy({to, to_pitch}, {from, from_pitch}, {width, height, 1}, kind, stream);
}

CW_EXPORT Error cudaMemcpyAsync(char* to, char* from, Size bytes, int kind, const void* stream) {
  return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

struct Copy3D {  // cudaMemcpy3DParms.
  struct {
    void* array;
    Triple place;
    Pitched memory;

    CW_DEVICE Pitched part() const { return {memory.at(place), memory.pitch, 0, memory.height}; }
  } from, to;
  Triple extent;
  int kind;
};

CW_EXPORT Error cudaMemcpy3DAsync(const Copy3D* p, const void* stream) {
  if (!p || p->from.array || p->to.array) return fail(invalid_value);
  return copy(p->to.part(), p->from.part(), p->extent, p->kind, stream);
}

CW_EXPORT Error cudaMemset3DAsync(const Pitched& to, int byte, const Triple& extent,
                                  const void* stream) {
  return transfer({to, {nullptr, to.pitch}, extent, byte & 0xffu}, stream);
}

CW_EXPORT Error cudaMemset2DAsync(char* to, Size pitch, int byte, Size width, Size height,
                                  const void* stream) {
  return cudaMemset3DAsync({to, pitch}, byte, {width, height, 1}, stream);
}

CW_EXPORT Error cudaMemsetAsync(char* to, int byte, Size bytes, const void* stream) {
  return cudaMemset2DAsync(to, bytes, byte, bytes, 1, stream);
}

// Queries.

CW_EXPORT Error cudaGetDevice(int* device) { return answer(device, cw_launch_queue()->device); }

CW_EXPORT Error cudaGetDeviceCount(int* count) {
  return answer(count, cw_launch_queue()->device_count);
}

CW_EXPORT Error cudaRuntimeGetVersion(int* version) {
  return answer(version, cw_launch_queue()->runtime_version);
}

CW_EXPORT Error cudaDeviceGetLimit(Size* value, unsigned limit) {
  return limit < kLimits ? answer(value, cw_launch_queue()->limits[limit])
                         : fail(unsupported_limit);
}

CW_EXPORT Error cudaDeviceGetAttribute(int* value, unsigned attribute, int device) {
  const Queue* queue = cw_launch_queue();
  if (device != queue->device) return fail(invalid_device);
  const int found = attribute < kAttributes ? queue->attributes[attribute] : kNoAttribute;
  return check(found != kNoAttribute) ?: answer(value, found);
}

struct FunctionAttributes {  // The start of cudaFuncAttributes.
  Size shared_bytes, constant_bytes, local_bytes;
  unsigned most_threads, registers;
  int ptx_version, binary_version, caches_loads;
  unsigned most_dynamic_bytes;
};

CW_EXPORT Error cudaFuncGetAttributes(FunctionAttributes* attributes, const void* kernel) {
  const Kernel* k = find_kernel(number_of(kernel));
  const int version = cw_launch_queue()->capability / 10;
  if (!k) return fail(invalid_function);
  return answer(attributes, {k->shared_bytes, 0, k->local_bytes, k->most_threads, k->registers,
                             version, version, 0, k->most_dynamic_bytes});
}
