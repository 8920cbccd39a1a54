"""The flags of hipify-perl and hipify-clang. Both take each with one dash or with two."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from crosswave.diagnostics import CrosswaveError, Place

_SWITCHES = {
    "inplace": "change each file where it is, and keep the original as FILE.prehip",
    "no-backup": "with -inplace, keep no original",
    "no-output": "write no source",
    "examine": "the same as -no-output -print-stats",
    "print-stats": "count the changes, on standard error",
    "print-stats-csv": "count them in FILE.csv, or for several files in sum_stat.csv",
    "quiet-warnings": "do not warn of what needs a person",
    "hip-kernel-execution-syntax": "write launches with hipLaunchKernelGGL",
    "roc": "the names stay those of hipBLAS and its kin, and a warning says so",
    "version": "print the HIP release that the names follow",
}
_LISTS = {
    "whitelist": ("NAME,...", "do not warn of these names"),
    "exclude-dirs": ("DIR,...", "skip the files under these folders"),
    "exclude-files": ("FILE,...", "skip these files"),
}
# What these ask for is always done.
_ALWAYS = ("experimental", "miopen", "cuda-kernel-execution-syntax")
# These steer hipify-clang's compiler. No compiler runs here, and every #if branch is ported.
_CLANG_SWITCHES = """amap default-preprocessor skip-excluded-preprocessor-conditional-blocks
    save-temps v no-undocumented-features no-warnings-on-undocumented-features use-hip-data-types"""
_CLANG_VALUES = """cuda-path cuda-gpu-arch temp-dir clang-resource-directory extra-arg
    extra-arg-before D"""


def parse(words: Sequence[str], description: str | None) -> argparse.Namespace:
    """`as_clang` tells whether the command line is one that only hipify-clang would take."""
    parser = _parser(description)
    split = words.index("--") if "--" in words else len(words)
    options = parser.parse_intermixed_args(words[:split])
    rest = words[split + 1 :]
    if options.database:
        options.files = options.files or _database_files(options.database)
    if options.files:
        options.I += [Path(word[2:]) for word in rest if word.startswith("-I")]
        options.as_clang |= split < len(words) or bool(options.I or options.database)
    else:
        options.files = list(rest)  # For hipify-perl, -- only ends the flags.
    if options.examine:
        options.no_output = options.print_stats = True
    if not words:
        parser.error("name the files to port")
    if options.inplace and (options.o or options.o_dir):
        parser.error("-inplace cannot go with -o or -o-dir")
    if options.o and len(options.files) > 1:
        parser.error("-o takes the result of one file; for several, use -o-dir or -inplace")
    return options


def _parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="crosswave-hipify",
        usage="crosswave-hipify [flags] FILE... [-- clang's flags]",
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        add_help=False,
    )

    def add(name: str, **settings: Any) -> None:  # noqa: ANN401
        parser.add_argument(f"-{name}", f"--{name}", **settings)

    parser.add_argument("files", nargs="*", metavar="FILE", help="a source or a header")
    parser.add_argument("-h", "-help", "--help", action="help", help="show this text")
    add("o", metavar="FILE", help="write the result there")
    add("o-dir", metavar="DIR", type=Path, help="write each result to DIR/FILE.hip")
    for name, text in _SWITCHES.items():
        add(name, action="store_true", help=text)
    add("o-stats", metavar="FILE", help="count the changes in this CSV file")
    for name, (metavar, text) in _LISTS.items():
        add(name, metavar=metavar, help=text, action="extend", default=[], type=_items)
    add("I", metavar="DIR", action="append", default=[], type=Path, help="has headers of yours")
    add(
        "p",
        metavar="DIR",
        dest="database",
        type=Path,
        help="port DIR/compile_commands.json's files",
    )

    hidden: dict[str, Any] = {"help": argparse.SUPPRESS}
    add("versions", dest="version", action="store_true", **hidden)
    for name in _ALWAYS:
        add(name, action="store_true", **hidden)
    for name in _CLANG_SWITCHES.split():
        add(name, dest="as_clang", action="store_true", **hidden)
    for name in _CLANG_VALUES.split():
        add(name, dest="as_clang", type=lambda _: True, **hidden)
    return parser


def _items(text: str) -> list[str]:
    return [item for item in text.split(",") if item]


def _database_files(place: Path) -> list[str]:
    path = place / "compile_commands.json" if place.is_dir() else place
    try:
        entries = json.loads(path.read_bytes())
        return list(dict.fromkeys(str(Path(e["directory"], e["file"])) for e in entries))
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise CrosswaveError(
            "this is not a compilation database",
            hint="it is a JSON list of objects, each with a 'directory' and a 'file'",
            place=Place(str(path)),
        ) from error
