"""The host's vector instruction sets, and which one kernels are compiled for."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from crosswave.diagnostics import CrosswaveError
from crosswave.toolchain.switches import Switches, read_switches


@dataclass(frozen=True)
class Isa:
    """`lanes` 32-bit values fill a register. `needs` are flags in /proc/cpuinfo."""

    name: str
    lanes: int
    cpu: str
    features: str
    needs: frozenset[str]
    has_gather: bool
    has_mask_registers: bool  # And with them scatters, and masked moves of bytes.


_MOST_INLINE_OPERATIONS = 16_000  # More would compile for seconds.
_AVX2_FLAGS = frozenset({"avx2", "fma", "f16c", "bmi1", "bmi2", "abm", "movbe"})
_AVX512_FLAGS = _AVX2_FLAGS | {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}

ISAS = {
    isa.name: isa
    for isa in (
        Isa("avx512", 16, "x86-64-v4", "+fast-gather,-prefer-256-bit", _AVX512_FLAGS, True, True),
        Isa("avx2", 8, "x86-64-v3", "+fast-gather", _AVX2_FLAGS, True, False),
        Isa("sse2", 8, "x86-64", "", frozenset(), False, False),
    )
}


def usable_isas() -> dict[str, Isa]:
    """The sets that this CPU has, best first."""
    with Path("/proc/cpuinfo").open() as lines:
        flags = next((set(line.split()) for line in lines if line.startswith("flags")), set())
    return {name: isa for name, isa in ISAS.items() if isa.needs <= flags}


def most_inline_operations() -> int:
    """A kernel with more vector operations is outlined. The variable is for tests."""
    wanted = os.environ.get("CROSSWAVE_OUTLINE", "")
    return int(wanted) if wanted.isdecimal() else _MOST_INLINE_OPERATIONS


def compiler_switches() -> Switches:
    return read_switches("CROSSWAVE_VECTORIZE")


def compiler_key() -> str:
    """What the variables change in compiled kernels. A dump needs them to be compiled afresh."""
    switches = compiler_switches()
    words = [str(most_inline_operations()), *sorted(switches.skipped)]
    return " ".join([*words, os.urandom(8).hex()] if switches.dump else words)


def host_isa() -> Isa:
    """The best set that this CPU has, unless CROSSWAVE_ISA names one."""
    usable = usable_isas()
    wanted = os.environ.get("CROSSWAVE_ISA") or next(iter(usable))
    if (isa := usable.get(re.sub(r"[-_]", "", wanted.lower()))) is None:
        raise CrosswaveError(
            f"CROSSWAVE_ISA is '{wanted}', which this CPU does not offer",
            hint=f"unset it, or choose from {', '.join(usable)}",
        )
    return isa
