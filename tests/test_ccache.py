"""nvcc under ccache and `make -j`, on two machines that share a cache."""

import re

import pytest

MAKEFILE = """\
program: main.o kernel.o
\tnvcc $^ -o $@
%.o: %.cu
\t$(CCACHE) nvcc -c $< -o $@
"""
MAIN = """\
#include <cstdio>
#ifndef __CUDA_ARCH__
#include "host_only.h"
int launch();
int main() { printf("%d", launch() + ADDED); }
#endif
"""
KERNEL = """\
__managed__ int value;
__global__ void set() { value = 40; }
int launch() { set<<<1, 1>>>(); cudaDeviceSynchronize(); return value; }
"""


@pytest.fixture
def build(crosswave, installed, tmp_path):
    """Builds from nothing and runs. Gives the output, and how many objects ccache had."""
    files = {"Makefile": MAKEFILE, "main.cu": MAIN, "kernel.cu": KERNEL}
    for name, text in (files | {"host_only.h": "#define ADDED 2\n"}).items():
        (tmp_path / name).write_text(text)

    def run(gpu, machine):
        log = tmp_path / "log"
        log.unlink(missing_ok=True)
        env = {
            "CCACHE": installed("ccache") / "bin/ccache",
            "CCACHE_DIR": tmp_path / machine,
            "CCACHE_REMOTE_STORAGE": f"file:{tmp_path / 'shared'}",
            "CCACHE_STATSLOG": log,
            # Or ccache would leave its direct mode anyway, as the files are new.
            "CCACHE_SLOPPINESS": "include_file_mtime,include_file_ctime",
        }
        script = "make --silent --always-make -j2 && ./program"
        done = crosswave("exec", "--gpu", gpu, "sh", "-c", script, cwd=tmp_path, env=env)
        return done.stdout, len(re.findall("_cache_hit", log.read_text()))

    return run


def test_ccache_shares_objects_and_gives_no_stale_one(build, tmp_path):
    assert build("mi210", "first") == ("42", 0)
    assert build("mi210", "second") == ("42", 2)
    assert build("rx7900xtx", "second") == ("42", 0)

    (tmp_path / "host_only.h").write_text("#define ADDED 3\n")

    assert build("mi210", "first") == ("43", 1)
