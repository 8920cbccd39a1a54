"""Writes the host module for a kernel: its functions, its constants and its traits."""

from dataclasses import astuple, dataclass, replace

from crosswave.emulator.compiler.abi import ENTRY_SYMBOL, TRAITS_SYMBOL
from crosswave.emulator.compiler.analysis.flow import Flow
from crosswave.emulator.compiler.emit.calls import Symbols
from crosswave.emulator.compiler.emit.function import FunctionEmitter
from crosswave.emulator.compiler.emit.writer import METADATA
from crosswave.emulator.compiler.request import Request
from crosswave.emulator.compiler.scalar import Program

_WIDEST_VALUE_BYTES = 128


@dataclass(frozen=True)
class Traits:
    """What the runtime needs to run the kernel: `KernelTraits` in device/kernel_abi.h."""

    width: int
    shared_bytes: int
    stack_bytes: int
    switches_waves: bool
    waits_for_others: bool
    is_brief: bool
    written_pointers: int
    used_pointers: int
    flushes_subnormals: bool
    is_cuda: bool


def emit_module(
    program: Program,
    flows: dict[str, Flow],
    request: Request,
    traits: Traits,
    of_kernel: type[FunctionEmitter],
) -> str:
    symbols = Symbols(program)
    declarations = {symbols.function(name): "" for name in program.functions}
    emitters = {request.kernel.name: of_kernel}
    functions = [
        emitters.get(name, FunctionEmitter)(
            function, flows[name], request, symbols, declarations
        ).text()
        for name, function in program.functions.items()
    ]
    constants = [
        f"{symbols.constant(name)} = private constant [{len(data)} x i8] "
        + 'c"{}", align 64'.format("".join(f"\\{byte:02x}" for byte in data))
        for name, data in program.constants.items()
    ]
    spills = _WIDEST_VALUE_BYTES * sum(function.count("\n") for function in functions)
    frames = sum((f.frame_bytes + f.slot_bytes) * f.waves for f in program.functions.values())
    traits = replace(traits, stack_bytes=traits.stack_bytes + frames + spills)
    fields = [f"i64 {int(value)}" for value in astuple(traits)]
    attributes = {
        "target-cpu": request.isa.cpu,
        "target-features": request.isa.features,
        "min-legal-vector-width": 32 * request.isa.lanes,
        "prefer-vector-width": 32 * request.isa.lanes,
        "probe-stack": "inline-asm",  # A large frame must not step over the guard page.
    }
    if program.host_flushes:
        attributes["denormal-fp-math"] = "preserve-sign,preserve-sign"
    spelled = " ".join(f'"{key}"="{value}"' for key, value in attributes.items())
    return "\n".join(
        [
            'target triple = "x86_64-unknown-linux-gnu"',
            f"@{TRAITS_SYMBOL} = constant [{len(fields)} x i64] [{', '.join(fields)}]",
            f"@{ENTRY_SYMBOL} = constant ptr @{symbols.function(request.kernel.name)}",
            *constants,
            *functions,
            *declarations.values(),
            f"attributes #0 = {{ nounwind noredzone {spelled} }}",
            METADATA,
        ]
    )
