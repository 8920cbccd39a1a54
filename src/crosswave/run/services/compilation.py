"""NVRTC and hipRTC: a module from source that a program holds in memory."""

import os
from dataclasses import replace
from pathlib import Path

from crosswave.binary.module_text import as_text
from crosswave.build.code_objects import build_code_object
from crosswave.build.device_code import pack_bundle
from crosswave.build.options import BuildOptions, Language, Warp
from crosswave.cuda.level import Release
from crosswave.diagnostics import CrosswaveError
from crosswave.emulator.environment import inherited_gpu
from crosswave.gpus.targets import Target
from crosswave.run.destination import choose_destination
from crosswave.run.services.rtc_options import read_options, wants_lto_ir
from crosswave.run.services.rtc_sources import SavedProgram, lowered_names, save_program
from crosswave.toolchain.locate import ready_toolchain
from crosswave.toolchain.process import in_parallel
from crosswave.toolchain.reporter import Reporter
from crosswave.toolchain.service import Message


def compile_program(language: Language, warp: Warp, release: Release, request: Message) -> Message:
    try:
        options, unmarked_is_device = read_options(request["option"], language, warp, release)
    except CrosswaveError as error:
        return failure("option", error)
    program = save_program(request, unmarked_is_device=unmarked_is_device)
    options = _with_headers(options, program)
    targets, toolchain = options.targets or targets_in_use(), ready_toolchain(Reporter())
    try:
        products = in_parallel(
            lambda target: build_code_object(
                program.path, language, replace(options, targets=(target,)), toolchain
            ),
            targets,
        )
    except CrosswaveError as error:
        reply = failure("source", error)
        return reply | {"log": [program.with_own_names(reply["log"][0])]}
    code_objects = {t: p.path.read_bytes() for t, p in zip(targets, products, strict=True)}
    module = pack_bundle(code_objects, options.code_format)
    return {
        "module": [module],
        "text": [as_text(module)],
        "lto": [module] * wants_lto_ir(request["option"]),
        "symbol": lowered_names(code_objects[targets[0]], len(request["expression"])),
        "log": [program.with_own_names(os.fsencode(products[0].log))],
    }


def failure(cause: str, error: CrosswaveError) -> Message:
    log = f"{error.diagnostic.log}{error}\n"
    return {"failure": [cause.encode()], "log": [log.encode(errors="surrogateescape")]}


def _with_headers(options: BuildOptions, program: SavedProgram) -> BuildOptions:
    """A header in memory comes before a file of the same name."""
    return replace(
        options,
        quote_folders=(program.header_folder, Path(program.name).parent),
        include_folders=(*options.include_folders, Path()),
        pre_includes=tuple(program.headers.get(name, name) for name in options.pre_includes),
    )


def targets_in_use() -> tuple[Target, ...]:
    emulated = inherited_gpu()
    return (emulated.target,) if emulated else choose_destination(None, Reporter()).targets
