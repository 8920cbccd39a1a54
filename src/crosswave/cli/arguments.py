"""What the commands' argument parsers share."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from crosswave.build.options import (
    WARP_VARIABLE,
    BuildOptions,
    CodeFormat,
    Language,
    Side,
    Warp,
    parse_warp,
)
from crosswave.cuda.capabilities import best_capability, named_capabilities
from crosswave.cuda.level import RELEASE_VARIABLE, parse_release
from crosswave.emulator.levels import LEVELS
from crosswave.gpus.targets import Target

_SPELLINGS = {"-O": "-O1", "-rdc=true": "-rdc"}


def command_parser(name: str, doc: str | None, usage: str | None = None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        prog=f"crosswave {name}",
        usage=usage,
        description=doc,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )


def add_destination_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--gpu", metavar="NAME",
        help="emulate this GPU: a name from 'crosswave gpus' or a target ID "
        "(default: the machine's AMD GPU if it has one)",
    )  # fmt: skip
    parser.add_argument("--count", metavar="N", type=int, help="emulate N of them (default: 1)")
    parser.add_argument(
        "--emulate", choices=LEVELS, default="",
        help="run the IR that the program carries, its machine code, or that under AMD's own "
        "runtime (default: the IR, where there is any)",
    )  # fmt: skip


def add_warp_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--warp", choices=[warp.value for warp in Warp], default=os.environ.get(WARP_VARIABLE),
        help="the lanes in a CUDA warp: 32 (the default), or as many as the GPU's wave has",
    )  # fmt: skip


def add_release_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cuda-version", metavar="{12,13}", default=os.environ.get(RELEASE_VARIABLE),
        help="the release of CUDA that programs see: 12.9 (the default) or 13.0",
    )  # fmt: skip


def add_compiler_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("compiler flags")

    def repeated(flag: str, dest: str, metavar: str, text: str, prefix: str = "") -> None:
        group.add_argument(
            flag, dest=dest, metavar=metavar, help=text, action="append", default=[],
            type=lambda value: prefix + value,
        )  # fmt: skip

    repeated("-I", "include_folders", "DIR", "look for headers in DIR")
    repeated("-D", "macros", "NAME[=VALUE]", "define a macro", prefix="-D")
    repeated("-U", "macros", "NAME", "undefine a macro", prefix="-U")
    group.add_argument(
        "-O", dest="optimization", choices=list("0123sz"), default="3", metavar="LEVEL",
        help="optimise: 0, 1, 2, 3 (the default), s or z",
    )  # fmt: skip
    group.add_argument("-g", dest="debug", action="store_true", help="add debug information")
    group.add_argument(
        "-lineinfo", "--generate-line-info", dest="lines", action="store_true",
        help="leave source lines in the device code",
    )  # fmt: skip
    group.add_argument(
        "-std", "--std", dest="standard", default="", help="language standard, such as c++20"
    )
    group.add_argument(
        "-x", dest="language", choices=["cu", "hip", "c++", "c", "cl"],
        help="the language of every source (default: by its suffix)",
    )  # fmt: skip
    group.add_argument(
        "-rdc", "--rdc", dest="relocatable", action="store_true",
        help="let device code call functions and use variables of other files",
    )  # fmt: skip
    group.add_argument(
        "-arch", dest="capability", metavar="sm_NN", default="",
        help="the compute capability that CUDA sources see (default: sm_80)",
    )  # fmt: skip
    add_warp_option(parser)
    add_release_option(parser)
    group.add_argument(
        "--wave", type=int, choices=[32, 64], default=0,
        help="the lanes in a hardware wave, of which RDNA has a choice (default: the GPU's usual)",
    )  # fmt: skip
    repeated("-L", "library_folders", "DIR", "look for libraries in DIR")
    repeated("-l", "libraries", "NAME", "link with a library")


def parse_compiler_words(
    parser: argparse.ArgumentParser, words: Sequence[str]
) -> argparse.Namespace:
    """Flags and files may come in any order, and a bare -O means -O1, as with any compiler."""
    return parser.parse_intermixed_args([_SPELLINGS.get(word, word) for word in words])


def build_options(
    arguments: argparse.Namespace,
    targets: tuple[Target, ...],
    code_format: CodeFormat,
) -> BuildOptions:
    side = Side(arguments.optimization, arguments.debug)
    return BuildOptions(
        targets=targets,
        language=Language(arguments.language) if arguments.language else None,
        include_folders=tuple(map(Path, arguments.include_folders)),
        preprocessor_flags=(*parse_warp(arguments.warp).flags, *arguments.macros),
        host=side,
        device=replace(side, lines=arguments.lines),
        relocatable=arguments.relocatable,
        code_format=code_format,
        capability=best_capability(named_capabilities(arguments.capability)),
        release=parse_release(arguments.cuda_version),
        standard=arguments.standard,
        library_folders=tuple(map(Path, arguments.library_folders)),
        libraries=tuple(arguments.libraries),
    )
