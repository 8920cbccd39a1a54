"""The places of a kernel's instructions. A location is an offset from the kernel's start."""

from crosswave.diagnostics import Place


class SourceLines:
    def place(self, location: str) -> Place | None:
        return Place(f"offset {location}")

    def frames(self, location: str) -> list[Place]:
        return []
