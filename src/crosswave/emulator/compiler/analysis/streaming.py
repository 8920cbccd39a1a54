"""Finds the stores that may bypass the host's caches.

An ordinary store first reads its cache line, which wastes a third of a copy's bandwidth. One that
bypasses is slower if the line is in the cache, or will be wanted before it would have been evicted.
So it is for large outputs that the kernel does not read. Such a store gets a third operand: the
address from which on to bypass.
"""

from collections import Counter

from crosswave.emulator.compiler.abi import Context
from crosswave.emulator.compiler.analysis.order import Layout
from crosswave.emulator.compiler.builder import Builder
from crosswave.emulator.compiler.opcodes import PICKS
from crosswave.emulator.compiler.scalar import Op, bits_of
from crosswave.llvm.graphs import closure

# A longer kernel is limited by its arithmetic, and would only compile for longer.
_MOST_OPERATIONS = 600
_NEVER = -1


def mark_streaming_stores(kernel: Layout) -> None:
    ops = [op for block in kernel.order for op in block.ops]
    if len(ops) > _MOST_OPERATIONS or any(map(_may_signal, ops)):
        return
    entry = kernel.order[0]  # It does nothing but load the arguments.
    arguments = [op for op in entry.ops if op.opcode == "load" and op.type == "i64"]
    accesses = [op for op in ops if op.opcode in ("load", "store") and not op.is_block_local]
    bases = {op: _terms(op.args[0]).intersection(arguments) for op in accesses}
    read = {base for op in accesses if op.opcode == "load" for base in bases[op]}
    stores = {
        op: next(iter(bases[op]))
        for op in accesses
        if op.opcode == "store" and len(bases[op]) == 1 and read.isdisjoint(bases[op])
    }
    written = Counter[Op]()
    for store, base in stores.items():
        written[base] += bits_of(store.accessed_type) // 8

    b, starts = Builder(entry), {}
    for base in written:
        cache, threads = b.context(Context.CACHE_BYTES), b.context(Context.GRID_THREADS)
        # A loop may write any amount. Then only what lies beyond the cache's size is sure to.
        overflows = b.compare("uge", b.binary("mul", threads, written.total()), cache)
        starts[base] = b.add(base, b.select(overflows, 0, cache))
        for other in filter(read.__contains__, arguments):
            starts[base] = b.select(b.compare("eq", base, other), _NEVER, starts[base])
    for store, base in stores.items():
        store.args.append(starts[base])


def _may_signal(op: Op) -> bool:
    """Bypassing stores reach other cores in no order, until the runtime's fence at the end."""
    return op.opcode == "call" or (op.signals and not op.is_block_local)


def _terms(address: Op) -> set[Op]:
    return closure([address], lambda op: op.args if op.opcode in ("add", *PICKS) else [])
