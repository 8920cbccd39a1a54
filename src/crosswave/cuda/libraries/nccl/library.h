// RCCL has NCCL's names and types, so its header is not read, and it is opened by hand.
#include <dlfcn.h>
#include <limits.h>
#include <unistd.h>
