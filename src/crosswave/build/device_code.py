"""Turns a source's device IR into a code object that still carries IR."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from operator import call
from pathlib import Path

from crosswave.binary import embedded_ir
from crosswave.binary.bundle import compress_bundle, write_bundle
from crosswave.binary.debug_files import keep_debug_file
from crosswave.binary.elf import STT_FUNC, Elf
from crosswave.binary.portable_ir import SECTION as PORTABLE
from crosswave.binary.regions import Region
from crosswave.build.options import CodeFormat, Ir, Side
from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.targets import Target
from crosswave.llvm.stripping import stripped
from crosswave.llvm.worker import with_llvm
from crosswave.retarget.apertures import with_explicit_apertures
from crosswave.retarget.conversions import may_saturate, with_bare_conversions
from crosswave.toolchain import flat_offsets
from crosswave.toolchain.cache import digest
from crosswave.toolchain.denormals import kernels_flush, mode_flags, outline
from crosswave.toolchain.layout import Toolchain
from crosswave.toolchain.process import in_parallel, run_tool

# The compiler names a local array's initial values, and a switch's table, after the source.
_STRIP = (
    "--strip-debug",
    "--wildcard",
    "--strip-unneeded-symbol=__const.*",
    "--strip-unneeded-symbol=switch.table.*",
)
_CRASHED = "clang frontend command failed"


@dataclass(frozen=True)
class DeviceIr:
    """`identity` changes with the sources' text, and not with the folder that they are built in.

    `original` is the IR as clang wrote it, where `bitcode` has been optimised since.
    """

    bitcode: Path
    identity: str
    original: bytes | None = None
    may_flush: bool = True  # If not, the IR need not be read for its denormal mode.
    portable: Callable[[], bytes] = bytes  # Makes the section of portable IR, if there is one.


@dataclass(frozen=True)
class Finished:
    """Device code, the compiler's warnings, and the files that hold what was left out of it."""

    data: bytes
    log: str
    debug_files: tuple[Path, ...] = ()


def frontend_flags(side: Side) -> list[str]:
    """Flags that stop clang at IR that is not optimised, and without AMD's libraries.

    Line tables are always there, so that the emulator can name the place of a problem.
    """
    flags = ["-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes"]
    # For NVIDIA's GPUs, clang would otherwise give optimised code less than it was asked for.
    flags.append("--cuda-noopt-device-debug")
    return [*flags, "-g" if side.debug else "-gline-tables-only"]


def shipped_ir(ir: DeviceIr, side: Side, toolchain: Toolchain, *, is_whole: bool) -> bytes:
    given = ir.bitcode.read_bytes(), ir.identity
    failure = "cannot optimise the IR"
    return with_llvm(toolchain, failure, stripped, *given, lines=side.lines, is_whole=is_whole)


def finish_code_object(
    ir: DeviceIr,
    target: Target,
    side: Side,
    code_format: CodeFormat,
    toolchain: Toolchain,
    failure: str,
    may_be_partial: bool = False,
) -> Finished:
    """If it `may_be_partial`, code that uses what it does not define is left unlinked."""
    code_object, given = ir.bitcode.with_suffix(".co"), ir.bitcode.read_bytes()

    def machine_code() -> bytes:
        unlinked = ir.bitcode.with_suffix(".o")
        command = _backend(target, side, code_format, toolchain)
        source = [*_libraries(ir, target, code_format, toolchain), str(ir.bitcode)]
        mends = [with_bare_conversions] * may_saturate(given)
        log = _compile(command, source, mends, unlinked, toolchain, failure)
        version = code_format.version or toolchain.code_object_version
        if target.processor.architecture == "GCN3" and version >= 5 and _has_functions(unlinked):
            mends.append(with_explicit_apertures)
            log = _compile(command, source, mends, unlinked, toolchain, failure)
        link = [str(toolchain.tool("ld.lld")), "-shared", "--no-undefined"]
        try:
            run_tool([*link, unlinked, "-o", code_object], failure)
        except CrosswaveError as error:
            if not may_be_partial or "undefined" not in error.diagnostic.log:
                raise
            unlinked.replace(code_object)
        return log.encode()

    def carried() -> bytes:
        if code_format.ir == Ir.NONE or code_format.keeps_original(side):
            return given
        return shipped_ir(ir, side, toolchain, is_whole=not may_be_partial)

    log, bitcode, portable = in_parallel(call, [machine_code, carried, ir.portable])
    with_lines, wave_size = code_object.read_bytes(), code_format.wave_size(target)
    if code_format.ir == Ir.NONE:
        embedded = embedded_ir.left_out(
            digest(ir.identity, str(target), *_loaded(with_lines)), wave_size
        )
    else:
        embedded = embedded_ir.carried(bitcode, wave_size)
    flags = [] if side.debug or side.lines else list(_STRIP)
    for name, content in {embedded_ir.SECTION: embedded.packed(), PORTABLE: portable}.items():
        if content:
            (section := ir.bitcode.with_name(ir.bitcode.name + name)).write_bytes(content)
            flags.append(f"--add-section={name}={section}")
    run_tool([toolchain.tool("llvm-objcopy"), *flags, code_object], failure)

    original = ir.original or given
    is_left_out = original != embedded.bitcode
    kept = (keep_debug_file(embedded.build_id, original, with_lines),) if is_left_out else ()
    return Finished(code_object.read_bytes(), log.decode(), kept)


