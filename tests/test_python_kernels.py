"""`crosswave.compile`, and launches on NumPy arrays."""

import multiprocessing
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import crosswave
from crosswave import CrosswaveError
from crosswave.run.destination import choose_destination
from crosswave.run.launch import program_environment
from crosswave.toolchain.reporter import Reporter

GPU = "mi210"
SOURCE = r"""
#include <cassert>
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

extern "C" __global__ void saxpy(int n, float a, const float* __restrict__ x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}

struct Body { char tag; double mass; short cell[3]; __device__ Body() {} };
enum class Mode : unsigned char { kOne = 1 };
typedef const Body* Bodies;
namespace kinds {
__global__ void mixed(bool flag, signed char tiny, Mode mode, size_t big, double real, __half half,
    __nv_bfloat16 brain, float4 four, Body body, Bodies bodies, const __half* halves,
    const __nv_bfloat16* brains, const float2* pairs, const void* any, double* out) {
  const double all[] = {double(flag), double(tiny), double(mode), double(big), real,
      __half2float(half), __bfloat162float(brain), four.w, body.mass, double(body.cell[2]),
      bodies[1].mass, __half2float(halves[1]), __bfloat162float(brains[1]), pairs[1].y, 1. * !any};
  for (int i = 0; i < 15; i++) out[i] = all[i];
}
}

template <class T, int N> __global__ void scale(T* values) { values[threadIdx.x] *= N; }
__global__ void twin(int* out) { *out = 1; }
__global__ void twin(float* out) { *out = 2; }
__global__ void both(int* a, int* b) { *a = 5; __threadfence(); b[1] = *(volatile int*)b + 1; }

__constant__ float weights[2][2];
__device__ int calls = 40;
__global__ void reverse(float* values) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = values[threadIdx.x] * weights[1][0];
  __syncthreads();
  values[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
  if (threadIdx.x == 0) calls++;
}

__global__ void misbehave(int how, int* out) {
  if (how == 0) out[(threadIdx.x + 1l) << 32] = 1;
  if (how == 1) assert(threadIdx.x != 3);
  if (how == 2) __trap();
  if (how == 3) cooperative_groups::this_grid().sync();
  if (how == 4) out[threadIdx.x] = 1;
  if (how == 5 && threadIdx.x + blockIdx.x == 0) printf("said %d\n", *out);
  if (how == 6) __cw_grid_sync();
}
"""
BODY = np.dtype([("t", "i1"), ("m", "f8"), ("c", "i2", 3)], align=True)


@pytest.fixture(scope="module")
def module():
    return crosswave.compile(SOURCE, gpu=GPU, name_expressions=["scale<unsigned,1+2>"])


def check_saxpy(kernel):
    x, y = np.arange(1000, dtype=np.float32), np.ones(1000, np.float32)
    kernel((4,), (256,), (1000, 2.0, x, y))
    np.testing.assert_array_equal(y, 2 * x + 1)


def python(text, env=None):
    command = [sys.executable, "-c", text]
    return subprocess.run(command, capture_output=True, text=True, env=env, check=False)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_example_runs(page):
    text = (Path(__file__).parent.parent / page).read_text()
    examples = re.findall(r"(?s)```python\n(.*?)```", text)
    example = next(example for example in examples if "crosswave.compile(" in example)
    assert "\nassert " in example

    exec(example, {})


def test_every_kind_of_parameter_arrives(module):
    out, bodies = np.zeros(15), np.array([(1, 0.5, (1, 2, 3)), (2, 7.5, (4, 5, 6))], BODY)
    scalars = (True, -3, 1, 2**40, 0.1, 1.5, -2.5, (1, 2, 3, 4.5), bodies[1])
    narrow = np.array([0, 0.25], np.float16), np.array([0, 3], ml_dtypes.bfloat16)
    pairs = np.array([0, 1 + 8j], np.complex64)

    module["kinds::mixed"](1, 1, (*scalars, bodies, *narrow, pairs, None, out))

    assert list(out) == [1, -3, 1, 2**40, 0.1, 1.5, -2.5, 4.5, 7.5, 6, 7.5, 0.25, 3, 8, 1]


