"""All of CUDA's libraries, shared and static, for links and programs that are not ours."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from crosswave.build.blockers import for_header
from crosswave.build.libraries import NO_MEMBERS, companion_archive, library_folder
from crosswave.build.loader import write_loader
from crosswave.cuda.level import Release
from crosswave.cuda.wrappers.archives import archive_key, archive_name, static_archive
from crosswave.cuda.wrappers.catalogue import SHARED_HEADERS, SOURCES, CudaLibrary, cuda_libraries
from crosswave.toolchain.cache import cache_root, digest, digest_files, ensure_folder, replacing
from crosswave.toolchain.exports import hip_exports
from crosswave.toolchain.files import scratch_folder
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.maths_libraries import declared_names, maths_libraries
from crosswave.toolchain.process import in_parallel, run_tool

_HIP = "amdhip64"
_STUBS = ("cuda", "nvidia-ml", "nvrtc")  # Makefiles look for these in lib64/stubs.
# Every CUDA toolkit has these, so projects name CMake's targets for them without asking, and a
# missing one would stop the whole project. They are empty here: what uses one fails at its header.
_ABSENT = (
    *("nppc", "nppial", "nppicc", "nppidei", "nppif", "nppig", "nppim", "nppist", "nppisu"),
    *("nppitc", "npps", "nvjpeg", "cufftw", "cufile", "cufile_rdma", "cuFile", "cuFile_rdma"),
    *("nvfatbin", "cupti", "nvperf_host", "nvperf_target", "pcsamplingutil"),
)
# A library stays loaded, as HIP may hold the addresses of its callbacks.
_LINKER_FLAGS = "-Wl,-z,nodelete,--no-undefined,--gc-sections,-Bsymbolic,-rpath,$ORIGIN"


def shared_folder(toolchain: Toolchain, release: Release) -> Path:
    """The toolkit's lib64."""
    return _root(toolchain, release) / "lib64"


def loaded_folder(toolchain: Toolchain, release: Release) -> Path:
    """CUDA's shared libraries alone, for LD_LIBRARY_PATH."""
    return _root(toolchain, release) / "loaded"


def is_buildable(library: CudaLibrary, toolchain: Toolchain) -> bool:
    """An installed ROCm may lack some of AMD's maths libraries."""
    return not library.needs or set(library.needs) <= set(declared_names(toolchain))


def _root(toolchain: Toolchain, release: Release) -> Path:
    """Reading every source would slow each `exec`, so a link remembers what they came to."""
    base = library_folder(toolchain)
    libraries = [each for each in cuda_libraries(release).values() if is_buildable(each, toolchain)]
    stamps = [*_stamps(SOURCES.parent), *_stamps(SHARED_HEADERS), digest_files([Path(__file__)])]
    link = cache_root() / "libraries" / f"{digest(str(base), release, *stamps)}.link"
    try:
        name = link.readlink().name
    except OSError:
        name = digest(str(base), release, Path(__file__).read_bytes(), *map(archive_key, libraries))
        with suppress(OSError), replacing(link) as draft:
            draft.symlink_to(name)
    root = link.with_name(name)
    return ensure_folder(root, lambda draft: _fill(draft, root, libraries, toolchain))


def _stamps(folder: Path | str) -> Iterator[str]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir():
                yield f"{entry.path} {entry.stat().st_size} {entry.stat().st_ctime_ns}"
            elif entry.name not in ("__pycache__", "include"):
                yield from _stamps(entry.path)


def _fill(draft: Path, root: Path, libraries: list[CudaLibrary], toolchain: Toolchain) -> None:
    shutil.copytree(library_folder(toolchain), draft / "lib64", symlinks=True)
    # gcc looks in ../lib or ../lib64 from a folder of LIBRARY_PATH before it looks in its own.
    (draft / "lib").symlink_to("lib64")
    for name in ("lib64/stubs", "loaded", "static"):
        (draft / name).mkdir()
    _write_absent_libraries(draft)
    # Users of libNVVM read this file, and add it to their programs.
    (draft / "libdevice.ll").write_text("; Crosswave links libdevice's functions by itself.\n")
    companion = companion_archive(toolchain)
    soname, versions = hip_exports(toolchain.hip_runtime)
    amds = {_HIP: (soname, [name for names in versions.values() for name in names])}
    # Hidden, or a program and its shared libraries would each take the other's jumps for HIP's.
    loader = Path("static/loader.a")
    write_loader(draft / loader, toolchain.hip_runtime, *amds[_HIP], toolchain, is_hidden=True)
    amds |= {each.name: (each.soname, each.routines) for each in maths_libraries(toolchain)}

    def add(library: CudaLibrary) -> None:
        archive = Path("static", archive_name(library))
        shutil.copyfile(static_archive(library, toolchain), draft / archive)
        parts = [root / archive, root / loader, companion]
        parts += [root / f"lib64/lib{name}.so" for name in library.needs]
        script = "GROUP({} -ldl -lpthread -lm)\n".format(" ".join(f'"{part}"' for part in parts))
        for name in library.link_names[1:]:
            (draft / f"lib64/lib{name}.a").write_text(script)
        loaders = [scratch / f"{name}.a" for name in (_HIP, *library.needs)]
        _link(library, draft / archive, [*loaders, companion], draft / "loaded", toolchain)
        _name(library, draft)

    with scratch_folder() as scratch:
        # Not as dependencies: GNU ld would want to find those, and so would a program that
        # never calls them.
        for name, (soname, names) in amds.items():
            file = toolchain.hip_runtime.with_name(f"lib{name}.so")
            write_loader(scratch / f"{name}.a", file, soname, names, toolchain, is_eager=False)
        in_parallel(add, libraries)


def _write_absent_libraries(draft: Path) -> None:
    for name in (name + ending for name in _ABSENT for ending in ("", "_static")):
        (draft / f"lib64/lib{name}.a").write_text(NO_MEMBERS)
    # CMake looks for this header before the library.
    (header := draft / "extras/CUPTI/include/cupti.h").parent.mkdir(parents=True)
    blocker = for_header(header.name)
    assert blocker
    header.write_text(f'#pragma GCC error "{blocker.what}: {blocker.hint}"\n')


def _link(
    library: CudaLibrary, archive: Path, others: list[Path], folder: Path, toolchain: Toolchain
) -> None:
    command = [*toolchain.compiler("clang"), f"--ld-path={toolchain.tool('ld.lld')}"]
    command += ["-shared", "-ldl", "-pthread", _LINKER_FLAGS]
    command += ["-Wl,--whole-archive", str(archive), "-Wl,--no-whole-archive", *map(str, others)]
    command += ["-lm"] * bool(library.loops())
    command += [f"-Wl,--exclude-libs={other.name}" for other in others]
    command += [f"-Wl,-soname,{library.soname}", "-o", str(folder / library.soname)]
    with scratch_folder() as scratch:
        if library.version:
            (scratch / "versions").write_text(f"{library.version} {{ global: *; }};")
            command += ["-Xlinker", f"--version-script={scratch / 'versions'}"]
        run_tool(command, f"cannot link {library.soname}")


def _name(library: CudaLibrary, draft: Path) -> None:
    plain = f"lib{library.name}.so"
    (draft / "loaded" / plain).symlink_to(library.soname)
    for name in (plain, library.soname):
        (draft / "lib64" / name).symlink_to(f"../loaded/{library.soname}")
    if library.name in _STUBS:
        (draft / "lib64/stubs" / plain).symlink_to(f"../{library.soname}")
