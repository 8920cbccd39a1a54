"""A folder shaped like a CUDA install, with one shaped like ROCm in it, for build systems.

Build systems remember its path, so that stays the same through upgrades. The headers and
libraries behind its symbolic links change.
"""

import json
import shlex
import shutil
import sys
from pathlib import Path

from crosswave.build.libraries import maths_targets
from crosswave.build.options import NATIVE_WARP_MACRO, Warp
from crosswave.build.shared_libraries import shared_folder
from crosswave.cuda import cccl
from crosswave.cuda.headers import include_folder
from crosswave.cuda.level import DEFAULT_RELEASE, Release
from crosswave.toolchain.cache import cache_root, digest, ensure_folder, replacing
from crosswave.toolchain.cache_manifests import BOOKKEEPING
from crosswave.toolchain.layout import TOOLKIT_MARKER, Toolchain
from crosswave.toolchain.locate import make_whole
from crosswave.toolchain.maths_libraries import RCCL, declared_names, rccl_headers
from crosswave.toolchain.reporter import Reporter

ROCM_FOLDER = "rocm"

# -P keeps a file of the project's from standing in for a module.
_PYTHON = (sys.executable, "-P")
_PACKAGES = Path(__file__).with_name("cmake")
_LIBRARY_PACKAGE = Path(__file__).with_name("tables") / "library-config.cmake"
_WRAPPED_FOR_CLANG = (
    "cub/config.cuh",
    "cuda/__barrier/barrier_block_scope.h",
    "cuda/std/__cccl/compiler.h",
)
_AMD_FOLDERS = ("hip", "hipcub", "rocprim", "thrust", "hipblas-common", "rocrand")


def toolkit_folder(toolchain: Toolchain, warp: Warp, release: Release) -> Path:
    make_whole(toolchain, Reporter())  # The build system's own compiler will read its headers.
    name = digest(sys.executable, warp, *[release] * (release != DEFAULT_RELEASE))[:12]
    folder = ensure_folder(
        cache_root() / "toolkit" / name, lambda draft: _fill(draft, warp, release)
    )
    libraries = shared_folder(toolchain, release)
    links = {
        "include": _include_folder(toolchain, warp, release),
        "lib64": libraries,
        "lib": libraries,
    }
    links |= {"extras": libraries.with_name("extras"), "nvvm/lib64": libraries}
    links["nvvm/include"] = links["include"]
    links["nvvm/libdevice/libdevice.10.bc"] = libraries.with_name("libdevice.ll")
    links[ROCM_FOLDER] = _rocm_folder(
        folder, _include_folder(toolchain, warp, release, is_hip=True), toolchain
    )
    for name, target in links.items():
        if (folder / name).resolve() != target.resolve():
            with replacing(folder / name) as draft:
                draft.symlink_to(target)
    return folder


def _fill(folder: Path, warp: Warp, release: Release) -> None:
    (folder / "nvvm/libdevice").mkdir(parents=True)
    (folder / "bin").mkdir()
    for name in ("nvcc", "hipcc"):
        flags = ["--warp", warp] if warp == Warp.NATIVE else []
        flags += ["--cuda-version", release] if release != DEFAULT_RELEASE else []
        command = [*_PYTHON, "-m", f"crosswave.cli.{name}", *flags]
        _write_script(folder / "bin" / name, f'exec {shlex.join(command)} "$@"')
    versions = {"cuda": {"name": "Crosswave", "version": release.version}}
    (folder / "version.json").write_text(json.dumps(versions, indent=2) + "\n")


def _write_script(path: Path, *lines: str) -> None:
    path.write_text("\n".join(["#!/bin/sh", *lines, ""]))
    path.chmod(0o755)


