// rocPRIM, on which Thrust and CUB run, set up to use no assembly: the emulator could not run it.
#ifndef CROSSWAVE_ROCPRIM_H
#define CROSSWAVE_ROCPRIM_H

#include "base.h"

#ifdef __HIP__
#define ROCPRIM_THREAD_LOAD_USE_CACHE_MODIFIERS 0
#define ROCPRIM_THREAD_STORE_USE_CACHE_MODIFIERS 0
#include <rocprim/config.hpp>

// Scans of larger types then keep flags and values apart, as they did before rocPRIM 3.4.
#undef ROCPRIM_MAX_ATOMIC_SIZE
#define ROCPRIM_MAX_ATOMIC_SIZE 8

// These warnings would blame programs for what hipCUB uses.
#undef ROCPRIM_DEPRECATED_WARNING
#define ROCPRIM_DEPRECATED_WARNING(message)

#include <rocprim/rocprim.hpp>
#else
// rocPRIM's traits are not valid for g++, and Thrust's host code needs only this one.
#define ROCPRIM_TYPE_TRAITS_HPP_
#include <utility>

namespace rocprim {
template <class Function, class... Arguments>
struct invoke_result {
  using type = decltype(std::declval<Function>()(std::declval<Arguments>()...));
};
}  // namespace rocprim
#endif

#endif
