"""AMD's machine code on the emulator. Programs check themselves, as they do from their IR."""

import os
import re
import struct
from pathlib import Path

import numpy as np
import pytest
from containers import HIP, bundle
from fuzz_machine_code import fuzz
from hypothesis import given, settings
from hypothesis import strategies as st
from kernel_generator import generate_program
from marks import long

import crosswave as api
from crosswave.binary.elf import Elf
from crosswave.binary.regions import Region
from crosswave.emulator.isa.lane_sets import ALL, NONE, LaneSets
from crosswave.toolchain.runtimes import NEWER_GLIBC, lacking_glibc

CASES, PROGRAMS = (Path(__file__).with_name(name) for name in ("cases", "programs"))
GENERATIONS = ("rx580", "vega7", "mi210", "mi300x", "rx6700xt", "rx7900xtx", "rx9070xt")
ISA = "--emulate", "isa"
USUAL_CASES = {
    ("child_launch", "mi210", "driver"),
    ("spin_lock", "rx7900xtx", "driver"),
    ("wmma", "mi210", "isa"),
    ("wmma", "rx7900xtx", "isa"),
    ("half2_ops", "rx580", "isa"),
    ("fp8_header", "rx9070xt", "isa"),
}
WAYS = [*((gpu, "isa") for gpu in GENERATIONS), ("mi210", "driver"), ("rx7900xtx", "driver")]
ALL_CASES = [
    (path.name, *way) for path in sorted(CASES.iterdir()) for way in WAYS
    if path.name != "makefile_flags"
]  # fmt: skip


@pytest.mark.parametrize(
    ("case", "gpu", "level"), [run if run in USUAL_CASES else long(*run) for run in ALL_CASES]
)
def test_case_passes(crosswave, case, gpu, level, tmp_path):
    (source,) = (CASES / case).glob("main.*")
    options, has_library = (
        ("--gpu", gpu, "--emulate", level),
        "cublas" in case and level == "driver",
    )
    if has_library and (reason := lacking_glibc(NEWER_GLIBC)):
        pytest.skip(f"AMD's hipBLAS {reason}")
    command = ["run", *options, source]
    if (flags := source.with_name("flags")).exists():
        command = ["exec", *options, "nvcc", *flags.read_text().split(), source, "-run"]

    done = crosswave(*command, cwd=tmp_path, env={"CROSSWAVE_RUNTIME": ""} if has_library else {})

    assert done.stdout == "PASS\n"


@pytest.mark.long
@pytest.mark.parametrize("gpu", GENERATIONS)
@pytest.mark.parametrize("name", ["blocks", "groups", "intrinsics", "language", "ptx", "warps"])
def test_program_passes(crosswave, name, gpu):
    done = crosswave("run", "--gpu", gpu, *ISA, PROGRAMS / f"{name}.cu")

    assert done.stdout.splitlines()[-1] == "PASS"


@pytest.mark.parametrize(
    "seed", [0, *map(long, range(1, int(os.environ.get("KERNEL_SEEDS", "7"))))]
)
def test_generated_kernels_agree_with_scalar_code_and_so_with_their_ir(run_source, seed):
    gpu, program = GENERATIONS[(seed + 5) % len(GENERATIONS)], generate_program(f"isa {seed}", 4)

    for level in ("isa", "ir"):
        printed = run_source(program, "--emulate", level, gpu=gpu).stdout
        assert printed.splitlines() == [f"{number} agrees" for number in range(4)]


SERVICES = r"""#include <cstdio>
#include <cooperative_groups.h>
__device__ __noinline__ int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
__device__ __noinline__ int negated(int n) { return -n; }
__device__ int (*functions[])(int) = {fibonacci, negated};
__device__ int* kept[2];
__global__ void work() {
  if (!threadIdx.x) *(kept[blockIdx.x] = (int*)malloc(4)) = functions[blockIdx.x](10);
  cooperative_groups::this_grid().sync();
  if (!threadIdx.x && !blockIdx.x) printf("%d and %d, %s", *kept[0], *kept[1], "as it should be");
}
int main() {
  cudaLaunchCooperativeKernel((void*)work, 2, 70, nullptr);
  return cudaDeviceSynchronize();
}
"""


@pytest.mark.parametrize("gpu", [g if g == "mi210" else long(g) for g in GENERATIONS[1:]])
def test_amds_own_printf_heap_and_grid_barrier_work_with_calls(run_source, gpu):
    assert run_source(SERVICES, *ISA, gpu=gpu).stdout == "55 and -10, as it should be"


CASTS = """__shared__ int slots[2];
__device__ __noinline__ int bump(int* p) { return *p += 1 + 10 * __isShared(p); }
__device__ __noinline__ int both(int n) { return slots[1] = n, bump(&n) + bump(slots + 1); }
__global__ void cast(int* out, int start) { *out = both(start); }
"""


