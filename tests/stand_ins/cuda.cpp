// The CUDA driver's answers for a Quadro RTX 4000. Attributes are numbered as in cuda.h.
#include <string.h>

template <class T>
static int give(void* out, const T& value) {
  memcpy(out, &value, sizeof value);
  return 0;
}

extern "C" {
int cuInit(unsigned) { return 0; }
int cuDriverGetVersion(int* out) { return give(out, 12020); }
int cuDeviceGetCount(int* out) { return give(out, 1); }
int cuDeviceGet(int* out, int ordinal) { return give(out, ordinal); }
int cuDeviceGetName(char* out, int, int) { return give(out, "Quadro RTX 4000"); }
int cuDeviceGetPCIBusId(char* out, int, int) { return give(out, "0000:0A:00.0"); }
int cuDeviceGetUuid(char* out, int) { return give(out, "fifteen letters"); }
int cuDeviceTotalMem_v2(size_t* out, int) { return give(out, size_t(8) << 30); }

int cuDeviceGetAttribute(int* out, int attribute, int) {
  const int known[][2] = {{10, 32},  {13, 1545000}, {16, 36}, {36, 6501000},
                          {37, 256}, {75, 7},       {76, 5}};
  for (const auto& pair : known) {
    if (pair[0] == attribute) return give(out, pair[1]);
  }
  return 1;
}
}
