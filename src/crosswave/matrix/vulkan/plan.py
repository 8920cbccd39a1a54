"""Chooses between cooperative matrices and the plain shader, from what the driver advertises."""

from dataclasses import dataclass

from crosswave.devices.model import MatrixShape, Sighting
from crosswave.diagnostics import CrosswaveError

# RDNA's own width, and NVIDIA's. Drivers for RDNA default to 64.
_BEST_SUBGROUP = 32
_SUBGROUPS = 4
_PLAIN_TILE, _PLAIN_THREADS = (64, 64, 16), 256
# Larger shapes would take more than the 32 KiB of shared memory that AMD's own driver has.
_LARGEST_SIDE = 16


@dataclass(frozen=True)
class Plan:
    """`shape` is None for the plain shader, and `subgroup` is 0 where no size may be demanded."""

    element: str
    shape: MatrixShape | None
    threads: int
    subgroup: int
    reason: str

    @property
    def path(self) -> str:
        return "cooperative matrix" if self.shape else "plain shader"

    @property
    def tile(self) -> tuple[int, int, int]:
        """The rows and columns of a workgroup, and its step through K."""
        if not self.shape:
            return _PLAIN_TILE
        return (
            4 * self.shape.m,
            4 * self.shape.n,
            (1 if self.element == "fp32" else 2) * self.shape.k,
        )


def choose_plan(device: Sighting, element: str, cooperative: bool | None) -> Plan:
    """`element` is fp16, bf16 or fp32. `cooperative` demands or forbids that path."""
    sizes = device.wave_sizes
    size = min(sizes, key=lambda size: abs(size - _BEST_SUBGROUP), default=0)
    subgroup = size if device.subgroup_size_control else 0
    control = f"subgroup size set to {size}" if subgroup else "the subgroup size cannot be set"
    wanted = (element, element, "fp32", "fp32")
    shapes = [s for s in device.matrix_shapes if s[3:] == wanted and max(s[:3]) <= _LARGEST_SIDE]
    if cooperative is not None and not cooperative:
        obstacle = "cooperative matrices were turned off"
    elif not device.cooperative_matrix:
        obstacle = "the driver does not advertise VK_KHR_cooperative_matrix"
    elif not shapes:
        obstacle = f"the driver advertises no usable shape for {element} with fp32 sums"
    elif not subgroup and len(sizes) != 1:
        obstacle = "the driver's subgroups vary in size"
    else:
        shape = max(shapes, key=lambda s: s.m * s.n * s.k)
        offer = f"the driver advertises {shape.m}x{shape.n}x{shape.k} for {element} with fp32 sums"
        return Plan(element, shape, _SUBGROUPS * size, subgroup, f"{offer}; {control}")
    if cooperative:
        raise CrosswaveError(
            f"cannot use cooperative matrices on {device.name}: {obstacle}",
            hint="leave out cooperative=True to use the plain shader; "
            "'crosswave devices' lists the shapes",
        )
    return Plan(element, None, _PLAIN_THREADS, subgroup, f"{obstacle}; {control}")
