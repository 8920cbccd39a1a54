"""AMD's maths libraries and RCCL on the emulator.

A program links a front, in which each routine is only a jump. At the first call the runtime loads
that library's adapter, and if need be has it built here, on a CPU library that is fetched then.
"""

from pathlib import Path

from crosswave.diagnostics import CrosswaveError
from crosswave.emulator.units import compile_unit
from crosswave.gpus.tables import read_table, split_cell
from crosswave.toolchain.cache import cache_root, digest, digest_files, ensure_folder
from crosswave.toolchain.files import scratch_folder
from crosswave.toolchain.install import install
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.maths_libraries import (
    RCCL_HEADER,
    STAND_INS,
    MathsLibrary,
    maths_libraries,
    rccl,
)
from crosswave.toolchain.precompiled import precompiled_flags
from crosswave.toolchain.process import in_parallel, run_tool
from crosswave.toolchain.reporter import Reporter

SOURCES = Path(__file__).with_name("adapters")
FILE_NAME, WARNINGS = "adapter.so", "warnings"

_HIP, _DEVICE = map(SOURCES.with_name, ("hip", "device"))
_ENGINE = "engine"  # A link to the CPU library that an adapter loads, for the runtime to check.
_FLAGS = ("-std=c++20", "-Wall", "-Wextra", "-fPIC", "-fvisibility=hidden")
_LINK_FLAGS = ("-shared", "-pthread", "-Wl,--no-undefined")
# By column of adapters.tsv. The loops come first, so that theirs are the inline functions kept.
_UNITS = {"loops": "-O2", "calls": "-O0"}
# The fields after each jump are those of Routine, in hip/adapters.cpp.
_JUMP = """\
.macro routine name, library
  .text; .globl \\name; .type \\name, @function
  \\name: lea 1f(%rip), %r11; jmp *(%r11)
  .section .rodata; 2: .asciz "\\name"; 3: .asciz "\\library"
  .data; 1: .quad crosswave_first_call, 2b, 3b
.endm
.section .note.GNU-stack, "", @progbits
"""


def write_fronts(toolchain: Toolchain, runtime: Path) -> None:
    """RCCL's is apart, or a program that loads hipBLAS would get it in the place of libnccl."""
    _write_front("libcrosswave-maths.so", maths_libraries(toolchain), toolchain, runtime)
    _write_front("libcrosswave-rccl.so", [rccl(toolchain)], toolchain, runtime)


def _write_front(
    front: str, libraries: list[MathsLibrary], toolchain: Toolchain, runtime: Path
) -> None:
    """One file beside the runtime library, under the soname of each library."""
    jumps = [f"routine {name}, {each.name}" for each in libraries for name in each.routines]
    flags = ["-shared", "-nostdlib", "-Wl,-rpath,$ORIGIN", "-o", str(runtime.with_name(front))]
    command = [*toolchain.linker(), str(runtime), *flags, "-x", "assembler", "-"]
    run_tool(command, "cannot make the maths libraries", stdin="\n".join([_JUMP, *jumps]).encode())
    for library in libraries:
        for name in (library.soname, f"lib{library.name}.so"):
            runtime.with_name(name).symlink_to(front)


def adapter_prefix(toolchain: Toolchain) -> str:
    """With a library's name after it, the folder of that library's adapter."""
    sources = [path for path in SOURCES.rglob("*") if path.is_file()]
    shared = [
        _HIP / "adapters.h",
        _DEVICE / "support.h",
        STAND_INS / RCCL_HEADER,
        Path(__file__),
    ]
    key = digest(toolchain.identity, digest_files([*sources, *shared]))
    return str(cache_root() / "runtime" / f"{key}-")


def build_adapter(name: str, folder: Path, toolchain: Toolchain, runtime: Path) -> Path:
    """Returns the library's file. `runtime` is the runtime library."""
    rows = {row["name"]: row for row in read_table(SOURCES / "adapters.tsv")}
    if name not in rows:
        raise CrosswaveError(f"the emulator has no {name}", hint="run the program on a real GPU")

    def fill(draft: Path) -> None:
        with scratch_folder() as scratch:
            _build(rows[name], toolchain, runtime, scratch, draft)

    if (ensure_folder(folder, fill) / _ENGINE).is_symlink():
        engine_folder(rows[name]["engine"])
    return folder / FILE_NAME


def engine_folder(engine: str) -> Path:
    return install(SOURCES / f"{engine}.toml", cache_root() / "engines", engine, Reporter())


def _build(
    row: dict[str, str], toolchain: Toolchain, runtime: Path, scratch: Path, folder: Path
) -> None:
    failure = f"cannot build the emulator's {row['name']}"
    command = [*toolchain.compiler(), *_FLAGS, "-D__HIP_PLATFORM_AMD__"]
    command += ["-idirafter", str(toolchain.include)]
    folders = [*(f"-iquote{each}" for each in (SOURCES, _HIP, _DEVICE)), "-I", str(STAND_INS)]
    link = [*toolchain.linker(), *_LINK_FLAGS, str(runtime), "-o", str(folder / FILE_NAME)]
    if engine := row["engine"]:
        root = engine_folder(engine)
        folders += ["-isystem", str(root / "include"), "-I", str(root)]
        if libraries := list(root.glob(f"lib/lib{engine}.so.?")):
            link += [*map(str, libraries), "-Xlinker", f"-rpath={root}/lib"]
            (folder / _ENGINE).symlink_to(root)

    def make_object(column: str) -> str:
        sources = (p for pattern in split_cell(row[column]) for p in sorted(SOURCES.glob(pattern)))
        start = [*command, _UNITS[column]]
        flags = precompiled_flags([*start, "-x", "c++"], SOURCES / "standard.h", [], [])
        flags += ["-c", "-o", str(scratch / f"{column}.o")]
        return compile_unit([*start, *folders, *flags], SOURCES, sources, failure)

    (folder / WARNINGS).write_text("".join(in_parallel(make_object, _UNITS)))
    run_tool([*link, *(scratch / f"{column}.o" for column in _UNITS)], failure)
