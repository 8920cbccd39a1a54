"""The kernel compiler's verifier, printer and switch."""

import pytest

from crosswave.emulator.compiler.builder import Builder, const
from crosswave.emulator.compiler.passes import PASSES
from crosswave.emulator.compiler.printer import program_text
from crosswave.emulator.compiler.scalar import Block, Function, Op, Program
from crosswave.emulator.compiler.verifier import first_fault

REVERSE = """#include <cstdio>
extern "C" __global__ void reverse(int* out) {
  __shared__ int row[256];
  row[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = row[255 - threadIdx.x];
}
int main() {
  int* out;
  cudaMallocManaged(&out, 1024);
  reverse<<<1, 256>>>(out);
  cudaDeviceSynchronize();
  printf("%d %d", out[0], out[200]);
}
"""


class Triangle:
    """Threads below 5 double their index, and then all store it."""

    def __init__(self):
        self.entry, self.arm, self.end = Block(), Block(), Block()
        b = Builder(self.entry)
        self.thread = b.pure(Op("thread", "i32"))
        self.entry.condition = b.compare("ult", self.thread, 5)
        self.double = Builder(self.arm).binary("mul", self.thread, 2)
        self.entry.link(self.arm)
        self.entry.link(self.end)
        self.arm.link(self.end)
        self.end.phis.append(phi := Op("phi", "i32", [self.thread, self.double]))
        self.store = Builder(self.end).append(Op("store", "void", [const("i32", 8), phi], space=3))
        self.program = Program(functions={"f": Function("f", self.entry, [], [])})


def test_a_function_is_printed_with_its_blocks_and_values():
    assert program_text(Triangle().program).splitlines() == [
        "function f()",
        "b0:",
        "  %0 = thread i32",
        '  %1 = icmp "ult" i1 %0, 5',
        "  branch %1, b1, b2",
        "b1: from b0",
        "  %2 = mul i32 %0, 2",
        "  jump b2",
        "b2: from b0, b1",
        "  %3 = phi i32 %0, %2",
        "  store 8, %3 space=3",
        "  return",
    ]


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda t: setattr(t.double, "opcode", "times"), "b1 has an operation on (i32, i32) that"),
        (lambda t: setattr(t.double, "opcode", "fmul"), "does not allow: %2 = fmul i32"),
        (lambda t: t.double.args.append(t.thread), "(i32, i32, i32) that the table"),
        (lambda t: t.double.args.__setitem__(1, const("i64", 2)), "(i32, i64) that the table"),
        (lambda t: t.store.args.__setitem__(1, t.double), "b2 has an operand that may not have"),
        (lambda t: t.entry.ops.reverse(), "b0 has an operand that may not have"),
        (lambda t: t.end.phis[0].args.reverse(), "a phi whose operand may not have"),
        (lambda t: t.end.phis[0].args.pop(), "one operand for each predecessor"),
        (lambda t: t.end.ops.append(t.end.phis.pop()), "out of its place"),
        (lambda t: t.end.ops.append(t.store), "listed twice"),
        (lambda t: t.end.predecessors.pop(), "b1 has a successor that does not list it"),
        (lambda t: setattr(t.entry, "condition", t.thread), "a condition that is no i1"),
        (lambda t: t.end.link(t.arm), "can also be entered elsewhere"),
        (lambda t: t.end.link(t.end), "a single way in and a single latch"),
        (lambda t: t.end.ops.append(Op("call", "void", name="g")), "fits no function"),
    ],
)
def test_the_verifier_names_what_is_wrong(damage, fault):
    triangle = Triangle()
    assert first_fault(triangle.program) is None

    damage(triangle)

    assert fault in first_fault(triangle.program)


@pytest.mark.parametrize("level", ["ir", "isa"])
def test_the_switch_dumps_each_pass_even_of_a_cached_kernel(run_source, tmp_path, level):
    run_source(REVERSE, "--emulate", level)

    run_source(REVERSE, "--emulate", level, env={"CROSSWAVE_VECTORIZE": "dump=forms"})

    files = (tmp_path / "forms").glob(f"reverse-gfx1100-{level}-256x1x1-*")
    dumps = {path.stem.rpartition("-")[2]: path.read_text() for path in files}
    assert "  barrier" in dumps["input"]
    assert "  barrier" not in dumps["turns"]
    assert "x86_64" in dumps["host"]


@pytest.mark.parametrize("level", ["ir", "isa"])
def test_a_kernel_is_right_without_the_passes_that_can_be_skipped(run_source, tmp_path, level):
    words = ["verify", "dump=forms", *(f"skip={p.name}" for p in PASSES if not p.is_needed)]

    done = run_source(REVERSE, "--emulate", level, env={"CROSSWAVE_VECTORIZE": ",".join(words)})

    assert done.stdout == "255 55"
    assert "  barrier" in next((tmp_path / "forms").glob("*-slots.txt")).read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("skip=private", "cannot skip 'private'"),
        ("quickly", "cannot hold 'quickly'"),
        ("dump=main.cu", "cannot dump to main.cu"),
    ],
)
def test_a_wrong_switch_is_refused_even_for_a_cached_kernel(run_source, words, message):
    run_source(REVERSE)

    assert message in run_source(REVERSE, env={"CROSSWAVE_VECTORIZE": words}, status=1).stderr
