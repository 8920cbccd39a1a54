"""HSA, the layer under HIP and AMD's OpenCL, which rocminfo shows."""

import ctypes
from collections.abc import Iterator
from ctypes import CFUNCTYPE, c_int, c_uint64, c_void_p

from crosswave.devices.model import AMD, PciAddress, Sighting
from crosswave.devices.probes.library import ProbeError, load, text_of

# From hsa.h and hsa_ext_amd.h.
_OUT_OF_RESOURCES, _GPU, _ISA_NAME, _POOL_SIZE = 0x1008, 1, 1, 2
_PRODUCT_NAME, _UUID = 0xA009, 0xA011
_INTEGERS = {
    "wave": 6, "type": 17, "isa": 19, "chip": 0xA000, "units": 0xA002, "clock": 0xA003,
    "location": 0xA006, "bus": 0xA007, "memory_clock": 0xA008, "domain": 0xA00F,
    "cooperative": 0xA014,
}  # fmt: skip


def probe(source: str) -> Iterator[Sighting]:
    hsa = load(source)
    if code := hsa.hsa_init():
        if code == _OUT_OF_RESOURCES:
            raise ProbeError("no device", "it cannot open a GPU through /dev/kfd")
        raise ProbeError("failed", f"hsa_init gave error {code:#x}")

    def ask(function: str, handle: int, attribute: int) -> bytes:
        """Empty if this release does not know the attribute."""
        answer = ctypes.create_string_buffer(256)
        return b"" if hsa[function](c_uint64(handle), attribute, answer) else answer.raw

    def handles(function: str, *owner: int) -> list[int]:
        found: list[int] = []

        def visit(handle: int, _: object) -> int:
            found.append(handle)
            return 0

        hsa[function](*map(c_uint64, owner), CFUNCTYPE(c_int, c_uint64, c_void_p)(visit), None)
        return found

    for index, agent in enumerate(handles("hsa_iterate_agents")):
        answers = {name: ask("hsa_agent_get_info", agent, key) for name, key in _INTEGERS.items()}
        values = {name: int.from_bytes(answer, "little") for name, answer in answers.items()}
        if values["type"] != _GPU:
            continue
        pools = handles("hsa_amd_agent_iterate_memory_pools", agent)
        sizes = [ask("hsa_amd_memory_pool_get_info", pool, _POOL_SIZE) for pool in pools]
        yield Sighting(
            "hsa",
            index=index,
            name=text_of(ask("hsa_agent_get_info", agent, _PRODUCT_NAME)),
            vendor=AMD,
            pci=PciAddress.unpack(values["location"], values["domain"]),
            uuid=text_of(ask("hsa_agent_get_info", agent, _UUID)),
            chip_id=values["chip"],
            target=text_of(ask("hsa_isa_get_info_alt", values["isa"], _ISA_NAME)),
            units=values["units"],
            cooperative_units=values["cooperative"] if answers["cooperative"] else None,
            wave_sizes=(values["wave"],),
            clock_mhz=values["clock"],
            memory_bytes=max((int.from_bytes(size, "little") for size in sizes), default=0),
            memory_clock_mhz=values["memory_clock"],
            memory_bus_bits=values["bus"],
        )
