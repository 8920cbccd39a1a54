/* The processes that use a card, as Linux's KFD driver lists them in sysfs. */
#ifndef CROSSWAVE_NVML_PROCESSES_H
#define CROSSWAVE_NVML_PROCESSES_H

#include <dirent.h>
#include <unistd.h>

#include "sensors.h"

#ifndef CW_KFD_FOLDER
#define CW_KFD_FOLDER "/sys/class/kfd/kfd"
#endif

/* KFD's number for the card, or zero. */
CW_HOST long long cw_kfd_id(const cwDeviceProp* p) {
  char path[512];
  long long id, domain, location;
  int node;
  for (node = 0;; node++) {
    snprintf(path, sizeof path, "%s/topology/nodes/%d", CW_KFD_FOLDER, node);
    if (access(path, F_OK) != 0) return 0;
    if (cw_read_number(&id, path, "gpu_id", "") && id &&
        cw_read_number(&domain, path, "properties", "domain ") && domain == p->pciDomainID &&
        cw_read_number(&location, path, "properties", "location_id ") &&
        location >> 3 == (p->pciBusID << 5 | p->pciDeviceID)) {
      return id;
    }
  }
}

CW_HOST void cw_list_process(nvmlProcessInfo_t* list, unsigned room, unsigned* count,
                             unsigned process, unsigned long long bytes) {
  const nvmlProcessInfo_t entry = {process, bytes, ~0u, ~0u};
  if (!bytes) return;
  if (*count < room) list[*count] = entry;
  ++*count;
}

/* Those that hold memory. An emulated GPU belongs to the one process. */
CW_HOST nvmlReturn_t cw_read_processes(nvmlProcessInfo_t* list, unsigned* count,
                                       const cwDeviceProp* p, int device) {
  const unsigned room = list ? *count : 0;
  *count = 0;
  if (!*CW_PCI_FOLDER) {
    nvmlMemory_t memory;
    if (cw_read_memory(&memory, p, device) != NVML_SUCCESS) return NVML_ERROR_UNKNOWN;
    cw_list_process(list, room, count, (unsigned)getpid(), memory.used);
  } else {
    const long long id = cw_kfd_id(p);
    DIR* const folder = id ? opendir(CW_KFD_FOLDER "/proc") : NULL;
    const struct dirent* entry;
    if (!folder) return NVML_ERROR_NOT_SUPPORTED;
    while ((entry = readdir(folder))) {
      const int process = atoi(entry->d_name);
      char name[64];
      long long bytes;
      snprintf(name, sizeof name, "%d/vram_%lld", process, id);
      if (process && cw_read_number(&bytes, CW_KFD_FOLDER "/proc", name, "")) {
        cw_list_process(list, room, count, (unsigned)process, (unsigned long long)bytes);
      }
    }
    closedir(folder);
  }
  return *count > room ? NVML_ERROR_INSUFFICIENT_SIZE : NVML_SUCCESS;
}

CW_NVML_QUERY(nvmlDeviceGetComputeRunningProcesses,
              (nvmlDevice_t device, unsigned* count, nvmlProcessInfo_t* list), count,
              cw_read_processes(list, count, &p, cw_nvml_index(device)))

/* NVML cuts a name that is too long. */
CW_HOST nvmlReturn_t nvmlSystemGetProcessName(unsigned process, char* name, unsigned room) {
  char folder[32];
  if (!cw_nvml_users) return NVML_ERROR_UNINITIALIZED;
  if (!name || !room) return NVML_ERROR_INVALID_ARGUMENT;
  snprintf(folder, sizeof folder, "/proc/%u", process);
  return cw_read_text(name, room, folder, "cmdline") ? NVML_SUCCESS : NVML_ERROR_NOT_FOUND;
}

#endif
