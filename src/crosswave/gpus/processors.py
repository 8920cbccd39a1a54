"""The AMD processors that code can be built for."""

from dataclasses import dataclass
from pathlib import Path

from crosswave.gpus.tables import read_table, split_cell


@dataclass(frozen=True)
class Processor:
    name: str
    architecture: str
    wave_size: int
    features: tuple[str, ...]
    generic: str
    lds_bytes: int
    waves_per_simd: int
    vgpr_file: int
    vgpr_granule: int
    aliases: tuple[str, ...]

    @property
    def is_generic(self) -> bool:
        return self.name.endswith("-generic")

    @property
    def pairs_compute_units(self) -> bool:
        """RDNA joins two compute units into a work-group processor, which HIP counts as one."""
        return self.architecture.startswith("RDNA")

    @property
    def version(self) -> tuple[int, int, int]:
        """Major, minor and stepping of a processor that is not generic: gfx90a is 9.0.10."""
        return int(self.name[3:-2]), int(self.name[-2], 16), int(self.name[-1], 16)


PROCESSORS = {
    row["name"]: Processor(
        name=row["name"],
        architecture=row["architecture"],
        wave_size=int(row["wave_size"]),
        features=split_cell(row["features"]),
        generic=row["generic"],
        lds_bytes=int(row["lds_bytes"]),
        waves_per_simd=int(row["waves_per_simd"]),
        vgpr_file=int(row["vgpr_file"]),
        vgpr_granule=int(row["vgpr_granule"]),
        aliases=split_cell(row["aliases"]),
    )
    for row in read_table(Path(__file__).with_name("processors.tsv"))
}


def find_processor(name: str) -> Processor | None:
    return PROCESSORS.get(name) or next((p for p in PROCESSORS.values() if name in p.aliases), None)
