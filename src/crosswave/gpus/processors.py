"""AMD's processors, and the generic ones that stand for a family of them."""

from dataclasses import dataclass
from pathlib import Path

from crosswave.gpus.rocm import ANY_ROCM, Rocm, parse_rocm
from crosswave.gpus.tables import read_table, split_cell


@dataclass(frozen=True, repr=False)
class Processor:
    """processors.tsv explains the fields."""

    name: str
    architecture: str
    elf_number: int
    wave_size: int
    features: tuple[str, ...]
    generic: str
    lds_bytes: int
    lds_granule: int
    waves_per_simd: int
    vgpr_file: int
    vgpr_granule: int
    sgpr_file: int
    sgpr_granule: int
    support: str
    first_rocm: Rocm
    aliases: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<{self.name}>"

    @property
    def is_generic(self) -> bool:
        return self.name.endswith("-generic")

    @property
    def members(self) -> list["Processor"]:
        """The real processors that run its code."""
        return [p for p in PROCESSORS.values() if p.generic == self.name] or [self]

    @property
    def pairs_compute_units(self) -> bool:
        """RDNA joins two compute units into a work-group processor, which HIP counts as one."""
        return self.architecture.startswith("RDNA")

    @property
    def wave_sizes(self) -> tuple[int, ...]:
        return (32, 64) if self.wave_size == 32 else (64,)

    def vgprs(self, wave_size: int) -> tuple[int, int]:
        """The file and its granule. A wave twice as wide has half as many registers."""
        scale = wave_size // self.wave_size
        return self.vgpr_file // scale, self.vgpr_granule // scale

    @property
    def version(self) -> tuple[int, int, int]:
        """Major, minor and stepping of a processor that is not generic: gfx90a is 9.0.10."""
        return int(self.name[3:-2]), int(self.name[-2], 16), int(self.name[-1], 16)


KNOWN_PROCESSORS = {
    row["name"]: Processor(
        name=row["name"],
        architecture=row["architecture"],
        elf_number=int(row["elf_number"], 16),
        wave_size=int(row["wave_size"]),
        features=split_cell(row["features"]),
        generic=row["generic"],
        lds_bytes=int(row["lds_bytes"]),
        lds_granule=int(row["lds_granule"]),
        waves_per_simd=int(row["waves_per_simd"]),
        vgpr_file=int(row["vgpr_file"]),
        vgpr_granule=int(row["vgpr_granule"]),
        sgpr_file=int(row["sgpr_file"] or 0),
        sgpr_granule=int(row["sgpr_granule"] or 0),
        support=row["support"],
        first_rocm=parse_rocm(row["rocm"]) if row["rocm"] else ANY_ROCM,
        aliases=split_cell(row["aliases"]),
    )
    for row in read_table(Path(__file__).with_name("processors.tsv"))
}
# Those that code can be built for.
PROCESSORS = {name: p for name, p in KNOWN_PROCESSORS.items() if p.support != "read"}


def find_processor(name: str) -> Processor | None:
    by_alias = (p for p in KNOWN_PROCESSORS.values() if name in p.aliases)
    return KNOWN_PROCESSORS.get(name) or next(by_alias, None)
