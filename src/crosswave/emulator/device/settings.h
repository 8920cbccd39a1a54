// Which GPU each device is, as environment.py describes it.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace crosswave {

constexpr int kMostDevices = 64;
constexpr int kMostBlockThreads = 1024;
constexpr int kSimdsPerMultiprocessor = 4;  // In a GCN compute unit, and in an RDNA pair of them.

struct Settings {
  Settings(const std::string& description, const std::string& helper);

  int multiprocessors() const { return compute_units / units_per_multiprocessor; }
  int wall_clock_mhz() const;
  // How many such blocks a multiprocessor holds at a time, with the shared memory of `units`.
  int occupancy(int block_threads, int vgprs, size_t shared, int units) const;

  int count;
  std::string level;  // As for --emulate, or empty for the IR where there is any.
  std::string name, title, target;
  std::vector<std::vector<std::string>> loads;  // The target IDs that it runs, best tier first.
  std::map<int, std::string> processors;        // By their numbers in an ELF header.
  int major, minor, elf_number, wave_size, compute_units, units_per_multiprocessor;
  int waves_per_simd, vgpr_file, vgpr_granule;
  int clock_mhz, memory_clock_mhz, memory_bus_bits, l2_bytes;
  size_t shared_bytes, memory_bytes;
  bool integrated, ecc;
  std::string kernel_cache, debug_root, cache_locks, adapter_prefix;
  std::vector<std::string> helper_command;
};

// A program's devices come from its environment. An interpreter adds its own, one at a time.
int device_count();
int add_device(const Settings* settings);
// In place of those of the environment.
void set_devices(const Settings* settings);
const Settings& gpu(int device);

}  // namespace crosswave
