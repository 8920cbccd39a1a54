"""CUDA, through the library that comes with NVIDIA's driver, which needs no toolkit."""

from collections.abc import Iterator

from crosswave.devices.model import NVIDIA, Sighting
from crosswave.devices.pci import parse_address
from crosswave.devices.probes.library import ProbeError, ask_bytes, ask_integer, load, text_of

_NO_DEVICE = 100
_REASONS = {
    34: "it is the toolkit's stub, and not the driver",
    803: "it does not match the kernel module: restart the machine",
}
# CUdevice_attribute, from cuda.h.
_ATTRIBUTES = {
    "wave": 10, "clock": 13, "units": 16, "memory_clock": 36, "bus": 37, "major": 75, "minor": 76,
}  # fmt: skip


def probe(source: str) -> Iterator[Sighting | str]:
    cuda = load(source)
    if code := cuda.cuInit(0):
        reason = _REASONS.get(code, f"cuInit gave error {code}")
        raise ProbeError("no device" if code == _NO_DEVICE else "failed", reason)
    number = ask_integer(cuda, "cuDriverGetVersion")
    yield f"{number // 1000}.{number % 1000 // 10}"
    for index in range(ask_integer(cuda, "cuDeviceGetCount")):
        device = ask_integer(cuda, "cuDeviceGet", index)
        values = {
            name: ask_integer(cuda, "cuDeviceGetAttribute", attribute, device)
            for name, attribute in _ATTRIBUTES.items()
        }
        yield Sighting(
            "cuda",
            index=index,
            name=text_of(ask_bytes(cuda, "cuDeviceGetName", 256, 256, device)),
            vendor=NVIDIA,
            pci=parse_address(text_of(ask_bytes(cuda, "cuDeviceGetPCIBusId", 32, 32, device))),
            uuid=ask_bytes(cuda, "cuDeviceGetUuid", 16, device).hex(),
            target=f"sm_{values['major']}{values['minor']}",
            units=values["units"],
            wave_sizes=(values["wave"],),
            clock_mhz=values["clock"] // 1000,
            memory_bytes=ask_integer(cuda, "cuDeviceTotalMem_v2", device),
            memory_clock_mhz=values["memory_clock"] // 1000,
            memory_bus_bits=values["bus"],
        )
