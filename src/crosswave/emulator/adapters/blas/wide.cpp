// The forms with 64-bit sizes, which narrow them and call the usual ones.
#include "../openblas.h"

// hipBLAS has had all of them since 2.3.
#if hipblasVersionMajor * 100 + hipblasVersionMinor >= 203

namespace adapter {

template <class Narrow, class Wide>
Narrow narrowed(Wide value) {
  if constexpr (std::is_same_v<Narrow, int>) {
    return narrow_size(value);
  } else {
    return value;
  }
}

template <class Narrow, class Wide>
struct Widening;

template <class... Narrow, class... Wide>
struct Widening<hipblasStatus_t(Narrow...), hipblasStatus_t(Wide...)> {
  template <const char* name, hipblasStatus_t (*const& routine)(Narrow...)>
  static hipblasStatus_t call(Wide... arguments) {
    enter(name);
    return routine(narrowed<Narrow>(arguments)...);
  }
};

#define WIDEN(name) WIDEN_PAIR(name, name##_64)
#define WIDEN_PAIR(narrow, wide) WIDEN_EXPANDED(narrow, wide)
#define WIDEN_EXPANDED(narrow, wide)           \
  static constexpr char name_##wide[] = #wide; \
  EXPORT(wide, Widening<decltype(narrow), decltype(wide)>::call<name_##wide, adapted_##narrow>)
#define WIDEN_REAL(name) \
  WIDEN(hipblasS##name); \
  WIDEN(hipblasD##name)
#define WIDEN_COMPLEX(name) \
  WIDEN(hipblasC##name);    \
  WIDEN(hipblasZ##name)
#define WIDEN_ALL(name) \
  WIDEN_REAL(name);     \
  WIDEN_COMPLEX(name)

// These give an index of 64 bits too.
PROVIDE(hipblasIsamax_64, amax);
PROVIDE(hipblasIdamax_64, amax);
PROVIDE(hipblasIcamax_64, amax);
PROVIDE(hipblasIzamax_64, amax);
PROVIDE(hipblasIsamin_64, amin);
PROVIDE(hipblasIdamin_64, amin);
PROVIDE(hipblasIcamin_64, amin);
PROVIDE(hipblasIzamin_64, amin);

WIDEN(hipblasScasum);
WIDEN(hipblasDzasum);
WIDEN(hipblasScnrm2);
WIDEN(hipblasDznrm2);
WIDEN(hipblasCsscal);
WIDEN(hipblasZdscal);
WIDEN(hipblasCsrot);
WIDEN(hipblasZdrot);
WIDEN(hipblasAxpyEx);
WIDEN(hipblasScalEx);
WIDEN(hipblasRotEx);
WIDEN(hipblasDotEx);
WIDEN(hipblasDotcEx);
WIDEN(hipblasNrm2Ex);
WIDEN(hipblasGemmEx);
WIDEN(hipblasGemmBatchedEx);
WIDEN(hipblasGemmStridedBatchedEx);
WIDEN(hipblasHgemm);
WIDEN(hipblasHgemmBatched);
WIDEN(hipblasHgemmStridedBatched);
WIDEN_REAL(asum);
WIDEN_REAL(nrm2);
WIDEN_REAL(dot);
WIDEN_REAL(rotm);
WIDEN_REAL(rotmg);
WIDEN_REAL(sbmv);
WIDEN_REAL(spmv);
WIDEN_REAL(ger);
WIDEN_REAL(spr);
WIDEN_REAL(spr2);
WIDEN_COMPLEX(dotu);
WIDEN_COMPLEX(dotc);
WIDEN_COMPLEX(hemv);
WIDEN_COMPLEX(hbmv);
WIDEN_COMPLEX(hpmv);
WIDEN_COMPLEX(geru);
WIDEN_COMPLEX(gerc);
WIDEN_COMPLEX(her);
WIDEN_COMPLEX(hpr);
WIDEN_COMPLEX(her2);
WIDEN_COMPLEX(hpr2);
WIDEN_COMPLEX(hemm);
WIDEN_COMPLEX(herk);
WIDEN_COMPLEX(her2k);
WIDEN_COMPLEX(herkx);
WIDEN_ALL(axpy);
WIDEN_ALL(copy);
WIDEN_ALL(swap);
WIDEN_ALL(scal);
WIDEN_ALL(rot);
WIDEN_ALL(rotg);
WIDEN_ALL(gemv);
WIDEN_ALL(gbmv);
WIDEN_ALL(symv);
WIDEN_ALL(syr);
WIDEN_ALL(syr2);
WIDEN_ALL(trmv);
WIDEN_ALL(trsv);
WIDEN_ALL(tbmv);
WIDEN_ALL(tbsv);
WIDEN_ALL(tpmv);
WIDEN_ALL(tpsv);
WIDEN_ALL(gemvBatched);
WIDEN_ALL(gemvStridedBatched);
WIDEN_ALL(gemm);
WIDEN_ALL(gemmBatched);
WIDEN_ALL(gemmStridedBatched);
WIDEN_ALL(symm);
WIDEN_ALL(syrk);
WIDEN_ALL(syr2k);
WIDEN_ALL(syrkx);
WIDEN_ALL(trmm);
WIDEN_ALL(trsm);
WIDEN_ALL(trsmBatched);
WIDEN_ALL(geam);
WIDEN_ALL(dgmm);

}  // namespace adapter

#endif
