"""The list of devices: of this machine, or of the one that some reports describe."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from crosswave.devices import kfd, pci
from crosswave.devices.describe import describe
from crosswave.devices.merge import group
from crosswave.devices.model import APIS, Kind, Probe, Survey
from crosswave.devices.probes.drivers import find_drivers
from crosswave.devices.probes.isolation import run_probe
from crosswave.devices.problems import evident_problems, machine_problems
from crosswave.toolchain.process import in_parallel

TIMEOUT_SECONDS = 10.0
_SYSFS = {
    "kfd": (kfd.NODES, kfd.kfd_nodes, "the amdgpu driver is not loaded"),
    "pci": (pci.DEVICES, pci.pci_cards, "this machine shows no PCI bus"),
}


def list_devices(
    environment: Mapping[str, str] | None = None,
    apis: Collection[str] = APIS,
    timeout: float = TIMEOUT_SECONDS,
    root: Path = Path("/"),
) -> Survey:
    """Asks every driver at once, each in a process of its own that gets `environment`."""
    variables = dict(os.environ if environment is None else environment)
    drivers = [
        driver for api in apis if api not in _SYSFS for driver in find_drivers(api, variables)
    ]
    probes = in_parallel(lambda d: run_probe(d, variables, timeout), drivers, len(drivers))
    probes += [_read_sysfs(api, root) for api in apis if api in _SYSFS]
    survey = survey_of(probes)
    devices = [
        replace(device, problems=(*device.problems, *machine_problems(device, probes, variables)))
        for device in survey.devices
    ]
    return replace(survey, devices=devices)


def survey_of(probes: Sequence[Probe]) -> Survey:
    """GPUs come first, and otherwise devices keep the order of the most trusted API."""
    probes = sorted(probes, key=lambda probe: APIS.index(probe.api))
    devices = list(map(describe, group(s for probe in probes for s in probe.sightings)))
    devices.sort(key=lambda device: get_args(Kind).index(device.kind))
    examined = [replace(d, problems=tuple(evident_problems(d, devices))) for d in devices]
    return Survey(examined, probes)


def _read_sysfs(api: str, root: Path) -> Probe:
    folder, read, absence = _SYSFS[api]
    source = f"/{folder}"
    if not (root / folder).is_dir():
        return Probe(api, source, "missing", absence)
    try:
        sightings = tuple(replace(sighting, source=source) for sighting in read(root))
    except (OSError, ValueError) as error:
        return Probe(api, source, "failed", str(error))
    return Probe(api, source, "ok" if sightings else "no device", sightings=sightings)
