#include "module.h"

#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>

#include "bundle.h"
#include "cache.h"
#include "compiler.h"
#include "debug_files.h"
#include "device.h"
#include "event_clock.h"
#include "heap.h"
#include "machine_code.h"
#include "observer.h"
#include "settings.h"

namespace crosswave {

// Inline assembly that runs only as machine code.
static bool has_assembly(const std::string& folder) {
  std::string keyword;
  std::ifstream(folder + "/manifest") >> keyword;
  return keyword == "assembly";
}

hipError_t Module::load() {
  std::lock_guard lock(mutex_);
  if (is_loaded_) return hipSuccess;
  auto [code_object, target, all_targets] = select_code_object(bundle_);
  if (code_object.empty()) {
    if (is_part_of_program_) set_kernel_error(hipErrorNoBinaryForGpu);
    if (all_targets.empty()) {
      return refuse_kernel(hipErrorNoBinaryForGpu, "the program has no machine code for a kernel");
    }
    return refuse_kernel(hipErrorNoBinaryForGpu,
                         format("the program has code for %s, and %s is %s\n  hint: build it with "
                                "--target %s, or try run --retarget",
                                all_targets.c_str(), gpu().name.c_str(), gpu().target.c_str(),
                                gpu().loads[0][0].c_str()));
  }
  const Activity preparing(Activity::kPreparing);
  const IrSection ir = find_ir(code_object);
  const DebugFiles debug = ir.hash.empty() ? DebugFiles() : find_debug_files(ir.hash);
  const bool has_ir = ir.has_bitcode || !debug.key.empty();
  const std::string& level = gpu().level;
  const auto prepare = [&](const std::string& name, const std::string& kind) {
    const std::string folder = gpu().kernel_cache + "/" + name + "-" + target + kind;
    hold(gpu(), folder);
    if (is_unchanged(folder)) return folder;
    const std::string error = ask_compiler(
        gpu(), {"module", folder, code_object, debug.program_folder, debug.current_folder});
    if (!error.empty()) die(error);
    return folder;
  };
  std::string folder, kernel_folder;
  if (level == "ir" || (level.empty() && has_ir)) {
    kernel_folder = folder = prepare(has_ir ? ir.hash : content_hash(code_object), debug.key);
  }
  if (folder.empty() || (level.empty() && has_assembly(folder))) {
    folder = prepare(content_hash(code_object), (observer ? debug.key : "") + "-image");
    if (std::ifstream with_lines{folder + "/unstripped"}) {
      code_object.assign(std::istreambuf_iterator<char>(with_lines), {});
    }
    kernel_folder = machine_code_folder(gpu(), has_source_lines(code_object)
                                                   ? code_object
                                                   : constant_part(code_object, Layout::kFile));
  }
  read_manifest(folder, std::make_shared<KernelSource>(std::move(code_object), kernel_folder));
  is_loaded_ = true;
  return hipSuccess;
}

bool Module::is_loaded() {
  std::lock_guard lock(mutex_);
  return is_loaded_;
}

static std::string from_hexadecimal(const std::string& digits) {
  std::string bytes(digits.size() / 2, 0);
  for (size_t index = 0; index < bytes.size(); index++) {
    const char* pair = &digits[2 * index];
    std::from_chars(pair, pair + 2, reinterpret_cast<unsigned char&>(bytes[index]), 16);
  }
  return bytes;
}

// compiler/module.py or isa/image.py writes it.
void Module::read_manifest(const std::string& folder, std::shared_ptr<const KernelSource> source) {
  std::ifstream file(folder + "/manifest");
  const auto number = [&] {
    size_t value = 0;
    file >> value;
    return value;
  };
  const auto rest = [&] {
    std::string text;
    std::getline(file.ignore(), text);
    return text;
  };
  std::shared_ptr<Kernel> kernel;
  for (std::string keyword; file >> keyword;) {
    const size_t first = number();
    if (keyword == "data") {
      data_size_ = first;
    } else if (keyword == "variable") {
      const Variable variable = {first, number()};
      variables[rest()] = variable;
    } else if (keyword == "bytes") {
      initial_bytes_.emplace_back(first, from_hexadecimal(rest()));
    } else if (keyword == "pointer") {
      initial_pointers_.emplace_back(first, number());
    } else if (keyword == "segment") {
      kernel->is_machine_code = true;
      kernel->segment_bytes = first;
      kernel->versions.emplace(gpu(), source, number(), kernel->name);
    } else if (keyword == "hidden") {
      kernel->hidden_arguments.push_back({first, number(), number()});
    } else if (keyword == "kernel") {
      kernel = std::make_shared<Kernel>();
      kernel->module = weak_from_this();
      kernel->shared_bytes = first;
      kernel->private_bytes = number();
      kernel->most_threads = number();
      kernel->vgprs = number();
      kernel->arguments.resize(number());
      for (Kernel::Argument& argument : kernel->arguments) argument = {number(), number()};
      kernel->name = rest();
      kernel->versions.emplace(gpu(), source, kernels.size(), kernel->name);
      kernels[kernel->name] = kernel;
    }
  }
  // Or a kernel that was not read would be taken for one that the program lacks.
  if (!file.eof()) die(format("cannot read %s/manifest: %s", folder.c_str(), std::strerror(errno)));
}

char* Module::data(int device) {
  std::lock_guard lock(mutex_);
  char*& data = data_[device];
  if (data || !data_size_) return data;
  data = heap().allocate(data_size_, Memory::kVariables, device);
  if (!data) die(format("%zu bytes of device variables do not fit in the GPU", data_size_));
  // Only a small allocation can have been used before.
  std::memset(data, 0, std::min<size_t>(data_size_, 1 << 20));
  const auto set_pointer = [&](size_t at, void* to) { std::memcpy(data + at, &to, sizeof to); };
  for (const auto& [offset, bytes] : initial_bytes_) bytes.copy(data + offset, bytes.size());
  for (const auto& [offset, target] : initial_pointers_) set_pointer(offset, data + target);
  for (const auto& [name, address] : managed) {
    if (variables.contains(name)) set_pointer(variables[name].offset, address);
  }
  for (const auto& [name, variable] : variables) {
    if (observer) observer->placed_variable(data + variable.offset, variable.size, name);
  }
  return data;
}

void Module::forget_data(int device) {
  std::lock_guard lock(mutex_);
  heap().release(std::exchange(data_[device], nullptr));
}

void Module::forget_choices(int device) {
  std::lock_guard lock(mutex_);
  for (const auto& [name, kernel] : kernels) kernel->forget_choices(device);
}

}  // namespace crosswave
