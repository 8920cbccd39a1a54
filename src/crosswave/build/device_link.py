"""Links relocatable device code, as `nvcc -dlink` does.

The host code of each such file registers its kernels with a bundle and a handle that it leaves
undefined, under names of its own. The object made here defines all those names as one bundle and
one handle, so the first file to start registers the code and the others join it.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from crosswave.binary.debug_files import find_debug_file, keep_debug_file
from crosswave.binary.embedded_ir import carried
from crosswave.binary.portable_ir import unpack_portable_ir
from crosswave.binary.relocatable import SECTION, DeviceUnit, find_units, pack_unit
from crosswave.build.blockers import explained
from crosswave.build.device_code import (
    DeviceIr,
    Finished,
    finish_code_object,
    pack_bundle,
    shipped_ir,
)
from crosswave.build.nvvm import carriers, device_library
from crosswave.build.options import BuildOptions, CodeFormat, Ir, Side
from crosswave.build.steps import Product, cached_step
from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.targets import Target, parse_target
from crosswave.llvm.linking import linked
from crosswave.llvm.worker import llvm_ready, with_llvm
from crosswave.retarget.passes.statics import with_statics_joined
from crosswave.retarget.pipeline import link_files
from crosswave.retarget.settings import Meaning
from crosswave.toolchain.cache import digest
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import in_parallel, run_tool

_FAILURE = "cannot link the device code"
_UNDEFINED = re.compile(rb"(__hip_(?:fatbin|gpubin_handle)(?:_[0-9a-f]+)?)\0")
# HIP files register with AMD's runtime, and CUDA files with libcudart, which must join them.
_SHARING = """
.weak __cudaShareModule
.text
share: mov __cudaShareModule@GOTPCREL(%rip), %rax
  test %rax, %rax
  jz 1f
  lea {bundle}(%rip), %rdi
  lea {handle}(%rip), %rsi
  jmp *%rax
1: ret
.section .init_array.00000,"aw",@init_array
.p2align 3
.quad share
"""
_THIN_ARCHIVE = b"!<thin>\n"


def relocatable_ir(ir: DeviceIr, options: BuildOptions, toolchain: Toolchain) -> Finished:
    """The IR for an object, which may be shipped in a static library."""
    original = ir.bitcode.read_bytes()
    if b".static." in original:  # In HIP. CUDA's have been joined.
        original = with_llvm(toolchain, _FAILURE, with_statics_joined, original)
    if options.code_format.keeps_original(options.device):
        return Finished(original, "")
    ir.bitcode.write_bytes(original)
    shipped = shipped_ir(ir, options.device, toolchain, is_whole=False)
    return Finished(shipped, "", (keep_debug_file(carried(shipped).build_id, original),))


def attach_device_code(
    host_object: Path,
    identity: str,
    bitcode: Mapping[Target, bytes],
    portable: Sequence[bytes],
    options: BuildOptions,
    toolchain: Toolchain,
) -> None:
    symbols = sorted({name.decode() for name in _UNDEFINED.findall(host_object.read_bytes())})
    side, form = options.device, options.code_format
    unit = DeviceUnit(
        identity=identity,
        symbols=symbols,
        bitcode={str(target): code for target, code in bitcode.items()},
        optimization=side.optimization,
        debug=side.debug,
        wave=form.wave,
        code_object_version=form.version,
        compressed=form.compressed,
        lines=side.lines,
        ir=form.ir,
        portable=list(portable),
    )
    _add_records(host_object, [unit], toolchain)


def unlinked_units(files: Iterable[Path], toolchain: Toolchain) -> list[DeviceUnit]:
    """The device code in these objects and archives that none of them has linked already."""
    members = [member for path in files for member in _members(path, toolchain)]
    units = [unit for member in members for unit in find_units(member)]
    linked = {unit.identity for unit in units if not unit.bitcode}
    # An archive may be named twice.
    return list({pack_unit(unit): unit for unit in units if unit.identity not in linked}.values())


def link_device_code(units: Sequence[DeviceUnit], toolchain: Toolchain) -> Product:
    """The object that completes the units' host code."""

    def make(scratch: Path) -> Product:
        with llvm_ready(toolchain):
            bundle = _bundle(units, toolchain, scratch)
        output = scratch / "device_link.o"
        command = [*toolchain.compiler("clang"), "-c", "-x", "assembler", "-"]
        text = _assembly([name for unit in units for name in unit.symbols], bundle.path.name)
        run_tool([*command, "-o", output], _FAILURE, stdin=text.encode(), cwd=scratch)
        _add_records(output, [replace(unit, bitcode={}, portable=[]) for unit in units], toolchain)
        return replace(bundle, path=output)

    with explained():
        return cached_step(_key(units, toolchain), make)


def link_device_bundle(units: Sequence[DeviceUnit], toolchain: Toolchain) -> Product:
    """The linked device code alone, as a module."""
    key = ["bundle", *_key(units, toolchain)]
    with explained():
        return cached_step(key, lambda scratch: _bundle(units, toolchain, scratch))


def _key(units: Sequence[DeviceUnit], toolchain: Toolchain) -> list[str | bytes]:
    """The link's debug files depend on the folder, and on those of the units."""
    originals = (_original(code) for unit in units for code in unit.bitcode.values())
    return [toolchain.identity, str(Path.cwd()), *map(pack_unit, units), *originals]


def _original(bitcode: bytes) -> bytes:
    debug = find_debug_file(carried(bitcode).build_id)
    return debug.bitcode if debug else bitcode


