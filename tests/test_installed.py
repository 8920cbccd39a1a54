"""The package works away from its checkout, with an empty cache and no compiler on PATH."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def as_wheel(source):
    run(sys.executable, "-m", "build", "--wheel", source)
    (wheel,) = source.glob("dist/*-py3-none-any.whl")
    return wheel


def as_git_url(source):
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        run(*git, *words)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_the_first_command_needs_nothing_but_python(tmp_path, package):
    source, venv, home = (tmp_path / name for name in ("source", "venv", "my home"))
    shutil.copytree(ROOT / "src", source / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    run(sys.executable, "-m", "venv", venv)
    run(venv / "bin/pip", "install", package(source))
    shutil.rmtree(source)
    home.mkdir()
    shutil.copy(ROOT / "examples/saxpy.cu", home)
    (home / "device.cpp").write_text("#error The runtime has a source of this name too.")
    ours = ("CROSSWAVE_CACHE_DIR", "XDG_CACHE_HOME", "PYTHONPATH", "ROCM_PATH")
    env = {name: value for name, value in os.environ.items() if name not in ours}
    env |= {"HOME": str(home), "PATH": str(venv / "bin"), "CROSSWAVE_TOOLCHAIN": "private"}

    done = run(venv / "bin/crosswave", "run", "--gpu", "rx580", "saxpy.cu", cwd=home, env=env)

    assert "installing the toolchain" in done.stderr
    assert done.stdout == "saxpy on AMD Radeon RX 580: 1000000 of 1000000 results are right\n"
    shutil.rmtree(home)  # It holds a whole toolchain.
