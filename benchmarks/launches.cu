// Launches an empty kernel a million times in each of two shapes, and prints the cost.
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>

__global__ void empty() {}

long resident_kib() {
  long all = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> all >> resident;
  return resident * sysconf(_SC_PAGESIZE) / 1024;
}

double microseconds_each(int launches, int blocks, int threads) {
  const auto start = std::chrono::steady_clock::now();
  for (int launch = 0; launch < launches; launch++) empty<<<blocks, threads>>>();
  cudaDeviceSynchronize();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  return time.count() / launches;
}

int main() {
  constexpr int kRounds = 100, kLaunches = 10'000;
  for (const auto [blocks, threads] : {std::pair(1, 1), std::pair(8, 256)}) {
    double times[kRounds];
    microseconds_each(kLaunches, blocks, threads);
    resident_kib();  // Its own first call takes memory.
    const long before = resident_kib();
    for (double& time : times) time = microseconds_each(kLaunches, blocks, threads);
    const long growth = resident_kib() - before;
    std::nth_element(times, times + kRounds / 2, times + kRounds);
    printf("<<<%d, %d>>>: %.2f us a launch; memory grew by %ld KiB in %d launches\n", blocks,
           threads, times[kRounds / 2], growth, kRounds * kLaunches);
  }
  return cudaGetLastError() != cudaSuccess;
}
