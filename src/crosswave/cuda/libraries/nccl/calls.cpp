// The calls that are more than RCCL's.
namespace nv {

// Build systems compare it with the header's.
Status ncclGetVersion(int* version) {
  return version ? (*version = NCCL_VERSION_CODE, Status()) : invalid();
}

const char* ncclGetErrorString(Status status) {
  const auto theirs = in_rccl<ncclGetErrorString>("ncclGetErrorString");
  return theirs ? theirs(status) : name_of(status) ?: "unknown result code";
}

const char* ncclGetLastError(ncclComm_t communicator) {
  const auto theirs = in_rccl<ncclGetLastError>("ncclGetLastError");
  return theirs ? theirs(communicator) : "AMD's RCCL was not found";
}

void ncclResetDebugInit() {
  if (const auto theirs = in_rccl<ncclResetDebugInit>("ncclResetDebugInit")) theirs();
}

// On the other GPUs, RCCL may read these bytes in another format. NCCL too refuses old GPUs.
static Status require_reducible(ncclDataType_t type, ncclComm_t communicator) {
  int device;
  hipDeviceProp_t gpu;
  if (type != ncclFloat8e4m3 && type != ncclFloat8e5m2) return Status();
  if (Status error = ncclCommCuDevice(communicator, &device)) return error;
  if (hipGetDeviceProperties(&gpu, device)) return ncclUnhandledCudaError;
  if (!strncmp(gpu.gcnArchName, "gfx95", 5) || !strncmp(gpu.gcnArchName, "gfx12", 5)) {
    return Status();
  }
  unsupported("NCCL", "a reduction of 8-bit floats on this GPU",
              "use CDNA4 or RDNA4, or reduce 16-bit floats");
  return invalid();
}

#define REDUCTION const void *from, void *to, size_t count, ncclDataType_t type, ncclRedOp_t op
#define REDUCE(name, ...)                                                 \
  if (Status error = require_reducible(type, communicator)) return error; \
  return forward<name>(#name, from, to, count, type, op, __VA_ARGS__)

Status ncclReduce(REDUCTION, int root, ncclComm_t communicator, cudaStream_t stream) {
  REDUCE(ncclReduce, root, communicator, stream);
}

Status ncclAllReduce(REDUCTION, ncclComm_t communicator, cudaStream_t stream) {
  REDUCE(ncclAllReduce, communicator, stream);
}

Status ncclReduceScatter(REDUCTION, ncclComm_t communicator, cudaStream_t stream) {
  REDUCE(ncclReduceScatter, communicator, stream);
}

}  // namespace nv
