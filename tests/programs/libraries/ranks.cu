// NCCL among kernels, threads and processes. The argument names what to do.
#include <nccl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <string>
#include <thread>
#include <vector>

#include "../check.h"

#define NCCL(...) CHECK((__VA_ARGS__) == ncclSuccess)

constexpr int kRanks = 3, kCount = 200000;

__global__ void fill(int* values, int factor) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = i * factor;
}

struct Rank {
  void start(int device) {
    OK(cudaSetDevice(device));
    OK(cudaStreamCreate(&stream));
    OK(cudaStreamCreate(&other));
    OK(cudaMalloc(&values, 2 * kCount * sizeof(int)));
  }

  void sum(int count = kCount) {
    NCCL(ncclAllReduce(values, values, count, ncclInt, ncclSum, communicator, stream));
  }

  bool holds(int factor, int start = 0) {
    std::vector<int> found(kCount);
    OK(cudaMemcpyAsync(found.data(), values + start, kCount * sizeof(int), cudaMemcpyDeviceToHost,
                       stream));
    OK(cudaStreamSynchronize(stream));
    for (int i = 0; i < kCount; i++) {
      if (found[i] != i * factor) return false;
    }
    return true;
  }

  ncclResult_t outcome() {
    ncclResult_t status;
    OK(cudaStreamSynchronize(stream));
    NCCL(ncclCommGetAsyncError(communicator, &status));
    return status;
  }

  ncclComm_t communicator;
  cudaStream_t stream, other;
  int* values;
};

// Nothing but the streams orders the kernels, the collectives and the copies.
void work(int device, int rank, ncclUniqueId id) {
  Rank own;
  own.start(device);
  NCCL(ncclCommInitRank(&own.communicator, kRanks, id, rank));
  fill<<<kCount / 100, 100, 0, own.stream>>>(own.values, rank + 1);
  own.sum();
  CHECK(own.holds(6));

  fill<<<kCount / 100, 100, 0, own.other>>>(own.values, rank);
  NCCL(ncclGroupStart());
  NCCL(
      ncclRecv(own.values + kCount, kCount, ncclInt, (rank + 2) % 3, own.communicator, own.stream));
  NCCL(ncclSend(own.values, kCount, ncclInt, (rank + 1) % 3, own.communicator, own.other));
  NCCL(ncclGroupEnd());
  CHECK(own.holds((rank + 2) % 3, kCount));

  cudaGraph_t graph;
  cudaGraphExec_t steps;
  OK(cudaStreamBeginCapture(own.stream, cudaStreamCaptureModeThreadLocal));
  own.sum();
  OK(cudaStreamEndCapture(own.stream, &graph));
  OK(cudaGraphInstantiate(&steps, graph, nullptr, nullptr, 0));
  for (int i = 0; i < 2; i++) OK(cudaGraphLaunch(steps, own.stream));
  CHECK(own.holds(9));

  const ncclComm_t whole = own.communicator;
  NCCL(ncclCommSplit(whole, rank % 2, 0, &own.communicator, nullptr));
  own.sum();
  CHECK(own.holds(rank % 2 ? 9 : 18) && own.outcome() == ncclSuccess);
  NCCL(ncclCommDestroy(own.communicator));
  NCCL(ncclCommFinalize(whole));
  NCCL(ncclCommDestroy(whole));
}

// Each rank but the first is a child. `act` may end its process.
void in_processes(void (*act)(int rank, ncclUniqueId id)) {
  int ends[2], rank = kRanks, status;
  ncclUniqueId id;
  CHECK(pipe(ends) == 0);
  while (--rank && fork()) continue;
  if (rank) CHECK(read(ends[0], &id, sizeof id) == sizeof id);
  if (!rank) NCCL(ncclGetUniqueId(&id));
  for (int i = 1; i < kRanks && !rank; i++) CHECK(write(ends[1], &id, sizeof id) == sizeof id);
  act(rank, id);
  if (rank) exit(failures);
  while (wait(&status) > 0) CHECK(WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL : !status);
}

void lose_a_rank(int rank, ncclUniqueId id) {
  Rank own;
  own.start(0);
  NCCL(ncclCommInitRank(&own.communicator, kRanks, id, rank));
  if (rank == 2) raise(SIGKILL);
  const ncclResult_t status =
      ncclAllReduce(own.values, own.values, kCount, ncclInt, ncclSum, own.communicator, own.stream);
  CHECK((status ? status : own.outcome()) == ncclRemoteError);
  NCCL(ncclCommAbort(own.communicator));
}

void in_one_thread(const std::string& what) {
  Rank ranks[2];
  ncclUniqueId id;
  ncclConfig_t settings = NCCL_CONFIG_INITIALIZER;
  settings.blocking = 0;
  NCCL(ncclGetUniqueId(&id));
  for (int i = 0; i < 2; i++) {
    ranks[i].start(i);
    CHECK(ncclCommInitRankConfig(&ranks[i].communicator, 2, id, i, &settings) == ncclInProgress);
    CHECK(ranks[0].outcome() == (i ? ncclSuccess : ncclInProgress));
  }
  Rank &first = ranks[0], &second = ranks[1];
  if (what == "fp8") {
    CHECK(ncclAllReduce(first.values, first.values, 1, ncclFloat8e4m3, ncclSum, first.communicator,
                        first.stream) == ncclInvalidArgument);
    return;
  }
  if (what == "crossed")
    NCCL(ncclRecv(second.values, 1, ncclInt, 0, second.communicator, second.stream));
  if (what == "unequal" || what == "unnoticed") second.sum(5);
  first.sum(what == "long" ? 3 * kCount : kCount);
  if (what == "aborted") NCCL(ncclCommAbort(first.communicator));
  OK(cudaStreamSynchronize(first.stream));
  if (what == "aborted") second.sum();
  if (what == "unnoticed") return;
  CHECK(what == "aborted" || first.outcome() == ncclInvalidUsage);
  CHECK(second.outcome() == (what == "aborted" ? ncclRemoteError : ncclInvalidUsage));
}

int main(int, char** words) {
  const std::string what = words[1];
  ncclUniqueId id;
  ncclComm_t alone;
  if (what == "threads") {
    std::vector<std::thread> threads;
    NCCL(ncclGetUniqueId(&id));
    for (int rank = 0; rank < kRanks; rank++) threads.emplace_back(work, rank, rank, id);
    for (std::thread& thread : threads) thread.join();
  } else if (what == "processes") {
    in_processes([](int rank, ncclUniqueId id) { work(0, rank, id); });
  } else if (what == "killed") {
    in_processes(lose_a_rank);
  } else if (what == "late") {
    NCCL(ncclGetUniqueId(&id));
    CHECK(ncclCommInitRank(&alone, 2, id, 0) == ncclSystemError);
  } else {
    in_one_thread(what);
  }
  return verdict();
}
