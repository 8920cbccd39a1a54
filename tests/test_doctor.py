"""`crosswave doctor PROJECT` says what a tree uses that is lacking, with no compiler."""

import codecs
import json
import os
import re

import pytest
from abi_probe import clang, including
from in_process import run_here

from crosswave.cuda import cccl, names
from crosswave.cuda.headers import include_folder
from crosswave.cuda.level import DEFAULT_RELEASE
from crosswave.readiness.gaps import lacking_names

HOPPER = 'asm volatile("wgmma.fence.sync.aligned;");'
PROJECT = {
    "my src/main.cu": """\
#include <cuda_runtime.h>
#include <cudnn.h>
#include <cuda_occupancy.h>
__global__ void child() {}
__device__ void parent() { child<<<1, 1>>>(); cudaDeviceSynchronize(); }
__global__ void __cluster_dims__(2) paired() {
  asm volatile("cp.async.commit_group;" \\
               "cp.async.bulk.commit_group;");
}
int main() {
  cudnnHandle_t handle;  // cudnnCreate
  child<<<1, 1>>>();
  cuTensorMapReplaceAddress(0, "cudnnDestroy");
}
""",
    "Makefile": "app:\n\tnvcc main.cu -lcublas -lcudnn # -lnccl\nifdef J\nL = -lnvjpeg\nendif\n",
    "CMakeLists.txt": "# CUDA::cupti\ntarget_link_libraries(app CUDA::cudart\n  CUDA::nppc)\n",
}


@pytest.fixture
def doctor(tmp_path):
    def run(files, *words, status=None):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        done = run_here("doctor", tmp_path, "--json", *words, status=status)
        report = json.loads(done.stdout)
        assert done.returncode == bool(report["summary"]["errors"])
        return report

    return run


def places(report):
    return {
        (use["path"], use["line"], use["message"]): use["severity"]
        for finding in report["findings"]
        for use in finding["notes"]
    }


def test_each_kind_of_gap_is_listed_once_with_its_places(doctor):
    report = doctor(PROJECT, status=1)

    main = "my src/main.cu"
    assert report["version"] == 1
    assert places(report) == {
        (main, 2, "cudnn.h"): "error",
        (main, 3, "cuda_occupancy.h"): "error",
        (main, 5, "cudaDeviceSynchronize"): "error",
        (main, 6, "__cluster_dims__"): "error",
        (main, 7, "cp.async.bulk.commit_group"): "error",
        (main, 11, "cudnnHandle_t"): "error",
        (main, 13, "cuTensorMapReplaceAddress"): "error",
        ("Makefile", 2, "-lcudnn"): "error",
        ("Makefile", 4, "-lnvjpeg"): "warning",
        ("CMakeLists.txt", 3, "-lnppc"): "error",
    }
    found = {finding["message"]: finding for finding in report["findings"]}
    assert len(found) == len(report["findings"]) == 8
    assert (found["cuDNN is not supplied"]["uses"], found["cuDNN is not supplied"]["files"]) == (
        3,
        2,
    )
    assert all(finding["hint"] for finding in found.values())
    (dynamic,) = (each for each in found.values() if each["code"] == "dynamic-parallelism")
    assert dynamic["names"] == ["cudaDeviceSynchronize"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.rstrip().encode() + b" \xe9",
    ],
)
def test_a_file_gives_the_same_however_it_was_saved(doctor, save):
    plain = doctor(PROJECT)

    assert doctor({name: save(text) for name, text in PROJECT.items()}) == plain


