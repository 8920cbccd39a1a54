"""`crosswave run`: what a program's user sees when it works, and when it does not."""

import codecs
import signal
from pathlib import Path

import pytest
from in_process import run_here

SAXPY = Path(__file__).parent.parent / "examples/saxpy.cu"
HELLO = """\
#include <cstdio>
// A comment.
__global__ void hello() { printf("hello %d\\n", int(threadIdx.x)); }
int main() { hello<<<1, 2>>>(); return cudaDeviceSynchronize(); }
"""


@pytest.mark.parametrize(
    ("gpu", "title"),
    [("rx580", "RX 580"), ("vega7", "Vega 7"), ("RX 7900 XTX", "7900"), ("gfx1102", "gfx1102")],
)
def test_the_example_runs_as_a_named_gpu_or_a_target(crosswave, gpu, title):
    printed = crosswave("run", "--gpu", gpu, SAXPY).stdout

    assert title in printed
    assert "1000000 of 1000000 results are right" in printed


@pytest.mark.skipif(Path("/dev/kfd").exists(), reason="this machine has an AMD GPU")
def test_without_a_gpu_the_default_is_emulated_and_named_on_stderr(crosswave):
    done = crosswave("run", SAXPY)

    assert "emulating rx7900xtx on the CPU" in done.stderr
    assert done.stdout.startswith("saxpy on AMD Radeon RX 7900 XTX")


def test_arguments_output_and_status_are_the_programs_own(run_source):
    source = """#include <cstdio>
    int main(int count, char** words) { while (*++words) puts(*words); return 40 + count; }"""

    done = run_source(source, "--", "-wA=320", "two words", "--", "--gpu", status=45)

    assert done.stdout.splitlines() == ["-wA=320", "two words", "--", "--gpu"]


def test_a_crash_on_the_host_is_not_blamed_on_a_kernel(run_source):
    source = "__global__ void k() {}\nint main() { k<<<1, 1>>>(); return *(volatile int*)8; }"

    assert "kernel" not in run_source(source, status=-signal.SIGSEGV).stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("$(x) 'é'.cu", codecs.BOM_UTF8 + HELLO.replace("\n", "\r\n").encode()),
        ("my kernel (2).CU", HELLO.replace("comment", "café").encode("latin-1")),
    ],
    ids=["bom and crlf", "latin-1"],
)
def test_files_as_people_save_them(run_source, name, content):
    assert run_source(content, name=name).stdout == "hello 0\nhello 1\n"


def test_printf_formats_as_the_c_library_does(run_source):
    call = r"""printf("%d|%5.2f|%-6s|%c|%#llx|%hhd|%*d|%.*s|%e|%%|%zu|%s\n", -3, 2.5f, "ab", 'z',
                      1ull << 40, 300, 4, 7, 2, "xyz", 1e-300, sizeof(int), text)"""
    source = f"""#include <cstdio>
    __host__ __device__ void show() {{ char text[] = "local"; {call}; }}
    __global__ void kernel() {{ show(); }}
    int main() {{ show(); kernel<<<1, 1>>>(); return cudaDeviceSynchronize(); }}"""

    on_host, on_device = run_source(source).stdout.splitlines()

    assert on_device == on_host


# Each kernel's body, and what is said of it. `{place}` is the body's line.
FAULTS = {
    "null": ("null[threadIdx.x] = 1;", ["memory fault", "null"]),
    "far": ("if (blockIdx.x == 2) data[1 << 22] = 1;", ["block (2, 0, 0)", "byte 16777216"]),
    "below": (
        "__shared__ T s[4]; s[data[0] - 9] = 1; __syncthreads(); *data = s[*data];",
        ["shared"],
    ),
    "stop": ("if (threadIdx.x == 40) __trap();", ["{place}", "trapped"]),
    "lock": (
        "while (atomicCAS(data, 0, 1)) {}",
        ["{place}", "loop"],
    ),
    "spin": ("__shared__ volatile T s; s = 0; while (!s) {}", ["{place}", "loop"]),
    "assembly": ('asm volatile("s_sendmsg 3");', ["{place}", "s_sendmsg"]),
}


@pytest.fixture(scope="module")
def culprits(tmp_path_factory):
    """A program that launches the kernel of a number, and never checks for errors."""
    kernels = "".join(
        f"template <class T> __global__ void culprit{number}(T* data, T* null) {{\n{body}\n}}\n"
        for number, (body, _) in enumerate(FAULTS.values())
    )
    names = ", ".join(f"culprit{number}<int>" for number in range(len(FAULTS)))
    path = tmp_path_factory.mktemp("culprits") / "main.cu"
    path.write_text(f"""#include <cstdio>
    {kernels}
    int main(int, char** words) {{
      void (*kernels[])(int*, int*) = {{{names}}};
      int* data;
      cudaMalloc(&data, 1 << 20);
      cudaMemset(data, 0, 1 << 20);
      puts("before");
      kernels[atoi(words[1])]<<<4, 64>>>(data, nullptr);
      cudaDeviceSynchronize();
    }}""")
    return path


