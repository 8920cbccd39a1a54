"""The places of a kernel's instructions. A location is an offset from the kernel's start."""

import json
from functools import cached_property
from pathlib import Path

from crosswave.binary.device_lines import LineTable, read_line_table
from crosswave.binary.instructions.source_lines import has_source_lines
from crosswave.binary.library_files import is_library_file
from crosswave.diagnostics import Place
from crosswave.emulator.isa.image import Image
from crosswave.toolchain.cache import ensure_folder

_MOST_QUICK_BYTES = 64 << 10  # Of DWARF that only names the places in a plain run's errors.


class SourceLines:
    """The DWARF is read when a place is first needed, and its table is kept in `folder`."""

    def __init__(
        self, image: Image, symbol: str, start: int, folder: Path, is_observed: bool
    ) -> None:
        self._image, self._symbol, self._start = image, symbol, start
        self._folder, self._is_observed = folder, is_observed

    def place(self, location: str) -> Place | None:
        if not self.frames(location) and self._is_observed:  # Findings must tell kernels apart.
            sign = "" if location.startswith("-") else "+"
            return Place(f"{self._symbol or 'kernel'}{sign}{location}")
        own = (p for p in self.frames(location) if p.line and not is_library_file(p.path))
        line = next((f"{Path(place.path).name}:{place.line}, " for place in own), "")
        return Place(f"{line}offset {location}")

    def frames(self, location: str) -> list[Place]:
        """Code that the compiler has merged or moved may have no line."""
        found = self._table.frames_at(self._start + int(location, 16)) if location else []
        places = [Place(*frame) for frame in found]
        own = [place for place in places if not is_library_file(place.path)]
        return places if any(place.line for place in own or places) else []

    @cached_property
    def _table(self) -> LineTable:
        elf = self._image.elf
        size = sum(
            each.size for each in elf.sections if each.name in (".debug_info", ".debug_line")
        )
        if not has_source_lines(elf) or (size > _MOST_QUICK_BYTES and not self._is_observed):
            return LineTable([], [], [])

        def fill(draft: Path) -> None:
            table = read_line_table(self._image.region.whole("the code object"))
            (draft / "table").write_text(json.dumps(table))

        return LineTable(*json.loads((ensure_folder(self._folder, fill) / "table").read_text()))