@pytest.mark.parametrize(
    ("condition", "words", "severity"),
    [
        ("#if __CUDA_ARCH__ >= 900", (), "note"),
        ("#if __CUDA_ARCH__ >= 800", (), "error"),
        ("#if __CUDA_ARCH__ >= 800", ("-arch", "sm_75"), "note"),
        ("#if __CUDA_ARCH__ >= 900", ("-arch", "sm_90"), "note"),
        ("#if defined(MINE) && (__CUDA_ARCH__ >= HOPPER)", (), "note"),
        ("#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900\n#else", (), "note"),
        ("#if __CUDA_ARCH__ == 800\n#elif MINE", (), "note"),
        ("#if MINE\n#elif 1", (), "warning"),
        ("#ifdef HAS_TMA", (), "note"),
        ("#ifndef HAS_TMA", (), "error"),
        ("#if TUNED", (), "warning"),
        ("#if CUDART_VERSION >= 13000 || defined _WIN32", (), "note"),
        ("#if defined(__CUDA_ARCH_FEAT_SM90_ALL)", (), "note"),
        ("#if CCCL_MAJOR_VERSION >= 3 || CUB_VERSION < 200800", (), "note"),
        ("#ifndef CW_CUDA_VERSION", (), "note"),
        ("#if __has_include(<cudnn.h>)", (), "note"),
        ("#if MINE > 2", (), "warning"),
        ("#if MINE > 2", ("-DMINE=3",), "error"),
        ("#if MINE > 2", ("-U", "MINE"), "note"),
        ("#if 1 / 0 + (", (), "warning"),
        ("#if " + "(" * 5000, (), "warning"),
        ("#define A B\n#define B A\n#if A", (), "warning"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_a_condition_leaves_out_is_told_apart(doctor, condition, words, severity):
    config = """\
#ifndef CONFIG_H
#define CONFIG_H
#define HOPPER (9 * 100)
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= HOPPER
#define HAS_TMA
#endif
#ifndef TUNED
#define TUNED 0
#endif
#endif
"""
    main = f'#include "config.h"\n__device__ void f() {{\n{condition}\n{HOPPER}\n#endif\n}}\n'

    report = doctor({"include/config.h": config, "main.cu": main}, *words)

    assert list(places(report).values()) == [severity]


def test_a_header_counts_as_surely_as_it_is_included(doctor):
    main = '#ifdef DNN\n#include "a/dnn.h"\n#endif\n#ifdef _WIN32\n#include "win.h"\n#endif\n'
    files = {"x/a/dnn.h": "#include <cudnn.h>", "win.h": "#include <cuda_d3d9_interop.h>"}
    targets = f"__device__ void f() {{ NV_IF_TARGET(NV_PROVIDES_SM_90, ({HOPPER})) }}"

    report = doctor({"main.cu": main + targets, **files}, status=0)

    assert {
        use["path"]: (use["severity"], use["condition"])
        for each in report["findings"]
        for use in each["notes"]
    } == {
        "x/a/dnn.h": ("warning", "#ifdef DNN"),
        "win.h": ("note", "#ifdef _WIN32"),
        "main.cu": ("note", "a test for sm_90"),
    }


def test_a_projects_own_names_and_headers_are_not_reported(doctor):
    own = """\
#define cudaGLSetGLDevice(device) 0
typedef struct { int rank; } ncclUniqueId;
enum Status { ncclSuccess, ncclInternalError = 3 };
struct cluster_group {};
extern Loader *cuTexRefCreate;
static inline Status this_cluster(int n);
#define KERNEL __global__
"""
    main = """\
#include "nccl.h"
#include <cub/cub.cuh>
#include <cuda_utils.h>
__host__ __device__ void both() { cudaFree(0); }
int main() {
  ncclUniqueId id; cluster_group group; int cudaStatus = cudaGLSetGLDevice(0);
  cuTexRefCreate(table.cudnnCreate, ncclInternalError);
  asm("lock; xaddl %0, %1; wgmma" :::); asm("v_mov_b32 %0, 0 ; tex.1d");
  return this_cluster(1) == ncclSuccess;
}
"""
    other = "void f() {\n#ifdef A\n#endif\n cuTexRefCreate(0); return cudaGLSetGLDevice(0); }"
    hip = "#define cudaGLSetGLDevice hipGLSetGLDevice\n"

    assert doctor({"lib/nccl.h": own, "main.cu": main}, status=0)["findings"] == []
    assert places(doctor({"other.cu": other, "hip.h": hip})).keys() == {
        ("other.cu", 4, "cuTexRefCreate"),
        ("other.cu", 4, "cudaGLSetGLDevice"),
    }


def test_a_usual_word_is_cudas_only_in_its_namespace(doctor):
    main = "void f(Set<int>& this_cluster) { this_cluster.clear(); }\nauto g = cg::this_cluster();"

    assert list(places(doctor({"main.cu": main}))) == [("main.cu", 2, "this_cluster")]


def test_ptx_that_macros_spell_is_read(doctor):
    main = '#define TYPE "b32"\nvoid f() { asm("mapa.shared::cluster." TYPE " %0, %%gridid, 0;"); }'

    (first, second) = doctor({"main.cu": main}, status=1)["findings"]

    assert (first["names"], second["names"]) == (["%gridid"], ["mapa.shared::cluster.b32"])


def test_in_a_header_what_fails_only_if_it_is_reached_is_a_warning(doctor):
    header = f"void f() {{ {HOPPER}\n cuTensorMapReplaceAddress(0, 0); }}"

    assert list(places(doctor({"tiles.cuh": header}, status=0)).values()) == ["warning"] * 2


def test_what_is_not_read_is_named(doctor, tmp_path):
    (tmp_path / "huge.cu").touch()
    os.truncate(tmp_path / "huge.cu", 65 << 20)
    (tmp_path / "outside").symlink_to(tmp_path.parent)
    (tmp_path / "loop.cu").symlink_to("loop.cu")
    os.mkfifo(tmp_path / "pipe.cu")
    odd = {"noise.cu": bytes(range(256)) * 64, "long.cu": f"#include <cub/{'x' * 999}/\0>\n#endif"}

    report = doctor(odd)

    assert [each["path"] for each in report["unread"] if each["path"]] == ["huge.cu", "outside"]


def test_bad_input_is_refused(tmp_path):
    assert "cannot read it" in run_here("doctor", tmp_path / "none", status=1).stderr
    assert "no C, C++ or CUDA source" in run_here("doctor", tmp_path, status=1).stderr
    assert "need a PROJECT" in run_here("doctor", "--json", status=2).stderr


def test_a_name_of_the_tables_is_lacking_if_the_preprocessor_does_not_show_it():
    headers = sorted({path.name for path in include_folder().glob("*.h")} - {"cublas.h"})
    flags = "-xcuda", "-nocudainc", "-nocudalib", "--cuda-device-only", "--cuda-gpu-arch=sm_80"
    flags += "-E", "-dD", "-P", "-w", "-D__CUDACC__", "-D__CUDA_ARCH_LIST__=800"
    folders = f"-I{include_folder()}", f"-I{cccl.include_folder()}"
    text = clang(including(["cuda_runtime.h", *headers]), *flags, *folders)
    rows = [row for table in names.LIBRARIES for row in names.rows(table)]
    in_doubt = {row.name for row in rows if not row.declaration and row.name.startswith("cu")}

    absent = in_doubt - set(re.findall(r"\w+", text))

    assert len(absent) > 100
    found = {name for name in in_doubt if name.encode() in lacking_names(DEFAULT_RELEASE)}
    assert found <= absent
    # These are helpers within NVIDIA's curand_kernel.h.
    assert [n for n in absent - found if not re.match(r"curand.*(Test|Impl|search)", n)] == []


def test_of_nvidias_samples_those_that_need_more_are_named_and_no_others(samples):
    features = samples / "Samples/3_CUDA_Features"
    plain = [path for path in features.iterdir() if not re.match("bindless", path.name)]

    done = run_here("doctor", features, status=1)

    assert "bindlessTexture/bindlessTexture.cpp:" in done.stdout
    assert len(plain) > 10
    assert "found nothing lacking" in run_here("doctor", *plain).stdout
