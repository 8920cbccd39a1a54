// The names of errors, for device code.
#include "export.h"

#include <crosswave/errors.h>

CW_EXPORT const char* cudaGetErrorName(hipError_t error) { return cwGetErrorName(error); }

// Only the errors that the device runtime returns have a text. The others go by their names.
CW_EXPORT const char* cudaGetErrorString(hipError_t error) {
  if (error == hipSuccess) return "no error";
  if (error == hipErrorInvalidValue) return "invalid argument";
  if (error == hipErrorOutOfMemory) return "out of memory";
  if (error == hipErrorInvalidConfiguration) return "invalid configuration argument";
  if (error == hipErrorInvalidDeviceFunction) return "invalid device function";
  if (error == hipErrorLaunchOutOfResources) return "too many resources requested for launch";
  if (error == cwErrorLaunchPendingCountExceeded) return "too many launches are pending";
  return cwGetErrorName(error);
}