def test_a_device_function_makes_flat_addresses_on_gfx8():
    kernel = api.compile(CASTS, "cast", gpu="rx580", emulate="isa")

    kernel(1, 1, (out := np.zeros(1, np.int32), 100))

    assert out[0] == 101 + 111


def test_amds_library_is_inlined_on_gfx8(crosswave, tmp_path):
    source = "__global__ void k(float* p) { p[blockIdx.x] = sinf(*p); }\nint main() {}"
    (tmp_path / "k.cu").write_text(source)
    crosswave("build", "--target", "gfx803", "k.cu", "-o", "k", cwd=tmp_path)

    code = crosswave("inspect", tmp_path / "k", "--disassemble").stdout

    assert "s_endpgm" in code
    assert "s_swappc" not in code


def test_a_kernel_that_crashes_llvms_code_generator_is_built(run_source):
    done = run_source(generate_program("seed 187", 1), *ISA, gpu="rx580")

    assert "ran again at -O1" in done.stderr
    assert done.stdout == "0 agrees\n"


def test_the_heap_refuses_a_negative_size(run_source):
    source = """#include <cstdio>
    __global__ void ask(long bytes) { printf("%d", malloc(bytes) != nullptr); }
    int main() { ask<<<1, 1>>>(-1), ask<<<1, 1>>>(1 << 20), cudaDeviceSynchronize(); }
    """
    assert run_source(source, "--emulate", "driver").stdout == "01"


BEFORE_THE_START = """#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
__device__ __noinline__ void push(int* stack, long top) { stack[top + 1] = 7; }
extern "C" __global__ void first(int* out, long top) {
  __shared__ int shared[4];
  int own[4];
  push(shared, top), push(own, top), push(out + 2, top);
  out[0] = shared[0], out[1] = own[0];
}
"""


@pytest.mark.parametrize("language", ["cuda", "hip"])
@pytest.mark.parametrize("gpu", ["mi210", "rx7900xtx", "rx9070xt"])
def test_a_flat_address_may_be_reckoned_from_before_its_array(gpu, language):
    kernel = api.compile(BEFORE_THE_START, "first", gpu=gpu, emulate="isa", language=language)

    kernel(1, 1, (out := np.zeros(3, np.int32), np.int64(-1)))

    assert out.tolist() == [7, 7, 7]


ASSEMBLY = r"""#include <hip/hip_runtime.h>
extern "C" {
__global__ void neighbours(int* out) {
  int t = threadIdx.x, left = -1;
  asm volatile("s_nop 4\n v_add_u32_dpp %0, %1, %1 row_shr:1 row_mask:0xf bank_mask:0xf"
               : "+v"(left) : "v"(t));
  out[t] = left;
}
// A loop with two ways in, which no compiler of C would leave.
__global__ void tangled(int* out, int start) {
  int sum = 0, left = 5;
  asm volatile("s_cmp_eq_u32 %2, 0\n s_cbranch_scc1 second%=\n"
               "first%=: s_add_i32 %0, %0, 100\n"
               "second%=: s_add_i32 %0, %0, 1\n s_sub_i32 %1, %1, 1\n"
               "s_cmp_lg_u32 %1, 0\n s_cbranch_scc1 first%="
               : "+s"(sum), "+s"(left) : "s"(start) : "scc");
  *out = sum;
}
__global__ void unknown(float* out, int runs) {
  if (runs) asm volatile("v_cubeid_f32 %0, 1.0, 2.0, 4.0" : "=v"(*out));
}
__global__ void wild(long to) { asm volatile("s_setpc_b64 %0" ::"s"(to)); }
}
"""


@pytest.fixture(scope="module")
def assembly():
    return api.compile(ASSEMBLY, gpu="mi210")


def test_inline_assembly_runs_with_no_option(assembly):
    out, t = np.zeros(64, np.int32), np.arange(64)

    assembly.neighbours(1, 64, (out,))

    assert (out == np.where(t % 16, 2 * t - 1, -1)).all()


@pytest.mark.parametrize(("start", "expected"), [(0, 405), (1, 505)])
def test_a_loop_may_have_two_ways_in(assembly, start, expected):
    assembly.tangled(1, 1, (out := np.zeros(1, np.int32), start))

    assert out[0] == expected


def test_an_unknown_instruction_stops_only_a_kernel_that_reaches_it(assembly):
    assembly.unknown(1, 1, (out := np.zeros(1, np.float32), 0))

    with pytest.raises(api.CrosswaveError, match=r"offset 0x\w+, v_cubeid_f32 .*kernel unknown"):
        assembly.unknown(1, 1, (out, 1))


