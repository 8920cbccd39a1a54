"""Builds a whole program from the files named on a command line."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from crosswave.build.compile import compile_source
from crosswave.build.link import link_program
from crosswave.build.options import BuildOptions
from crosswave.build.sources import check_is_file, is_linker_input, language_of
from crosswave.diagnostics import CrosswaveError, Place
from crosswave.gpus.targets import check_bundle
from crosswave.toolchain.cache import replacing
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.process import in_parallel
from crosswave.toolchain.reporter import Reporter

_ELF_MAGIC = b"\x7fELF"


def build_program(files: Sequence[Path], options: BuildOptions, reporter: Reporter) -> Path:
    """The program, in the cache. Steps whose inputs have not changed are not run again."""
    # Mistakes in the command come out before the toolchain is downloaded.
    check_bundle(options.targets)
    for path in files:
        check_is_file(path)
        if not is_linker_input(path) and not options.language:
            language_of(path)
    toolchain = ready_toolchain(reporter)

    def to_object(path: Path) -> Path:
        if is_linker_input(path):
            return path
        product = compile_source(path, options, toolchain)
        reporter.log(product.log)
        return product.path

    program = link_program(in_parallel(to_object, files), options, toolchain)
    reporter.log(program.log)
    return program.path


def is_binary(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_ELF_MAGIC)) == _ELF_MAGIC


def check_output(output: Path, inputs: Sequence[Path]) -> None:
    """A slip such as `-o main.cu` must not cost the user a file."""
    place = Place(str(output))
    if not output.parent.is_dir():
        raise CrosswaveError(f"there is no folder {output.parent}", place=place)
    if output.is_dir():
        raise CrosswaveError("this is a folder", hint="give -o the program's name", place=place)
    if output.is_file() and output.stat().st_size:
        is_input = any(path.exists() and output.samefile(path) for path in inputs)
        if is_input or not is_binary(output):
            raise CrosswaveError(
                "refusing to overwrite this file: it is not a built program",
                hint="give -o another name, or delete the file",
                place=place,
            )


def deliver(product: Path, output: Path) -> None:
    if output.exists() and not output.is_file():  # A device, such as /dev/null.
        output.write_bytes(product.read_bytes())
        return
    with replacing(output) as draft:
        shutil.copy(product, draft)
