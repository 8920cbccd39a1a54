// The later form of the query, which only the library has.
namespace nv {

Status nvmlDeviceGetTemperatureV(nvmlDevice_t device, nvmlTemperature_t* reading) {
  unsigned celsius;
  if (!reading) return invalid();
  if (reading->version != (sizeof *reading | 1 << 24)) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
  if (Status error = nvmlDeviceGetTemperature(device, reading->sensorType, &celsius)) return error;
  return reading->temperature = celsius, Status();
}

}  // namespace nv
