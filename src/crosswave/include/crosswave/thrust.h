// CUDA's names for rocThrust's namespaces.
#ifndef CROSSWAVE_THRUST_H
#define CROSSWAVE_THRUST_H

#include "thrust_system.h"

// When thrust/version.h comes first, the configuration is still being read at this point.
#include <thrust/detail/config.h>
#include <thrust/detail/config/namespace.h>

THRUST_NAMESPACE_BEGIN

namespace hip {}
namespace cuda = hip;

namespace hip_rocprim {}
namespace cuda_cub = hip_rocprim;

namespace system {
namespace hip {}
namespace cuda = hip;
}  // namespace system

THRUST_NAMESPACE_END

#endif
