"""What a kernel is compiled for."""

from dataclasses import dataclass

from crosswave.binary.code_object import KernelInfo
from crosswave.emulator.host import Isa
from crosswave.gpus.processors import Processor


@dataclass(frozen=True)
class BlockShape:
    """Threads along x, y and z. An x of 0 stands for any length, and a y of 0 for any shape."""

    x: int
    y: int
    z: int

    @property
    def sizes(self) -> tuple[int, int, int]:
        return self.x, self.y, self.z

    @property
    def threads(self) -> int:
        """Zero when only the launch tells."""
        return self.x * self.y * self.z


@dataclass(frozen=True)
class Request:
    """`data_offsets` says where each of the module's variables lies in its data.

    With `arguments_overlap`, pointers in the arguments may lead to the same memory.
    Machine code runs every lane of each wave, even past the end of the block.
    """

    kernel: KernelInfo
    block: BlockShape
    processor: Processor
    wave_size: int
    data_offsets: dict[str, int]
    address_taken: list[str]
    isa: Isa
    is_observed: bool = False
    arguments_overlap: bool = False
    is_machine_code: bool = False

    @property
    def lanes(self) -> int:
        """How many run in a block. Zero when only the launch tells."""
        threads = self.block.threads
        return threads + -threads % self.wave_size * self.is_machine_code
