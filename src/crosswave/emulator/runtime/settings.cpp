#include "settings.h"

#include <atomic>
#include <cstdlib>

#include "cache.h"
#include "device.h"
#include "errors.h"
#include "hosted.h"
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
  major = number("major");
  minor = number("minor");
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

namespace {

struct Installed {
  Installed() {
    if (is_hosted()) return;
    const auto variable = [](const char* key) -> std::string {
      if (const char* value = std::getenv(key)) return value;
      die(format("the emulator was loaded without %s", key),
          "start the program with crosswave run");
    };
    const std::string description = variable("CROSSWAVE_EMULATED_DEVICE");
    const auto* settings = new Settings(description, variable("CROSSWAVE_EMULATOR_HELPER"));
    while (count < settings->count) devices[count++] = settings;
  }

  const Settings* devices[kMostDevices];
  std::atomic<int> count = 0;
};

}  // namespace

int device_count() { return lasting<Installed>().count; }
const Settings& gpu(int device) { return *lasting<Installed>().devices[device]; }
const Settings& gpu() { return gpu(current_device()); }

int add_device(const Settings* settings) {
  Installed& installed = lasting<Installed>();
  if (installed.count == kMostDevices) {
    die(format("one process can emulate at most %d GPUs", kMostDevices));
  }
  installed.devices[installed.count] = settings;
  return installed.count++;
}

// Before main, as a program may clear its environment or define its own later.
[[gnu::constructor]] static void read_settings_early() {
  if (std::getenv("CROSSWAVE_EMULATED_DEVICE")) device_count();
}

}  // namespace crosswave
