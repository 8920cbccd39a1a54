"""Carries out one call of nvcc or hipcc."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from crosswave.binary.module_text import as_text
from crosswave.build.compile import Goal, compile_source
from crosswave.build.depfile import make_rule
from crosswave.build.device_link import link_device_code, unlinked_units
from crosswave.build.flags import header_folders
from crosswave.build.invocation import Invocation, Phase, Source
from crosswave.build.link import LinkItem, link_to, static_inputs, with_device_link
from crosswave.build.outputs import check_output, deliver, writing
from crosswave.build.sources import check_is_file
from crosswave.build.steps import Product
from crosswave.diagnostics import CrosswaveError, Place
from crosswave.toolchain.files import scratch_folder
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import Command, in_parallel, run_tool
from crosswave.toolchain.reporter import Reporter

# The phases that make a file of each source: what they ask of it, and the file's usual suffix.
_EACH_SOURCE = {
    Phase.DEPENDENCIES: (Goal.PREPROCESSED, ""),
    Phase.PREPROCESS: (Goal.PREPROCESSED, ""),
    Phase.DEVICE_CODE: (Goal.BUNDLE, ".fatbin"),
    Phase.COMPILE: (Goal.OBJECT, ".o"),
}
_MODULE_SUFFIXES = {"--ptx": ".ptx", "--cubin": ".cubin"}
_USUAL_OUTPUTS = {Phase.DEVICE_LINK: "a_dlink.o", Phase.ARCHIVE: "a.a"}


def check_invocation(call: Invocation) -> None:
    """Finds the mistakes that need no toolchain."""
    call.options.check()
    if not call.files:
        raise CrosswaveError("there is no input file", hint="--help describes the command")
    for path in call.files:
        if path != Path(os.devnull):
            check_is_file(path)
    if call.phase not in _EACH_SOURCE:
        check_output(final_output(call), call.files)
        return
    if not call.sources:
        raise CrosswaveError("there is no source file to compile")
    if len(call.sources) > 1 and (call.output or call.dependency_file):
        raise CrosswaveError(
            f"one output file cannot serve {len(call.sources)} sources",
            hint="compile them one at a time, or leave out -o and -MF",
        )
    for source in call.sources:
        if call.phase == Phase.DEVICE_CODE and not source.language.has_device_code:
            raise CrosswaveError("this file has no device code", place=Place(str(source.path)))
        for output in filter(None, [_output_of(source, call), call.dependency_file]):
            check_output(output, call.files)


def final_output(call: Invocation) -> Path:
    return call.output_folder / (call.output or _USUAL_OUTPUTS.get(call.phase, "a.out"))


def carry_out(call: Invocation, toolchain: Toolchain, reporter: Reporter) -> bytes:
    """Writes the call's files. Returns what belongs on standard output."""
    goal = _EACH_SOURCE[call.phase][0] if call.phase in _EACH_SOURCE else Goal.OBJECT

    def compile_one(source: Source) -> Product:
        options = replace(call.options, language=source.language)
        product = compile_source(source.path, options, toolchain, goal)
        reporter.log(product.log)
        return product

    products = dict(zip(call.sources, in_parallel(compile_one, call.sources), strict=True))
    if call.phase in _EACH_SOURCE:
        return b"".join(_hand_over(s, product, call, toolchain) for s, product in products.items())

    output = final_output(call)
    if call.switches & {"-MD", "-MMD"} and products:
        rules = [_rule(s, product, output, call, toolchain) for s, product in products.items()]
        _write(call.dependency_file or output.with_suffix(".d"), b"".join(rules))
    with scratch_folder() as scratch:
        # Archives and the linker's messages name each object after its source.
        objects = {}
        for index, (source, product) in enumerate(products.items()):
            objects[source] = Path(scratch, str(index), f"{source.path.stem}.o")
            objects[source].parent.mkdir()
            shutil.copy(product.path, objects[source])
        items = [objects[item] if isinstance(item, Source) else item for item in call.inputs]
        reporter.log(_combine(items, output, call, toolchain))
    return b""


def _combine(
    items: Sequence[LinkItem], output: Path, call: Invocation, toolchain: Toolchain
) -> str:
    if call.phase == Phase.DEVICE_LINK:
        product = link_device_code(unlinked_units(static_inputs(items), toolchain), toolchain)
        deliver(product.path, output)
        return product.log
    with writing(output) as draft:
        if call.phase == Phase.ARCHIVE:
            files = [item.absolute() for item in items if isinstance(item, Path)]
            command: Command = [toolchain.tool("llvm-ar"), "qcsL", draft.absolute(), *files]
            return run_tool(command, f"cannot make the archive {output}").log
        if "--no-device-link" not in call.switches:
            items = with_device_link(items, toolchain)
        return link_to(draft, items, call.options.release, toolchain)


def _output_of(source: Source, call: Invocation) -> Path | None:
    """None stands for standard output."""
    if call.phase == Phase.DEPENDENCIES and call.dependency_file:
        return call.dependency_file
    if call.output:
        return call.output_folder / call.output
    suffix = _EACH_SOURCE[call.phase][1]
    if call.phase == Phase.DEVICE_CODE:
        suffix = next(
            (end for flag, end in _MODULE_SUFFIXES.items() if flag in call.switches), suffix
        )
    return call.output_folder / f"{source.path.stem}{suffix}" if suffix else None


def _hand_over(source: Source, product: Product, call: Invocation, toolchain: Toolchain) -> bytes:
    output = _output_of(source, call)
    usual = call.output_folder / f"{source.path.stem}.o"
    if call.phase == Phase.DEPENDENCIES:
        content = _rule(source, product, usual, call, toolchain)
    else:
        content = product.path.read_bytes()
        if call.phase == Phase.DEVICE_CODE and "--ptx" in call.switches:
            content = as_text(content)
        if call.switches & {"-MD", "-MMD"}:
            rule = _rule(source, product, output or usual, call, toolchain)
            _write(call.dependency_file or (output or usual).with_suffix(".d"), rule)
    if output is None:
        return content
    _write(output, content)
    return b""


def _rule(
    source: Source, product: Product, output: Path, call: Invocation, toolchain: Toolchain
) -> bytes:
    files = product.inputs
    if call.switches & {"-MM", "-MMD"}:
        system = header_folders(source.language, call.options)["-isystem"]
        files = files[:1] + [
            path
            for path in files[1:]
            if not toolchain.is_system_header(path) and not any(map(path.is_relative_to, system))
        ]
    targets = call.dependency_targets or [str(output)]
    return os.fsencode(make_rule(targets, files, phony="-MP" in call.switches))


def _write(output: Path, content: bytes) -> None:
    with writing(output) as draft:
        draft.write_bytes(content)
