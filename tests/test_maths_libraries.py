"""cuBLAS and its kin: what programs link, and what the emulator makes of their calls."""

import shutil
import sys
from pathlib import Path

import pytest
import vendor
from elftools.elf.elffile import ELFFile
from in_process import run_here
from marks import needs

from crosswave.build.code_objects import saved_source
from crosswave.emulator.adapter_libraries import WARNINGS, adapter_prefix
from crosswave.toolchain.exports import soname_of
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.maths_libraries import maths_libraries
from crosswave.toolchain.reporter import Reporter

CHECKS = Path(__file__).with_name("libraries")
PROGRAMS = Path(__file__).with_name("programs") / "libraries"
CMAKE_LISTS = """\
cmake_minimum_required(VERSION 3.21)
project(host C)
find_package(CUDAToolkit REQUIRED)
add_executable(host host.c)
target_link_libraries(host CUDA::cudart CUDA::cublas CUDA::cufft CUDA::curand CUDA::cusolver)
"""
MISUSES = """\
#include <cublas_v2.h>
#include <cuda_runtime.h>
extern "C" int hipblasSaxpyBatched(...);
int main(int, char** words) {
  float on_host[4] = {}, *x, one = 1;
  cublasHandle_t blas;
  cublasCreate(&blas);
  cudaMalloc(&x, sizeof on_host);
  if (*words[1] == 'h') cublasSscal(blas, 4, &one, on_host, 1);
  if (*words[1] == 'l') cublasSscal(blas, 3, &one, x, 2);
  if (*words[1] == 'm') hipblasSaxpyBatched(blas, 0, 0, 0, 1, 0, 1, 0);
  if (*words[1] == 'w') cublasSscal_64(blas, 1L << 32, &one, x, 1);
  if (*words[1] == 'p') cudaSetDevice(1), cublasCreate(&blas), cublasSscal(blas, 4, &one, x, 1);
  cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
  cublasSscal(blas, 4, &one, x, 1);
}
"""


def dynamic_section(path):
    with path.open("rb") as file:
        dynamic = next(ELFFile(file).iter_segments("PT_DYNAMIC"))
        needed = {tag.needed for tag in dynamic.iter_tags("DT_NEEDED")}
        return needed, {s.name for s in dynamic.iter_symbols() if s["st_shndx"] != "SHN_UNDEF"}


def test_the_adapters_agree_with_numpy_and_scipy(crosswave):
    files = sorted(CHECKS.glob("hip*.py"))
    words = "exec", "--gpu", "rx9070xt", "--count", "3", sys.executable, "-m", "pytest"
    lean = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}

    # A process shows only so many reasons for its errors, and both parts test some.
    for part in ([*files, *CHECKS.glob("cu[bs]*.py")], [CHECKS / "nccl.py"]):
        crosswave(*words, "-q", "--tb=short", "--noconftest", *part, cwd=CHECKS, env=lean)

    for name in (*(file.stem for file in files), "rccl"):
        folder = Path(adapter_prefix(ready_toolchain(Reporter())) + name)
        assert (folder / WARNINGS).read_text() == ""


def test_cudas_forms_run_and_need_only_the_libraries_that_they_call(crosswave, tmp_path):
    built = crosswave(
        "build", PROGRAMS / "calls.cu", "--target", "gfx906", "-o", tmp_path / "calls"
    )

    assert "warning" not in built.stderr
    assert crosswave("run", "--gpu", "mi50", tmp_path / "calls").stdout == "PASS\n"
    checked = crosswave("run", "--check", "--ignore", "leak", "--gpu", "mi50", tmp_path / "calls")
    assert checked.stdout == "PASS\n"
    needed = {name for name in dynamic_section(tmp_path / "calls")[0] if name.startswith("libhip")}
    assert needed == {"libhipblas.so.2", "libhipblaslt.so.0", "libhipfft.so.0", "libhipsolver.so.0"}


@pytest.mark.parametrize("compiler", ["gcc", "g++"])
def test_the_machines_compiler_takes_the_headers_and_libraries(crosswave, tmp_path, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"there is no {compiler}")
    flags = "-Wall", "-Wextra", "-Werror", "-lcublas_static", "-lcusolver", "-lcudart", "-lm"

    crosswave("exec", "--gpu", "mi210", compiler, PROGRAMS / "host.c", *flags, cwd=tmp_path)

    assert crosswave("run", "--gpu", "mi210", tmp_path / "a.out").stdout == "13\n"


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        ("host", "which is not memory that the device can reach"),
        ("long", "hipblasSscal: x takes 20 bytes, and its allocation ends after 16"),
        ("missing", "the emulator does not support hipblasSaxpyBatched\n"),
        ("wide", "hipblasSscal: the emulator does not support a size, a step or a leading"),
        ("peer", "which is memory of device 0 that device 1 may not reach"),
        ("scalar", "hipblasSscal: alpha is at"),
    ],
)
def test_a_call_that_cannot_work_stops_the_program(crosswave, misuses, misuse, message):
    done = crosswave("run", "--gpu", "mi210", "--count", "2", misuses, "--", misuse, status=1)

    assert message in done.stderr


@pytest.fixture(scope="module")
def misuses(crosswave, tmp_path_factory):
    folder = tmp_path_factory.mktemp("misuses")
    crosswave(
        "build",
        saved_source(MISUSES.encode(), "main.cpp"),
        "--target",
        "gfx90a",
        "-o",
        "main",
        cwd=folder,
    )
    return folder / "main"


def test_a_routine_that_amd_lacks_stops_the_build_under_its_own_name(run_source):
    text = "#include <cublas_v2.h>\nint main() { cublasStpttr(0, {}, 0, 0, 0, 0); }"

    done = run_source(text, name="main.cpp", status=1)

    assert "main.cpp:2: cublasStpttr is not supplied" in done.stderr


def test_a_library_that_is_not_linked_is_named(crosswave, tmp_path):
    text = b"#include <hipblas/hipblas.h>\nint main() { hipblasCreate(0); hipblasDestroy(0); }"

    done = crosswave(saved_source(text, "a.hip"), cwd=tmp_path, command="crosswave-hipcc", status=1)

    assert done.stderr.count("hint: add -lhipblas\n") == 1


def test_the_stand_ins_have_the_names_and_routines_of_amds_libraries():
    ours = {each.soname: each.routines for each in maths_libraries(ready_toolchain(Reporter()))}
    real = list(vendor.packages().glob("lib/*/libhip*.so.?"))

    assert len(real) == 5
    for path in real:
        exported = {name for name in dynamic_section(path)[1] if name.startswith("hip")}
        assert set(ours[soname_of(path)]) >= exported


@needs("cmake")
@pytest.mark.parametrize("is_ported", [False, True])
def test_cmake_finds_the_libraries(crosswave, tmp_path, is_ported):
    (tmp_path / "cuda").mkdir()
    shutil.copy(PROGRAMS / "host.c", tmp_path / "cuda")
    (tmp_path / "cuda/CMakeLists.txt").write_text(CMAKE_LISTS)
    if is_ported:
        run_here("port", "cuda", "-o", "hip", cwd=tmp_path)
    steps = f"cmake -S {'hip' if is_ported else 'cuda'} -B out && cmake --build out && out/host"

    done = crosswave("exec", "--gpu", "mi210", "sh", "-c", steps, cwd=tmp_path)

    assert done.stdout.endswith("\n13\n")


def test_a_transform_calls_the_programs_functions_to_load_and_store(crosswave):
    assert crosswave("run", "--gpu", "mi210", "-rdc", PROGRAMS / "callbacks.cu").stdout == "PASS\n"
