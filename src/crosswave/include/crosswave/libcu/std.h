// cuda::std is the host's standard library, whose constexpr functions clang lets kernels call.
// The other files here hide those parts of it that kernels cannot use.
#ifndef CROSSWAVE_LIBCU_STD_H
#define CROSSWAVE_LIBCU_STD_H

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../base.h"

namespace cuda {
namespace std {
using namespace ::std;
}
}  // namespace cuda

#endif
