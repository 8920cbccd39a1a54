"""HIP: AMD's runtime, or the emulator. AMD's Python bindings are tied to one release of ROCm."""

import os
import struct
from collections.abc import Iterator

from crosswave.devices.model import AMD, Sighting
from crosswave.devices.pci import parse_address
from crosswave.devices.probes.library import ProbeError, ask_bytes, ask_integer, load, text_of

_NO_DEVICE = (100, 101)  # hipErrorNoDevice, and hipErrorInvalidDevice, which hipInit gives for it.
# Where hipDeviceProp_t has each field, in the layout of ROCm 6 and 7.
_PROPERTIES_BYTES = 1472
_UUID, _MEMORY, _TARGET = 256, 288, 1160
_INTEGERS = {"wave": 308, "clock": 348, "units": 388, "memory_clock": 608, "bus": 612}


def counts_pairs() -> bool:
    """This variable makes HIP and AMD's OpenCL count compute units."""
    return os.environ.get("GPU_ENABLE_WGP_MODE") not in ("0", "false")


def probe(source: str) -> Iterator[Sighting | str]:
    hip = load(source)
    if not hasattr(hip, "hipGetDevicePropertiesR0600"):
        raise ProbeError("failed", "it is older than ROCm 6.0")
    if number := int.from_bytes(ask_bytes(hip, "hipRuntimeGetVersion", 4), "little"):
        yield f"{number // 10_000_000}.{number // 100_000 % 100}"
    if code := hip.hipInit(0):
        raise ProbeError(
            "no device" if code in _NO_DEVICE else "failed", f"hipInit gave error {code}"
        )
    for index in range(ask_integer(hip, "hipGetDeviceCount")):
        data = ask_bytes(hip, "hipGetDevicePropertiesR0600", _PROPERTIES_BYTES, index)
        values = {name: struct.unpack_from("i", data, at)[0] for name, at in _INTEGERS.items()}
        uuid = text_of(data[_UUID : _UUID + 16])
        emulated = uuid.startswith("emulated")
        address = text_of(ask_bytes(hip, "hipDeviceGetPCIBusId", 32, 32, index))
        yield Sighting(
            "hip",
            index=index,
            name=text_of(data),
            kind="emulated" if emulated else "gpu",
            vendor=AMD,
            pci=None if emulated else parse_address(address),
            uuid=uuid,
            target=text_of(data[_TARGET:]),
            units=values["units"],
            counts_pairs=emulated or counts_pairs(),
            wave_sizes=(values["wave"],),
            clock_mhz=values["clock"] // 1000,
            memory_bytes=struct.unpack_from("Q", data, _MEMORY)[0],
            memory_clock_mhz=values["memory_clock"] // 1000,
            memory_bus_bits=values["bus"],
        )
