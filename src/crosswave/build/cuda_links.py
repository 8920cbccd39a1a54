"""Gives one of our own links those of CUDA's libraries that it refers to, as static archives."""

import mmap
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from crosswave.binary.archive import MAGICS, read_members
from crosswave.binary.elf import MAGIC, Elf
from crosswave.binary.regions import Malformed, Region
from crosswave.build.shared_libraries import is_buildable, loaded_folder
from crosswave.cuda import names
from crosswave.cuda.level import Release
from crosswave.cuda.wrappers.archives import static_archive
from crosswave.cuda.wrappers.catalogue import CudaLibrary, cuda_libraries
from crosswave.diagnostics import CrosswaveError
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import in_parallel

CUDART_OPTION = "--cudart="

# The symbol that marks a program which cannot come to load CUDA's shared libraries.
_SELF_CONTAINED = "cw_is_self_contained"
_OPENS_OTHERS = re.compile(rb"(dlm?open|system|popen|exec[lv]p?e?|posix_spawnp?)\0")
_PLAIN_LIBRARY = re.compile(r"lib(c|m|dl|rt|pthread|stdc\+\+|g?omp)\.so.*")
_TAIL_BYTES = 16 << 20
_SYMBOL_NAMES = (".strtab", ".dynstr")


def cuda_operands(
    flags: Sequence[str], files: Sequence[Path], release: Release, toolchain: Toolchain
) -> list[str]:
    """`files` are the link's objects and libraries, and `flags` the rest of its words."""
    strings = b"\0".join(table for path in files for table in _string_tables(path))
    named = {name for flag in flags for name in re.findall(r"(?:^|,)-l([\w-]+)", flag)}
    wanted = [
        library
        for library in cuda_libraries(release).values()
        if named.intersection(library.link_names) or re.search(library.symbols.encode(), strings)
    ]
    wanted = [library for library in wanted if _can_have(library, strings, toolchain)]
    runtime = _runtime_kind(flags, named)
    wanted = [library for library in wanted if library.name != "cudart" or runtime == "static"]
    archives = in_parallel(lambda library: static_archive(library, toolchain), wanted)
    operands = [*map(str, archives), *(f"-l{name}" for each in wanted for name in each.needs)]
    if runtime == "shared":
        operands.append(str(loaded_folder(toolchain, release) / "libcudart.so"))
    if b"cudaGetDriverEntryPoint" in strings:  # Its reference is weak.
        operands.append("-Wl,--undefined=cuGetProcAddress_v2")
    if archives and not any("--no-gc-sections" in flag for flag in flags):
        # By default lld would also drop a section that only its __start_ symbol leads to.
        operands.append("-Wl,--gc-sections" + ",-z,nostart-stop-gc" * (not toolchain.host))
    if "-shared" in flags:
        operands += [f"-Wl,--exclude-libs={archive.name}" for archive in archives]
    elif runtime != "shared" and not _OPENS_OTHERS.search(strings) and not _has_shared(files):
        operands.append(f"-Wl,--defsym={_SELF_CONTAINED}=1")
    return [*operands, "-lamdhip64"]


def is_self_contained(program: Path) -> bool:
    """The table of symbols is near the end."""
    with (
        suppress(OSError, ValueError),
        program.open("rb") as file,
        mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content,
    ):
        return (
            content.rfind(f"{_SELF_CONTAINED}\0".encode(), max(0, len(content) - _TAIL_BYTES)) >= 0
        )
    return False


def _can_have(library: CudaLibrary, strings: bytes, toolchain: Toolchain) -> bool:
    """Raises if it cannot, and the link calls one of its functions."""
    if is_buildable(library, toolchain):
        return True
    symbols = set(strings.decode(errors="replace").split("\0"))
    for row in (row for table in library.tables for row in names.rows(table)):
        if row.name in symbols:
            raise CrosswaveError(
                f"{row.name} needs AMD's {' and '.join(library.needs)}, which this ROCm lacks",
                hint=f"install the development packages for them in {toolchain.hip_root}",
            )
    return False


def _runtime_kind(flags: Sequence[str], named: set[str]) -> str:
    """After `-cudart none`, the link has only a runtime that it names."""
    given = [flag.removeprefix(CUDART_OPTION) for flag in flags if flag.startswith(CUDART_OPTION)]
    kind = given[-1] if given else "static"
    if kind == "none" and "cudart_static" not in named:
        return "shared" if "cudart" in named else "none"
    return "shared" if kind == "shared" else "static"


def _has_shared(files: Sequence[Path]) -> bool:
    shared = (p for p in files if ".so" in p.suffixes and not _PLAIN_LIBRARY.fullmatch(p.name))
    return any(Region.of_file(path).head(len(MAGIC)) == MAGIC for path in shared)


def _string_tables(path: Path) -> Iterator[bytes]:
    """The linker will say what is wrong with a damaged file."""
    if _PLAIN_LIBRARY.fullmatch(path.name):
        return
    with suppress(Malformed):
        file = Region.of_file(path)
        is_archive = file.head(len(MAGICS[0])) in MAGICS
        for member in (m for _, m in read_members(file, path.parent)) if is_archive else [file]:
            if member.head(len(MAGIC)) == MAGIC:
                elf = Elf(member)
                tables = filter(None, map(elf.section, _SYMBOL_NAMES))
                yield from (elf.content(table).whole("the names") for table in tables)
