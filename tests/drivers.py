"""Drivers that need no GPU. Each fixture is the environment to find one.

Give it to a child process: the loaders read their variables once.
"""

import json
import subprocess
from pathlib import Path

import pytest

from crosswave.toolchain.cache import cache_root
from crosswave.toolchain.install import install
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.reporter import Reporter

STAND_INS = Path(__file__).with_name("stand_ins")


def build_library(output, source, *flags):
    command = [*ready_toolchain(Reporter()).linker(), "-shared", "-fPIC", "-nostdlib++", *flags]
    subprocess.run([*command, "-xc++", "-", "-o", output], input=source.encode(), check=True)
    return output


@pytest.fixture(scope="session")
def installed():
    """Gives the folder that holds the packages of a table in this folder."""

    def folder(name):
        table = Path(__file__).with_name(f"{name}.toml")
        return install(table, cache_root() / "drivers", name, Reporter())

    return folder


@pytest.fixture(scope="session")
def pocl(installed, tmp_path_factory):
    """PoCL links each kernel with the machine's `ld`."""
    folder = tmp_path_factory.mktemp("pocl")
    (folder / "pocl.icd").write_text(f"{installed('pocl')}/lib/libpocl.so\n")
    return {"OCL_ICD_VENDORS": str(folder), "POCL_CACHE_DIR": str(folder / "cache")}


@pytest.fixture(scope="session")
def lavapipe(installed, tmp_path_factory):
    manifest = tmp_path_factory.mktemp("lavapipe") / "lvp_icd.json"
    library = installed("lavapipe") / "lib/libvulkan_lvp.so"
    driver = {"library_path": str(library), "api_version": "1.4.0"}
    manifest.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": driver}))
    return {"VK_DRIVER_FILES": str(manifest), "MESA_SHADER_CACHE_DIR": str(manifest.parent)}


@pytest.fixture(scope="session")
def stand_in_cuda(installed, tmp_path_factory):
    folder, source = tmp_path_factory.mktemp("cuda"), (STAND_INS / "cuda.cpp").read_text()
    flags = f"-I{installed('device_tools')}/include", "-fno-threadsafe-statics", "-ldl"
    build_library(folder / "libcuda.so.1", source, *flags)
    return {"LD_LIBRARY_PATH": str(folder)}
