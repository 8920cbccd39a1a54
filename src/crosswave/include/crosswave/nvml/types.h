/* NVML's constants and structures. */
#ifndef CROSSWAVE_NVML_TYPES_H
#define CROSSWAVE_NVML_TYPES_H

#define NVML_API_VERSION 11
#define NVML_DEVICE_NAME_BUFFER_SIZE 64
#define NVML_DEVICE_NAME_V2_BUFFER_SIZE 96
#define NVML_DEVICE_UUID_BUFFER_SIZE 80
#define NVML_DEVICE_UUID_V2_BUFFER_SIZE 96
#define NVML_DEVICE_SERIAL_BUFFER_SIZE 30
#define NVML_DEVICE_VBIOS_VERSION_BUFFER_SIZE 32
#define NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE 32
#define NVML_DEVICE_PCI_BUS_ID_BUFFER_V2_SIZE 16
#define NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE 80
#define NVML_SYSTEM_NVML_VERSION_BUFFER_SIZE 80
#define NVML_CUDA_DRIVER_VERSION_MAJOR(version) ((version) / 1000)
#define NVML_CUDA_DRIVER_VERSION_MINOR(version) ((version) % 1000 / 10)

#define nvmlClocksThrottleReasonNone 0x0LL
#define nvmlClocksThrottleReasonGpuIdle 0x1LL
#define nvmlClocksThrottleReasonSwPowerCap 0x4LL
#define nvmlClocksThrottleReasonHwSlowdown 0x8LL
#define nvmlClocksThrottleReasonSwThermalSlowdown 0x20LL
#define nvmlClocksThrottleReasonHwThermalSlowdown 0x40LL
#define nvmlClocksThrottleReasonHwPowerBrakeSlowdown 0x80LL

/* Name, number, text. */
#define CW_NVML_RESULTS(X)                                                 \
  X(NVML_SUCCESS, 0, "Success")                                            \
  X(NVML_ERROR_UNINITIALIZED, 1, "Uninitialized")                          \
  X(NVML_ERROR_INVALID_ARGUMENT, 2, "Invalid Argument")                    \
  X(NVML_ERROR_NOT_SUPPORTED, 3, "Not Supported")                          \
  X(NVML_ERROR_NO_PERMISSION, 4, "Insufficient Permissions")               \
  X(NVML_ERROR_ALREADY_INITIALIZED, 5, "Already Initialized")              \
  X(NVML_ERROR_NOT_FOUND, 6, "Not Found")                                  \
  X(NVML_ERROR_INSUFFICIENT_SIZE, 7, "Insufficient Size")                  \
  X(NVML_ERROR_DRIVER_NOT_LOADED, 9, "Driver Not Loaded")                  \
  X(NVML_ERROR_TIMEOUT, 10, "Timeout")                                     \
  X(NVML_ERROR_LIBRARY_NOT_FOUND, 12, "Library Not Found")                 \
  X(NVML_ERROR_FUNCTION_NOT_FOUND, 13, "Function Not Found")               \
  X(NVML_ERROR_GPU_IS_LOST, 15, "GPU is lost")                             \
  X(NVML_ERROR_ARGUMENT_VERSION_MISMATCH, 25, "Argument Version Mismatch") \
  X(NVML_ERROR_UNKNOWN, 999, "Unknown Error")

typedef enum nvmlReturn_enum {
#define CW_RESULT(name, number, text) name = number,
  CW_NVML_RESULTS(CW_RESULT)
#undef CW_RESULT
} nvmlReturn_t;

typedef struct nvmlDevice_st* nvmlDevice_t;

typedef struct nvmlPciInfo_st {
  char busIdLegacy[NVML_DEVICE_PCI_BUS_ID_BUFFER_V2_SIZE];
  unsigned domain, bus, device, pciDeviceId, pciSubSystemId;
  char busId[NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE];
} nvmlPciInfo_t;

typedef struct nvmlMemory_st {
  unsigned long long total, free, used;
} nvmlMemory_t;

typedef struct nvmlMemory_v2_st {
  unsigned version;
  unsigned long long total, reserved, free, used;
} nvmlMemory_v2_t;
#define nvmlMemory_v2 ((unsigned)sizeof(nvmlMemory_v2_t) | 2u << 24)

typedef struct nvmlBAR1Memory_st {
  unsigned long long bar1Total, bar1Free, bar1Used;
} nvmlBAR1Memory_t;

typedef struct nvmlProcessInfo_v2_st {
  unsigned pid;
  unsigned long long usedGpuMemory;
  unsigned gpuInstanceId, computeInstanceId;
} nvmlProcessInfo_t;

typedef enum { NVML_VOLATILE_ECC, NVML_AGGREGATE_ECC } nvmlEccCounterType_t;

typedef enum {
  NVML_MEMORY_ERROR_TYPE_CORRECTED,
  NVML_MEMORY_ERROR_TYPE_UNCORRECTED
} nvmlMemoryErrorType_t;

typedef struct nvmlUtilization_st {
  unsigned gpu, memory;
} nvmlUtilization_t;

typedef enum { NVML_FEATURE_DISABLED, NVML_FEATURE_ENABLED } nvmlEnableState_t;
typedef enum { NVML_TEMPERATURE_GPU } nvmlTemperatureSensors_t;

typedef enum {
  NVML_TEMPERATURE_THRESHOLD_SHUTDOWN,
  NVML_TEMPERATURE_THRESHOLD_SLOWDOWN
} nvmlTemperatureThresholds_t;

typedef enum {
  NVML_CLOCK_GRAPHICS,
  NVML_CLOCK_SM,
  NVML_CLOCK_MEM,
  NVML_CLOCK_VIDEO
} nvmlClockType_t;

typedef enum {
  NVML_CLOCK_ID_CURRENT,
  NVML_CLOCK_ID_APP_CLOCK_TARGET,
  NVML_CLOCK_ID_APP_CLOCK_DEFAULT,
  NVML_CLOCK_ID_CUSTOMER_BOOST_MAX
} nvmlClockId_t;

typedef enum {
  NVML_COMPUTEMODE_DEFAULT,
  NVML_COMPUTEMODE_EXCLUSIVE_THREAD,
  NVML_COMPUTEMODE_PROHIBITED,
  NVML_COMPUTEMODE_EXCLUSIVE_PROCESS
} nvmlComputeMode_t;

typedef enum {
  NVML_TOTAL_POWER_SAMPLES,
  NVML_GPU_UTILIZATION_SAMPLES,
  NVML_MEMORY_UTILIZATION_SAMPLES
} nvmlSamplingType_t;

typedef enum {
  NVML_VALUE_TYPE_DOUBLE,
  NVML_VALUE_TYPE_UNSIGNED_INT,
  NVML_VALUE_TYPE_UNSIGNED_LONG,
  NVML_VALUE_TYPE_UNSIGNED_LONG_LONG,
  NVML_VALUE_TYPE_SIGNED_LONG_LONG
} nvmlValueType_t;

typedef union nvmlValue_st {
  double dVal;
  unsigned uiVal;
  unsigned long ulVal;
  unsigned long long ullVal;
  long long sllVal;
} nvmlValue_t;

typedef struct nvmlSample_st {
  unsigned long long timeStamp;
  nvmlValue_t sampleValue;
} nvmlSample_t;

#endif
