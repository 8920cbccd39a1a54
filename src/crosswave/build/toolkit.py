"""A folder shaped like a CUDA install, for build systems that look for one.

Build systems remember its path, so that stays the same through upgrades. The headers and
libraries behind its symbolic links change.
"""

import json
import re
import shlex
import shutil
import sys
from functools import cache
from pathlib import Path

from crosswave.build.cuda_headers import cuda_include_folder
from crosswave.build.flags import TOOLKIT_MARKER
from crosswave.build.libraries import library_folder
from crosswave.build.options import NATIVE_WARP_MACRO, Warp
from crosswave.toolchain.cache import cache_root, digest, ensure_folder, replacing
from crosswave.toolchain.layout import Toolchain

_LEVEL = Path(__file__).parent.parent / "include/crosswave/level.h"
_AMD_FOLDERS = ("hip", "hipcub", "rocprim", "thrust")


@cache
def _level(name: str) -> str:
    numbers: dict[str, str] = dict(re.findall(r"#define CW_(\w+) (\d+)", _LEVEL.read_text()))
    return numbers[name]


def cuda_version() -> str:
    """Such as 11.8.89."""
    return ".".join(_level(f"CUDACC_VER_{part}") for part in ("MAJOR", "MINOR", "BUILD"))


def compute_capability() -> str:
    """Such as 80."""
    return _level("CAPABILITY_MAJOR") + _level("CAPABILITY_MINOR")


def toolkit_folder(toolchain: Toolchain, warp: Warp = Warp.CUDA) -> Path:
    name = digest(sys.executable, warp)[:12]
    folder = ensure_folder(cache_root() / "toolkit" / name, lambda draft: _fill(draft, warp))
    libraries = library_folder(toolchain)
    links = {"include": _include_folder(toolchain, warp), "lib64": libraries, "lib": libraries}
    for name, target in links.items():
        if (folder / name).resolve() != target.resolve():
            with replacing(folder / name) as draft:
                draft.symlink_to(target)
    return folder


def _fill(folder: Path, warp: Warp) -> None:
    (folder / "nvvm/libdevice").mkdir(parents=True)
    (folder / "bin").mkdir()
    for name in ("nvcc", "hipcc"):
        # -P keeps a file of the project's from standing in for a module.
        command = [sys.executable, "-P", "-m", f"crosswave.cli.{name}"]
        command += ["--warp", warp] if warp == Warp.NATIVE else []
        (folder / "bin" / name).write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        (folder / "bin" / name).chmod(0o755)
    versions = {"cuda": {"name": "Crosswave", "version": cuda_version()}}
    (folder / "version.json").write_text(json.dumps(versions, indent=2) + "\n")


def _include_folder(toolchain: Toolchain, warp: Warp) -> Path:
    """Our headers and AMD's in one folder, as gcc is given only one."""
    ours = cuda_include_folder()
    prologue = "#pragma GCC system_header\n"
    if warp == Warp.NATIVE:
        prologue += f"#ifndef {NATIVE_WARP_MACRO}\n#define {NATIVE_WARP_MACRO} 1\n#endif\n"

    def copy(source: str, destination: str) -> None:
        Path(destination).write_bytes(f"{prologue}#line 1\n".encode() + Path(source).read_bytes())

    def fill(folder: Path) -> None:
        shutil.copytree(ours, folder, dirs_exist_ok=True, copy_function=copy)
        for name in _AMD_FOLDERS:
            _link_missing(toolchain.include / name, folder / name)
        (folder / TOOLKIT_MARKER).touch()

    key = digest(ours.name, toolchain.identity, prologue, Path(__file__).read_bytes())
    return ensure_folder(cache_root() / "include" / key, fill)


def _link_missing(theirs: Path, ours: Path) -> None:
    if theirs.is_dir() and ours.is_dir():
        for entry in theirs.iterdir():
            _link_missing(entry, ours / entry.name)
    elif theirs.exists() and not ours.exists():
        ours.symlink_to(theirs)