FLOATS = np.zeros(8, np.float32)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((8, 1.0, FLOATS), r"float\* y\) takes 4 arguments, and was given 3"),
        ((8.0, 1.0, FLOATS, FLOATS), r"argument 1 \(int n\) needs an integer"),
        ((2**31, 1.0, FLOATS, FLOATS), "holds -2147483648 to 2147483647"),
        ((8, "1", FLOATS, FLOATS), r"argument 2 \(float a\) needs a real number"),
        ((8, 1e300, FLOATS, FLOATS), "cannot hold"),
        ((8, FLOATS, FLOATS, FLOATS), "needs a real number, and is an array"),
        ((8, 1, np.zeros(8), FLOATS), r"\(const float\* x\) needs an array of float32.*float64"),
        ((8, 1, FLOATS.view("i4"), FLOATS), "is an array of int32"),
        ((8, 1, FLOATS.astype(">f4"), FLOATS), "is an array of >f4"),
        ((8, 1, [0.0] * 8, FLOATS), "needs a NumPy array, and is of type list"),
        ((4, 1, FLOATS[::2], FLOATS), "not contiguous"),
        ((8, 1, FLOATS.reshape(2, 4).T, FLOATS), r"(?s)not contiguous.*its \.T"),
        ((8, 1, FLOATS, np.frombuffer(bytes(32), "f4")), r"\(float\* y\) is read-only"),
        (FLOATS, "one tuple"),
    ],
)
def test_a_wrong_argument_is_named(module, arguments, words):
    with pytest.raises(CrosswaveError, match=words) as caught:
        module.saxpy((1,), (8,), arguments)

    assert isinstance(caught.value, TypeError)


@pytest.mark.parametrize(
    ("grid", "block", "words"),
    [
        (0, 1, "grid's size"),
        ((1.0,), (8,), "not 1.0"),
        (2**32 + 1, 1, "grid's size"),
        (1, [1, 1, 1, 1], "one to three"),
        (1, (64, 32), "at most 1024 threads"),
    ],
)
def test_a_wrong_launch_shape_is_refused(module, grid, block, words):
    with pytest.raises(CrosswaveError, match=words):
        module.saxpy(grid, block, (0, 0, None, None))


def test_kernels_are_found_by_name_expression_and_symbol(module):
    values, out = np.arange(4, dtype=np.uint32), np.zeros(1, np.float32)

    module.get_function("scale<unsigned, 1 + 2>")(1, 4, (values,))
    module.get_function("_Z4twinPf")(1, 1, (out,))

    assert (list(values), out[0]) == ([0, 3, 6, 9], 2)
    with pytest.raises(CrosswaveError, match=r"overloaded.*\n.*_Z4twinPf is twin\(float\* out\)"):
        module.get_function("twin")
    with pytest.raises(CrosswaveError, match=r"no kernel 'daxpy'.*saxpy"):
        module.get_function("daxpy")


def test_overlapping_arrays_overlap_on_the_device(module):
    values = np.zeros(3, np.int32)

    module.both(1, 1, (values[1:2], values[1:]))

    assert list(values) == [0, 5, 6]


def test_variables_shared_memory_and_resident_arrays(module):
    resident = module.to_device(np.arange(128, dtype=np.float32))
    module.get_global("weights").set([[0, 0], [3, 0]])

    for _ in range(3):
        module.reverse((1,), (128,), (resident,), shared_mem=512)

    np.testing.assert_array_equal(resident.get(), 27 * np.arange(128)[::-1])
    assert module.get_global("calls").get() == 43


@pytest.mark.parametrize(
    ("how", "words"),
    [
        (0, "memory fault in kernel misbehave"),
        (1, r"<source>:\d+: .*thread: \[3,0,0\] Assertion `threadIdx.x != 3` failed"),
        (2, r"<source>:\d+: kernel misbehave.* trapped"),
        (6, "enable_cooperative_groups"),
        (4, r"wrote past the end of argument 2 \(int\* out\)"),
    ],
)
def test_a_failing_kernel_raises_and_the_gpu_goes_on(module, how, words):
    out, resident = np.zeros(8, np.int32), module.to_device([1, 2])

    for _ in range(3):
        with pytest.raises(CrosswaveError, match=words):
            module.misbehave(64, 64, (how, out))

    assert not out.any()
    assert list(resident.get()) == [1, 2]
    check_saxpy(module.saxpy)


def test_a_cooperative_kernel_may_synchronise_its_grid(module, capfd):
    options = {"name_expressions": ["scale<unsigned,1+2>"], "enable_cooperative_groups": True}
    kernel = crosswave.compile(SOURCE, "misbehave", gpu=module.device, **options)

    kernel(4, 64, (3, None))
    kernel(4, 64, (5, np.array([7], np.int32)))

    assert capfd.readouterr().out == "said 7\n"


def test_a_compile_error_shows_the_line():
    with pytest.raises(CrosswaveError) as caught:
        crosswave.compile("\n__global__ void k() { missing(); }", gpu=GPU)

    assert re.search(r"<source>:2:23: error: .*'missing'", str(caught.value))


