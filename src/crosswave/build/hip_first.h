// What is precompiled for a HIP source that starts by including this.
#include <hip/hip_runtime.h>
