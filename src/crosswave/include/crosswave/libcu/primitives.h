// The C-style forms of pipelines and barriers.
#ifndef CROSSWAVE_LIBCU_PRIMITIVES_H
#define CROSSWAVE_LIBCU_PRIMITIVES_H

#include "barrier.h"

#ifdef __HIP__
typedef cuda::barrier<cuda::thread_scope_block> cw_mbarrier_t;
typedef uint64_t cw_mbarrier_token_t;

CW_DEVICE uint32_t cw_mbarrier_maximum_count() { return cw_mbarrier_t::max(); }
CW_DEVICE void cw_mbarrier_init(cw_mbarrier_t* barrier, uint32_t count) { init(barrier, count); }
CW_DEVICE void cw_mbarrier_inval(cw_mbarrier_t*) {}
CW_DEVICE cw_mbarrier_token_t cw_mbarrier_arrive(cw_mbarrier_t* barrier) {
  return barrier->arrive();
}

CW_DEVICE cw_mbarrier_token_t cw_mbarrier_arrive_and_drop(cw_mbarrier_t* barrier) {
  // The phase cannot end before this thread has arrived.
  const bool parity = barrier->try_wait_parity(false);
  barrier->arrive_and_drop();
  return parity;
}

CW_DEVICE bool cw_mbarrier_test_wait(cw_mbarrier_t* barrier, cw_mbarrier_token_t token) {
  return barrier->try_wait_parity(token);
}

CW_DEVICE bool cw_mbarrier_test_wait_parity(cw_mbarrier_t* barrier, bool parity) {
  return barrier->try_wait_parity(parity);
}

// The time is only the longest that the call may wait.
CW_DEVICE bool cw_mbarrier_try_wait(cw_mbarrier_t* barrier, cw_mbarrier_token_t token, uint32_t) {
  return barrier->try_wait_parity(token);
}

CW_DEVICE bool cw_mbarrier_try_wait_parity(cw_mbarrier_t* barrier, bool parity, uint32_t) {
  return barrier->try_wait_parity(parity);
}

// The last `zeros` of the bytes are not read, but filled.
CW_DEVICE void cw_pipeline_memcpy_async(void* to, const void* from, size_t bytes,
                                        size_t zeros = 0) {
  const size_t copied = bytes - zeros;
  if (zeros == 0) return crosswave::copy_pieces<4>({0, 1}, to, from, bytes);
  crosswave::copy_share({0, 1}, to, from, copied);
  for (size_t at = copied; at < bytes; at++) static_cast<char*>(to)[at] = 0;
}

CW_DEVICE void cw_pipeline_commit() {}
CW_DEVICE void cw_pipeline_wait_prior(size_t) {}
CW_DEVICE void cw_pipeline_arrive_on(cw_mbarrier_t*) {}
#endif

#endif
