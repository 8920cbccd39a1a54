"""Reads a code object with LLVM's tools alone, and says where `inspect` disagrees."""

import functools
import re
import subprocess
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.reporter import Reporter

Record = dict[str, Any]

_REGISTRATION_BYTES = 24
_FIELDS = {
    "argument_bytes": ".kernarg_segment_size",
    "wave_size": ".wavefront_size",
    "vgprs": ".vgpr_count",
    "agprs": ".agpr_count",
    "sgprs": ".sgpr_count",
    "vgpr_spills": ".vgpr_spill_count",
    "sgpr_spills": ".sgpr_spill_count",
    "lds_bytes": ".group_segment_fixed_size",
    "scratch_bytes": ".private_segment_fixed_size",
    "max_threads": ".max_flat_workgroup_size",
}


def llvm(tool: str, *words: str | Path) -> str:
    command = [ready_toolchain(Reporter()).tool(tool), *words]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def bundle_count(program: Path) -> int:
    """By the records through which the program registers its bundles with the runtime."""
    sections = llvm("llvm-readelf", "--sections", program)
    (size,) = re.findall(r" \.hipFatBinSegment +\w+ +\w+ +\w+ +(\w+)", sections)
    return int(size, 16) // _REGISTRATION_BYTES


@functools.cache
def kernel_count(code_object: Path) -> int:
    """By the symbols of the kernels' descriptors."""
    return llvm("llvm-readelf", "--dyn-symbols", code_object).count(".kd\n")


def disagreements(record: Record, path: Path) -> Iterator[str]:
    """`record` is what `inspect --json` says of the code object at `path`, of version 4 or later.

    Instructions are compared if the record has them.
    """
    text = llvm("llvm-readelf", "--file-header", "--notes", "--symbols", path)
    documents = re.findall(r"^ *(---\n.*?^\.\.\.)$", text, re.DOTALL | re.MULTILINE)
    metadata = [yaml.load(document, yaml.CBaseLoader) for document in documents]
    kernels = [kernel for document in metadata for kernel in document["amdhsa.kernels"]]
    functions = re.findall(r"^ *\d+: (\w+) +(\d+) FUNC +\w+ +\w+ +\d+ (\S+)$", text, re.MULTILINE)
    spans = {name: (int(start, 16), int(size)) for start, size, name in functions}
    pretty = re.findall(
        r"^ *\d+: (\w+) +\d+ FUNC +\w+ +\w+ +\d+ (.+)$",
        llvm("llvm-readelf", "-sC", path),
        re.MULTILINE,
    )
    demangled = {raw[2]: name for raw, (_, name) in zip(functions, pretty, strict=True)}

    theirs: Record = {
        "target": metadata[0]["amdhsa.target"].partition("--")[2],
        "code_object_version": int(re.findall(r"ABI Version: +(\d+)", text)[0]) + 2,
        "bytes": path.stat().st_size,
        "names": [kernel[".name"] for kernel in kernels],
    }
    ours = record | {"names": [kernel["name"] for kernel in record["kernels"]]}
    yield from _unequal(path.name, ours, theirs)

    opcodes = _opcodes(path, spans) if record["instructions"] else {}
    if record["instructions"]:
        yield from _unequal(path.name, record["instructions"], {"opcodes": _sum(opcodes.values())})
    by_demangled = {demangled[name]: counts for name, counts in opcodes.items()}
    for kernel, entry in zip(record["kernels"], kernels, strict=False):
        name = entry[".name"]
        theirs = {ours_key: int(entry.get(key, 0)) for ours_key, key in _FIELDS.items()}
        theirs |= {"code_bytes": spans[name][1], "demangled": demangled[name]}
        theirs["layout"] = [
            (int(a[".offset"]), int(a[".size"]), a[".value_kind"]) for a in entry.get(".args", [])
        ]
        arguments = kernel["arguments"] + kernel["hidden_arguments"]
        ours = kernel | {"layout": [(a["offset"], a["size"], a["kind"]) for a in arguments]}
        if census := kernel["instructions"]:
            ours["opcodes"] = census["opcodes"]
            theirs["opcodes"] = _sum(
                [opcodes[name], *map(by_demangled.__getitem__, census["calls"])]
            )
        yield from _unequal(name, ours, theirs)


def _opcodes(path: Path, spans: dict[str, tuple[int, int]]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = {}
    parts = re.split(r"^\w{16} <(\S+)>:$", llvm("llvm-objdump", "-dz", path), flags=re.MULTILINE)
    for name, body in zip(parts[1::2], parts[2::2], strict=True):
        if name not in spans:  # Padding, under the section's name.
            continue
        counts[name] = Counter(
            re.sub(r"_(e32|e64|e64_dpp|dpp|sdwa)$", "", half.split()[0])
            for text, address in re.findall(r"^\t(.*?)// (\w+):", body, re.MULTILINE)
            if int(address, 16) < sum(spans[name])
            for half in text.split("::")
        )
    return counts


def _sum(counts: Iterable[Counter[str]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for count in counts:
        total.update(count)
    return dict(total)


def _unequal(subject: str, ours: Record, theirs: Record) -> Iterator[str]:
    for key, value in theirs.items():
        if ours[key] != value:
            yield f"{subject}: {key} is {ours[key]!r:.300}, and LLVM says {value!r:.300}"