def test_what_the_emulator_cannot_run_raises():
    source = '__global__ void k(int* out) { asm volatile("v_mov_b32 %0, 1" : "=v"(*out)); }'
    kernel = crosswave.compile(source, gpu=GPU, language="hip", emulate="ir")

    with pytest.raises(CrosswaveError, match="assembly"):
        kernel(1, 1, (np.zeros(1, np.int32),))


def test_two_gpus_keep_their_own_waves_and_memory(tmp_path):
    (tmp_path / "my factor.h").write_text("#define FACTOR BASE\n")
    file = tmp_path / "lanes.hip"
    file.write_bytes(
        b'\xef\xbb\xbf#include "my factor.h"\r\n// caf\xe9\r\n'
        b"__global__ void count(int* out) { *out = FACTOR * __popcll(__ballot(1)); }\r\n"
    )
    wide, narrow = (crosswave.compile(file, options="-DBASE=10", gpu=g) for g in (GPU, "rx7900xtx"))
    outs = np.zeros((2, 1), np.int32)

    wide(1, 64, (outs[0],))
    narrow(1, 64, (outs[1],))

    assert outs.tolist() == [[640], [320]]
    assert 23 << 30 < narrow.device.free_bytes() <= 24 << 30 < wide.device.free_bytes()
    with pytest.raises(CrosswaveError, match="is on mi210, and the kernel on rx7900xtx"):
        narrow(1, 64, (wide.to_device(outs[0]),))


def test_opencl_c_is_recognised_and_takes_local_memory():
    source = """
    kernel void sums(global const float4* in, local float* all, float2 by, global float* out) {
      local float doubled[64];
      const size_t i = get_local_id(0);
      all[i] = in[get_global_id(0)].w;
      doubled[i] = all[i] * by.y;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = sqrt(all[63 - i] + doubled[63 - i]);
    }"""
    sums = crosswave.compile(source, "sums", ["-cl-std=CL2.0"], gpu=GPU)
    values, out = np.arange(512, dtype=np.float32).reshape(2, 64, 4), np.zeros((2, 64), np.float32)

    sums((2,), (64,), (values, 256, (0, 2), out))

    np.testing.assert_allclose(out, np.sqrt(3 * values[:, ::-1, 3]), rtol=1e-6)
    with pytest.raises(CrosswaveError, match="needs an array of float32"):
        sums((2,), (64,), (values.astype(float), 256, (0, 2), out))


def test_hips_own_vector_and_half_types_are_understood():
    source = """#include <hip/hip_fp16.h>
    __global__ void k(const float3* in, int2 at, __half2* out) {
      *out = __floats2half2_rn(in[at.x].z, in[at.y].x);
    }"""
    values, out = np.arange(6, dtype=np.float32), np.zeros(2, np.float16)

    crosswave.compile(source, gpu=GPU)(1, 1, (values, (0, 1), out))

    assert list(out) == [2, 3]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_children_can_launch(module):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check_saxpy, [module.saxpy] * 200))
    child = multiprocessing.get_context("fork").Process(target=check_saxpy, args=[module.saxpy])

    child.start()
    child.join(60)

    assert child.exitcode == 0


@pytest.fixture(scope="module")
def under_exec():
    """Our libamdhip64 stands in for AMD's: only HIP's own calls are made of it."""
    text = """
import crosswave, numpy as np
from crosswave.run.kernels.device import real_device
source = "kernel void k(global int* p, int n) { *p = n; }"
print(crosswave.compile(source).device.name)
device, out = real_device("libamdhip64.so", 0), np.zeros(1, np.int32)
crosswave.compile(source, gpu=device)(1, 1, (out, 9))
print(device, out)
try:
    crosswave.compile(source, gpu=device, check=True)
except crosswave.CrosswaveError as error:
    print(error)
"""
    done = python(text, program_environment(choose_destination(GPU, Reporter()), Reporter()))
    assert done.stderr == ""
    return done.stdout.splitlines()


def test_under_exec_the_default_gpu_is_the_one_it_names(under_exec):
    assert under_exec[0] == GPU


def test_the_path_for_hardware_works_with_a_plain_hip_runtime(under_exec):
    assert under_exec[1] == "AMD Instinct MI210 (gfx90a:sramecc+:xnack-) [9]"
    assert under_exec[2] == "the checks need the emulator, and AMD Instinct MI210 is a real GPU"


@pytest.mark.skipif(os.access("/dev/kfd", os.R_OK), reason="this machine has an AMD GPU")
def test_amds_runtime_without_a_gpu_is_an_error():
    text = "import crosswave; crosswave.compile('', gpu=0)"

    done = python(text)
    if cure := re.search(r"LD_PRELOAD=(.*)", done.stderr):
        done = python(text, os.environ | {"LD_PRELOAD": cure[1]})

    assert "CrosswaveError: there is no GPU 0: AMD's runtime finds none" in done.stderr
