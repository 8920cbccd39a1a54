"""Builds a library's static archive, into the cache."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from crosswave.binary.elf import Elf
from crosswave.binary.regions import Region
from crosswave.cuda.headers import include_folder
from crosswave.cuda.level import DEFAULT_RELEASE
from crosswave.cuda.wrappers.catalogue import SHARED_HEADERS, SOURCES, CudaLibrary
from crosswave.cuda.wrappers.releases import set_release
from crosswave.diagnostics import CrosswaveError
from crosswave.toolchain.cache import cache_root, digest, digest_files, ensure_folder
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import run_tool

WARNINGS, REFUSED = "warnings.txt", "refused.txt"

# The code only passes arguments on, so optimising it would cost seconds and save nanoseconds.
_FLAGS = ("-O0", "-fPIC", "-fvisibility=hidden", "-ffunction-sections", "-fdata-sections")
_WARNINGS = ("-Wall", "-Wextra", "-Wno-deprecated-declarations", "-Wno-unused-function")
# Nothing here may need the C++ library, as C programs link it too.
_CXX = ("-std=c++17", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics", "-x", "c++")


def archive_name(library: CudaLibrary) -> str:
    return f"libcrosswave-{library.name}.a"


def static_archive(library: CudaLibrary, toolchain: Toolchain) -> Path:
    """Beside it are the generated source, the compiler's warnings, and the refused functions."""
    name = archive_name(library)

    def fill(draft: Path) -> None:
        if library.release == DEFAULT_RELEASE:
            _build(library, toolchain, draft)
        else:
            compiled = static_archive(replace(library, release=DEFAULT_RELEASE), toolchain)
            shutil.copyfile(compiled, draft / name)
        set_release(draft / name, library, toolchain)

    key = digest(toolchain.identity, archive_key(library), library.release)
    return ensure_folder(cache_root() / "libraries" / f"{key}-{library.name}", fill) / name


@cache
def archive_key(library: CudaLibrary) -> str:
    return digest_files(library.inputs())


def _build(library: CudaLibrary, toolchain: Toolchain, folder: Path) -> None:
    from crosswave.cuda.wrappers.source import Source  # Slow to import.
    from crosswave.cuda.wrappers.unit import NAMESPACE, Unit

    failure = f"cannot build lib{library.name}"
    command = [*toolchain.compiler("clang"), *_FLAGS, *_WARNINGS, f"-I{SHARED_HEADERS}"]
    command += ["-idirafter", str(toolchain.include), f"-ffile-prefix-map={SOURCES.parents[1]}=."]
    command.append(f'-DCW_LIBRARY_KEY="{archive_key(library)}"')

    def run(words: list[str], lines: list[str]) -> tuple[str, str]:
        done = run_tool(
            [*command, *words], failure, stdin=os.fsencode("\n".join(lines)), cwd=folder
        )
        return done.text, done.log

    hip_side, by_hand = _includes(library.headers()), _includes(library.hand_written())
    unit = Unit(run([*_CXX, "-E", "-dD", "-"], [*hip_side, *by_hand])[0])
    source = Source(library, unit, _defined_in(toolchain.hip_runtime))
    parts = {"declarations.h": source.declarations(), "conversions.h": source.conversions}
    for name, lines in (parts | {"functions.h": source.functions}).items():
        (folder / name).write_text("\n".join([f"namespace {NAMESPACE} {{", *lines, "}", ""]))
    # Each library gets a namespace of its own, as a program links several.
    lines = [*hip_side, f"#define {NAMESPACE} cw_{library.name.replace('-', '_')}"]
    lines += _includes([SOURCES / "vectors.h", "declarations.h", SOURCES / "wrappers.h"])
    lines += [*_includes(["conversions.h"]), *by_hand, *_includes(["functions.h"])]
    objects = [folder / "library.o", folder / "process.o"]
    log = run([*_CXX, "-c", "-o", str(objects[0]), "-"], lines)[1]
    log += run(["-c", "-o", str(objects[1]), str(SOURCES / "process.c")], [])[1]
    if loops := library.loops():
        objects.append(folder / "loops.o")
        words = ["-O2", f"-I{include_folder()}", *_CXX, "-c", "-o", str(objects[-1]), "-"]
        log += run(words, _includes(loops))[1]
    if missing := sorted(set(source.exports) - _defined_in(objects[0])):
        raise CrosswaveError(f"{failure}: {missing[0]} is defined with other types than in its row")
    run_tool([toolchain.tool("llvm-ar"), "rcs", folder / archive_name(library), *objects], failure)
    for path in objects:
        path.unlink()
    (folder / WARNINGS).write_text(log)
    (folder / REFUSED).write_text("".join(f"{n}: {why}\n" for n, why in source.refused.items()))


def _includes(paths: Iterable[Path | str]) -> list[str]:
    return [f'#include "{path}"' for path in paths]


def _defined_in(file: Path) -> set[str]:
    return {symbol.name for symbol in Elf(Region.of_file(file)).symbols if symbol.section}
