/* What Linux's amdgpu driver reports of a card, in its folder in sysfs. An emulated GPU has none.
 *
 * The files and their units are in the kernel's manual, under "GPU Power/Thermal Controls and
 * Monitoring".
 */
#ifndef CROSSWAVE_NVML_SENSORS_H
#define CROSSWAVE_NVML_SENSORS_H

#include <stdlib.h>
#include <sys/time.h>

#include "devices.h"

#ifndef CW_PCI_FOLDER
#define CW_PCI_FOLDER (getenv("CROSSWAVE_EMULATED_DEVICE") ? "" : "/sys/bus/pci/devices")
#endif

enum { CW_MOST_MONITORS = 256, CW_PATH_BYTES = 256 };

/* Each of these says whether it found what it is asked for. */
CW_HOST int cw_read_text(char* text, size_t room, const char* folder, const char* name) {
  char path[3 * CW_PATH_BYTES];
  FILE* file;
  snprintf(path, sizeof path, "%s/%s", folder, name);
  if (!(file = fopen(path, "r"))) return 0;
  text[fread(text, 1, room - 1, file)] = 0;
  return fclose(file) == 0;
}

/* The number follows `key`. It may be decimal, or hexadecimal after 0x. */
CW_HOST int cw_read_number(long long* value, const char* folder, const char* name,
                           const char* key) {
  char text[4096];
  const char* found = cw_read_text(text, sizeof text, folder, name) ? strstr(text, key) : NULL;
  return found && sscanf(found + strlen(key), "%lli", value) == 1;
}

CW_HOST int cw_card_folder(char* folder, const cwDeviceProp* p) {
  snprintf(folder, CW_PATH_BYTES, "%s/%04x:%02x:%02x.0", CW_PCI_FOLDER, (unsigned)p->pciDomainID,
           (unsigned)p->pciBusID, (unsigned)p->pciDeviceID);
  return *CW_PCI_FOLDER != 0;
}

CW_HOST int cw_read_card(long long* value, const cwDeviceProp* p, const char* name) {
  char folder[CW_PATH_BYTES];
  return cw_card_folder(folder, p) && cw_read_number(value, folder, name, "");
}

CW_HOST int cw_read_monitor(long long* value, const cwDeviceProp* p, const char* name) {
  char path[64];
  int monitor; /* The machine's hardware monitors are numbered in one series. */
  for (monitor = 0; monitor < CW_MOST_MONITORS; monitor++) {
    snprintf(path, sizeof path, "hwmon/hwmon%d/%s", monitor, name);
    if (cw_read_card(value, p, path)) return 1;
  }
  return 0;
}

CW_HOST nvmlReturn_t cw_read_count(unsigned* count, const cwDeviceProp* p, const char* name) {
  long long value;
  if (!cw_read_card(&value, p, name)) return NVML_ERROR_NOT_SUPPORTED;
  *count = (unsigned)value;
  return NVML_SUCCESS;
}

/* Cards differ in which of two sensors they have. `unit` is NVML's, in the file's own. */
CW_HOST nvmlReturn_t cw_read_sensor(unsigned* reading, const cwDeviceProp* p, const char* name,
                                    const char* other, double unit) {
  long long value;
  if (!cw_read_monitor(&value, p, name) && !(other && cw_read_monitor(&value, p, other))) {
    return NVML_ERROR_NOT_SUPPORTED;
  }
  *reading = (unsigned)((double)value / unit + 0.5);
  return NVML_SUCCESS;
}

CW_HOST nvmlReturn_t cw_read_memory(nvmlMemory_t* memory, const cwDeviceProp* p, int device) {
  long long used = 0;
  size_t available = 0, total = p->totalGlobalMem;
  int before = 0;
  if (!cw_read_card(&used, p, "mem_info_vram_used")) {
    if (hipGetDevice(&before) != hipSuccess || hipSetDevice(device) != hipSuccess ||
        hipMemGetInfo(&available, &total) != hipSuccess || hipSetDevice(before) != hipSuccess) {
      return NVML_ERROR_UNKNOWN;
    }
    used = (long long)(total - available);
  }
  memory->total = total;
  memory->used = (size_t)used < total ? (size_t)used : total;
  memory->free = total - memory->used;
  return NVML_SUCCESS;
}

