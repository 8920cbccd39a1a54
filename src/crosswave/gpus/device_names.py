"""Reads what a user or a driver calls a device."""

import difflib

from crosswave.diagnostics import CrosswaveError
from crosswave.gpus.compatibility import Abi, Loader
from crosswave.gpus.models import GPUS, usual_device
from crosswave.gpus.processors import KNOWN_PROCESSORS
from crosswave.gpus.products import processor_named
from crosswave.gpus.rocm import parse_rocm
from crosswave.gpus.targets import Target, parse_target

ABIS = {abi.name.lower(): abi for abi in Abi if abi != Abi.NONE}
_TRIPLES = {"-amdpal-": "pal", "-mesa3d-": "mesa"}


def find_loader(device: str, rocm: str | None = None, abi: str | None = None) -> Loader:
    """An ID is taken as it stands. A GPU's name gets the features that Linux usually sets."""
    name = device.strip(" \t\r\n\0'\"")
    target = parse_target(name)
    if target is None and (processor := processor_named(name)):
        target = usual_device(Target(processor))
    if target is None:
        close = difflib.get_close_matches(name.lower(), [*GPUS, *KNOWN_PROCESSORS], n=1)
        guess = f"did you mean {close[0]}? " if close else ""
        raise CrosswaveError(
            f"'{name}' is neither a known GPU nor a target ID",
            hint=f"{guess}'crosswave devices' shows each device's ID, such as gfx1012:xnack-",
        )
    abi = abi or next((own for part, own in _TRIPLES.items() if part in name.lower()), "hsa")
    if abi.lower() not in ABIS:
        raise CrosswaveError(f"there is no loader '{abi}'", hint=f"give {', '.join(ABIS)}")
    return Loader(target, parse_rocm(rocm) if rocm else None, ABIS[abi.lower()])
