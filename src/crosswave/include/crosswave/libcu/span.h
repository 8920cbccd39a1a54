// cuda::std::span, which CUDA offers before C++20.
#ifndef CROSSWAVE_LIBCU_SPAN_H
#define CROSSWAVE_LIBCU_SPAN_H

#include "array.h"

namespace cuda {
namespace std {

constexpr size_t dynamic_extent = size_t(-1);

template <class T, size_t Extent = dynamic_extent>
class span {
  template <class Range>
  using Element = ::std::remove_pointer_t<decltype(::std::declval<Range&>().data())>;

 public:
  using element_type = T;
  using value_type = ::std::remove_cv_t<T>;
  using size_type = size_t;
  using difference_type = ptrdiff_t;
  using pointer = T*;
  using reference = T&;
  using iterator = T*;
  static constexpr size_t extent = Extent;

  span() = default;
  CW_HOST_DEVICE constexpr span(T* first, size_t count) : data_(first), size_(count) {}

  // A template, so that a literal 0 is a count.
  template <class End, class = ::std::enable_if_t<::std::is_pointer<End>::value>>
  CW_HOST_DEVICE constexpr span(T* first, End last) : span(first, size_t(last - first)) {}

  template <size_t Count>
  CW_HOST_DEVICE constexpr span(T (&values)[Count]) : span(values + 0, Count) {}

  template <class Range,
            class = ::std::enable_if_t<::std::is_convertible<Element<Range> (*)[], T (*)[]>::value>>
  CW_HOST_DEVICE constexpr span(Range&& range) : span(range.data(), range.size()) {}

  CW_HOST_DEVICE constexpr T* data() const { return data_; }
  CW_HOST_DEVICE constexpr size_t size() const { return Extent == dynamic_extent ? size_ : Extent; }
  CW_HOST_DEVICE constexpr size_t size_bytes() const { return size() * sizeof(T); }
  CW_HOST_DEVICE constexpr bool empty() const { return size() == 0; }
  CW_HOST_DEVICE constexpr T* begin() const { return data_; }
  CW_HOST_DEVICE constexpr T* end() const { return data_ + size(); }
  CW_HOST_DEVICE constexpr T& front() const { return data_[0]; }
  CW_HOST_DEVICE constexpr T& back() const { return data_[size() - 1]; }
  CW_HOST_DEVICE constexpr T& operator[](size_t index) const { return data_[index]; }
  CW_HOST_DEVICE constexpr span<T> first(size_t count) const { return {data_, count}; }
  CW_HOST_DEVICE constexpr span<T> last(size_t count) const { return {end() - count, count}; }

  CW_HOST_DEVICE constexpr span<T> subspan(size_t start, size_t count = dynamic_extent) const {
    return {data_ + start, count == dynamic_extent ? size() - start : count};
  }

  template <size_t Count>
  CW_HOST_DEVICE constexpr span<T, Count> first() const {
    return first(Count);
  }

  template <size_t Count>
  CW_HOST_DEVICE constexpr span<T, Count> last() const {
    return last(Count);
  }

  template <size_t Start, size_t Count = dynamic_extent>
  CW_HOST_DEVICE constexpr span<T, Count> subspan() const {
    return subspan(Start, Count);
  }

 private:
  T* data_ = nullptr;
  size_t size_ = 0;
};

#ifdef __cpp_deduction_guides
template <class T, size_t Count>
span(T (&)[Count]) -> span<T, Count>;

template <class Range>
span(Range&& range) -> span<::std::remove_pointer_t<decltype(range.data())>>;
#endif

}  // namespace std
}  // namespace cuda

#endif