@pytest.mark.parametrize(("number", "fault"), list(enumerate(FAULTS.values())), ids=FAULTS)
@pytest.mark.parametrize("level", ["ir", "isa"])
def test_a_kernel_that_fails_is_named(crosswave, culprits, number, fault, level):
    body, expected = fault
    line = culprits.read_text().splitlines().index(body) + 1
    words = "run", "--gpu", "mi210", "--emulate", level, culprits, "--", str(number)

    done = crosswave(*words, status=1)

    assert done.stdout == "before\n"
    for text in [f"culprit{number}<int>", *expected]:
        assert text.format(place=f"main.cu:{line}:" if level == "ir" else "offset") in done.stderr


def test_a_failed_assertion_names_its_thread_and_fails_the_program(run_source):
    source = """#include <cassert>
    __global__ void k() {
      assert(blockIdx.x + threadIdx.y < 5);
    }
    int main() { k<<<4, dim3(1, 3)>>>(); cudaDeviceSynchronize(); }"""

    done = run_source(source, status=1)

    assert "main.cu:3" in done.stderr
    assert "block: [3,0,0], thread: [0,2,0] Assertion `blockIdx.x + threadIdx.y < 5`" in done.stderr


def test_a_program_may_handle_a_failed_assertion_itself(run_source):
    source = """#include <cassert>
    __global__ void k() { assert(0); }
    int main() {
      k<<<1, 1>>>();
      cudaDeviceSynchronize();
      return cudaGetLastError() != cudaErrorAssert || cudaDeviceSynchronize() != cudaErrorAssert;
    }"""

    assert "Assertion `0` failed" in run_source(source).stderr


def test_a_builtin_that_the_emulator_lacks_is_named(run_source):
    source = """#include <hip/hip_runtime.h>
    __global__ void k(int* data) { *data = __builtin_amdgcn_s_getreg(2); }
    int main() { k<<<1, 1>>>(nullptr); }"""

    errors = run_source(source, name="main.hip", status=1).stderr

    assert "main.hip:2" in errors
    assert "hardware register 2 of s_getreg" in errors


def test_a_call_that_the_emulator_lacks_is_named(run_source):
    source = """#include <hip/hip_runtime.h>
    int main() { return hipGraphicsUnregisterResource(nullptr); }"""

    done = run_source(source, name="main.hip", status=1)

    assert "does not support hipGraphicsUnregisterResource" in done.stderr


def test_a_built_hip_program_runs_only_on_gpus_that_can_load_it(crosswave, tmp_path):
    text = "#include <hip/hip_runtime.h>\n" + HELLO.replace("cuda", "hip")
    (tmp_path / "hello.hip").write_text(text)
    run_here("build", "hello.hip", "--target", "gfx90a:xnack-,gfx10-3-generic", cwd=tmp_path)

    for gpu in ("mi210", "rx6700xt"):
        assert crosswave("run", "--gpu", gpu, "a.out", cwd=tmp_path).stdout == "hello 0\nhello 1\n"
    for gpu in ("gfx90a:xnack+", "rx580"):
        done = crosswave("run", "--gpu", gpu, "a.out", cwd=tmp_path, status=None)
        assert done.returncode != 0
        assert "hipErrorNoBinaryForGpu" in done.stderr


def test_memory_does_not_grow_with_the_grid(run_source):
    source = """#include <cstdio>
    #include <sys/resource.h>
    __global__ void k(int* out) {
      __shared__ int s[1024];
      s[threadIdx.x] = blockIdx.x;
      __syncthreads();
      if (threadIdx.x == 0) atomicMax(out, s[127]);
    }
    int main() {
      int* out;
      cudaMallocManaged(&out, 4);
      for (int blocks : {1 << 12, 1 << 21}) {
        k<<<blocks, 128>>>(out);
        cudaDeviceSynchronize();
        long pages;
        fscanf(fopen("/proc/self/statm", "r"), "%*d %ld", &pages);
        printf("%d %ld ", *out + 1 == blocks, pages);
      }
    }"""

    ran_small, small, ran_large, large = map(int, run_source(source).stdout.split())

    assert ran_small and ran_large
    assert large - small < 256


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["--gpu", "rx58O", SAXPY], "did you mean rx580"),
        (["--gpu", "gfx1100:xnack+", SAXPY], "gfx1100 takes no features"),
        (["absent.cu"], "absent.cu: cannot read it"),
        (["."], "this is a folder"),
        ([__file__], "cannot tell the language"),
    ],
)
def test_a_mistaken_command_is_explained(crosswave, words, expected):
    assert expected in crosswave("run", *words, status=1).stderr


def test_a_per_thread_default_stream_waits_for_no_other(crosswave, tmp_path):
    source = """#include <atomic>
    std::atomic<bool> released;
    __global__ void set(int* out) { *out = 5; }
    int main() {
      cudaStream_t held;
      int *out, got = 0;
      cudaMalloc(&out, 4);
      cudaStreamCreate(&held);
      cudaLaunchHostFunc(held, [](void*) { while (!released) {} }, nullptr);
      set<<<1, 1>>>(out);
      cudaMemcpy2D(&got, 4, out, 4, 4, 1, cudaMemcpyDeviceToHost);
      released = true;
      return got;
    }"""

    (tmp_path / "main.cu").write_text(source)
    script = "nvcc --default-stream per-thread main.cu && timeout 60 ./a.out"

    crosswave("exec", "--gpu", "mi210", "sh", "-c", script, cwd=tmp_path, status=5)
