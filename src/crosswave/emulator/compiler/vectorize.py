"""From a kernel's scalar form to host IR that runs one wave of it, or one block."""

import re
from typing import NamedTuple

from crosswave.diagnostics import CrosswaveError
from crosswave.emulator.compiler.analysis.recursion import recursive_calls
from crosswave.emulator.compiler.emit.function import FunctionEmitter
from crosswave.emulator.compiler.emit.matrix import tile_bytes
from crosswave.emulator.compiler.emit.module import Traits, emit_module
from crosswave.emulator.compiler.lower.calls import GRID_WAITS
from crosswave.emulator.compiler.outline.function import OutlinedEmitter
from crosswave.emulator.compiler.passes import PASSES, Job
from crosswave.emulator.compiler.request import Request
from crosswave.emulator.compiler.scalar import Program
from crosswave.emulator.compiler.source import Source
from crosswave.emulator.host import compiler_switches
from crosswave.toolchain.cache import digest
from crosswave.toolchain.switches import Switches

# Stacks are address space, of which only the pages in use cost memory.
_STACK_FOR_RUNTIME = 256 << 10
_STACK_FOR_RECURSION = 256 << 20
_LONGEST_DUMPED_NAME = 100


class HostIr(NamedTuple):
    """`width` lanes run at once."""

    text: str
    width: int
    is_outlined: bool


def vectorize(program: Program, request: Request, source: Source) -> HostIr:
    switches = compiler_switches()
    switches.expect_skips_among([each.name for each in PASSES if not each.is_needed])
    stem = _dump_stem(program.title, request)
    _inspect(program, stem, "00-input", switches)
    job = Job(program, request, source, request.wave_size)
    for number, each in enumerate(PASSES, 1):
        if each.name not in switches.skipped:
            each.run(job)
            if each.rewrites:
                _inspect(program, stem, f"{number:02}-{each.name}", switches)
    emitter = OutlinedEmitter if job.is_outlined else FunctionEmitter
    text = emit_module(program, job.flows, request, _traits(job), emitter)
    if switches.dump:
        switches.write_dump(f"{stem}-host.ll", text)
    return HostIr(text, job.width, job.is_outlined)


def _dump_stem(title: str, request: Request) -> str:
    name = re.sub(r"\W", "_", title, flags=re.ASCII)[:_LONGEST_DUMPED_NAME]
    name += f"_{digest(title)[:8]}" if name != title else ""
    level = "isa" if request.is_machine_code else "ir"
    return "-".join([name, request.processor.name, level, "x".join(map(str, request.block.sizes))])


def _inspect(program: Program, stem: str, step: str, switches: Switches) -> None:
    if not (switches.dump or switches.verify):
        return
    from crosswave.emulator.compiler.printer import program_text  # Few runs need these.
    from crosswave.emulator.compiler.verifier import first_fault

    if switches.dump:
        switches.write_dump(f"{stem}-{step}.txt", program_text(program))
    if switches.verify and (fault := first_fault(program)):
        raise CrosswaveError(f"the scalar form is not valid after {step}: {fault}")


def _traits(job: Job) -> Traits:
    program, everything = job.program, job.ops()
    stack = _STACK_FOR_RUNTIME + program.scratch_bytes
    stack += sum(tile_bytes(op, job.width) for op in everything if op.opcode == "product")
    waits = any(
        op.name in GRID_WAITS or (op.opcode == "pause" and "device" in op.flags)
        for op in everything
    )
    return Traits(
        width=job.width * job.kernel.waves,
        shared_bytes=program.shared_bytes,
        stack_bytes=stack + _STACK_FOR_RECURSION * bool(recursive_calls(job.layouts)),
        switches_waves=waits or any(op.opcode in ("barrier", "pause") for op in everything),
        waits_for_others=waits,
        is_brief=not any(layout.loops for layout in job.layouts.values())
        and not any(op.opcode in ("observe", "host") for op in everything),
        written_pointers=sum(1 << word for word in job.premise.written),
        used_pointers=sum(1 << word for word in job.premise.used),
        flushes_subnormals=program.host_flushes,
        is_cuda=program.is_cuda,
    )
