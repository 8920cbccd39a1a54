// The containers and numbers of the sparse solvers. C programs link them, so libstdc++ is out.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace cw_sparse {

inline void* resized(void* memory, size_t bytes) {
  if (void* moved = realloc(memory, bytes ? bytes : 1)) return moved;
  fputs("crosswave: error: the host has no memory left for a sparse factorisation\n", stderr);
  abort();
}

// For elements whose zero bytes are an empty value, and which can be moved as bytes.
template <class T>
class Vector {
 public:
  Vector() = default;
  explicit Vector(size_t size) { resize(size); }
  Vector(size_t size, T value) : Vector(size) {
    for (T& each : *this) each = value;
  }
  Vector(Vector&& other) { swap(other); }
  Vector& operator=(Vector&& other) { return swap(other), *this; }
  ~Vector() { resize(0), free(data_); }

  void swap(Vector& other) {
    const Parts mine = {data_, size_, room_};
    data_ = other.data_, size_ = other.size_, room_ = other.room_;
    other.data_ = mine.data, other.size_ = mine.size, other.room_ = mine.room;
  }
  void resize(size_t size) {
    reserve(size);
    if (size > size_) memset((void*)(data_ + size_), 0, (size - size_) * sizeof(T));
    while (size_ > size) data_[--size_].~T();
    size_ = size;
  }
  void push(T value) {
    if (size_ == room_) reserve(2 * room_ + 4);
    data_[size_++] = value;
  }
  Vector copy() const {
    Vector other(size_);
    for (size_t at = 0; at < size_; at++) other[at] = data_[at];
    return other;
  }

  size_t size() const { return size_; }
  T& operator[](size_t at) const { return data_[at]; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }

 private:
  struct Parts {
    T* data;
    size_t size, room;
  };

  void reserve(size_t room) {
    if (room > room_) data_ = (T*)resized((void*)data_, (room_ = room) * sizeof(T));
  }

  T* data_ = nullptr;
  size_t size_ = 0, room_ = 0;
};

struct Complex {
  Complex(double re = 0, double im = 0) : re(re), im(im) {}
  double re, im;
};

inline double real(double a) { return a; }
inline double real(Complex a) { return a.re; }
inline double conjugate(double a) { return a; }
inline Complex conjugate(Complex a) { return {a.re, -a.im}; }
inline double magnitude(double a) { return __builtin_fabs(a); }
inline double magnitude(Complex a) { return __builtin_hypot(a.re, a.im); }

inline Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
inline Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
inline Complex operator*(Complex a, Complex b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
inline Complex operator/(Complex a, double b) { return {a.re / b, a.im / b}; }
inline Complex operator/(Complex a, Complex b) {
  const double size = magnitude(b);
  return a * (conjugate(b) / size) / size;
}

}  // namespace cw_sparse
