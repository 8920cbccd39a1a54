"""Builds our libamdhip64, against the HIP headers in use, to export just what AMD's exports."""

import re
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from crosswave.toolchain.cache import cache_root, digest, digest_files, ensure_folder
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import in_parallel, run_tool
from crosswave.toolchain.reporter import Reporter

SOURCES = Path(__file__).with_name("runtime")
FLAGS = ("-std=c++20", "-O2", "-fPIC", "-fno-semantic-interposition", "-Wall", "-Wextra")

_FAILURE = "cannot build the emulator's runtime"
# Programs built by the private toolchain need these in its versions, wherever they were built.
_COMPANIONS = ("libstdc++.so.6", "libgcc_s.so.1")
_BATCHES = 4  # Sources are compiled several at a time, as the headers cost more than they do.
_LINK_FLAGS = (
    "-shared",
    "-pthread",
    "-ldl",
    "-Wl,-rpath,$ORIGIN,-z,nodelete,--no-undefined,-Bsymbolic",
)
# Weak, so that only the calls which the sources do not define are left to these.
_STUB = 'extern "C" [[gnu::weak]] void {0}() {{ crosswave::unsupported("{0}"); }}'
_STUB_START = "namespace crosswave { [[noreturn]] void unsupported(const char*); }"


def runtime_folder(toolchain: Toolchain, reporter: Reporter) -> Path:
    """The folder to put on LD_LIBRARY_PATH."""
    key = digest(toolchain.identity, digest_files([*SOURCES.iterdir(), Path(__file__)]))

    def fill(folder: Path) -> None:
        reporter.note("building the emulator's runtime (once)")
        with tempfile.TemporaryDirectory(prefix="crosswave-") as scratch:
            _build(toolchain, Path(scratch), folder)

    return ensure_folder(cache_root() / "runtime" / key, fill)


def library_in(folder: Path) -> Path:
    return next(folder.glob("libamdhip64.so.*"))


def compile_command(toolchain: Toolchain) -> list[str]:
    return [
        *toolchain.compiler(),
        *FLAGS,
        "-D__HIP_PLATFORM_AMD__",
        "-idirafter",
        str(toolchain.include),
    ]


def _build(toolchain: Toolchain, scratch: Path, folder: Path) -> None:
    soname, versions = _exports(toolchain.hip_runtime)
    names = [name for own in versions.values() for name in own]
    # Per-thread default streams are ordered as the legacy one is, which is stricter and so valid.
    aliases = {name: name.removesuffix("_spt") for name in names if name.endswith("_spt")}
    sources = [f'#include "{source.name}"' for source in sorted(SOURCES.glob("*.cpp"))]
    units = [sources[n::_BATCHES] for n in range(_BATCHES)]
    units.append([_STUB_START, *(_STUB.format(name) for name in names if name not in aliases)])

    def compile_unit(index: int) -> str:
        output = str(scratch / f"{index}.o")
        flags = ["-iquote", str(SOURCES), "-c", "-x", "c++", "-", "-o", output]
        text = "\n".join(units[index]).encode()
        run_tool([*compile_command(toolchain), *flags], _FAILURE, stdin=text)
        return output

    script = scratch / "versions"
    nodes = [f"{version} {{ global: {'; '.join(own)}; }};" for version, own in versions.items()]
    script.write_text("\n".join([*nodes, "crosswave { global: crosswave_*; local: *; };"]))
    link = [*toolchain.linker(), *in_parallel(compile_unit, range(len(units))), *_LINK_FLAGS]
    link += [f"-Wl,--defsym={alias}={name}" for alias, name in aliases.items()]
    link += [f"-Wl,-soname,{soname}", "-Xlinker", f"--version-script={script}"]
    run_tool([*link, "-o", folder / soname], _FAILURE)
    (folder / "libamdhip64.so").symlink_to(soname)
    for name in _COMPANIONS if toolchain.private else ():
        (folder / name).symlink_to(toolchain.root / "lib" / name)


def _exports(library: Path) -> tuple[str, dict[str, list[str]]]:
    """The library's soname, and its HIP functions by symbol version."""
    from elftools.elf.elffile import ELFFile  # Slow to import, and needed once.

    versions = defaultdict(list)
    with library.open("rb") as file:
        sections: dict[str, Any] = {part["sh_type"]: part for part in ELFFile(file).iter_sections()}
        soname = next(sections["SHT_DYNAMIC"].iter_tags("DT_SONAME")).soname
        definitions = sections["SHT_GNU_verdef"].iter_versions()
        version_names = {entry["vd_ndx"]: next(names).name for entry, names in definitions}
        for index, symbol in enumerate(sections["SHT_DYNSYM"].iter_symbols()):
            version = version_names.get(sections["SHT_GNU_versym"].get_symbol(index)["ndx"])
            is_function = (
                symbol["st_info"]["type"] == "STT_FUNC" and symbol["st_shndx"] != "SHN_UNDEF"
            )
            if version and is_function and re.search("hip|amd_dbgapi", symbol.name):
                versions[version].append(symbol.name)
    return soname, versions
