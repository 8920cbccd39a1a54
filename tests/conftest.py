import os
import subprocess
import sys
from pathlib import Path

import pytest
from drivers import installed, lavapipe, pocl, stand_in_cuda  # noqa: F401
from inspecting import halves, inspect  # noqa: F401

from crosswave.toolchain.cache import cache_root
from crosswave.toolchain.install import install
from crosswave.toolchain.reporter import Reporter

SCRIPTS = Path(sys.executable).parent
# The cores are all busy, and each process that imports NumPy would start threads that spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("CROSSWAVE_RETARGET", "verify")
os.environ.setdefault("CROSSWAVE_VECTORIZE", "verify")
# On a machine with a later glibc, the tests that reach AMD's runtime would download another.
os.environ.setdefault("CROSSWAVE_RUNTIME", "6.3")


@pytest.fixture(scope="session")
def crosswave():
    """Runs the installed command. It must exit with `status`, unless that is None."""

    def run(*words, status=0, cwd=None, env=None, command="crosswave"):
        done = subprocess.run(
            [SCRIPTS / command, *words],
            capture_output=True,
            text=True,
            errors="replace",
            cwd=cwd,
            env=os.environ | {name: str(value) for name, value in (env or {}).items()},
            stdin=subprocess.DEVNULL,
            timeout=600,
            check=False,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert status in (None, done.returncode), done.stdout[-3000:] + done.stderr[-6000:]
        return done

    return run


@pytest.fixture
def run_source(crosswave, tmp_path):
    """Saves a program and runs it as a GPU."""

    def run(text, *words, gpu="rx7900xtx", name="main.cu", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return crosswave("run", "--gpu", gpu, name, *words, cwd=tmp_path, **options)

    return run


@pytest.fixture(scope="session")
def elsewhere(tmp_path_factory):
    """The variables of a machine that did not build the program: its cache has no debug files."""
    cache = tmp_path_factory.mktemp("elsewhere")
    for name in ("engines", "kernels", "libraries", "runtime", "toolchain"):
        (cache_root() / name).mkdir(parents=True, exist_ok=True)
        (cache / name).symlink_to(cache_root() / name)
    return {"CROSSWAVE_CACHE_DIR": cache}


@pytest.fixture(scope="session")
def samples():
    """The folder that holds NVIDIA's Common and Samples. Copy what a build would write into."""
    table = Path(__file__).with_name("samples.toml")
    return install(table, cache_root() / "samples", "NVIDIA's samples", Reporter())
