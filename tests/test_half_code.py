"""The machine code of 16-bit arithmetic. The opcodes are those of AMD's ISA manuals."""

import re

import pytest
from in_process import run_here

from crosswave.build.code_objects import saved_source

TARGETS = ("gfx803", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201")
PACKED = TARGETS[1:]
WITH_PAIR_ATOMICS = ("gfx942", "gfx950", "gfx1201")


def ptx(text):
    operands = '"=r"(d) : "r"(BITS(a)), "r"(BITS(b)), "r"(BITS(c)), "l"(own + 3)'
    return f'({{ unsigned d; asm("{text}" : {operands}); d; }})'


# An expression of halves, and the only floating-point instructions that it may take.
SINGLES = {
    "a + b": "add",
    "a - b": "sub",
    "a * b + c": "fma",
    "__hfma(a, b, c)": "fma",
    "__hadd_rn(__hmul_rn(a, b), c)": "mul add",
    "__hadd_sat(a, b)": "add",
    "__hfma_sat(a, b, c)": "fma",
    "__hmax(a, b)": "max",
    "a < b ? a : c": "cmp",
    "hsqrt(a)": "sqrt",
    "hrsqrt(a)": "rsq",
    "hrcp(a)": "rcp",
    "hexp2(a)": "exp",
    "hlog2(a)": "log",
    "hfloor(a)": "floor",
    "hrint(a)": "rndne",
}
PAIRS = {
    "a + b": "add",
    "a * b + c": "fma",
    "__hfma2(a, b, c)": "fma",
    "__hadd2_rn(__hmul2_rn(a, b), c)": "mul add",
    "__hmul2_sat(a, b)": "mul",
    "__hmax2(a, b)": "max",
    "__hcmadd(a, b, c)": "fma",
    ptx("add.rn.f16x2 %0, %1, %2;"): "add",
    ptx("fma.rn.sat.f16x2 %0, %1, %2, %3;"): "fma",
    ptx("max.f16x2 %0, %1, %2;"): "max",
}
KERNELS = [
    *(("half", expression) for expression in SINGLES),
    *(("half2", expression) for expression in PAIRS),
    ("float", "__float2half(a)"),
    ("float", "__float2half_rz(a)"),
    ("float", "__float2bfloat16(a)"),
    ("float2", "__nv_fp8x2_e4m3(a).__x"),
    ("__nv_fp8_e5m2", "float(a)"),
    ("half2", "atomicAdd(own + 3, a)"),
    ("half2", ptx("atom.add.noftz.f16x2 %0, [%4], %1;")),
    ("nv_bfloat162", "atomicAdd(own + 3, a)"),
]
PRELUDE = r"""
#include <cuda_fp8.h>
#define BITS(pair) *(unsigned*)&pair
#define KERNEL(name, T, ...)                        \
  extern "C" __global__ void name(T* in, void* out) { \
    T *own = in + 4 * threadIdx.x, a = own[0], b = own[1], c = own[2]; \
    auto result = __VA_ARGS__;                      \
    ((decltype(result)*)out)[threadIdx.x] = result; \
  }
int main() {}
"""
SOURCE = PRELUDE + "".join(f"KERNEL(k{n}, {t}, {text})\n" for n, (t, text) in enumerate(KERNELS))


def float_opcodes(listing):
    """Without their encodings, and with the names that most generations use."""
    found = re.findall(r"^\s+(\w+_b?f(?:16|32|64))(?:_e32|_e64|_sdwa)? ", listing, re.MULTILINE)
    return {re.sub(r"(?<=fma)c|_num|(?<=cmp)_[a-z]+", "", opcode) for opcode in found}


@pytest.fixture(scope="module")
def listing(crosswave, tmp_path_factory):
    """The machine code of a kernel, by target, type and expression."""
    folder = tmp_path_factory.mktemp("halves")
    source = saved_source(SOURCE.encode(), "main.cu")
    crosswave("build", source, "--target", ",".join(TARGETS), cwd=folder)
    text = run_here("inspect", "a.out", "--disassemble", "k*", cwd=folder).stdout
    code = {}
    for target, kernels in re.findall(r"^; (gfx\w+)\n((?:(?!; gfx).*\n)*)", text, re.MULTILINE):
        for number, body in re.findall(r"^k(\d+):\n((?: .*\n)*)", kernels, re.MULTILINE):
            code[target, *KERNELS[int(number)]] = body
    return code


@pytest.mark.parametrize("target", TARGETS)
def test_a_half_is_computed_by_the_instructions_for_halves(listing, target):
    found = {text: float_opcodes(listing[target, "half", text]) for text in SINGLES}

    assert found == {text: {f"v_{n}_f16" for n in names.split()} for text, names in SINGLES.items()}


@pytest.mark.parametrize("target", TARGETS)
def test_a_pair_is_computed_at_once_where_the_gpu_can(listing, target):
    start = "v_pk" if target in PACKED else "v"

    found = {text: float_opcodes(listing[target, "half2", text]) for text in PAIRS}

    assert found == {
        text: {f"{start}_{n}_f16" for n in names.split()} for text, names in PAIRS.items()
    }


@pytest.mark.parametrize("target", TARGETS)
def test_a_float_is_narrowed_by_one_instruction_or_else_with_integers(listing, target):
    (toward_zero,) = float_opcodes(listing[target, "float", "__float2half_rz(a)"])
    to_bfloat = float_opcodes(listing[target, "float", "__float2bfloat16(a)"])

    assert float_opcodes(listing[target, "float", "__float2half(a)"]) == {"v_cvt_f16_f32"}
    assert toward_zero in ("v_cvt_pkrtz_f16_f32", "v_cvt_pk_rtz_f16_f32")
    # The comparison finds NaN.
    assert to_bfloat == {"v_cvt_pk_bf16_f32" if target == "gfx950" else "v_cmp_f32"}


@pytest.mark.parametrize("target", TARGETS)
def test_floats_of_8_bits_are_converted_by_instructions_where_the_gpu_has_them(listing, target):
    narrowings = listing[target, "float2", "__nv_fp8x2_e4m3(a).__x"].count("v_cvt_pk_fp8_f32")
    widens = "v_cvt_f32_bf8" in listing[target, "__nv_fp8_e5m2", "float(a)"]

    assert narrowings == (target in ("gfx942", "gfx950", "gfx1201"))
    assert widens == (target in ("gfx950", "gfx1201"))


@pytest.mark.parametrize("target", TARGETS)
def test_a_pair_is_added_by_an_atomic_instruction_or_else_in_a_loop(listing, target):
    for type_, text in KERNELS[-3:]:
        native = "pk_add_f16" if type_ == "half2" else "pk_add_bf16"

        atomics = re.findall(r"_atomic_(pk_\w+|cmpswap)", listing[target, type_, text])

        assert atomics == [native if target in WITH_PAIR_ATOMICS else "cmpswap"]


def test_cdna2_adds_pairs_natively_when_unsafe_atomics_are_asked_for(crosswave, tmp_path):
    prelude = PRELUDE.replace("cuda_fp8.h", "cuda_fp16.h")
    (tmp_path / "main.cu").write_text(prelude + "KERNEL(add, half2, atomicAdd(own + 3, a))")
    run_here("port", "--in-place", ".", cwd=tmp_path)
    words = ["--offload-arch=gfx90a", "-munsafe-fp-atomics", "--genco", "-o", "code"]

    crosswave("main.cu", *words, cwd=tmp_path, command="crosswave-hipcc")

    code = run_here("inspect", "code", "--disassemble", cwd=tmp_path).stdout
    assert "global_atomic_pk_add_f16" in code


SUMS = """
#include <cstdio>
#include <cuda_bf16.h>
__managed__ half2 halves;
__managed__ nv_bfloat162 bfloats;
__global__ void add(float tie) {
  __shared__ half2 block;
  if (threadIdx.x == 0) block = __float2half2_rn(0);
  __syncthreads();
  atomicAdd(&block, __floats2half2_rn(1, -2));
  atomicAdd(&bfloats, __floats2bfloat162_rn(tie, 0.5));
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(&halves, block);
}
int main() {
  add<<<2, 96>>>(1 + 1.0f / 256);
  cudaDeviceSynchronize();
  printf("%g %g %g %g", float(halves.x), float(halves.y), float(bfloats.x), float(bfloats.y));
}
"""


@pytest.mark.parametrize("gpu", ["gfx950", "rx9070xt"])
def test_the_atomic_instructions_give_the_sums(run_source, gpu):
    assert run_source(SUMS, gpu=gpu).stdout == "192 -384 192 96"
