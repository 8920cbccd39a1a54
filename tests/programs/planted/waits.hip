// Assembly that waits too little for its loads, beside assembly that waits just enough.
// clang-format off
#include <hip/hip_runtime.h>

#if defined(__GFX12__)
#define VM(n) "s_wait_loadcnt " #n "\n"
#define DS(n) "s_wait_dscnt " #n "\n"
#define KM(n) "s_wait_kmcnt " #n "\n"
#define STORES "s_wait_storecnt 0\n"
#define ALL "s_wait_loadcnt_dscnt 0\n s_wait_kmcnt 0\n"
#else
#define VM(n) "s_waitcnt vmcnt(" #n ")\n"
#define DS(n) "s_waitcnt lgkmcnt(" #n ")\n"
#define KM(n) DS(n)
#define STORES "s_waitcnt_vscnt null, 0\n"
#define ALL "s_waitcnt 0\n"
#endif

// Each has a value %0, a spare %1, a scalar %2 and a spare %3; and then the addresses.
#define LOAD(to) "flat_load_dword " #to ", %4\n"
#define STORE "flat_store_dword %4, %5\n"
#define READ(to) "ds_read_b32 " #to ", %5\n"
#define SCALAR(to) "s_load_dword " #to ", %6, 0\n"
#define USE "v_mov_b32 %0, %0\n"
#define RUN(text)                                                         \
  {                                                                       \
    int a, b, c, d;                                                       \
    asm volatile(ALL text ALL                                             \
                 : "=&v"(a), "=&v"(b), "=&s"(c), "=&s"(d)                 \
                 : "v"(at), "v"(0), "s"(data), "s"(skips)                 \
                 : "memory", "scc");                                      \
  }

__global__ void early(int* data, int skips) {
  extern __shared__ int row[];
  int* at = data + threadIdx.x;
  RUN(LOAD(%0) USE)                                         // BUG missing-wait
  RUN(LOAD(%1) LOAD(%0) VM(1) USE)                          // BUG missing-wait
  RUN(LOAD(%0) DS(0) USE)                                   // BUG missing-wait
  RUN(LOAD(%0) "v_mov_b32 %0, 1\n")                         // BUG missing-wait
  RUN(READ(%0) VM(0) USE)                                   // BUG missing-wait
  RUN(READ(%0) SCALAR(%2) DS(1) USE)                        // BUG missing-wait
  RUN(SCALAR(%2) SCALAR(%3) KM(1) "v_mov_b32 %0, %2\n")     // BUG missing-wait
  RUN(LOAD(%0) "s_cmp_eq_u32 %7, 1\n s_cbranch_scc1 1\n" VM(0) USE)  // BUG missing-wait
  RUN("s_mov_b32 %2, 2\n 1:" USE LOAD(%0) "s_sub_u32 %2, %2, 1\n s_cbranch_scc0 1b\n")  // BUG missing-wait
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
  RUN(LOAD(%0) STORE STORES VM(1) USE)  // BUG missing-wait rdna
#else
  RUN(LOAD(%0) STORE VM(1) USE)
#endif
  at = row + threadIdx.x;
  RUN(LOAD(%0) VM(0) USE)  // BUG missing-wait
}

__global__ void just_in_time(int* data, int skips) {
  extern __shared__ int row[];
  int* at = data + threadIdx.x;
  RUN(LOAD(%0) LOAD(%1) VM(1) USE)
  RUN(LOAD(%0) LOAD(%0) VM(0) USE)
  RUN(READ(%0) READ(%1) SCALAR(%2) DS(1) USE)
  RUN(SCALAR(%2) SCALAR(%3) KM(0) "v_mov_b32 %0, %2\n")
  // Only a wave that skips the wait, and has not skipped the load, would be wrong.
  RUN("s_cmp_eq_u32 %7, 1\n s_cbranch_scc1 1f\n" LOAD(%0) "1: s_cbranch_scc1 1\n" VM(0) USE)
  at = row + threadIdx.x;
  RUN(LOAD(%0) VM(0) DS(0) USE)
}

int main() {
  int* data;
  if (hipMalloc(&data, 256) || hipMemset(data, 0, 256)) return 2;
  early<<<1, 64, 256>>>(data, 1);
  for (int skips : {0, 1}) just_in_time<<<1, 64, 256>>>(data, skips);
  return hipFree(data);
}
