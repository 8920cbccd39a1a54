// The device code of one source file, or of one device link, and its variables on each device.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "kernel.h"

namespace crosswave {

class Module : public std::enable_shared_from_this<Module> {
 public:
  struct Variable {
    size_t offset, size;
  };

  explicit Module(const char* bundle, bool is_part_of_program = true)
      : bundle_(bundle), is_part_of_program_(is_part_of_program) {}

  // Needed before any of the members below it.
  hipError_t load();
  bool is_loaded();
  char* data(int device);
  void forget_data(int device);
  void forget_choices(int device);

  std::map<std::string, std::shared_ptr<Kernel>> kernels;
  std::map<std::string, Variable> variables;
  std::map<std::string, void*> managed;  // Device code reaches each through a pointer variable.

 private:
  void read_manifest(const std::string& folder, std::shared_ptr<const KernelSource> source);

  std::mutex mutex_;
  const char* bundle_;
  const bool is_part_of_program_;  // A program may try to load others, and go on without them.
  bool is_loaded_ = false;
  size_t data_size_ = 0;
  std::vector<std::pair<size_t, std::string>> initial_bytes_;
  std::vector<std::pair<size_t, size_t>> initial_pointers_;
  std::map<int, char*> data_;
};

// These look up what the program registered. registry.cpp has them.
hipError_t find_kernel(std::shared_ptr<Kernel>* kernel, const void* host_function);
hipError_t symbol_part(void** address, const void* symbol, size_t offset, size_t size);
// The kernels of this name, in the modules that the program has used.
std::vector<std::shared_ptr<Kernel>> kernels_named(const std::string& name);
void reset_modules(int device);

}  // namespace crosswave
