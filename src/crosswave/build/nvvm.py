"""Takes a CUDA file's NVVM IR to each target, and makes the portable IR that a program carries."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from crosswave.binary.portable_ir import PortableIr
from crosswave.build.device_code import DeviceIr, Finished, finish_code_object
from crosswave.build.options import BuildOptions, CodeFormat, Ir, Side
from crosswave.build.steps import own_code
from crosswave.gpus.targets import Target
from crosswave.llvm.worker import with_llvm
from crosswave.retarget.device_library import NATIVE_WARP_FLAG, DeviceLibrary, library_key
from crosswave.retarget.host_side import complete_host_code
from crosswave.retarget.lambda_names import named_as_on_host
from crosswave.retarget.pipeline import portable, retarget
from crosswave.retarget.settings import Meaning
from crosswave.toolchain import flat_offsets
from crosswave.toolchain.cache import digest
from crosswave.toolchain.layout import Toolchain

# What changes the library's code too.
_OF_FLOATS = re.compile(
    r"-f(no-)?(gpu-flush-denormals-to-zero|hip-fp32-correctly-rounded-divide-sqrt|fp-contract=.*)"
)
# The IR does not tell a __constant__ variable from a constant, so the source must.
_STATIC = re.compile(
    rb"\b(?:static\s++(?:__device__|__constant__)|(?:__device__|__constant__)\s++static)\b"
    rb"(?!\s*+const(?:expr)?\b)([^;=(){}]{1,400}+)[;={]"
)


def static_variables(sources: Iterable[bytes]) -> tuple[str, ...]:
    """The words in their declarations, among which are their names."""
    declarations = (found for source in sources for found in _STATIC.findall(source))
    return tuple({word.decode() for text in declarations for word in re.findall(rb"\w+", text)})


def lanes_for(target: Target, options: BuildOptions) -> int:
    """What the front end is told of the wave: 0, unless a warp is a whole wave."""
    return options.code_format.wave_size(target) if options.has_native_warp else 0


def carriers(targets: Sequence[Target], form: CodeFormat, *, is_native: bool) -> dict[int, Target]:
    """The first target for each run of the front end. Its code object has the portable IR."""
    return {form.wave_size(target) * is_native: target for target in reversed(targets)}


class Nvvm:
    """One file's device code. `bitcode` has the front end's output, by `lanes_for`."""

    def __init__(
        self,
        targets: Sequence[Target],
        options: BuildOptions,
        toolchain: Toolchain,
        identity: str,
        statics: tuple[str, ...],
    ) -> None:
        self.options, self.toolchain, self.identity = options, toolchain, identity
        self.carriers = carriers(targets, options.code_format, is_native=options.has_native_warp)
        floats = tuple(filter(_OF_FLOATS.fullmatch, options.device.flags))
        self.meaning = Meaning(options.has_native_warp, floats, statics, options.relocatable)
        self.bitcode: dict[int, bytes] = {}
        self.has_managed = False

    def retargeted(self, target: Target, path: Path, failure: str) -> DeviceIr:
        given = self._given(target)
        bitcode, self.has_managed = with_llvm(self.toolchain, failure, retarget, *given)
        path.write_bytes(bitcode)

        def section() -> bytes:
            is_carried = self.options.code_format.ir == Ir.OPTIMISED
            is_carried &= target in self.carriers.values()
            return self.portable(target, failure, inlines=True).packed() if is_carried else b""

        may_flush = bool(self.options.device.flags)
        return DeviceIr(path, self.identity, may_flush=may_flush, portable=section)

    def portable(self, carrier: Target, failure: str, *, inlines: bool) -> PortableIr:
        side, lanes = self.options.device, lanes_for(carrier, self.options)
        given, lines = self._given(carrier), side.lines or side.debug
        # A program finds what was compiled from its IR by that IR, even after an upgrade.
        identity = digest(self.identity, own_code(), library_key())
        nvvm, self.has_managed = with_llvm(
            self.toolchain, failure, portable, *given, identity, lines=lines, inlines=inlines
        )
        return PortableIr(nvvm, lanes, self.meaning.float_flags, side.optimization)

    def _given(self, target: Target) -> tuple[bytes, DeviceLibrary, Meaning]:
        library = device_library(target, self.options.code_format, self.meaning, self.toolchain)
        return self.bitcode[lanes_for(target, self.options)], library, self.meaning

    def rename_kernels(self, host_names: Sequence[str]) -> bool:
        """Whether any of them had another name here."""
        before = dict(self.bitcode)
        for lanes, old in before.items():
            if not all(name.encode() in old for name in host_names):
                new = with_llvm(self.toolchain, "cannot read IR", named_as_on_host, old, host_names)
                self.bitcode[lanes] = new or old
        return self.bitcode != before

    def complete_host_code(self, path: Path, failure: str) -> None:
        given = path.read_bytes(), next(iter(self.bitcode.values())), self.identity
        path.write_bytes(with_llvm(self.toolchain, failure, complete_host_code, *given))


def finish_portable_ir(
    ir: PortableIr, target: Target, toolchain: Toolchain, scratch: Path, version: int = 0
) -> Finished:
    """The code object for a GPU that the program was not built for. `version` is its format's."""
    form, failure = CodeFormat(ir.lanes, version, ir=Ir.ORIGINAL), f"cannot compile for {target}"
    meaning = Meaning(bool(ir.lanes), ir.float_flags)
    library, path = device_library(target, form, meaning, toolchain), scratch / f"{target}.bc"
    path.write_bytes(with_llvm(toolchain, failure, retarget, ir.bitcode, library, meaning)[0])
    device_ir = DeviceIr(path, digest(ir.bitcode))
    return finish_code_object(device_ir, target, Side(ir.optimization), form, toolchain, failure)


def device_library(
    target: Target, form: CodeFormat, meaning: Meaning, toolchain: Toolchain
) -> DeviceLibrary:
    flags = [*toolchain.code_object_flags(form.version), *meaning.float_flags, *flat_offsets.FLAGS]
    if wide := form.wave_flags(target):
        flags += [*wide, "-isystem", str(Path(__file__).with_name("wave64"))]
    flags += [NATIVE_WARP_FLAG] * meaning.native_warp
    return DeviceLibrary(toolchain, target, tuple(flags), library_key())
