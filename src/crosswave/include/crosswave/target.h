// NV_IF_TARGET and its kin, which keep one of their statements by the side being compiled.
#ifndef CROSSWAVE_TARGET_H
#define CROSSWAVE_TARGET_H

#include "level.h"

#ifdef __HIP_DEVICE_COMPILE__
#define CW_IS_HOST 0
#define CW_IS_DEVICE 1
#else
#define CW_IS_HOST 1
#define CW_IS_DEVICE 0
#endif

#define CW_JOIN_NOW(a, b) a##b
#define CW_JOIN(a, b) CW_JOIN_NOW(a, b)
#define CW_CALL(macro, ...) macro(__VA_ARGS__)

// Statements come with or without parentheses around them.
#define CW_OPEN(...) CW_OPEN __VA_ARGS__
#define CW_DROP_NOW(...) CW_DROPPED_##__VA_ARGS__
#define CW_DROP(...) CW_DROP_NOW(__VA_ARGS__)
#define CW_DROPPED_CW_OPEN
#define CW_BLOCK(statements) {CW_DROP(CW_OPEN statements)}

#define CW_CHOOSE_0(chosen, other, ...) other
#define CW_CHOOSE_1(chosen, ...) chosen
#define CW_CHOOSE(condition, ...) CW_JOIN(CW_CHOOSE_, condition)(__VA_ARGS__, (), ())

#define CW_IF_TARGET(condition, ...) CW_BLOCK(CW_CHOOSE(condition, __VA_ARGS__))

// The first of up to eight pairs whose condition holds.
#define CW_FIRST_OF(c1, s1, c2, s2, c3, s3, c4, s4, c5, s5, c6, s6, c7, s7, c8, s8, ...) \
  CW_IF_TARGET(                                                                          \
      c1, s1,                                                                            \
      CW_CHOOSE(                                                                         \
          c2, s2,                                                                        \
          CW_CHOOSE(                                                                     \
              c3, s3,                                                                    \
              CW_CHOOSE(                                                                 \
                  c4, s4,                                                                \
                  CW_CHOOSE(                                                             \
                      c5, s5,                                                            \
                      CW_CHOOSE(c6, s6,                                                  \
                                CW_CHOOSE(c7, s7,                                        \
                                          CW_CHOOSE(c8, s8, CW_FIRST_OF_REST(__VA_ARGS__)))))))))
#define CW_FIRST_OF_REST(condition, ...) CW_JOIN(CW_AFTER_, condition)
#define CW_AFTER_CW_NONE ()
#define CW_AFTER_0 \
  (static_assert(false, "NV_DISPATCH_TARGET takes at most eight pairs; nest them");)
#define CW_AFTER_1 CW_AFTER_0
#define CW_CHOOSE_CW_NONE CW_CHOOSE_0
#define CW_NO_PAIRS CW_NONE, (), CW_NONE, (), CW_NONE, (), CW_NONE, ()
#define CW_DISPATCH_TARGET(...) CW_CALL(CW_FIRST_OF, __VA_ARGS__, CW_NO_PAIRS, CW_NO_PAIRS)

#endif