CW_HOST nvmlReturn_t cw_read_pci(nvmlPciInfo_t* pci, const cwDeviceProp* p) {
  long long vendor = 0x1002, chip = 0, maker = 0, board = 0;
  cw_read_card(&chip, p, "device");
  cw_read_card(&maker, p, "subsystem_vendor");
  cw_read_card(&board, p, "subsystem_device");
  pci->domain = (unsigned short)p->pciDomainID;
  pci->bus = (unsigned char)p->pciBusID;
  pci->device = (unsigned char)p->pciDeviceID;
  pci->pciDeviceId = (unsigned)(chip << 16 | vendor);
  pci->pciSubSystemId = (unsigned)(board << 16 | maker);
  snprintf(pci->busId, sizeof pci->busId, "%08X:%02X:%02X.0", pci->domain, pci->bus, pci->device);
  memcpy(pci->busIdLegacy, pci->busId + 4, sizeof pci->busIdLegacy);
  return NVML_SUCCESS;
}

CW_HOST nvmlReturn_t cw_read_clock(unsigned* mhz, const cwDeviceProp* p, nvmlClockType_t type,
                                   nvmlClockId_t id) {
  const int is_memory = type == NVML_CLOCK_MEM;
  if (type > NVML_CLOCK_MEM || id > NVML_CLOCK_ID_CUSTOMER_BOOST_MAX)
    return NVML_ERROR_NOT_SUPPORTED;
  /* An emulated GPU always has its highest clocks. */
  if (id == NVML_CLOCK_ID_CURRENT && *CW_PCI_FOLDER) {
    return cw_read_sensor(mhz, p, is_memory ? "freq2_input" : "freq1_input", NULL, 1e6);
  }
  *mhz = (unsigned)(is_memory ? p->memoryClockRate : p->clockRate) / 1000;
  return NVML_SUCCESS;
}

CW_HOST nvmlReturn_t cw_read_use(nvmlUtilization_t* use, const cwDeviceProp* p) {
  const nvmlReturn_t result = cw_read_count(&use->gpu, p, "gpu_busy_percent");
  return result == NVML_SUCCESS ? cw_read_count(&use->memory, p, "mem_busy_percent") : result;
}

CW_HOST nvmlReturn_t cw_read_power(unsigned* milliwatts, const cwDeviceProp* p) {
  return cw_read_sensor(milliwatts, p, "power1_average", "power1_input", 1e3);
}

/* amdgpu keeps no history, so there is one sample: the present. */
CW_HOST nvmlReturn_t cw_read_samples(nvmlSample_t* samples, unsigned* count, const cwDeviceProp* p,
                                     nvmlSamplingType_t type, unsigned long long since) {
  struct timeval now;
  unsigned long long microseconds;
  const char* name = type == NVML_GPU_UTILIZATION_SAMPLES ? "gpu_busy_percent" : "mem_busy_percent";
  unsigned value = 0;
  const nvmlReturn_t result =
      type == NVML_TOTAL_POWER_SAMPLES ? cw_read_power(&value, p) : cw_read_count(&value, p, name);
  if (result != NVML_SUCCESS) return result;
  if (type > NVML_MEMORY_UTILIZATION_SAMPLES) return NVML_ERROR_NOT_SUPPORTED;
  gettimeofday(&now, NULL);
  microseconds = (unsigned long long)now.tv_sec * 1000000 + (unsigned long long)now.tv_usec;
  if (microseconds <= since) return NVML_ERROR_NOT_FOUND;
  if (samples && !*count) return NVML_ERROR_INVALID_ARGUMENT;
  if (samples) samples->timeStamp = microseconds;
  if (samples) samples->sampleValue.uiVal = value;
  *count = 1;
  return NVML_SUCCESS;
}

