// Matrices of one shape: a stride apart, or at the addresses in a list on the device.
#pragma once

#include "views.h"

namespace adapter {

class Batch {
 public:
  Batch(const View& first, int64_t stride = 0) : first_(first), stride_(stride) {}

  // The view's own address is that of the list.
  static Batch listed(const View& shape) {
    Batch batch(shape);
    batch.is_listed_ = true;
    return batch;
  }

  // For the stream's work, as it reads the list and checks the memory.
  View operator[](int64_t index) const {
    const auto* entry = reinterpret_cast<void* const*>(first_.data) + index;
    if (is_listed_) expect_on_device("a list of matrices", entry, sizeof *entry);
    const View member = is_listed_ ? first_.at(*entry) : first_.moved(index * stride_);
    member.expect_on_device();
    return member;
  }

 private:
  View first_;
  int64_t stride_;
  bool is_listed_ = false;
};

template <class T>
Batch listed(const char* name, T* const list[], int rows, int columns, int ld) {
  return Batch::listed(View(name, list, kTypeOf<std::remove_const_t<T>>, rows, columns, ld));
}

}  // namespace adapter
