#include "settings.h"

#include <cstdlib>

#include "errors.h"
#include "support.h"

namespace crosswave {

Settings::Settings() {
  const auto variable = [](const char* key) -> std::string {
    if (const char* value = std::getenv(key)) return value;
    die(format("the emulator was loaded without %s", key), "start the program with crosswave run");
  };
  std::unordered_map<std::string, std::string> text;
  for (const std::string& line : split(variable("CROSSWAVE_EMULATED_DEVICE"), '\n')) {
    text[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
  }
  const auto number = [&](const char* key) { return std::atoll(text[key].c_str()); };

  count = number("count");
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
  helper_command = split(variable("CROSSWAVE_EMULATOR_HELPER"), '\n');
}

const Settings& gpu() { return lasting<Settings>(); }

// Before main, as a program may clear its environment or define its own later.
[[gnu::constructor]] static void read_settings_early() {
  if (std::getenv("CROSSWAVE_EMULATED_DEVICE")) gpu();
}

}  // namespace crosswave
