/* CUDA's complex numbers, for C and C++. They are float2 and double2, and so have no operators. */
#ifndef CROSSWAVE_MATHS_COMPLEX_H
#define CROSSWAVE_MATHS_COMPLEX_H

#include <math.h>

#include "../vector_types.h"

#define CW_COMPLEX(T, f, Complex, make)                                                         \
  CW_HOST_DEVICE T cwCreal##f(Complex z) { return z.x; }                                        \
  CW_HOST_DEVICE T cwCimag##f(Complex z) { return z.y; }                                        \
  CW_HOST_DEVICE T cwCabs##f(Complex z) { return hypot##f(z.x, z.y); }                          \
  CW_HOST_DEVICE Complex cwConj##f(Complex z) { return make(z.x, -z.y); }                       \
  CW_HOST_DEVICE Complex cwCadd##f(Complex a, Complex b) { return make(a.x + b.x, a.y + b.y); } \
  CW_HOST_DEVICE Complex cwCsub##f(Complex a, Complex b) { return make(a.x - b.x, a.y - b.y); } \
  CW_HOST_DEVICE Complex cwCmul##f(Complex a, Complex b) {                                      \
    return make(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                                  \
  }                                                                                             \
  CW_HOST_DEVICE Complex cwCfma##f(Complex a, Complex b, Complex c) {                           \
    return make(a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x);                      \
  }                                                                                             \
  /* The divisor is scaled to near one first, as its square may be out of range. */             \
  CW_HOST_DEVICE Complex cwCdiv##f(Complex a, Complex b) {                                      \
    const T size = fmax##f(fabs##f(b.x), fabs##f(b.y)), x = b.x / size, y = b.y / size;         \
    const Complex top = cwCmul##f(make(a.x / size, a.y / size), make(x, -y));                   \
    return make(top.x / (x * x + y * y), top.y / (x * x + y * y));                              \
  }

CW_COMPLEX(float, f, cw_float2, cw_make_float2)
CW_COMPLEX(double, , cw_double2, cw_make_double2)

#undef CW_COMPLEX

CW_HOST_DEVICE cw_double2 cwComplexFloatToDouble(cw_float2 z) { return cw_make_double2(z.x, z.y); }
CW_HOST_DEVICE cw_float2 cwComplexDoubleToFloat(cw_double2 z) {
  return cw_make_float2((float)z.x, (float)z.y);
}

#endif
