"""The passes, in order."""

from collections.abc import Sequence
from importlib import import_module

from crosswave.diagnostics import CrosswaveError
from crosswave.llvm.api import LlvmError
from crosswave.llvm.linking import linked_module
from crosswave.llvm.module import Module, parse
from crosswave.llvm.stripping import strip
from crosswave.retarget.device_library import DeviceLibrary
from crosswave.retarget.indirection import managed_variables
from crosswave.retarget.job import Job
from crosswave.retarget.launch_table import TABLE, find_parents, supply_device_runtime
from crosswave.retarget.passes.spaces import answer_for_constants
from crosswave.retarget.settings import SWITCH_VARIABLE, Meaning
from crosswave.retarget.threads.scheduling import schedule_threads
from crosswave.toolchain.switches import Switches, read_switches

# Each is a file of passes/, with a function `run`.
# The first need the IR as clang wrote it and no target, and do nothing if they are run again.
_FIRST_PASSES = ("launches", "statics", "constants", "dead_code", "arithmetic")
PASSES = (
    *_FIRST_PASSES,
    "cub_warps",
    "inline_ptx",
    "printf",
    "layouts",
    "results",
    "target",
    "stack",
    "arguments",
    "kernels",
    "managed",
    "variables",
    "approximations",
    "indices",
    "library",
    "launch_table",
    "meetings",
    # These two look for calls of the library, so they come before anything is inlined.
    "timer",
    "spaces",
    "exits",
    "threads",
    "tiles",
    "symbols",
)
MODULES = (__name__, *(f"crosswave.retarget.passes.{name}" for name in PASSES))


def retarget(nvvm: bytes, library: DeviceLibrary, meaning: Meaning) -> tuple[bytes, bool]:
    """AMDGCN bitcode, not optimised and without AMD's own libraries, and whether it has managed
    variables."""
    switches = read_switches(SWITCH_VARIABLE)
    switches.expect_skips_among(PASSES)
    job = Job(parse(nvvm), library, meaning)
    has_managed = bool(managed_variables(job.module))
    _observe(job.module, f"{library.target}-00-input", switches)
    for number, name in enumerate(PASSES, 1):
        if name not in switches.skipped:
            _run(name, job)
            _observe(job.module, f"{library.target}-{number:02}-{name}", switches)
    return job.module.bitcode, has_managed


def link_files(
    files: Sequence[bytes], library: DeviceLibrary, parents: Sequence[str] | None
) -> tuple[bytes, Sequence[str]]:
    """Links relocatable code, and does what had to wait until each kernel was whole.

    Also gives the kernels that launch kernels, which take one more argument. `parents` are those of
    another link of the same source, which this one must match.
    """
    module = linked_module(files)
    if (table := module.variable(TABLE)) and table.is_defined:
        raise CrosswaveError(
            "a finished module whose kernels launch kernels cannot be linked with other code",
            hint="compile it with -rdc=true; for libNVVM, add all the IR to one program",
        )
    answer_for_constants(module)
    parents = find_parents(module) if parents is None else parents
    supply_device_runtime(module, library, parents)
    schedule_threads(module, library, is_whole=True)
    _observe(module, f"{library.target}-linked", read_switches(SWITCH_VARIABLE))
    return module.bitcode, parents


def portable(
    nvvm: bytes,
    library: DeviceLibrary,
    meaning: Meaning,
    identity: str,
    *,
    lines: bool,
    inlines: bool,
) -> tuple[bytes, bool]:
    """Like `retarget`, but gives the NVVM IR for a program to carry, which serves any GPU."""
    job = Job(parse(nvvm), library, meaning)
    has_managed, is_whole = bool(managed_variables(job.module)), not meaning.relocatable
    for name in _FIRST_PASSES:
        _run(name, job)
    return strip(job.module, identity, lines=lines, is_whole=is_whole, inlines=inlines), has_managed


def _run(name: str, job: Job) -> None:
    import_module(f"crosswave.retarget.passes.{name}").run(job)


def _observe(module: Module, step: str, switches: Switches) -> None:
    if switches.dump:
        switches.write_dump(f"{step}.ll", str(module))
    if switches.verify:
        try:
            module.verify()
        except LlvmError as error:
            raise LlvmError(f"the IR is not valid after {step}: {error}") from error
