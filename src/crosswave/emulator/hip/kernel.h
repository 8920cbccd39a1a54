// A kernel, as its code object describes it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "device.h"
#include "errors.h"
#include "kernel_versions.h"

namespace crosswave {

class Module;

inline Sizes sizes_of(dim3 size) { return {size.x, size.y, size.z}; }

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
  int occupancy(int block_threads, size_t dynamic_shared_bytes) const;

  const Settings& gpu = crosswave::gpu();  // The one that it was loaded for.
  std::weak_ptr<Module> module;
  std::optional<KernelVersions> versions;
  std::string name;
  size_t shared_bytes, private_bytes;
  int most_threads, vgprs;
  std::vector<Argument> arguments;
  bool is_machine_code = false;
  size_t segment_bytes = 0;  // Of all its arguments, if so.
  std::vector<HiddenArgument> hidden_arguments;

 private:
  mutable Choices choices_[kMostDevices];
};

}  // namespace crosswave
