"""Builds our libamdhip64, against the HIP headers in use, to export just what AMD's exports."""

import re
import tempfile
from collections import defaultdict
from pathlib import Path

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
    sources = sorted(SOURCES.glob("*.cpp"))
    units = {
        f"batch{n}": "".join(f'#include "{source.name}"\n' for source in sources[n::_BATCHES])
        for n in range(_BATCHES)
    }
    # Weak, so that only the calls which the sources do not define are left to these.
    units["unsupported"] = (
        "namespace crosswave { [[noreturn]] void unsupported(const char*); }\n"
        + "".join(
            f'extern "C" [[gnu::weak]] void {name}() {{ crosswave::unsupported("{name}"); }}\n'
            for names in versions.values()
            for name in names
        )
    )

    def compile_unit(name: str) -> Path:
        output = scratch / f"{name}.o"
        flags = ["-iquote", str(SOURCES), "-c", "-x", "c++", "-", "-o", str(output)]
        run_tool([*compile_command(toolchain), *flags], _FAILURE, stdin=units[name].encode())
        return output

    script = scratch / "versions"
    nodes = [f"{version} {{ global: {'; '.join(names)}; }};" for version, names in versions.items()]
    script.write_text("\n".join([*nodes, "crosswave { global: crosswave_*; local: *; };"]))
    link = [
        "-shared",
        "-pthread",
        "-ldl",
        f"-Wl,-soname,{soname}",
        "-Wl,-rpath,$ORIGIN",
        "-Wl,-z,nodelete",
    ]
    link += [
        "-Wl,--no-undefined",
        "-Xlinker",
        f"--version-script={script}",
        "-o",
        str(folder / soname),
    ]
    run_tool([*toolchain.linker(), *in_parallel(compile_unit, units), *link], _FAILURE)
    (folder / "libamdhip64.so").symlink_to(soname)
    for name in _COMPANIONS if toolchain.private else ():
        (folder / name).symlink_to(toolchain.root / "lib" / name)


def _exports(library: Path) -> tuple[str, dict[str, list[str]]]:
    """The library's soname, and its HIP functions by symbol version."""
    from elftools.elf.elffile import ELFFile  # Slow to import, and needed once.

    versions = defaultdict(list)
    with library.open("rb") as file:
        sections = {section["sh_type"]: section for section in ELFFile(file).iter_sections()}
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
