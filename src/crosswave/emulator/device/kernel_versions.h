// A kernel's host code for each block shape, which is compiled when it is first needed.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "grid.h"

namespace crosswave {

// A code object, and the folder in the cache that its kernels go to.
struct KernelSource {
  std::string code_object, folder;
};

class KernelVersions {
 public:
  // Fits every launch, and takes the hidden arguments for what they are.
  static constexpr Sizes kAnyShape = {};

  // `number` is the kernel's index in its IR, or the address of its descriptor in machine code.
  KernelVersions(const Settings& gpu, std::shared_ptr<const KernelSource> source, size_t number,
                 const std::string& name)
      : gpu_(gpu), source_(std::move(source)), number_(number), name_(name) {}

  const KernelCode& code_for(Sizes shape, bool arguments_overlap = false);

 private:
  const Settings& gpu_;
  const std::shared_ptr<const KernelSource> source_;
  const size_t number_;
  const std::string name_;
  std::mutex mutex_;
  std::map<Sizes, KernelCode> codes_[2];  // By `arguments_overlap`.
};

}  // namespace crosswave
