"""Code that nvcc accepts and clang refuses, and the mistakes that must still be refused."""

import shutil
from pathlib import Path

import pytest
from in_process import run_here

PROGRAMS = Path(__file__).with_name("programs")


@pytest.mark.parametrize("name", ["spaces", "slips"])
def test_program_passes(crosswave, name, tmp_path):
    shutil.copy(PROGRAMS / "check.h", tmp_path)
    source = shutil.copytree(PROGRAMS / "dialect", tmp_path / "dialect") / f"{name}.cu"

    done = crosswave("run", "--gpu", "mi210", source)

    assert (done.stdout, done.stderr) == ("PASS\n", "")
    assert source.read_bytes() == (PROGRAMS / "dialect" / source.name).read_bytes()


def test_the_host_stops_if_it_does_call_a_device_function(run_source):
    program = """struct Bits { __device__ int operator()(int x) { return __popc(x); } };
    template <class F> __host__ __device__ int apply(F f) { return f(3); }
    int main() { printf("%d", apply(Bits())); }
    """

    done = run_source(program, status=1)

    assert done.stdout == ""
    assert "main.cu:1: the host has called a __device__ function" in done.stderr


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (
            "int f();\n__device__ int g() { return f(); }\n__global__ void k() { g(); }",
            "k.cu:2:29: error: no matching function for call to 'f'",
        ),
        (
            "struct S { static __device__ int f() { return 1; } };\nint g() { return S::f(); }",
            "k.cu:2:21: error: reference to __device__ function 'f' in __host__ function",
        ),
        (
            "template <class T> struct S { int f() { return this->x; } };\nint n = S<int>().f();",
            "k.cu:1:54: error: no member named 'x'",
        ),
        (
            "struct S { int f(); };\nint g(S s) { return s.f + 1; }",
            "k.cu:2:23: error: reference to non-static member function must be called",
        ),
        ("int f() { return threadIdx.x; }", "k.cu:1: the host reads threadIdx"),
    ],
)
def test_a_mistake_in_code_that_is_emitted_is_refused_at_its_line(tmp_path, text, error):
    (tmp_path / "k.cu").write_text(text)

    assert error in run_here("-c", "k.cu", command="crosswave-nvcc", cwd=tmp_path, status=1).stderr
