// The allocator of pinned host memory that Thrust had until CUDA 12.
#ifndef CROSSWAVE_THRUST_PINNED_H
#define CROSSWAVE_THRUST_PINNED_H

#include <memory>
#include <new>

#include "thrust.h"

THRUST_NAMESPACE_BEGIN

namespace hip {
namespace experimental {

template <class T>
struct pinned_allocator : std::allocator<T> {
  template <class U>
  struct rebind {
    using other = pinned_allocator<U>;
  };

  using std::allocator<T>::allocator;

  T* allocate(size_t count) {
    void* memory = nullptr;
    if (count > size_t(-1) / sizeof(T) ||
        hipHostMalloc(&memory, count * sizeof(T), hipHostMallocDefault) != hipSuccess) {
      throw std::bad_alloc();
    }
    return static_cast<T*>(memory);
  }

  void deallocate(T* memory, size_t) { (void)hipHostFree(memory); }
};

}  // namespace experimental
}  // namespace hip

namespace system {
namespace hip {
namespace experimental = THRUST_NS_QUALIFIER::hip::experimental;
}
}  // namespace system

THRUST_NAMESPACE_END

#endif
