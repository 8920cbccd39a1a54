// What two GPUs, many host threads and two processes share.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "../check.h"

constexpr int kCount = 256, kBytes = kCount * sizeof(int);

__device__ int offset;
texture<int> numbers;

__global__ void add(int* values, int amount) { values[threadIdx.x] += amount + offset; }
__global__ void read_texture(int* value) { *value = tex1Dfetch(numbers, 1); }

int* zeroed_on(int device) {
  int* values = nullptr;
  OK(cudaSetDevice(device));
  OK(cudaMalloc(&values, kBytes));
  OK(cudaMemset(values, 0, kBytes));
  return values;
}

int last_of(const int* values) {
  int value = -1;
  OK(cudaMemcpy(&value, values + kCount - 1, sizeof value, cudaMemcpyDefault));
  return value;
}

__global__ void add_through(int** place) { ++**place; }

// Whether that ends a copy of this process, in which device 1 is current.
template <class Work>
bool faults(Work work) {
  int status = -1;
  if (fork() == 0) {
    OK(cudaSetDevice(1));
    work();
    _exit(cudaDeviceSynchronize() == cudaSuccess && !failures ? 0 : 2);
  }
  CHECK(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) < 2);
  return status;
}

void strangers() {
  // The two small allocations would share a page, were they one device's.
  int *own = zeroed_on(1), *far = zeroed_on(0), **place = managed<int*>(1), *pooled, *pinned;
  *place = far;
  cudaMemPool_t pool;
  cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtReadWrite};
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  OK(cudaMallocAsync(&pooled, kBytes, 0));
  OK(cudaMemset(pooled, 0, kBytes));
  OK(cudaMallocHost(&pinned, kBytes));
  std::fill_n(pinned, kCount, 0);
  const auto touch = [](int* values) { add<<<1, kCount>>>(values, 1); };
  const auto enable = [] { OK(cudaDeviceEnablePeerAccess(0, 0)); };

  OK(cudaSetDevice(1));
  for (int* values : {own, pinned, managed<int>(kCount)}) touch(values);
  OK(cudaMemcpyPeer(far, 0, own, 1, kBytes));
  CHECK(last_of(far) == 1);
  CHECK(faults([&] { touch(far); }));
  CHECK(faults([&] { add_through<<<1, 1>>>(place); }));
  CHECK(!faults([&] { enable(), touch(far); }));
  CHECK(faults([&] { enable(), cudaDeviceDisablePeerAccess(0), touch(far); }));
  CHECK(faults([&] { enable(), cudaSetDevice(0), touch(own); }));
  CHECK(faults([&] { enable(), touch(pooled); }));
  CHECK(!faults([&] { cudaMemPoolSetAccess(pool, &access, 1), touch(pooled); }));
  OK(cudaFreeHost(pinned));
}

__global__ void count_until(volatile int* stop, int* turns) {
  while (!*stop) ++*(volatile int*)turns;
}

// A kernel that waits is still running while another device's kernel has its memory closed.
void strangers_at_once() {
  int *on[] = {zeroed_on(0), zeroed_on(1)}, *stop = managed<int>(1);
  OK(cudaSetDevice(0));
  count_until<<<1, 1>>>(stop, on[0]);
  OK(cudaSetDevice(1));
  for (int round = 0; round < 500; round++) add<<<1, kCount>>>(on[1], 1);
  CHECK(last_of(on[1]) == 500);
  *(volatile int*)stop = 1;
  OK(cudaSetDevice(0));
  finish_kernels();
}

void peers() {
  int *on[] = {zeroed_on(0), zeroed_on(1)}, *seen = managed<int>(2);
  cudaStream_t streams[2];
  for (int device : {0, 1}) {
    const int own = 100 * device;
    OK(cudaSetDevice(device));
    OK(cudaStreamCreate(&streams[device]));
    OK(cudaDeviceEnablePeerAccess(1 - device, 0));
    OK(cudaMemcpyToSymbol(offset, &own, sizeof own));
    OK(cudaBindTexture(nullptr, numbers, on[device], kBytes));
    add<<<1, kCount>>>(on[device], 1);
  }
  // Variables and texture bindings belong to one device.
  for (int device : {0, 1}) {
    OK(cudaSetDevice(device));
    read_texture<<<1, 1>>>(seen + device);
    finish_kernels();
  }
  CHECK(seen[0] == 1 && seen[1] == 101);

  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, on[0] + 3));
  CHECK(attributes.type == cudaMemoryTypeDevice && attributes.device == 0);
  OK(cudaMemcpyPeer(on[0], 0, on[1], 1, kBytes));
  CHECK(last_of(on[0]) == 101);

  // A kernel captured on one device runs there, whichever launches the graph.
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  OK(cudaStreamBeginCapture(streams[1], cudaStreamCaptureModeGlobal));
  add<<<1, kCount, 0, streams[1]>>>(on[0], 2);
  OK(cudaStreamEndCapture(streams[1], &graph));
  OK(cudaGraphInstantiate(&exec, graph));
  OK(cudaGraphLaunch(exec, streams[0]));

  cudaMemcpy3DPeerParms copy = {nullptr,       {}, {on[0], kBytes, kBytes, 1}, 0,
                                nullptr,       {}, {on[1], kBytes, kBytes, 1}, 1,
                                {kBytes, 1, 1}};
  OK(cudaMemcpy3DPeer(&copy));
  CHECK(last_of(on[1]) == 203);

  // And each kernel of a graph that spans both, as a clone of it.
  cudaEvent_t turn[2];
  OK(cudaEventCreateWithFlags(&turn[1], cudaEventDisableTiming));
  OK(cudaSetDevice(0));
  OK(cudaEventCreateWithFlags(&turn[0], cudaEventDisableTiming));
  OK(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
  for (int device : {0, 1}) {
    OK(cudaSetDevice(device));
    add<<<1, kCount, 0, streams[device]>>>(on[0], 1000);
    OK(cudaEventRecord(turn[device], streams[device]));
    OK(cudaStreamWaitEvent(streams[1 - device], turn[device]));
  }
  OK(cudaSetDevice(0));
  add<<<1, kCount, 0, streams[0]>>>(on[0], 1000);
  OK(cudaStreamEndCapture(streams[0], &graph));
  OK(cudaGraphClone(&graph, graph));
  OK(cudaGraphInstantiate(&exec, graph));
  OK(cudaGraphLaunch(exec, 0));
  CHECK(last_of(on[0]) == 3303);
  OK(cudaSetDevice(0));
}

