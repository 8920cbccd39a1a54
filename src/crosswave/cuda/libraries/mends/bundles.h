// Whether a bundle has code for a GPU, and the bundle to use in its place if it has none.
#pragma once

#include <elf.h>
#include <stdint.h>

extern "C" {
#include "../../../companion/retargeted.h"
}

namespace cw_mends {

constexpr size_t kBundleMagicSize = 24;

// What device code may need the library to tell it. See retarget/library/assert.hip,
// retarget/passes/timer.py and retarget/launch_table.py.
enum OwnVariable { kAssertHandler, kTimerTick, kLaunchTable };
constexpr OwnVariable kOwnVariables[] = {kAssertHandler, kTimerTick, kLaunchTable};

constexpr const char* symbol_of(OwnVariable which) {
  constexpr const char* kSymbols[] = {"__cw_assert_handler", "__cw_timer_tick",
                                      "__cw_launch_table"};
  return kSymbols[which];
}

struct Fit {
  bool loads, has[sizeof kOwnVariables / sizeof *kOwnVariables];
};

// The emulator's devices say so in their UUIDs.
static inline bool is_emulated() {
  hipUUID uuid;
  return hipDeviceGetUuid(&uuid, 0) == hipSuccess && memcmp(uuid.bytes, "emulated", 8) == 0;
}

template <class T>
static T read_at(const char* address) {
  T value;
  memcpy(&value, address, sizeof value);
  return value;
}

// In two parts, or a tool that searches a program for bundles would find this.
static inline bool is_plain_bundle(const char* image) {
  return strncmp(image, "__CLANG_", 8) == 0 && strncmp(image + 8, "OFFLOAD_BUNDLE__", 16) == 0;
}

static inline bool is_compressed_bundle(const char* image) {
  return strncmp(image, "CCOB", 4) == 0;
}

struct BundleEntry {
  uint64_t offset, size, id_size;
};

// Calls `visit` with each entry of a plain bundle, and its ID.
template <class Visit>
static void each_entry(const char* bundle, Visit visit) {
  const char* at = bundle + kBundleMagicSize + sizeof(uint64_t);
  for (auto left = read_at<uint64_t>(at - sizeof(uint64_t)); left; left--) {
    const auto entry = read_at<BundleEntry>(at);
    char id[128];
    snprintf(id, sizeof id, "%.*s", int(entry.id_size), at + sizeof entry);
    visit(entry, id);
    at += sizeof entry + entry.id_size;
  }
}

// Zero for the first form of compressed bundle, which does not state it.
static inline size_t bundle_size(const char* bundle) {
  size_t size = 0;
  if (is_compressed_bundle(bundle)) {
    const auto version = read_at<uint16_t>(bundle + 4);
    if (version == 1) return 0;
    return version == 2 ? read_at<uint32_t>(bundle + 8) : read_at<uint64_t>(bundle + 8);
  }
  each_entry(bundle, [&](const BundleEntry& entry, const char*) {
    if (size < entry.offset + entry.size) size = entry.offset + entry.size;
  });
  return size;
}

// The entry is for the device's own processor, and the device has each feature that it sets.
static inline bool is_native(char* id, const char* device) {
  char *target = strstr(id, "-amdhsa--"), *rest;
  if (!target) return false;
  const char* processor = strtok_r(target + strlen("-amdhsa--"), ":", &rest);
  const size_t size = strcspn(device, ":");
  if (!processor || strlen(processor) != size || strncmp(processor, device, size)) return false;
  while (const char* feature = strtok_r(nullptr, ":", &rest)) {
    if (!strstr(device, feature)) return false;
  }
  return true;
}

static inline bool exports(const char* elf, const char* symbol) {
  const auto header = read_at<Elf64_Ehdr>(elf);
  const auto section = [&](size_t index) {
    return read_at<Elf64_Shdr>(elf + header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  for (size_t index = 0; index < header.e_shnum; index++) {
    if (section(index).sh_type != SHT_DYNSYM) continue;
    const Elf64_Shdr names = section(section(index).sh_link);
    return memmem(elf + names.sh_offset, names.sh_size, symbol, strlen(symbol) + 1);
  }
  return false;
}

// The emulator reports an image that does not fit, unless it is asked for a log.
static inline hipError_t try_to_load(hipModule_t* module, const void* image) {
  char log[1];
  hipJitOption options[] = {hipJitOptionErrorLogBuffer, hipJitOptionErrorLogBufferSizeBytes};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log)};
  return hipModuleLoadDataEx(module, image, 2, options, values);
}

template <class Call>
static hipError_t on_device(int device, Call call) {
  int current;
  if (hipError_t error = hipGetDevice(&current)) return error;
  if (hipError_t error = hipSetDevice(device)) return error;
  const hipError_t status = call(), restored = hipSetDevice(current);
  return status ? status : restored;
}

// Only the runtime knows which generic or compressed code it loads, so that is tried.
static inline Fit fit_of(const char* bundle, int device, const char* target) {
  Fit fit = {};
  if (is_plain_bundle(bundle)) {
    each_entry(bundle, [&](const BundleEntry& entry, char* id) {
      if (fit.loads || !is_native(id, target)) return;
      fit.loads = true;
      for (auto which : kOwnVariables)
        fit.has[which] = exports(bundle + entry.offset, symbol_of(which));
    });
  }
  if (fit.loads) return fit;
  (void)on_device(device, [&] {
    hipModule_t module;
    void* address;
    size_t size;
    if (hipError_t error = try_to_load(&module, bundle)) return error;
    fit.loads = true;
    for (auto which : kOwnVariables) {
      fit.has[which] = hipModuleGetGlobal(&address, &size, module, symbol_of(which)) == hipSuccess;
    }
    return hipModuleUnload(module);
  });
  return fit;
}

// The target IDs of the machine's GPUs, with spaces between them.
struct Targets {
  char text[1024];
};

// A bundle that is registered must serve every device, or ROCm 6.4 loads it on none.
static inline bool serves_all(const char* bundle, Fit* fit, Targets* all) {
  hipDeviceProp_t own, other;
  char* targets = all->text;
  int current, count;
  *fit = {};
  *targets = 0;
  if (hipGetDevice(&current) || hipGetDeviceCount(&count) || hipGetDeviceProperties(&own, current))
    return true;  // HIP says what is wrong.
  *fit = fit_of(bundle, current, own.gcnArchName);
  bool serves = fit->loads;
  for (int device = 0; device < count && !hipGetDeviceProperties(&other, device); device++) {
    const size_t used = strlen(targets);
    if (strstr(targets, other.gcnArchName)) continue;
    snprintf(targets + used, sizeof *all - used, "%s%s", used ? " " : "", other.gcnArchName);
    if (serves && strcmp(other.gcnArchName, own.gcnArchName) != 0) {
      serves = fit_of(bundle, device, other.gcnArchName).loads;
    }
  }
  return serves;
}

// `part` is as for cw_retargeted.
static inline const char* loadable(const char* bundle, Fit* fit, const char* part = "") {
  Targets targets;
  if (serves_all(bundle, fit, &targets)) return bundle;
  const char* finished = cw_retargeted(bundle, bundle_size(bundle), part, targets.text);
  if (finished && is_plain_bundle(finished)) serves_all(finished, fit, &targets);
  return finished ? finished : bundle;
}

}  // namespace cw_mends
