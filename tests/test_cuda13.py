"""CUDA 13 as a second release. test_abi.py compares its headers with NVIDIA's."""

import json
import subprocess
from pathlib import Path

import pytest
import vendor
from in_process import run_here
from marks import long, needs
from under_exec import exec_variables

SOURCES = Path(__file__).with_name("cuda13")
LIBRARIES = ["-lcudart", "-lcuda", "-lnvrtc", "-lcublas", "-lcufft"]
NEW_CALL = "#include <cuda_runtime.h>\nint main() { return cudaMemGetMemPool(0, 0, {}); }\n"


def nvcc(*words, **options):
    return run_here(*words, command="crosswave-nvcc", **options)


def test_the_option_and_the_variable_choose_the_release(monkeypatch):
    assert "release 12.9, V12.9.86" in nvcc("--version").stdout
    assert "release 13.0, V13.0.88" in nvcc("--cuda-version", "13", "--version").stdout
    monkeypatch.setenv("CROSSWAVE_CUDA_VERSION", "13.0")
    assert "release 13.0," in nvcc("--version").stdout
    assert "release 12.9," in nvcc("--cuda-version=12", "--version").stdout


@pytest.mark.parametrize("words", [["toolkit"], ["exec", "true"], ["doctor"], ["run", __file__]])
def test_an_unknown_release_is_refused(words, monkeypatch):
    monkeypatch.setenv("CROSSWAVE_CUDA_VERSION", "11.8")

    errors = run_here(*words, status=1).stderr

    assert "no CUDA version '11.8'" in errors
    assert "12.9 or 13.0" in errors


def test_an_object_for_cuda_13_is_right_with_the_libraries_of_either(crosswave, tmp_path):
    nvcc("--cuda-version", "13", "--offload-arch=gfx90a", "-c", SOURCES / "forms.cu", cwd=tmp_path)

    for release in ("12", "13"):
        done = crosswave("run", "--gpu", "mi210", "--cuda-version", release, tmp_path / "forms.o")
        assert done.stdout == "PASS\n"


@needs("gcc")
@pytest.mark.parametrize(
    ("headers", "flags"),
    [("nvidia", []), ("ours", ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]), long("ours", [])],
)
def test_c_links_to_the_shared_libraries(crosswave, tmp_path, headers, flags):
    variables = exec_variables("mi210", "--cuda-version", "13")
    folders = vendor.nvidia_include_flags(13) if headers == "nvidia" else []
    command = ["gcc", *folders, *flags, SOURCES / "host.c", *LIBRARIES, "-o", tmp_path / "app"]
    crosswave(*command, command="/usr/bin/env", env=variables)

    assert crosswave(command=tmp_path / "app", env=variables).stdout == "PASS\n"
    for soname in ("libcudart.so.13", "libnvrtc.so.13", "libcublas.so.13", "libcufft.so.12"):
        assert soname.encode() in (tmp_path / "app").read_bytes()


def test_each_release_has_a_toolkit_whose_nvcc_is_of_that_release():
    toolkit = Path(run_here("toolkit", "--cuda-version", "13").stdout.strip())

    assert toolkit != Path(run_here("toolkit").stdout.strip())
    assert json.loads((toolkit / "version.json").read_text())["cuda"]["version"] == "13.0.88"
    assert b"release 13.0," in subprocess.check_output([toolkit / "bin/nvcc", "--version"])
    assert (
        "CCCL_VERSION 3000001" in (toolkit / "include/cccl/cuda/std/__cccl/version.h").read_text()
    )


def test_a_name_of_cuda_13_leads_to_the_option(tmp_path):
    (tmp_path / "main.cpp").write_text(NEW_CALL)

    assert "--cuda-version 13" in nvcc("-c", "main.cpp", cwd=tmp_path, status=1).stderr
    assert "--cuda-version 13" in run_here("doctor", tmp_path, status=1).stdout
    assert "nothing lacking" in run_here("doctor", "--cuda-version", "13", tmp_path).stdout


def test_doctor_takes_the_branches_of_the_release(tmp_path):
    (tmp_path / "main.cu").write_text("#if CUDART_VERSION >= 13000\n#include <cudnn.h>\n#endif\n")

    run_here("doctor", tmp_path)
    assert "cuDNN" in run_here("doctor", "--cuda-version", "13", tmp_path, status=1).stdout
