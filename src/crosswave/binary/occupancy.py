"""How many of a kernel's waves a SIMD can hold at once, and what stops it holding more."""

from dataclasses import dataclass

from crosswave.binary.kernels import Kernel
from crosswave.gpus.processors import Processor

_BARRIERS = 16  # Of a compute unit. A block of one wave takes none.
_MAX_THREADS = 1024


@dataclass(frozen=True)
class Occupancy:
    """`limited_by` has any of vgprs, sgprs, lds and block-size, or nothing at the maximum."""

    waves_per_simd: int
    max_waves_per_simd: int
    limited_by: tuple[str, ...]


def occupancy(
    kernel: Kernel, processor: Processor, block: int | None = None, dynamic_lds: int = 0
) -> Occupancy:
    """For blocks of so many threads, or as the compiler counts: for the best size allowed."""
    wave_size = (
        kernel.wave_size if kernel.wave_size in processor.wave_sizes else processor.wave_size
    )
    most = processor.waves_per_simd
    file, granule = processor.vgprs(wave_size)
    limits = {"vgprs": file // _round_up(kernel.allocated_vgprs, granule)}
    if processor.sgpr_file:
        limits["sgprs"] = processor.sgpr_file // _round_up(kernel.sgprs, processor.sgpr_granule)

    # A block lies within one compute unit, or within the pair of them that RDNA joins.
    units = 2 if processor.pairs_compute_units and not kernel.cu_mode else 1
    simds = 2 * units if processor.pairs_compute_units else 4
    lds = kernel.lds_bytes + dynamic_lds
    blocks_by_lds = units * processor.lds_bytes // _round_up(lds, processor.lds_granule)

    def resident(threads: int, waves_per_simd: int, most_blocks: int) -> int:
        waves = -(-threads // wave_size)
        return -(-min(waves_per_simd * simds // waves, most_blocks) * waves // simds)

    largest = kernel.max_threads or _MAX_THREADS
    threads = block or kernel.required_threads
    if threads:  # Only whole blocks count.
        limits = {name: resident(threads, n, n * simds) for name, n in limits.items()}
        barriers = _BARRIERS * units if threads > wave_size else most * simds
        limits["block-size"] = resident(threads, most, barriers) if threads <= largest else 0
    if lds:
        blocks = blocks_by_lds if lds <= processor.lds_bytes else 0
        limits["lds"] = resident(threads or largest, blocks * largest, blocks)
    waves = min(most, *limits.values())
    causes = tuple(name for name, limit in limits.items() if limit == waves < most)
    return Occupancy(waves, most, causes)


def _round_up(count: int, granule: int) -> int:
    return max(count + -count % granule, granule)
