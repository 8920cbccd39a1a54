#include "settings.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "cache.h"
#include "messages.h"
#include "support.h"

namespace crosswave {

Settings::Settings(const std::string& description, const std::string& helper) {
  std::unordered_map<std::string, std::string> text;
  for (const std::string& line : split(description, '\n')) {
    text[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
  }
  const auto number = [&](const char* key) { return std::atoll(text[key].c_str()); };

  count = number("count");
  level = text["level"];
  name = text["name"];
  title = text["title"];
  target = text["target"];
  for (const std::string& tier : split(text["loads"], '|')) loads.push_back(split(tier, ','));
  for (const std::string& entry : split(text["processors"], ',')) {
    processors[std::atoi(entry.c_str())] = entry.substr(entry.find(':') + 1);
  }
  major = number("major");
  minor = number("minor");
  elf_number = number("elf_number");
  wave_size = number("wave_size");
  compute_units = number("compute_units");
  units_per_multiprocessor = 1 + number("paired_units");
  waves_per_simd = number("waves_per_simd");
  vgpr_file = number("vgpr_file");
  vgpr_granule = number("vgpr_granule");
  clock_mhz = number("clock_mhz");
  memory_clock_mhz = number("memory_clock_mhz");
  memory_bus_bits = number("memory_bus_bits");
  l2_bytes = number("l2_bytes");
  shared_bytes = number("shared_bytes");
  memory_bytes = number("memory_bytes");
  integrated = number("integrated");
  ecc = number("ecc");
  kernel_cache = text["kernel_cache"];
  debug_root = text["debug_root"];
  cache_locks = text["cache_locks"];
  adapter_prefix = text["adapter_prefix"];
  helper_command = split(helper, '\n');
  hold(*this, text["runtime_folder"]);  // Kernels are linked against it as they are compiled.
}

// Source: S_MEMREALTIME in AMD's manuals, and what boards report.
int Settings::wall_clock_mhz() const {
  const std::string processor = target.substr(0, target.find(':'));
  if (processor == "gfx900") return 27;
  const bool is_slow = processor == "gfx906" || processor == "gfx908" || processor == "gfx90a";
  return major == 8 || is_slow ? 25 : 100;
}

int Settings::occupancy(int block_threads, int vgprs, size_t shared, int units) const {
  const int by_registers = vgpr_file / align_up(std::max(vgprs, 1), vgpr_granule);
  const int waves = kSimdsPerMultiprocessor * std::min(waves_per_simd, by_registers);
  const size_t by_shared = shared_bytes / std::max<size_t>(shared, 1);
  return std::min(waves / divide_up(block_threads, wave_size), by_shared * units);
}

namespace {

struct Installed {
  Installed() {
    const char* description = std::getenv("CROSSWAVE_EMULATED_DEVICE");
    const char* helper = std::getenv("CROSSWAVE_EMULATOR_HELPER");
    if (description && helper && !is_hosted()) fill(new Settings(description, helper));
  }

  void fill(const Settings* settings) {
    std::fill_n(devices, settings->count, settings);
    count = settings->count;
  }

  const Settings* devices[kMostDevices];
  std::atomic<int> count = 0;
};

}  // namespace

int device_count() {
  const int count = lasting<Installed>().count;
  if (!count && !is_hosted()) {
    die("the emulator was loaded without CROSSWAVE_EMULATED_DEVICE",
        "start the program with crosswave run");
  }
  return count;
}

const Settings& gpu(int device) {
  device_count();
  return *lasting<Installed>().devices[device];
}

void set_devices(const Settings* settings) { lasting<Installed>().fill(settings); }

int add_device(const Settings* settings) {
  Installed& installed = lasting<Installed>();
  if (installed.count == kMostDevices) {
    die(format("one process can emulate at most %d GPUs", kMostDevices));
  }
  installed.devices[installed.count] = settings;
  return installed.count++;
}

// Before main, as a program may clear its environment or define its own later.
[[gnu::constructor]] static void read_settings_early() { lasting<Installed>(); }

}  // namespace crosswave
