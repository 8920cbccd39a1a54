// CUB's loads and stores with a cache hint. hipCUB ignores the hints, but programs that poll memory
// rely on those that pass the nearest cache.
#ifndef CROSSWAVE_CUB_MEMORY_H
#define CROSSWAVE_CUB_MEMORY_H

#include "hipcub.h"

namespace crosswave {

// The widest integer in which a T can be moved.
template <class T>
using PieceOf =
    std::conditional_t<alignof(T) >= 4,
                       std::conditional_t<alignof(T) >= 8, unsigned long long, unsigned>,
                       std::conditional_t<alignof(T) == 2, unsigned short, unsigned char>>;

}  // namespace crosswave

namespace cub {

template <CacheLoadModifier Hint = LOAD_DEFAULT, class Iterator>
CW_DEVICE typename std::iterator_traits<Iterator>::value_type ThreadLoad(Iterator from) {
  return *from;
}

template <CacheLoadModifier Hint = LOAD_DEFAULT, class T>
CW_DEVICE std::remove_cv_t<T> ThreadLoad(T* from) {
  using Piece = crosswave::PieceOf<T>;
  using Value = std::remove_cv_t<T>;
  if (Hint != LOAD_CG && Hint != LOAD_CV && Hint != LOAD_VOLATILE) return *const_cast<Value*>(from);
  alignas(T) Piece pieces[sizeof(T) / sizeof(Piece)];
  const auto* source = reinterpret_cast<const volatile Piece*>(from);
  for (Piece& piece : pieces) piece = *source++;
  return *reinterpret_cast<Value*>(pieces);
}

template <CacheStoreModifier Hint = STORE_DEFAULT, class Iterator, class T>
CW_DEVICE void ThreadStore(Iterator to, T value) {
  *to = value;
}

template <CacheStoreModifier Hint = STORE_DEFAULT, class T>
CW_DEVICE void ThreadStore(T* to, T value) {
  using Piece = crosswave::PieceOf<T>;
  if (Hint != STORE_CG && Hint != STORE_WT && Hint != STORE_VOLATILE) return void(*to = value);
  Piece pieces[sizeof(T) / sizeof(Piece)];
  __builtin_memcpy(pieces, &value, sizeof(T));
  auto* target = reinterpret_cast<volatile Piece*>(to);
  for (Piece piece : pieces) *target++ = piece;
}

}  // namespace cub

#endif
