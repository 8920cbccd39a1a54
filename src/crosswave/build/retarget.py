"""Finishes the IR in one of our code objects for another processor, where that is sound."""

import re
from collections.abc import Iterator
from pathlib import Path

from crosswave.binary.code_object import read_original_ir, read_portable_ir
from crosswave.binary.device_code import DeviceCode
from crosswave.binary.portable_ir import PortableIr
from crosswave.build.device_code import DeviceIr, finish_code_object
from crosswave.build.nvvm import finish_portable_ir
from crosswave.build.options import CodeFormat, Ir, Side
from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.processors import Processor
from crosswave.gpus.tables import read_table
from crosswave.gpus.targets import Target
from crosswave.toolchain import flat_offsets
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import run_tool

_INTRINSIC = re.compile(rb"^declare .*@llvm\.amdgcn\.([\w.]+)\(", re.MULTILINE)
_ASSEMBLY = re.compile(rb'^(?:module asm|  .*\bcall .*? asm(?: \w+)*) "([^"]*)"', re.MULTILINE)
_NO_INSTRUCTION = re.compile(rb"\s*(;.*|//.*|\.error.*)?")
_ATTRIBUTES = re.compile(rb"^attributes #\d+ = .*", re.MULTILINE)
_OF_PROCESSOR = re.compile(rb' "target-(?:cpu|features)"="[^"]*"')
_NOT_SELECTED = re.compile(r"Cannot select.*?llvm\.amdgcn\.([\w.]+)", re.DOTALL)
_TOO_MUCH_LDS = re.compile(r"local memory \((\d+)\) exceeds limit")
_OLD_CLOCK, _NEW_CLOCK = b"@llvm.amdgcn.s.memtime(", b"@llvm.readcyclecounter("


def retargeted(code: DeviceCode, target: Target, toolchain: Toolchain, scratch: Path) -> bytes:
    """The new code object. The error's message is the reason why there can be none."""
    source, device = code.processor, target.processor
    portable = read_portable_ir(code)
    if portable and portable.lanes in (0, device.wave_size):
        return _from_portable_ir(portable, code, target, toolchain, scratch)
    if code.portable:
        raise CrosswaveError(f"it is for waves of {code.portable.lanes} lanes alone")
    ir = read_original_ir(code.region) if code.kind == "code-object" else None
    if ir is None or source is None:
        raise CrosswaveError("it carries no IR, as Crosswave did not build it, or did with --no-ir")
    bitcode, wave_size = ir.bitcode, ir.wave_size
    # Headers make the size a constant, which cannot be found in the IR any more.
    if source.wave_size != device.wave_size:
        raise CrosswaveError(
            f"its wave size is built in: {source.name} has waves of {source.wave_size} lanes, "
            f"and {device.name} of {device.wave_size}"
        )
    failure = "the toolchain cannot read its IR"
    text = run_tool([toolchain.tool("llvm-dis"), "-o", "-"], failure, stdin=bitcode).data
    if tied := list(dict.fromkeys(_tied_to_processor(text, source, device))):
        raise _specific(", ".join(tied[:3]) + (", and more" if tied[3:] else ""), source)

    if device.version[0] >= 11:  # As HIP's clock() does there. An intrinsic needs no declaration.
        text = re.sub(rb"(?m)^declare .*%b.*" % re.escape(_OLD_CLOCK), b"", text)
        text = text.replace(_OLD_CLOCK, _NEW_CLOCK)

    code_format = CodeFormat(wave_size, code.version, ir=Ir.ORIGINAL)
    features = f"{flat_offsets.FEATURE},+wavefrontsize{wave_size}"
    own = f' "target-cpu"="{device.name}" "target-features"="{features}"'.encode()

    def for_device(attributes: re.Match[bytes]) -> bytes:
        kept, count = _OF_PROCESSOR.subn(b"", attributes[0])
        return kept.removesuffix(b" }") + own + b" }" if count else kept

    path = scratch / "retargeted.bc"
    run_tool([toolchain.tool("opt"), "-o", path], failure, stdin=_ATTRIBUTES.sub(for_device, text))
    try:
        ported = DeviceIr(path, ir.build_id)
        return finish_code_object(ported, target, Side(), code_format, toolchain, failure).data
    except CrosswaveError as error:
        raise _why_not_finished(error, source, device) from error


def _from_portable_ir(
    ir: PortableIr, code: DeviceCode, target: Target, toolchain: Toolchain, scratch: Path
) -> bytes:
    try:
        return finish_portable_ir(ir, target, toolchain, scratch).data
    except CrosswaveError as error:
        source = code.processor or target.processor
        raise _why_not_finished(error, source, target.processor) from error


def _why_not_finished(
    error: CrosswaveError, source: Processor, device: Processor
) -> CrosswaveError:
    log = error.diagnostic.log
    if lacking := _NOT_SELECTED.search(log):
        return _specific(f"llvm.amdgcn.{lacking[1]}", source)
    if lds := _TOO_MUCH_LDS.search(log):
        return CrosswaveError(
            f"it needs {lds[1]} bytes of shared memory, and {device.name} has {device.lds_bytes}"
        )
    reason = next(iter(re.findall(r".*(?:error|ERROR): (.*)", log)), str(error))
    return CrosswaveError(f"it does not compile for {device.name}: {reason}")


def _specific(what: str, source: Processor) -> CrosswaveError:
    return CrosswaveError(f"it uses instructions that are specific to {source.name}: {what}")


def _tied_to_processor(text: bytes, source: Processor, device: Processor) -> Iterator[str]:
    if device == source or device in source.members:
        return
    is_alike = device.architecture == source.architecture
    rules = read_table(Path(__file__).with_name("tables") / "portable_intrinsics.tsv")
    for name in map(bytes.decode, _INTRINSIC.findall(text)):
        reach = next((rule["reach"] for rule in rules if re.fullmatch(rule["pattern"], name)), "")
        if reach == "processor" or not (reach or is_alike):
            yield f"llvm.amdgcn.{name}"
    for assembly in [] if is_alike else _ASSEMBLY.findall(text):
        lines = assembly.replace(rb"\09", b" ").split(rb"\0A")
        if line := next((line for line in lines if not _NO_INSTRUCTION.fullmatch(line)), None):
            yield f"the inline assembly '{line.split()[0].decode(errors='replace')}'"