def _bundle(units: Sequence[DeviceUnit], toolchain: Toolchain, scratch: Path) -> Product:
    targets, code_format = _common_targets(units), _common_format(units)
    portable = (
        {} if code_format.ir == Ir.NONE else _portable(units, targets, code_format, toolchain)
    )
    outputs = in_parallel(
        lambda t: _code_object(units, t, portable.get(t, b""), code_format, toolchain, scratch),
        targets,
    )
    bundle = scratch / "bundle"
    code_objects = {t: o.data for t, o in zip(targets, outputs, strict=True)}
    bundle.write_bytes(pack_bundle(code_objects, code_format))
    log = "".join(dict.fromkeys(o.log for o in outputs))
    return Product(bundle, [], log, debug_files=tuple(p for o in outputs for p in o.debug_files))


def _portable(
    units: Sequence[DeviceUnit], targets: Sequence[Target], form: CodeFormat, toolchain: Toolchain
) -> dict[Target, bytes]:
    """The units' portable IR, linked, by the target whose code object carries it."""
    each = [{ir.lanes: ir for ir in map(unpack_portable_ir, unit.portable)} for unit in units]
    is_native = any(lanes for irs in each for lanes in irs)
    sections = {}
    for lanes, target in carriers(targets, form, is_native=is_native).items():
        if all(lanes in irs for irs in each):
            irs = [irs[lanes] for irs in each]
            bitcode = with_llvm(toolchain, _FAILURE, linked, [ir.bitcode for ir in irs])
            # Each function has its own denormal mode. What the files differ in stays exact.
            flags = irs[0].float_flags if len({ir.float_flags for ir in irs}) == 1 else ()
            sections[target] = irs[0]._replace(bitcode=bitcode, float_flags=flags).packed()
    return sections


def _members(path: Path, toolchain: Toolchain) -> list[Path]:
    """A thin archive only names its members."""
    with path.open("rb") as file:
        if file.read(len(_THIN_ARCHIVE)) != _THIN_ARCHIVE:
            return [path]
    listing = run_tool([toolchain.tool("llvm-ar"), "t", path.absolute()], f"cannot read {path}")
    return [Path(os.fsdecode(line)) for line in listing.data.splitlines()]


def _common_targets(units: Sequence[DeviceUnit]) -> list[Target]:
    lists = dict.fromkeys(",".join(sorted(unit.bitcode)) for unit in units)
    if len(lists) > 1:
        raise CrosswaveError(
            f"{_FAILURE}: its files were compiled for different GPUs ({' and '.join(lists)})",
            hint="compile them all again, for the same GPUs",
        )
    return [target for unit in units[:1] for n in unit.bitcode if (target := parse_target(n))]


def _common_format(units: Sequence[DeviceUnit]) -> CodeFormat:
    formats = {(unit.wave, unit.code_object_version) for unit in units} or {(0, 0)}
    if len(formats) > 1:
        raise CrosswaveError(
            f"{_FAILURE}: its files differ in their wave size or code object version",
            hint="compile them all again, with the same flags",
        )
    ir = next((ir for ir in Ir if any(unit.ir == ir for unit in units)), Ir.OPTIMISED)
    return CodeFormat(*formats.pop(), any(unit.compressed for unit in units), ir)


def _code_object(
    units: Sequence[DeviceUnit],
    target: Target,
    portable: bytes,
    code_format: CodeFormat,
    toolchain: Toolchain,
    scratch: Path,
) -> Finished:
    failure, path = f"{_FAILURE} for {target}", scratch / f"{target}.bc"

    def link(
        modules: Sequence[bytes], parents: Sequence[str] | None
    ) -> tuple[bytes, Sequence[str]]:
        library = device_library(target, code_format, Meaning(), toolchain)
        return with_llvm(toolchain, failure, link_files, modules, library, parents)

    # The program is made of what the objects hold, so that it does not depend on the cache.
    modules = [unit.bitcode[str(target)] for unit in units]
    bitcode, parents = link(modules, None)
    path.write_bytes(bitcode)
    originals = list(map(_original, modules))
    original = None if originals == modules else link(originals, parents)[0]
    ir = DeviceIr(path, digest(*modules), original, portable=lambda: portable)
    # Functions compiled without optimisation carry that wish themselves.
    levels = [unit.optimization for unit in units if unit.optimization != "0"]
    debug, lines = any(unit.debug for unit in units), any(unit.lines for unit in units)
    side = Side(levels[0] if levels else "0", debug, lines=lines)
    return finish_code_object(ir, target, side, code_format, toolchain, failure)


def _assembly(symbols: Sequence[str], bundle: str) -> str:
    def labels(prefix: str) -> list[str]:
        names = dict.fromkeys(name for name in symbols if name.startswith(prefix))
        return [f".globl {name}\n.hidden {name}\n.type {name},@object\n{name}:" for name in names]

    lines = ['.section .note.GNU-stack,"",@progbits']
    if handles := labels("__hip_gpubin_handle"):
        lines += [".bss", ".p2align 3", *handles, ".zero 8"]
    if bundles := labels("__hip_fatbin"):
        lines += ['.section .hip_fatbin,"a",@progbits', ".p2align 12", *bundles]
        lines.append(f'.incbin "{bundle}"')
    if handles and bundles:
        lines.append(_SHARING.format(bundle=bundles[0].split()[1], handle=handles[0].split()[1]))
    return "\n".join([*lines, ""])


def _add_records(host_object: Path, units: Sequence[DeviceUnit], toolchain: Toolchain) -> None:
    records = host_object.with_suffix(".records")
    records.write_bytes(b"".join(map(pack_unit, units)))
    # The linker leaves an excluded section out of programs and libraries.
    flags = [f"--add-section={SECTION}={records}", f"--set-section-flags={SECTION}=exclude"]
    run_tool([toolchain.tool("llvm-objcopy"), *flags, host_object], _FAILURE)
