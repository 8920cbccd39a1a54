// An instruction's modifiers, as a type. Prefixes keep the names clear of programs' macros.
#ifndef CROSSWAVE_PTX_MODIFIERS_H
#define CROSSWAVE_PTX_MODIFIERS_H

#include "../maths/convert.h"

namespace crosswave {
namespace ptx {

// clang-format off
enum Modifier {
  mod_L1, mod_L2, mod_NaN, mod_a, mod_abs, mod_acq_rel, mod_acquire, mod_add, mod_addc, mod_alias,
  mod_aligned, mod_all, mod_and, mod_any, mod_approx, mod_arrive, mod_arrive_drop, mod_async, mod_b,
  mod_b4e, mod_ballot, mod_bfly, mod_c, mod_ca, mod_cas, mod_cc, mod_cg, mod_clamp, mod_clz,
  mod_cnot, mod_col, mod_commit_group, mod_const, mod_copysign, mod_cos, mod_cs, mod_cta, mod_cv,
  mod_cvt, mod_d, mod_dec, mod_div, mod_down, mod_ecl, mod_ecr, mod_eq, mod_equ, mod_ex2, mod_exch,
  mod_f4e, mod_finite, mod_fma, mod_fractional, mod_ftz, mod_full, mod_ge, mod_geu, mod_gl,
  mod_global, mod_gpu, mod_gt, mod_gtu, mod_hi, mod_hs, mod_idx, mod_inc, mod_infinite, mod_init,
  mod_inval, mod_l, mod_le, mod_leu, mod_lg2, mod_lo, mod_load, mod_local, mod_ls, mod_lt, mod_ltu,
  mod_lu, mod_m16n16k16, mod_m16n16k8, mod_m16n8k128, mod_m16n8k16, mod_m16n8k256, mod_m16n8k32,
  mod_m16n8k4, mod_m16n8k64, mod_m16n8k8, mod_m32n8k16, mod_m8n32k16, mod_m8n8, mod_m8n8k128,
  mod_m8n8k16, mod_m8n8k32, mod_m8n8k4, mod_mad, mod_madc, mod_mask, mod_max, mod_mbarrier, mod_min,
  mod_mma, mod_mmio, mod_mul, mod_nan, mod_nc, mod_ne, mod_neg, mod_neu, mod_noComplete, mod_noftz,
  mod_noinc, mod_normal, mod_not, mod_notanumber, mod_num, mod_number, mod_or, mod_pack, mod_param,
  mod_parity, mod_pending_count, mod_po, mod_popc, mod_proxy, mod_r, mod_range, mod_rc16, mod_rc8,
  mod_rcp, mod_red, mod_relaxed, mod_release, mod_relu, mod_rem, mod_rm, mod_rmi, mod_rn, mod_rna,
  mod_rni, mod_row, mod_rp, mod_rpi, mod_rsqrt, mod_rz, mod_rzi, mod_sat, mod_satfinite, mod_sc,
  mod_shared, mod_shiftamt, mod_shl, mod_shr, mod_shr15, mod_shr7, mod_sin, mod_sp, mod_sqrt,
  mod_store, mod_sub, mod_subc, mod_subnormal, mod_sync, mod_sys, mod_tanh, mod_test_wait, mod_to,
  mod_trans, mod_uni, mod_up, mod_v2, mod_v4, mod_v8, mod_vabsdiff, mod_vadd, mod_vavrg, mod_vmax,
  mod_vmin, mod_volatile, mod_vshl, mod_vshr, mod_vsub, mod_wait_all, mod_wait_group, mod_warp,
  mod_wb, mod_weak, mod_wide, mod_wrap, mod_wt, mod_x1, mod_x2, mod_x4, mod_xor, mod_xorsign
};
// clang-format on

template <Modifier... given>
struct With {
  static constexpr bool has(Modifier wanted) { return ((given == wanted) || ...); }

  template <class... Others>
  static constexpr bool has(Modifier wanted, Others... others) {
    return has(wanted) || has(others...);
  }

  static constexpr Rounding rounding() {
    return has(mod_rz, mod_rzi)   ? Rounding::zero
           : has(mod_rm, mod_rmi) ? Rounding::down
           : has(mod_rp, mod_rpi) ? Rounding::up
                                  : Rounding::nearest;
  }
};

}  // namespace ptx
}  // namespace crosswave

#endif