def _compile(
    command: list[str],
    source: list[str],
    mends: Sequence[Callable[[bytes], bytes]],
    output: Path,
    toolchain: Toolchain,
    failure: str,
) -> str:
    """`mends` come between the optimiser and the code generator. Gives the warnings."""
    if not mends:
        with _unless_it_crashes():
            return run_tool([*command, *source, "-o", output], failure).log
    optimised = run_tool([*command, "-emit-llvm", *source, "-o", "-"], failure)
    bitcode = optimised.data
    for mend in mends:
        bitcode = with_llvm(toolchain, failure, mend, bitcode)
    command = [*command, "-Xclang", "-disable-llvm-passes", "-", "-o", str(output)]
    with _unless_it_crashes():
        return optimised.log + run_tool(command, failure, stdin=bitcode).log
    log = run_tool([*command, "-O1"], failure, stdin=bitcode).log
    return f"{optimised.log}{log}warning: LLVM's code generator crashed, and ran again at -O1\n"


@contextmanager
def _unless_it_crashes() -> Iterator[None]:
    try:
        yield
    except CrosswaveError as error:
        if _CRASHED not in error.diagnostic.log:
            raise


def _has_functions(code: Path) -> bool:
    """Besides its kernels."""
    symbols = Elf(Region.of_bytes(code.read_bytes())).symbols
    names = {symbol.name for symbol in symbols}
    return any(s.type == STT_FUNC and f"{s.name}.kd" not in names for s in symbols)


def _backend(
    target: Target, side: Side, code_format: CodeFormat, toolchain: Toolchain
) -> list[str]:
    command = [*toolchain.compiler("clang"), "--target=amdgcn-amd-amdhsa", f"-mcpu={target}"]
    command += [*toolchain.code_object_flags(code_format.version), "-nogpulib", "-fPIC"]
    command += [*code_format.wave_flags(target), *flat_offsets.FLAGS]
    command += [f"-O{side.optimization}", "-mllvm", "-amdgpu-internalize-symbols"]
    return [*command, "-Wno-pass-failed", "-Wno-unused-command-line-argument", "-c", "-x", "ir"]


def _libraries(
    ir: DeviceIr, target: Target, code_format: CodeFormat, toolchain: Toolchain
) -> list[str]:
    """The flags that link AMD's device libraries, in the kernels' denormal mode."""
    wave_size = code_format.wave_size(target)
    flushes = ir.may_flush and kernels_flush(outline(ir.bitcode, toolchain))
    flags = mode_flags(flushes)
    for library in toolchain.device_libraries(
        target.processor, wave_size, code_format.version, flushes
    ):
        flags += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(library)]
    return flags


def _loaded(code_object: bytes) -> list[bytes]:
    """The code and data, which also change with the system's headers and with the compiler."""
    elf = Elf(Region.of_bytes(code_object))
    return [elf.content(section).whole("the code") for section in elf.sections if section.is_loaded]


def pack_bundle(code_objects: Mapping[Target, bytes], code_format: CodeFormat) -> bytes:
    plain = write_bundle(code_objects)
    return compress_bundle(plain) if code_format.compressed else plain
