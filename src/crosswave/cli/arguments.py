"""What the commands' argument parsers share."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from crosswave.build.options import BuildOptions, Language
from crosswave.gpus.models import find_gpu
from crosswave.gpus.targets import Target


def command_parser(name: str, doc: str | None, usage: str | None = None) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        prog=f"crosswave {name}",
        usage=usage,
        description=doc,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )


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
        "-std", "--std", dest="standard", default="", help="language standard, such as c++20"
    )
    group.add_argument(
        "-x", dest="language", choices=[language.value for language in Language],
        help="the language of every source (default: by its suffix)",
    )  # fmt: skip
    repeated("-L", "library_folders", "DIR", "look for libraries in DIR")
    repeated("-l", "libraries", "NAME", "link with a library")


def parse_compiler_words(
    parser: argparse.ArgumentParser, words: Sequence[str]
) -> argparse.Namespace:
    """Flags and files may come in any order, and a bare -O means -O1, as with any compiler."""
    return parser.parse_intermixed_args(["-O1" if word == "-O" else word for word in words])


def parse_targets(lists: Sequence[str]) -> tuple[Target, ...]:
    names = [name for text in lists for name in text.split(",")]
    return tuple(dict.fromkeys(find_gpu(name).target for name in names))


def build_options(arguments: argparse.Namespace, targets: tuple[Target, ...]) -> BuildOptions:
    return BuildOptions(
        targets=targets,
        language=Language(arguments.language) if arguments.language else None,
        include_folders=tuple(map(Path, arguments.include_folders)),
        preprocessor_flags=tuple(arguments.macros),
        optimization=arguments.optimization,
        debug=arguments.debug,
        standard=arguments.standard,
        library_folders=tuple(map(Path, arguments.library_folders)),
        libraries=tuple(arguments.libraries),
    )
