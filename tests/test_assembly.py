"""AMD's inline assembly, and intrinsics that look like hints, either work or are refused."""

from pathlib import Path

import numpy as np
import pytest

import crosswave

SOURCE = r"""#include <hip/hip_runtime.h>
extern "C" {
__global__ void reverse(int* out) {
  __shared__ int slot[256];
  int t = threadIdx.x, unwritten, kept = 7 * t;
  slot[t] = t;
#ifdef __GFX12__
  asm volatile("s_wait_dscnt 0\n s_barrier_signal %0\n s_barrier_wait -1" ::"n"(-1) : "memory");
#else
  asm volatile("; first\n\ts_nop 0 /* then */\n\tS_BARRIER // at last" ::: "memory");
#endif
  asm volatile("s_nop 0 ; v_mov_b32 %1, 0" : "=v"(unwritten), "+v"(kept), "+v"(t));
  out[t] = slot[255 - t] + kept;
}
__global__ void hidden(int* out) { asm volatile("s_nop 0\n v_mov_b32 %0, 1" : "=v"(*out)); }
#ifdef __GFX12__
__global__ void first(int* out) { *out = __builtin_amdgcn_s_barrier_signal_isfirst(-1); }
__global__ void other(int* out) { __builtin_amdgcn_s_barrier_wait(-2); }
#endif
__global__ void poll(int* flag) {
  if (threadIdx.x >= 64) *flag = 1;
  else while (!*flag) asm volatile("s_sleep 1" ::: "memory");
}
}
"""


@pytest.mark.parametrize("gpu", ["mi210", "gfx1201"])
@pytest.mark.parametrize("level", ["ir", "isa"])
def test_a_barrier_counts_wherever_it_stands_and_tied_operands_pass(gpu, level):
    out, t = np.zeros(256, np.int32), np.arange(256)

    crosswave.compile(SOURCE, gpu=gpu, emulate=level).reverse(1, 256, (out,))

    assert (out == 255 - t + 7 * t).all()


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        ("hidden", r':15: .*assembly "v_mov_b32'),
        ("first", r":17: .*llvm.amdgcn.s.barrier.signal.isfirst"),
        ("other", r":18: .*barriers other than -1"),
    ],
)
def test_the_rest_is_refused_by_name_and_line(kernel, message):
    with pytest.raises(crosswave.CrosswaveError, match=message):
        crosswave.compile(SOURCE, gpu="gfx1201", emulate="ir")[kernel](
            1, 1, (np.zeros(1, np.int32),)
        )


@pytest.mark.parametrize("level", ["ir", "isa"])
def test_a_loop_that_sleeps_until_memory_changes_lets_other_waves_run(level):
    flag = np.zeros(1, np.int32)

    crosswave.compile(SOURCE, gpu="mi210", emulate=level).poll(1, 128, (flag,))

    assert flag[0] == 1


def test_the_checks_see_such_a_barrier(run_source):
    source = (Path(__file__).with_name("cases") / "amd_asm_barrier/main.hip").read_text()

    done = run_source(
        source.replace('puts("PASS");', "(void)hipFree(out);"), "--check", name="main.hip"
    )

    assert "found nothing" in done.stderr
