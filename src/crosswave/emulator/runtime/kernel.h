// A kernel: what its code object says of it, and its host code for each block shape.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "device.h"
#include "errors.h"
#include "kernel_abi.h"
#include "settings.h"

namespace crosswave {

class Module;

struct Kernel {
  struct Argument {
    size_t offset, size;
  };

  // One that machine code takes after the caller's, from that offset in ImplicitArguments.
  struct HiddenArgument {
    size_t offset, size, source;
  };

  // What hipFuncSetAttribute has set.
  struct Choices {
    std::atomic<size_t> most_dynamic_bytes = SIZE_MAX;
    std::atomic<int> carveout = -1;
  };

  // On the calling thread's device.
  Choices& choices() const { return choices_[current_device()]; }
  void forget_choices(int device) { std::construct_at(&choices_[device]); }
  // Compiles the kernel, unless the cache has it.
  const KernelCode& code_for(dim3 block, const char* argument_bytes);
  // How many such blocks one of HIP's multiprocessors holds at a time. On RDNA that is two compute
  // units, and AMD's runtime counts the shared memory of only one.
  int occupancy(int block_threads, size_t dynamic_shared_bytes, int counted_units = 1) const;

  const Settings& gpu = crosswave::gpu();  // The one that it was loaded for.
  std::weak_ptr<Module> module;
  std::string folder;                              // The module's, in the cache.
  std::shared_ptr<const std::string> code_object;  // From which that can be made again.
  size_t index;
  std::string name;
  size_t shared_bytes, private_bytes;
  int most_threads, vgprs;
  std::vector<Argument> arguments;
  bool is_machine_code = false;
  size_t segment_bytes = 0;  // Of all its arguments, if so.
  std::vector<HiddenArgument> hidden_arguments;

 private:
  const KernelCode& version(dim3 block, bool arguments_overlap);

  std::mutex mutex_;
  mutable Choices choices_[kMostDevices];
  std::map<std::array<unsigned, 3>, KernelCode> codes_[2];  // By `arguments_overlap`.
};

}  // namespace crosswave
