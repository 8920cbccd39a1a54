// The copy behind every memcpy_async. AMD's GPUs have no engine for it, so the threads do the work
// before they return, which is one of the timings that CUDA allows.
#ifndef CROSSWAVE_COPY_H
#define CROSSWAVE_COPY_H

#include <stddef.h>
#include <stdint.h>

#include "base.h"

namespace cuda {

// A size that also promises that it, and both addresses, are multiples of Alignment.
template <size_t Alignment>
struct aligned_size_t {
  static constexpr size_t align = Alignment;

  CW_HOST_DEVICE constexpr explicit aligned_size_t(size_t bytes) : value(bytes) {}
  CW_HOST_DEVICE constexpr operator size_t() const { return value; }

  size_t value;
};

}  // namespace cuda

namespace crosswave {

// The calling thread's place among those that copy together.
struct Share {
  size_t rank, threads;
};

template <class Group>
CW_HOST_DEVICE Share share_in(const Group& group) {
  return {size_t(group.thread_rank()), size_t(group.size())};
}

template <size_t Piece>
CW_HOST_DEVICE void copy_pieces(Share share, void* to, const void* from, size_t bytes) {
  for (size_t at = share.rank * Piece; at < bytes; at += share.threads * Piece) {
    __builtin_memcpy(__builtin_assume_aligned(static_cast<char*>(to) + at, Piece),
                     __builtin_assume_aligned(static_cast<const char*>(from) + at, Piece), Piece);
  }
}

CW_HOST_DEVICE void copy_share(Share share, void* to, const void* from, size_t bytes) {
  const uintptr_t low_bits = uintptr_t(to) | uintptr_t(from) | bytes;
  if (low_bits % 4 == 0) return copy_pieces<4>(share, to, from, bytes);
  copy_pieces<1>(share, to, from, bytes);
}

template <size_t Alignment>
CW_HOST_DEVICE void copy_share(Share share, void* to, const void* from,
                               cuda::aligned_size_t<Alignment> bytes) {
  copy_pieces<(Alignment < 16 ? Alignment : 16)>(share, to, from, bytes);
}

}  // namespace crosswave

#endif
