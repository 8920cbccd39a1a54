#include "kernel_versions.h"

#include <dlfcn.h>

#include "cache.h"
#include "compiler.h"
#include "event_clock.h"
#include "messages.h"
#include "support.h"

namespace crosswave {

const KernelCode& KernelVersions::code_for(Sizes shape, bool arguments_overlap) {
  // Code for one shape is faster, but a program that tries every shape must not compile them all.
  constexpr size_t kMostExactShapes = 4;
  std::lock_guard lock(mutex_);
  auto& codes = codes_[arguments_overlap];
  if (!codes.contains(shape) && codes.size() >= kMostExactShapes) {
    const unsigned is_line = shape[1] == 1 && shape[2] == 1;
    shape = {0, is_line, is_line};
  }
  if (auto found = codes.find(shape); found != codes.end()) return found->second;

  const Activity preparing(Activity::kPreparing);
  const auto [x, y, z] = shape;
  const std::string folder = format("%s/%zu-%ux%ux%u%s", source_->folder.c_str(), number_, x, y, z,
                                    arguments_overlap ? "-overlap" : "");
  if (!is_unchanged(folder)) {
    const std::string what = format("%zu %d %u %u %u", number_, arguments_overlap, x, y, z);
    const std::string error = ask_compiler(gpu_, {"kernel", folder, source_->code_object, what});
    if (!error.empty()) die(format("in kernel %s: %s", demangle(name_).c_str(), error.c_str()));
  }
  void* library = dlopen((folder + "/kernel.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    die(format("cannot load kernel %s: %s", demangle(name_).c_str(), dlerror()), kLoadHint);
  }
  return codes[shape] = {
             *static_cast<void (**)(WaveContext*)>(dlsym(library, "crosswave_kernel_entry")),
             *static_cast<const KernelTraits*>(dlsym(library, "crosswave_kernel_traits"))};
}

}  // namespace crosswave
