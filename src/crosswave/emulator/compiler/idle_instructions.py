"""AMD's instructions that compute nothing, as both front ends find them by name.

Here each access is complete, and in no cache, before the next instruction starts.
Source: AMD's instruction set manuals.
"""

from crosswave.emulator.compiler.kernel_builder import KernelBuilder
from crosswave.emulator.compiler.scalar import Op

WAITS = "s_wait(cnt)?(_.*)?"
INVALIDATIONS = "buffer_(wbinvl1(_vol)?|gl[01]_inv|inv|invl2)|global_(wb)?inv"
HINTS = (
    "s_(nop|sleep|setprio|clause|delay_alu|inst_prefetch|set_inst_prefetch_distance|wakeup"
    "|incperflevel|decperflevel|icache_inv|dcache_(inv|wb)(_vol)?|gl1_inv|prefetch_.*)"
    "|v_nop|v_pipeflush|ds_nop|buffer_wbl2|global_wb"
)
BARRIERS = "s_barrier(_signal|_wait)?"

_WHOLE_BLOCK = (-1, 0xFFFF, 0xFFFFFFFF)


def barrier(b: KernelBuilder, mnemonic: str, number: float | None) -> None:
    """RDNA4 signals and then waits. To arrive only at the wait is one of the orders it allows."""
    if mnemonic != "s_barrier" and number not in _WHOLE_BLOCK:
        raise b.unsupported("barriers other than -1, which is the whole block's")
    if mnemonic != "s_barrier_signal":
        b.append(Op("barrier", "void"))
