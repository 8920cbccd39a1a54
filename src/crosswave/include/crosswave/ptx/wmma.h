// PTX's `wmma`, whose registers are the words of CUDA's fragments. Few programs pay for this file.
#ifndef CROSSWAVE_PTX_WMMA_H
#define CROSSWAVE_PTX_WMMA_H

#include "../ptx.h"
#include "../wmma.h"

namespace crosswave {
namespace ptx {

// A fragment's type for each of PTX's.
template <class T>
struct InFragment {
  typedef T type;
};

#define CW_IN_FRAGMENT(name, T)    \
  template <>                      \
  struct InFragment<type_##name> { \
    typedef T type;                \
  };

CW_IN_FRAGMENT(f16, cw_half)
CW_IN_FRAGMENT(bf16, cw_bfloat16)
CW_IN_FRAGMENT(tf32, wmma::precision::tf32)
CW_IN_FRAGMENT(s4, wmma::experimental::precision::s4)
CW_IN_FRAGMENT(u4, wmma::experimental::precision::u4)
CW_IN_FRAGMENT(b1, wmma::experimental::precision::b1)

#undef CW_IN_FRAGMENT

template <class Mods, class Use, class T, bool by_rows = Mods::has(mod_row)>
struct Matrix {
  static constexpr bool is_square_16 = Mods::has(mod_m16n16k16, mod_m16n16k8);
  static constexpr int m = is_square_16 ? 16 : Mods::has(mod_m32n8k16) ? 32 : 8;
  static constexpr int n = is_square_16 ? 16 : Mods::has(mod_m8n32k16) ? 32 : 8;
  static constexpr int k = Mods::has(mod_m16n16k8)   ? 8
                           : Mods::has(mod_m8n8k4)   ? 4
                           : Mods::has(mod_m8n8k32)  ? 32
                           : Mods::has(mod_m8n8k128) ? 128
                                                     : 16;
  static constexpr bool is_sums = std::is_same<Use, wmma::accumulator>::value;
  static constexpr int rows = std::is_same<Use, wmma::matrix_b>::value ? k : m;
  static constexpr int columns = std::is_same<Use, wmma::matrix_a>::value ? k : n;
  static constexpr unsigned usual_stride = by_rows ? columns : rows;
  static constexpr wmma::layout_t layout = by_rows ? wmma::mem_row_major : wmma::mem_col_major;

  typedef typename std::conditional<by_rows, wmma::row_major, wmma::col_major>::type Layout;
  typedef wmma::fragment<Use, m, n, k, typename InFragment<T>::type,
                         typename std::conditional<is_sums, void, Layout>::type>
      Fragment;
  typedef typename Fragment::storage_element_type Stored;
  // What one register holds.
  typedef typename std::conditional<std::is_floating_point<T>::value, T, type_b32>::type Plain;
  typedef Plain __attribute__((may_alias)) Piece;
  static constexpr unsigned count = sizeof(Fragment::x) / sizeof(Piece);

  Fragment fragment;

  template <class... Sources>
  CW_DEVICE void take(unsigned first, Sources... sources) {
    const Plain all[] = {sources...};
#pragma unroll
    for (unsigned i = 0; i < count; i++) ((Piece*)fragment.x)[i] = all[first + i];
  }

  CW_DEVICE Results<count> results() const {
    Results<count> all;
#pragma unroll
    for (unsigned i = 0; i < count; i++) all.values[i] = Plain(((const Piece*)fragment.x)[i]);
    return all;
  }
};

template <class Mods, class T>
using Loaded =
    Matrix<Mods,
           typename std::conditional<Mods::has(mod_a), wmma::matrix_a,
                                     typename std::conditional<Mods::has(mod_b), wmma::matrix_b,
                                                               wmma::accumulator>::type>::type,
           T>;

template <class Mods, class T, class M = Loaded<Mods, T>>
CW_DEVICE Results<M::count> op_wmma_load(type_u64 address, unsigned stride = M::usual_stride) {
  lane_of_32<Mods>();
  const auto* source = (const typename M::Stored*)pointer<Mods>(address);
  M matrix;
  if constexpr (M::is_sums) {
    wmma::load_matrix_sync(matrix.fragment, source, stride, M::layout);
  } else {
    wmma::load_matrix_sync(matrix.fragment, source, stride);
  }
  return matrix.results();
}

// A stride follows the registers.
template <class Mods, class T, class... Sources>
CW_DEVICE void op_wmma_store(type_u64 address, Sources... sources) {
  typedef Matrix<Mods, wmma::accumulator, T> M;
  lane_of_32<Mods>();
  const unsigned words[] = {sources..., M::usual_stride};
  M matrix;
  matrix.take(0, sources...);
  wmma::store_matrix_sync((typename M::Stored*)pointer<Mods>(address), matrix.fragment,
                          words[M::count], M::layout);
}

template <class Mods, class Out, class TypeA, class TypeB, class In, class... Sources>
CW_DEVICE auto op_wmma_product(Sources... sources) {
  lane_of_32<Mods>();
  Matrix<Mods, wmma::matrix_a, TypeA, is_by_rows(Mods(), 0)> a;
  Matrix<Mods, wmma::matrix_b, TypeB, is_by_rows(Mods(), 1)> b;
  Matrix<Mods, wmma::accumulator, In> c;
  Matrix<Mods, wmma::accumulator, Out> d;
  a.take(0, sources...), b.take(a.count, sources...), c.take(a.count + b.count, sources...);
  if constexpr (Mods::has(mod_and)) {
    wmma::bmma_sync(d.fragment, a.fragment, b.fragment, c.fragment,
                    wmma::experimental::bmmaBitOpAND);
  } else {
    wmma::mma_sync(d.fragment, a.fragment, b.fragment, c.fragment, Mods::has(mod_satfinite));
  }
  return d.results();
}

template <class Mods, class Out, class In, class... Sources>
CW_DEVICE auto op_wmma_halves(Sources... sources) {
  return op_wmma_product<Mods, Out, type_f16, type_f16, In>(sources...);
}

}  // namespace ptx
}  // namespace crosswave

#endif
