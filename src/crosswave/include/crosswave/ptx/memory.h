// PTX's loads, stores, copies, atomics and fences.
#ifndef CROSSWAVE_PTX_MEMORY_H
#define CROSSWAVE_PTX_MEMORY_H

#include "../maths/memory.h"
#include "../maths/pair_atomics.h"
#include "../vector_types.h"
#include "real.h"

namespace crosswave {
namespace ptx {

// An address within an instruction's state space, as a pointer.
template <class Mods>
CW_DEVICE void* pointer(type_u64 address) {
  if (Mods::has(mod_shared)) return cw_cvta_shared_to_generic(address);
  if (Mods::has(mod_local)) return cw_cvta_local_to_generic(address);
  return Mods::has(mod_global, mod_const) ? cw_cvta_global_to_generic(address) : (void*)address;
}

template <class Mods, class T>
CW_DEVICE T op_cvta(T address) {
  if (!Mods::has(mod_to)) return T(pointer<Mods>(address));
  if (Mods::has(mod_shared)) return cw_cvta_generic_to_shared((void*)address);
  return Mods::has(mod_local) ? cw_cvta_generic_to_local((void*)address) : address;
}

template <class Mods>
CW_DEVICE bool op_isspacep(const void* address) {
  if (Mods::has(mod_shared)) return cw_isShared(address);
  if (Mods::has(mod_const)) return cw_isConstant(address);
  if (Mods::has(mod_param)) return cw_isGridConstant(address);
  return Mods::has(mod_local) ? cw_isLocal(address) : cw_isGlobal(address);
}

template <class Mods>
constexpr int scope() {
  return Mods::has(mod_cta)   ? __HIP_MEMORY_SCOPE_WORKGROUP
         : Mods::has(mod_sys) ? __HIP_MEMORY_SCOPE_SYSTEM
                              : __HIP_MEMORY_SCOPE_AGENT;
}

// The builtin takes only literals.
#define CW_FENCE(name, order)                                                  \
  template <class Mods>                                                        \
  CW_DEVICE void name() {                                                      \
    if (Mods::has(mod_cta)) return __builtin_amdgcn_fence(order, "workgroup"); \
    if (Mods::has(mod_sys)) return __builtin_amdgcn_fence(order, "");          \
    __builtin_amdgcn_fence(order, "agent");                                    \
  }

CW_FENCE(acquire, __ATOMIC_ACQUIRE)
CW_FENCE(release, __ATOMIC_RELEASE)
CW_FENCE(op_fence, __ATOMIC_SEQ_CST)

#undef CW_FENCE

template <class Mods, class T>
struct Access {
  static constexpr unsigned count = Mods::has(mod_v8)   ? 8
                                    : Mods::has(mod_v4) ? 4
                                    : Mods::has(mod_v2) ? 2
                                                        : 1;
  static constexpr unsigned bytes = count * sizeof(T);
  static constexpr bool is_ordered = Mods::has(mod_relaxed, mod_acquire, mod_release);
  static constexpr bool is_coherent =
      is_ordered || (Mods::has(mod_volatile, mod_cg, mod_cv, mod_wt) && !Mods::has(mod_nc));
  static constexpr bool is_atomic = is_ordered && bytes <= 8, is_whole = is_coherent && bytes == 16;
  static constexpr Caching caching = is_coherent                 ? Caching::coherent
                                     : Mods::has(mod_cs, mod_lu) ? Caching::streaming
                                                                 : Caching::normal;
  alignas(bytes) T items[count];
};

// PTX promises only that each element of a vector is atomic, but CUB's scans need the whole to be.
// So 16 bytes are moved by one volatile instruction, which gfx8 would split for a generic address.
typedef volatile unsigned __attribute__((ext_vector_type(4), may_alias)) Whole;
typedef __attribute__((address_space(1))) Whole GlobalWhole;

template <class Mods, class Vector>
CW_DEVICE Vector load_vector(const void* address) {
  if constexpr (Vector::is_whole) {
    const auto bits =
        has_global_address(address) ? *(const GlobalWhole*)address : *(const Whole*)address;
    return __builtin_bit_cast(Vector, bits);
  } else if constexpr (Vector::is_atomic) {
    const auto* word = (const BitsOf<Vector>*)address;
    return __builtin_bit_cast(Vector, __hip_atomic_load(word, __ATOMIC_RELAXED, scope<Mods>()));
  } else {
    return load<Vector::caching>((const Vector*)address);
  }
}

template <class Mods, class T>
CW_DEVICE Results<Access<Mods, T>::count> op_load(type_u64 address) {
  typedef Access<Mods, T> Vector;
  const Vector vector = load_vector<Mods, Vector>(pointer<Mods>(address));
  Results<Vector::count> results;
#pragma unroll
  for (unsigned i = 0; i < Vector::count; i++) results.values[i] = vector.items[i];
  if (Mods::has(mod_acquire)) acquire<Mods>();
  return results;
}

template <class Mods, class T, class... Sources>
CW_DEVICE void op_store(type_u64 address, Sources... sources) {
  typedef Access<Mods, T> Vector;
  const Vector vector = {{sources...}};
  void* target = pointer<Mods>(address);
  if (Mods::has(mod_release)) release<Mods>();
  if constexpr (Vector::is_whole) {
    const auto bits = __builtin_bit_cast(typename Pieces<Vector>::Quad, vector);
    if (has_global_address(target)) *(GlobalWhole*)target = bits;
    if (!has_global_address(target)) *(Whole*)target = bits;
  } else if constexpr (Vector::is_atomic) {
    __hip_atomic_store((BitsOf<Vector>*)target, __builtin_bit_cast(BitsOf<Vector>, vector),
                       __ATOMIC_RELAXED, scope<Mods>());
  } else {
    store<Vector::caching>((Vector*)target, vector);
  }
}

template <class Chunk>
CW_DEVICE void copy_chunk(void* to, const void* from, bool is_read) {
  Chunk chunk = {};
  if (is_read) chunk = load<Caching::normal>((const Chunk*)from);
  store<Caching::normal>((Chunk*)to, chunk);
}

// An asynchronous copy may finish at any time before the wait for it, so these finish at once.
// Zeros follow the bytes that are read, which in most programs are all or none.
template <class Mods>
CW_DEVICE void op_copy_part(type_u64 target, type_u64 source, unsigned bytes, unsigned read) {
  char* to = (char*)cw_cvta_shared_to_generic(target);
  const char* from = (const char*)cw_cvta_global_to_generic(source);
  if (bytes == 4) copy_chunk<unsigned>(to, from, read >= bytes);
  if (bytes == 8) copy_chunk<unsigned __attribute__((ext_vector_type(2)))>(to, from, read >= bytes);
  if (bytes == 16) copy_chunk<Pieces<int>::Quad>(to, from, read >= bytes);
#pragma nounroll
  for (unsigned i = 0; i < read % bytes; i++) to[i] = from[i];
}

template <class Mods>
CW_DEVICE void op_copy(type_u64 target, type_u64 source, unsigned bytes) {
  op_copy_part<Mods>(target, source, bytes, bytes);
}

template <class Mods>
CW_DEVICE void op_copy_unless(type_u64 target, type_u64 source, unsigned bytes, bool ignored) {
  op_copy_part<Mods>(target, source, bytes, ignored ? 0 : bytes);
}

template <class Mods, class T>
CW_DEVICE T relaxed_atomic(T* p, T b, T c) {
  constexpr int order = __ATOMIC_RELAXED, within = scope<Mods>();
  if constexpr (is_pair<T>()) {
    return atomic_add_pair<decltype(b.low), within>(
        p, b, [](T x, T y) { return op_real<With<mod_add, mod_rn>>(x, y); });
  } else if constexpr (std::is_class<T>::value) {
    return atomic_update<within>(p, [=](T old) { return op_real<With<mod_add, mod_rn>>(old, b); });
  } else if constexpr (Mods::has(mod_add)) {
    return __hip_atomic_fetch_add(p, b, order, within);
  } else if constexpr (Mods::has(mod_inc)) {
    return Mods::has(mod_sys) ? cw_atomicInc_system(p, b) : cw_atomicInc(p, b);
  } else if constexpr (Mods::has(mod_dec)) {
    return Mods::has(mod_sys) ? cw_atomicDec_system(p, b) : cw_atomicDec(p, b);
  } else {
    if (Mods::has(mod_and)) return __hip_atomic_fetch_and(p, b, order, within);
    if (Mods::has(mod_or)) return __hip_atomic_fetch_or(p, b, order, within);
    if (Mods::has(mod_xor)) return __hip_atomic_fetch_xor(p, b, order, within);
    if (Mods::has(mod_min)) return __hip_atomic_fetch_min(p, b, order, within);
    if (Mods::has(mod_max)) return __hip_atomic_fetch_max(p, b, order, within);
    if (Mods::has(mod_exch)) return __hip_atomic_exchange(p, b, order, within);
    __hip_atomic_compare_exchange_strong(p, &b, c, order, order, within);
    return b;
  }
}

template <class Mods, class T>
CW_DEVICE T op_atomic(type_u64 address, T b, T c = {}) {
  if (Mods::has(mod_release, mod_acq_rel)) release<Mods>();
  const T old = relaxed_atomic<Mods>((T*)pointer<Mods>(address), b, c);
  if (Mods::has(mod_acquire, mod_acq_rel)) acquire<Mods>();
  return old;
}

}  // namespace ptx
}  // namespace crosswave

#endif
