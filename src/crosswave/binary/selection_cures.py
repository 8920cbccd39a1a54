"""What would let a device run a file that it cannot load."""

from collections.abc import Iterator
from dataclasses import replace

from crosswave.binary.code_object import read_embedded_ir
from crosswave.binary.selection import Candidate, best_of
from crosswave.gpus import overrides
from crosswave.gpus.compatibility import Abi, Code, Loader, obstacles, oldest_rocm
from crosswave.gpus.models import usual_device
from crosswave.gpus.processors import PROCESSORS
from crosswave.gpus.targets import Target


def cures(candidate: Candidate, loader: Loader) -> list[str]:
    refused = [v.code for unit in candidate.units if not best_of(unit) for v in unit]
    codes = list(dict.fromkeys(code.for_loader for code in refused if code.for_loader))
    found = list(dict.fromkeys(cure for code in codes for cure in _other_settings(code, loader)))
    processor = loader.device.processor
    is_known = not loader.rocm or processor.first_rocm <= loader.rocm
    if refused and processor.name in PROCESSORS and loader.abi == Abi.HSA and is_known:
        rocm = f" --rocm {loader.rocm}" if loader.rocm else ""
        found.append(f"build it with --target {processor.name}{rocm}")
        alike = (
            code
            for code in refused
            if code.bundle and code.processor and code.processor.wave_size == processor.wave_size
        )
        if (code := next(alike, None)) and code.for_loader and read_embedded_ir(code.region):
            found.append("if it is a program, try 'crosswave run --retarget'")
    return [*found, *_safest_override(codes, loader)]


def _other_settings(code: Code, loader: Loader) -> Iterator[str]:
    device = loader.device
    if loader.rocm and not obstacles(code, replace(loader, rocm=None)):
        yield f"use ROCm {max(oldest_rocm(code), device.processor.first_rocm)} or later"
    if not obstacles(code, replace(loader, device=usual_device(device))):
        yield f"give the device's whole ID, which on Linux is usually {usual_device(device)}"
        return
    xnack = dict(code.target.features).get("xnack")
    # Linux never turns XNACK on for RDNA.
    if xnack is not None and not (xnack and device.processor.pairs_compute_units):
        features = tuple(sorted((dict(device.features) | {"xnack": xnack}).items()))
        if not obstacles(code, replace(loader, device=Target(device.processor, features))):
            yield f"run it with HSA_XNACK={int(xnack)}"


def _safest_override(codes: list[Code], loader: Loader) -> list[str]:
    real = loader.device.processor
    options = [
        overrides.override(real, claimed.processor)
        for code in codes
        if (claimed := usual_device(code.target)).processor != real
        and loader.abi == Abi.HSA
        and not obstacles(code, replace(loader, device=claimed))
    ]
    best = sorted(options, key=lambda option: overrides.GRADES.index(option.grade))[:1]
    return [f"{overrides.VARIABLE}={o.value} would load it; {o.grade}: {o.reason}" for o in best]