def test_a_wild_jump_is_reported(assembly):
    with pytest.raises(api.CrosswaveError, match=r"kernel wild.* jumped to an address"):
        assembly.wild(1, 1, (0x1234,))


def test_division_by_the_three_instructions_is_correctly_rounded():
    source = "__global__ void f(float* q, const float* n, const float* d) {\n"
    source += "int i = blockIdx.x * blockDim.x + threadIdx.x; q[i] = n[i] / d[i]; }"
    n, d = np.random.default_rng(0).integers(0, 2**32, (2, 4096), np.uint32).view(np.float32)
    q = np.zeros_like(n)

    api.compile(source, "f", gpu="rx7900xtx", emulate="isa")(16, 256, (q, n, d))

    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(q, n / d)


LOADER = r"""#include <hip/hip_runtime.h>
#include <cstdio>
int main(int, char** words) {
  hipModule_t module;
  hipFunction_t kernel;
  int* out;
  void* arguments[] = {&out};
  if (hipModuleLoad(&module, words[1]) || hipModuleGetFunction(&kernel, module, "answer")) return 2;
  if (hipMallocManaged(&out, 4)) return 3;
  if (hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0)) return 4;
  if (hipDeviceSynchronize()) return 5;
  printf("%d", *out);
}
"""


@pytest.fixture(scope="module")
def load(crosswave, tmp_path_factory):
    folder = tmp_path_factory.mktemp("loader")
    (folder / "main.hip").write_text(LOADER)
    crosswave("build", "main.hip", "--target", "mi210", "-o", "load", cwd=folder)

    def run(code_object, status, *options):
        (folder / "module").write_bytes(code_object)
        words = "run", "--gpu", "mi210", *options, "./load", "--", "module"
        return crosswave(*words, cwd=folder, status=status)

    return run


@pytest.fixture(scope="module")
def foreign():
    """With its IR under another name, as if Crosswave had not built it."""
    source = '__device__ int held = 42;\nextern "C" __global__ void answer(int* p) { *p = held++; }'
    code_object = api.compile(source, gpu="mi210", language="hip").code_object
    return code_object.replace(b".crosswave.ir\0", b".elsewhere.ir\0")


def test_a_bare_code_object_without_ir_runs_as_machine_code(load, foreign):
    assert load(foreign, 0).stdout == "42"
    assert "carries no IR" in load(foreign, 1, "--emulate", "ir").stderr
    assert "1 launch ran as machine code" in load(foreign, 0, "--check", "--ignore=leak").stderr


@pytest.mark.parametrize(
    ("section", "offset", "word", "message"),
    [
        (".text", 0, 0xFFFFFFFF, "offset 0x0, the bytes ff ff ff ff"),
        (".text", 0, 0xBF827FFF, "what lies outside the code"),  # A branch.
        (".rodata", 0, 64, "disagrees with the metadata"),
        (".rodata", 16, 1 << 30, "what lies outside the code"),
    ],
)
def test_damage_gives_a_message(load, foreign, section, offset, word, message):
    damaged = bytearray(foreign)
    place = Elf(Region.of_bytes(foreign)).section(section).offset + offset
    struct.pack_into("<I", damaged, place, word)

    done = load(damaged, None)

    assert done.returncode and re.search(message, done.stderr)


@pytest.mark.parametrize("kind", ["bare", "bundled"])
def test_a_size_that_leads_out_of_memory_gives_a_message(load, foreign, kind):
    damaged = bytearray(foreign if kind == "bare" else bundle({f"{HIP}gfx90a": foreign}))
    struct.pack_into("<Q", damaged, 40, 1 << 44)  # The section table's place, or the entry's size.

    assert "device code is damaged" in load(damaged, 1).stderr


@pytest.mark.parametrize("gpu", ["mi210", "rx9070xt"])
def test_damaged_code_is_lifted_or_refused(gpu):
    assert fuzz(gpu, range(90)) == []


STEPS = st.tuples(st.sampled_from(["and", "or", "xor"]), st.integers(0, 99), st.integers(0, 99))


@settings(derandomize=True, max_examples=100)
@given(st.lists(STEPS, max_size=20))
def test_sets_of_lanes_are_equal_just_when_their_truth_tables_are(steps):
    sets = LaneSets()
    known = [
        (NONE, 0),
        (ALL, 0xFFFF),
        *((sets.unknown(), t) for t in (0xAAAA, 0xCCCC, 0xF0F0, 0xFF00)),
    ]
    for opcode, *places in steps:
        (a, x), (b, y) = (known[place % len(known)] for place in places)
        known.append((sets.combine(opcode, a, b), getattr(x, f"__{opcode}__")(y)))

    for a, x in known:
        for b, y in known:
            assert (a == b, sets.is_within(a, b)) == (x == y, x & ~y == 0)
