/* The rest of what monitors show of a card: its link, its labels, its limits and its errors. */
#ifndef CROSSWAVE_NVML_BOARD_H
#define CROSSWAVE_NVML_BOARD_H

#include "sensors.h"

/* Linux gives the rate, such as "2.5 GT/s", which doubles from the third generation's 8. */
CW_HOST nvmlReturn_t cw_read_generation(unsigned* generation, const cwDeviceProp* p,
                                        const char* name) {
  long long rate;
  if (!cw_read_card(&rate, p, name)) return NVML_ERROR_NOT_SUPPORTED;
  for (*generation = 1; rate >= 4; rate /= 2) ++*generation;
  return NVML_SUCCESS;
}

CW_HOST nvmlReturn_t cw_read_label(char* place, unsigned room, const cwDeviceProp* p,
                                   const char* name) {
  char folder[CW_PATH_BYTES], text[128];
  if (!cw_card_folder(folder, p) || !cw_read_text(text, sizeof text, folder, name)) {
    return NVML_ERROR_NOT_SUPPORTED;
  }
  text[strcspn(text, "\n")] = 0;
  return cw_nvml_give_text(place, room, text);
}

CW_HOST nvmlReturn_t cw_read_memory_v2(nvmlMemory_v2_t* memory, const cwDeviceProp* p, int device) {
  nvmlMemory_t found;
  if (memory->version != nvmlMemory_v2) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
  if (cw_read_memory(&found, p, device) != NVML_SUCCESS) return NVML_ERROR_UNKNOWN;
  memory->total = found.total, memory->reserved = 0;
  memory->free = found.free, memory->used = found.used;
  return NVML_SUCCESS;
}

/* The part of the memory that the host can map. */
CW_HOST nvmlReturn_t cw_read_aperture(nvmlBAR1Memory_t* memory, const cwDeviceProp* p) {
  long long total, used;
  if (!cw_read_card(&total, p, "mem_info_vis_vram_total") ||
      !cw_read_card(&used, p, "mem_info_vis_vram_used")) {
    return NVML_ERROR_NOT_SUPPORTED;
  }
  memory->bar1Total = (unsigned long long)total, memory->bar1Used = (unsigned long long)used;
  memory->bar1Free = memory->bar1Total - memory->bar1Used;
  return NVML_SUCCESS;
}

/* Those of the memory controller, since the driver was loaded. */
CW_HOST nvmlReturn_t cw_read_errors(unsigned long long* count, const cwDeviceProp* p,
                                    nvmlMemoryErrorType_t type, nvmlEccCounterType_t period) {
  char folder[CW_PATH_BYTES];
  const char* key = type == NVML_MEMORY_ERROR_TYPE_CORRECTED ? "ce:" : "ue:";
  long long found;
  if (period != NVML_VOLATILE_ECC || !cw_card_folder(folder, p) ||
      !cw_read_number(&found, folder, "ras/umc_err_count", key)) {
    return NVML_ERROR_NOT_SUPPORTED;
  }
  *count = (unsigned long long)found;
  return NVML_SUCCESS;
}

CW_HOST nvmlReturn_t cw_read_energy(unsigned long long* millijoules, const cwDeviceProp* p) {
  long long microjoules;
  if (!cw_read_monitor(&microjoules, p, "energy1_input")) return NVML_ERROR_NOT_SUPPORTED;
  *millijoules = (unsigned long long)microjoules / 1000;
  return NVML_SUCCESS;
}

CW_HOST nvmlReturn_t cw_read_power_limits(unsigned* least, unsigned* most, const cwDeviceProp* p) {
  const nvmlReturn_t result = cw_read_sensor(least, p, "power1_cap_min", NULL, 1e3);
  return result == NVML_SUCCESS ? cw_read_sensor(most, p, "power1_cap_max", NULL, 1e3) : result;
}

/* amdgpu drives all of a card's fans as one. */
CW_HOST unsigned cw_count_fans(const cwDeviceProp* p) {
  long long duty;
  return (unsigned)cw_read_monitor(&duty, p, "pwm1");
}

CW_NVML_QUERY(nvmlDeviceGetCurrPcieLinkGeneration, (nvmlDevice_t device, unsigned* number), number,
              cw_read_generation(number, &p, "current_link_speed"))
CW_NVML_QUERY(nvmlDeviceGetMaxPcieLinkGeneration, (nvmlDevice_t device, unsigned* number), number,
              cw_read_generation(number, &p, "max_link_speed"))
CW_NVML_QUERY(nvmlDeviceGetCurrPcieLinkWidth, (nvmlDevice_t device, unsigned* lanes), lanes,
              cw_read_count(lanes, &p, "current_link_width"))
CW_NVML_QUERY(nvmlDeviceGetMaxPcieLinkWidth, (nvmlDevice_t device, unsigned* lanes), lanes,
              cw_read_count(lanes, &p, "max_link_width"))
CW_NVML_QUERY(nvmlDeviceGetSerial, (nvmlDevice_t device, char* text, unsigned room), text,
              cw_read_label(text, room, &p, "serial_number"))
CW_NVML_QUERY(nvmlDeviceGetVbiosVersion, (nvmlDevice_t device, char* text, unsigned room), text,
              cw_read_label(text, room, &p, "vbios_version"))
CW_NVML_QUERY(nvmlDeviceGetMemoryInfo_v2, (nvmlDevice_t device, nvmlMemory_v2_t* memory), memory,
              cw_read_memory_v2(memory, &p, cw_nvml_index(device)))
CW_NVML_QUERY(nvmlDeviceGetBAR1MemoryInfo, (nvmlDevice_t device, nvmlBAR1Memory_t* memory), memory,
              cw_read_aperture(memory, &p))
CW_NVML_QUERY(nvmlDeviceGetTotalEccErrors,
              (nvmlDevice_t device, nvmlMemoryErrorType_t type, nvmlEccCounterType_t period,
               unsigned long long* count),
              count, cw_read_errors(count, &p, type, period))
CW_NVML_QUERY(nvmlDeviceGetTotalEnergyConsumption,
              (nvmlDevice_t device, unsigned long long* millijoules), millijoules,
              cw_read_energy(millijoules, &p))
CW_NVML_QUERY(nvmlDeviceGetPowerManagementDefaultLimit, (nvmlDevice_t device, unsigned* milliwatts),
              milliwatts, cw_read_sensor(milliwatts, &p, "power1_cap_default", NULL, 1e3))
CW_NVML_QUERY(nvmlDeviceGetPowerManagementLimitConstraints,
              (nvmlDevice_t device, unsigned* least, unsigned* most), least ? most : NULL,
              cw_read_power_limits(least, most, &p))
CW_NVML_QUERY(nvmlDeviceGetNumFans, (nvmlDevice_t device, unsigned* count), count,
              (*count = cw_count_fans(&p), NVML_SUCCESS))
CW_NVML_QUERY(nvmlDeviceGetFanSpeed_v2, (nvmlDevice_t device, unsigned fan, unsigned* percent),
              fan ? NULL : percent, nvmlDeviceGetFanSpeed(device, percent))
CW_NVML_QUERY(nvmlDeviceIsMigDeviceHandle, (nvmlDevice_t device, unsigned* is_part), is_part,
              (*is_part = 0, NVML_SUCCESS))
CW_NVML_QUERY(nvmlDeviceGetMaxMigDeviceCount, (nvmlDevice_t device, unsigned* count), count,
              (*count = 0, NVML_SUCCESS))

#endif