CW_NVML_QUERY(nvmlDeviceGetPciInfo, (nvmlDevice_t device, nvmlPciInfo_t* pci), pci,
              cw_read_pci(pci, &p))
CW_NVML_QUERY(nvmlDeviceGetMemoryInfo, (nvmlDevice_t device, nvmlMemory_t* memory), memory,
              cw_read_memory(memory, &p, cw_nvml_index(device)))
CW_NVML_QUERY(nvmlDeviceGetUtilizationRates, (nvmlDevice_t device, nvmlUtilization_t* use), use,
              cw_read_use(use, &p))
CW_NVML_QUERY(nvmlDeviceGetSamples,
              (nvmlDevice_t device, nvmlSamplingType_t type, unsigned long long since,
               nvmlValueType_t* value_type, unsigned* count, nvmlSample_t* samples),
              value_type ? count : NULL,
              (*value_type = NVML_VALUE_TYPE_UNSIGNED_INT,
               cw_read_samples(samples, count, &p, type, since)))
CW_NVML_QUERY(nvmlDeviceGetTemperature,
              (nvmlDevice_t device, nvmlTemperatureSensors_t sensor, unsigned* celsius),
              sensor == NVML_TEMPERATURE_GPU ? celsius : NULL,
              cw_read_sensor(celsius, &p, "temp1_input", "temp2_input", 1e3))
CW_NVML_QUERY(nvmlDeviceGetTemperatureThreshold,
              (nvmlDevice_t device, nvmlTemperatureThresholds_t kind, unsigned* celsius), celsius,
              kind > NVML_TEMPERATURE_THRESHOLD_SLOWDOWN ? NVML_ERROR_NOT_SUPPORTED
              : kind == NVML_TEMPERATURE_THRESHOLD_SHUTDOWN
                  ? cw_read_sensor(celsius, &p, "temp1_emergency", "temp2_emergency", 1e3)
                  : cw_read_sensor(celsius, &p, "temp1_crit", "temp2_crit", 1e3))
CW_NVML_QUERY(nvmlDeviceGetPowerUsage, (nvmlDevice_t device, unsigned* milliwatts), milliwatts,
              cw_read_power(milliwatts, &p))
CW_NVML_QUERY(nvmlDeviceGetPowerManagementLimit, (nvmlDevice_t device, unsigned* milliwatts),
              milliwatts, cw_read_sensor(milliwatts, &p, "power1_cap", NULL, 1e3))
CW_NVML_QUERY(nvmlDeviceGetEnforcedPowerLimit, (nvmlDevice_t device, unsigned* milliwatts),
              milliwatts, nvmlDeviceGetPowerManagementLimit(device, milliwatts))
CW_NVML_QUERY(nvmlDeviceGetFanSpeed, (nvmlDevice_t device, unsigned* percent), percent,
              cw_read_sensor(percent, &p, "pwm1", NULL, 2.55))
CW_NVML_QUERY(nvmlDeviceGetClock,
              (nvmlDevice_t device, nvmlClockType_t type, nvmlClockId_t id, unsigned* mhz), mhz,
              cw_read_clock(mhz, &p, type, id))
CW_NVML_QUERY(nvmlDeviceGetClockInfo, (nvmlDevice_t device, nvmlClockType_t type, unsigned* mhz),
              mhz, cw_read_clock(mhz, &p, type, NVML_CLOCK_ID_CURRENT))
CW_NVML_QUERY(nvmlDeviceGetMaxClockInfo, (nvmlDevice_t device, nvmlClockType_t type, unsigned* mhz),
              mhz, cw_read_clock(mhz, &p, type, NVML_CLOCK_ID_CUSTOMER_BOOST_MAX))
/* amdgpu has these only in a binary table that differs from chip to chip. */
CW_NVML_QUERY(nvmlDeviceGetCurrentClocksThrottleReasons,
              (nvmlDevice_t device, unsigned long long* reasons), reasons, NVML_ERROR_NOT_SUPPORTED)

#endif