def _rocm_folder(toolkit: Path, headers: Path, toolchain: Toolchain) -> Path:
    """What CMake's HIP language, find_package(hip) and ported Makefiles look for.

    Its bin is not put on PATH, where it would hide the machine's own clang++.
    """
    root, hipcc = toolkit / ROCM_FOLDER, toolkit / "bin/hipcc"
    version = "{}.{}.0".format(*toolchain.hip_version)
    packages = {path.name: path.read_text() for path in sorted(_PACKAGES.iterdir())}
    targets, template = maths_targets(toolchain), _LIBRARY_PACKAGE.read_text()
    for name, target in targets.items():
        packages[f"{name}-config.cmake"] = template.replace("@NAME@", name).replace(
            "@TARGET@", target
        )

    def fill(folder: Path) -> None:
        for name, text in packages.items():
            package = folder / "lib/cmake" / name.partition("-config")[0]
            package.mkdir(parents=True, exist_ok=True)
            filled = text.replace("@VERSION@", version)
            (package / name).write_text(filled.replace("@LIBRARIES@", str(toolkit / "lib64")))
        (folder / "include").symlink_to(headers)
        for name in ("amdhip64", *targets):
            (folder / f"lib/lib{name}.so").symlink_to(toolkit / f"lib64/lib{name}.so")
        (folder / "bin").mkdir()
        (folder / "bin/hipcc").symlink_to(hipcc)
        # CMake refuses a compiler named hipcc, and asks clang where ROCm is. Its probes ask for
        # the host's side alone, and do as well with both.
        found = shlex.quote(f"Found HIP installation: {root}, version {version}")
        _write_script(
            folder / "bin/clang++",
            f'[ "$*" = "-v -print-targets" ] && echo {found} >&2 && exit',
            "for word; do",
            "  shift",
            '  case $word in --*-host-only) ;; *) set -- "$@" "$word" ;; esac',
            "done",
            f'exec {shlex.quote(str(hipcc))} "$@"',
        )
        command = [*_PYTHON, "-m", "crosswave.cli.agents"]
        _write_script(folder / "bin/rocm_agent_enumerator", f"exec {shlex.join(command)}")

    key = digest(
        str(toolkit), str(headers), version, *packages.values(), Path(__file__).read_bytes()
    )
    return ensure_folder(toolkit.parent / key, fill)


def _include_folder(
    toolchain: Toolchain, warp: Warp, release: Release, *, is_hip: bool = False
) -> Path:
    """Our headers, CCCL and AMD's in one folder, as gcc is given only one. HIP has no CCCL."""
    ours, folders = include_folder(release), [*_AMD_FOLDERS, *declared_names(toolchain)]
    prologue = "#pragma GCC system_header\n"
    if warp == Warp.NATIVE:
        prologue += f"#ifndef {NATIVE_WARP_MACRO}\n#define {NATIVE_WARP_MACRO} 1\n#endif\n"

    def copy(source: str, destination: str) -> None:
        Path(destination).write_bytes(f"{prologue}#line 1\n".encode() + Path(source).read_bytes())

    def fill(folder: Path) -> None:
        unwanted = shutil.ignore_patterns(*BOOKKEEPING)
        shutil.copytree(ours, folder, ignore=unwanted, dirs_exist_ok=True, copy_function=copy)
        for name in _WRAPPED_FOR_CLANG:
            (folder / name).unlink()
        for library in [] if is_hip else cccl.include_folder(release).iterdir():
            _link_missing(library, folder / library.name)
        for name in folders:
            if not (folder / name).is_symlink():
                _link_missing(toolchain.include / name, folder / name)
        _link_missing(rccl_headers(toolchain) / RCCL, folder / RCCL)
        (folder / TOOLKIT_MARKER).touch()
        if release >= Release.CUDA_13 and not is_hip:  # Builds name this folder, where CCCL moved.
            (folder / "cccl").mkdir()
            for name in ("cub", "cuda", "nv", "thrust", "crosswave", TOOLKIT_MARKER):
                (folder / "cccl" / name).symlink_to(f"../{name}")

    key = digest(
        ours.name,
        toolchain.identity,
        prologue,
        str(is_hip or cccl.include_folder(release)),
        *folders,
        str(rccl_headers(toolchain)),
        Path(__file__).read_bytes(),
    )
    return ensure_folder(cache_root() / "include" / key, fill)


def _link_missing(theirs: Path, ours: Path) -> None:
    if theirs.is_dir() and ours.is_dir():
        for entry in theirs.iterdir():
            _link_missing(entry, ours / entry.name)
    elif theirs.exists() and not ours.exists():
        ours.symlink_to(theirs)
