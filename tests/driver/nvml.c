/* Prints NVML's answers for the second GPU: a value, or the error. */
#include <cuda_runtime_api.h>
#include <nvml.h>
#include <stdio.h>

#define SHOW(name, call, format, value)                        \
  do {                                                         \
    const nvmlReturn_t result = call;                          \
    if (result) printf(name "=%s\n", nvmlErrorString(result)); \
    if (!result) printf(name "=" format "\n", value);          \
  } while (0)

int main(void) {
  char text[NVML_DEVICE_UUID_BUFFER_SIZE];
  unsigned number = 0;
  void* allocation;
  nvmlDevice_t device = NULL, again = NULL;
  nvmlMemory_t memory;
  nvmlPciInfo_t pci;
  nvmlUtilization_t use;
  nvmlMemory_v2_t later = {nvmlMemory_v2, 0, 0, 0, 0};
  nvmlBAR1Memory_t aperture;
  nvmlProcessInfo_t processes[4];
  unsigned long long total = 0;
  unsigned room = 0;
  SHOW("early", nvmlDeviceGetCount(&number), "%u", number);
  if (nvmlInit_v2() || cudaSetDevice(1) || cudaMalloc(&allocation, 3 << 20) || cudaSetDevice(0) ||
      cudaDeviceGetPCIBusId(text, sizeof text, 1) || nvmlDeviceGetHandleByPciBusId(text, &device) ||
      nvmlDeviceGetUUID(device, text, sizeof text) || nvmlDeviceGetHandleByUUID(text, &again)) {
    return 1;
  }
  SHOW("count", nvmlDeviceGetCount(&number), "%u", number);
  SHOW("index", nvmlDeviceGetIndex(again, &number), "%u", number);
  SHOW("third", nvmlDeviceGetHandleByIndex(2, &again), "%s", "found");
  SHOW("name", nvmlDeviceGetName(device, text, sizeof text), "%s", text);
  SHOW("short", nvmlDeviceGetName(device, text, 3), "%s", text);
  SHOW("pci", nvmlDeviceGetPciInfo(device, &pci), "%s", pci.busId);
  SHOW("chip", nvmlDeviceGetPciInfo(device, &pci), "%08x", pci.pciDeviceId);
  SHOW("total", nvmlDeviceGetMemoryInfo(device, &memory), "%llu", memory.total >> 30);
  SHOW("used", nvmlDeviceGetMemoryInfo(device, &memory), "%llu", memory.used >> 20);
  SHOW("bus", nvmlDeviceGetMemoryBusWidth(device, &number), "%u", number);
  SHOW("top", nvmlDeviceGetMaxClockInfo(device, NVML_CLOCK_SM, &number), "%u", number);
  SHOW("clock", nvmlDeviceGetClockInfo(device, NVML_CLOCK_SM, &number), "%u", number);
  SHOW("heat", nvmlDeviceGetTemperature(device, NVML_TEMPERATURE_GPU, &number), "%u", number);
  SHOW("power", nvmlDeviceGetPowerUsage(device, &number), "%u", number);
  SHOW("fan", nvmlDeviceGetFanSpeed(device, &number), "%u", number);
  SHOW("busy", nvmlDeviceGetUtilizationRates(device, &use), "%u", use.gpu);
  SHOW("later", nvmlDeviceGetMemoryInfo_v2(device, &later), "%llu", later.used >> 20);
  SHOW("aperture", nvmlDeviceGetBAR1MemoryInfo(device, &aperture), "%llu", aperture.bar1Free);
  SHOW("link", nvmlDeviceGetCurrPcieLinkGeneration(device, &number), "%u", number);
  SHOW("best link", nvmlDeviceGetMaxPcieLinkGeneration(device, &number), "%u", number);
  SHOW("lanes", nvmlDeviceGetCurrPcieLinkWidth(device, &number), "%u", number);
  SHOW("bios", nvmlDeviceGetVbiosVersion(device, text, sizeof text), "%s", text);
  SHOW("energy", nvmlDeviceGetTotalEnergyConsumption(device, &total), "%llu", total);
  SHOW("fans", nvmlDeviceGetNumFans(device, &number), "%u", number);
  SHOW("mended",
       nvmlDeviceGetTotalEccErrors(device, NVML_MEMORY_ERROR_TYPE_CORRECTED, NVML_VOLATILE_ECC,
                                   &total),
       "%llu", total);
  SHOW("asked", nvmlDeviceGetComputeRunningProcesses(device, &room, NULL), "%u", room);
  SHOW("held", nvmlDeviceGetComputeRunningProcesses(device, &room, processes), "%llu",
       processes[room - 1].usedGpuMemory >> 20);
  SHOW("holder", nvmlSystemGetProcessName(processes[0].pid, text, sizeof text), "%s", text);
  return nvmlShutdown();
}