std::atomic<int> callbacks = 0;

void thread_work(int index, int* pinned) {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  int* values;
  OK(cudaSetDevice(index % 2));
  OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  OK(cudaMallocAsync(&values, kBytes, stream));
  OK(cudaMemsetAsync(values, 0, kBytes, stream));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  add<<<1, kCount, 0, stream>>>(values, index);
  OK(cudaLaunchHostFunc(stream, [](void*) { callbacks++; }, nullptr));
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&exec, graph));
  for (int round = 0; round < 50; round++) OK(cudaGraphLaunch(exec, stream));
  OK(cudaGraphExecDestroy(exec));
  OK(cudaMemcpyAsync(pinned, values, sizeof(int), cudaMemcpyDeviceToHost, stream));
  OK(cudaFreeAsync(values, stream));
  OK(cudaStreamAddCallback(
      stream, [](cudaStream_t, cudaError_t, void* value) { ++*(int*)value; }, pinned, 0));
  OK(cudaStreamSynchronize(stream));
}

void many_threads() {
  constexpr int kThreads = 16;
  int* pinned;
  OK(cudaMallocHost(&pinned, kThreads * sizeof(int)));
  std::vector<std::thread> threads;
  for (int index = 0; index < kThreads; index++)
    threads.emplace_back(thread_work, index, pinned + index);
  for (std::thread& thread : threads) thread.join();
  for (int index = 0; index < kThreads; index++)
    CHECK(pinned[index] == 50 * (index + index % 2 * 100) + 1);
  CHECK(callbacks == 50 * kThreads);
  OK(cudaFreeHost(pinned));
}

struct Handles {
  cudaIpcMemHandle_t memory[3];
  cudaIpcEventHandle_t event;
};

constexpr int kReplies = 99;  // The descriptor on which the child says that it has started.

int child() {
  Handles handles;
  cudaEvent_t event;
  CHECK(read(0, &handles, sizeof handles) == sizeof handles);
  OK(cudaIpcOpenEventHandle(&event, handles.event));
  CHECK(cudaEventQuery(event) == cudaErrorNotReady && write(kReplies, "", 1) == 1);
  OK(cudaStreamWaitEvent(0, event));
  for (const cudaIpcMemHandle_t& handle : handles.memory) {
    int* values;
    OK(cudaIpcOpenMemHandle((void**)&values, handle, cudaIpcMemLazyEnablePeerAccess));
    CHECK(last_of(values) == 12);
    add<<<1, kCount>>>(values, 30);
    OK(cudaIpcCloseMemHandle(values));
  }
  return verdict();
}

void two_processes(const char* program) {
  // Two small buffers lie in one page, and a large one lies alone.
  int* buffers[] = {zeroed_on(0), zeroed_on(0), nullptr};
  OK(cudaMalloc(&buffers[2], 64 << 20));
  OK(cudaMemset(buffers[2], 0, kBytes));
  Handles handles;
  cudaEvent_t event;
  OK(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
  OK(cudaIpcGetEventHandle(&handles.event, event));
  for (int index = 0; index < 3; index++) {
    add<<<1, kCount>>>(buffers[index], 5);
    OK(cudaIpcGetMemHandle(&handles.memory[index], buffers[index]));
  }
  // Only the event keeps the other process from reading too early.
  int ends[2], replies[2], status = -1;
  CHECK(pipe(ends) == 0 && pipe(replies) == 0);
  const auto once_it_has_started = [](void* file) {
    char reply;
    if (read(*static_cast<int*>(file), &reply, 1) == 1) usleep(300'000);
  };
  OK(cudaLaunchHostFunc(0, once_it_has_started, replies));
  for (int* values : buffers) add<<<1, kCount>>>(values, 7);
  OK(cudaEventRecord(event));

  CHECK(write(ends[1], &handles, sizeof handles) == sizeof handles);
  if (fork() == 0) {
    dup2(ends[0], 0), dup2(replies[1], kReplies);
    _exit(execl("/proc/self/exe", program, "child", nullptr));
  }
  close(replies[1]);
  wait(&status);
  CHECK(status == 0);
  for (int* values : buffers) {
    CHECK(last_of(values) == 42);
    OK(cudaFree(values));
  }
}

int main(int count, char** words) {
  const char choice = count > 1 ? *words[1] : 0;
  if (choice == 'c') return child();
  if (choice != 'n') strangers();  // "no forks": a copy of a process cannot use AMD's runtime.
  if (choice && choice != 'n') return verdict();
  strangers_at_once();
  peers();
  many_threads();
  two_processes(words[0]);
  return verdict();
}
