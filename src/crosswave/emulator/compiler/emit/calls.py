"""Calls of device functions and of the runtime.

A device function takes the wave's context, the running lanes as bits, and the parts of each
argument. It returns the parts of each result in one struct.
"""

from crosswave.emulator.compiler.abi import Context
from crosswave.emulator.compiler.emit.addresses import host_pointer
from crosswave.emulator.compiler.emit.memory import COMPILER_FENCE
from crosswave.emulator.compiler.emit.serial import each_lane
from crosswave.emulator.compiler.emit.wave import Wave
from crosswave.emulator.compiler.scalar import Function, Op, Program

CONTEXT = ("ptr", "%context")
# device/fiber.cpp's switch_stacks, in line. Only live values are then saved, each barrier has a
# jump of its own to predict, and no call is left without its return.
_SWITCH = (
    "lea 1f(%rip), %rax; push %rax; push %rbp; sub $$40, %rsp; mov %rsp, (%rdi); "
    "mov (%rsi), %rsi; mov (%rsi), %rsp; "
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; pop %rax; jmp *%rax; 1:"
)
_SWITCH_CLOBBERS = ("memory", "flags", "rax", "rbx", "rcx", "rdx", *(f"r{n}" for n in range(8, 16)))


class Symbols:
    """Names in the host module. Functions keep theirs, for debuggers and profilers."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._functions = {name: _own_name(name) for name in program.functions}
        self._constants = {name: f"@constant.{n}" for n, name in enumerate(program.constants)}

    def function(self, name: str) -> str:
        return self._functions[name]

    def constant(self, name: str) -> str:
        return self._constants[name]


def _own_name(name: str) -> str:
    """A name that is not mangled could clash with the C library's, so it gets a suffix."""
    return name if name.startswith(("_Z", '"')) else f"{name}.device"


def result_type(w: Wave, function: Function) -> str:
    parts = [w.part_type(type_) for type_ in function.result_types for _ in w.starts]
    return f"{{{', '.join(parts)}}}" if parts else "void"


def call_function(w: Wave, op: Op, symbols: Symbols) -> list[str]:
    callee = symbols.program.functions[op.name]
    args = [(w.part_type(arg.type), part) for arg in op.args for part in w.parts(arg)]
    returned = result_type(w, callee)
    result = w.call(returned, symbols.function(op.name), CONTEXT, ("i64", w.bits(w.mask)), *args)
    count = len(callee.result_types) * len(w.starts)
    return [w.value(f"extractvalue {returned} {result}, {n}") for n in range(count)]


def call_host(w: Wave, op: Op) -> list[str]:
    context = [CONTEXT] if "context" in op.flags else []

    def call(*values: str) -> str:
        args = zip((arg.type for arg in op.args), values, strict=True)
        return w.call(op.type, op.name, *context, *args)

    if "once" in op.flags:
        return [call(*map(w.lane, op.args))]
    return each_lane(w, op.args, op.type, call)


def barrier(w: Wave, op: Op) -> list[str]:
    """If no wave pauses, each runs once between two turns of another, so none need be counted."""
    if op.name == "counted":
        return [w.call("void", "crosswave_barrier", CONTEXT)]
    own = w.context(Context.OWN_STACK, "ptr")
    following = w.value(f"getelementptr i8, ptr %context, i64 {int(Context.NEXT_STACK)}")
    vectors = [f"xmm{n}" for n in range(32 if w.isa.has_mask_registers else 16)]
    masks = [f"k{n}" for n in range(8 * w.isa.has_mask_registers)]
    clobbered = ",".join(f"~{{{name}}}" for name in (*_SWITCH_CLOBBERS, *vectors, *masks))
    constraints = f"={{rdi}},={{rsi}},0,1,{clobbered}"
    w.value(
        f'call {{ptr, ptr}} asm sideeffect "{_SWITCH}", "{constraints}"(ptr {own}, ptr {following})'
    )
    return []


def fence(w: Wave, op: Op) -> list[str]:
    w.do("fence seq_cst" if op.name == "device" else COMPILER_FENCE)
    return []


def prefetch(w: Wave, op: Op) -> list[str]:
    for_reading_data = ("i32", "0"), ("i32", "3"), ("i32", "1")
    pointer = host_pointer(w, op.space, w.lane(op.args[0]))
    return [w.call("void", "llvm.prefetch.p0", ("ptr", pointer), *for_reading_data)]
