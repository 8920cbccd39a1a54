"""Why a GPU that is present is unusable or misleading, and the cure."""

from collections.abc import Iterator, Mapping, Sequence

from crosswave.devices.kfd import overriding_processor
from crosswave.devices.model import AMD, NVIDIA, Device, Probe, Problem
from crosswave.gpus.overrides import GRADES, VARIABLE, override
from crosswave.gpus.processors import KNOWN_PROCESSORS, PROCESSORS
from crosswave.gpus.rocm import parse_rocm

_AMD_FILTERS = ("ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES")
_DRIVERS = {AMD: "amdgpu", NVIDIA: "nvidia"}
_DRIVER_CURES = {
    "": "run 'sudo modprobe {}' and read dmesg; a new card needs a recent kernel and firmware",
    "vfio-pci": "it is set aside for a virtual machine: bind it to {} instead",
}
_RAVEN_UNITS = 11


def evident_problems(device: Device, devices: Sequence[Device]) -> Iterator[Problem]:
    """Those that need no look at the machine, so that a saved report shows them too."""
    for sighting in device.sightings:
        yield from sighting.problems
    processor = (device.target or "").partition(":")[0]
    if device.overridden_as:
        yield _override(processor, device.overridden_as)
    elif processor.startswith("gfx") and processor not in PROCESSORS:
        cure = "use it through OpenCL or Vulkan"
        yield Problem(f"Crosswave cannot build for {processor}", cure, blocking=True)
    if processor == "gfx902" and device.compute_units == _RAVEN_UNITS:
        yield Problem(
            "old drivers report 11 compute units for every Raven APU, so the peaks may be too high",
            "compare with the product's name, or update the kernel",
        )
    if device.kind == "gpu" and not device.pci and not device.uuid:
        alike = (d for d in devices if d is not device and d.target == device.target)
        if any(other.kind == "gpu" for other in alike):
            yield Problem("it has no PCI address or UUID, so it may be another row's device")


def machine_problems(
    device: Device, probes: Sequence[Probe], environment: Mapping[str, str]
) -> Iterator[Problem]:
    """The first link that is broken between the card and its vendor's runtime."""
    node, card = device.through("kfd"), device.through("pci")
    processor = (device.target or "").partition(":")[0]
    claimed = overriding_processor(node, environment) if node else ""
    if claimed not in ("", processor) and not device.overridden_as:
        yield _override(processor, claimed)
    api = "hip" if device.vendor == AMD else "cuda"
    real = (probe for probe in probes if all(s.kind != "emulated" for s in probe.sightings))
    attempts = [probe for probe in real if probe.api == api]
    if not (node or card) or (node and node.problems) or device.through(api) or not attempts:
        return
    wanted = _DRIVERS[AMD if api == "hip" else NVIDIA]
    filters = _AMD_FILTERS if api == "hip" else _AMD_FILTERS[-1:]
    if card and card.driver != wanted:
        cure = _DRIVER_CURES.get(card.driver, "install the {} driver and let it have the card")
        holder = f"the {card.driver} driver holds it" if card.driver else "it has no kernel driver"
        yield Problem(holder, cure.format(wanted), blocking=True)
    elif api == "hip" and not node:
        yield Problem(
            "the kernel's compute driver (KFD) does not list it",
            "in a container, pass /dev/kfd and /dev/dri in; else see 'sudo dmesg | grep kfd'",
            blocking=True,
        )
    elif hiding := next((name for name in filters if name in environment), None):
        yield Problem(f"{hiding}={environment[hiding]} hides it", f"unset {hiding}", blocking=True)
    else:
        yield _runtime_problem(api, processor, attempts)


def _runtime_problem(api: str, processor: str, attempts: Sequence[Probe]) -> Problem:
    if all(probe.status == "missing" for probe in attempts):
        cures = {"hip": "run 'crosswave doctor --install'", "cuda": "install NVIDIA's libcuda"}
        return Problem(f"no {api.upper()} runtime is installed", cures[api], blocking=True)
    version = next((probe.version for probe in attempts if probe.version), "")
    known = KNOWN_PROCESSORS.get(processor)
    if not known or not version:
        cure = "its line under the drivers says why"
        return Problem(f"the {api.upper()} runtime does not list it", cure, blocking=True)
    if parse_rocm(version) < known.first_rocm:
        cure = f"install ROCm {known.first_rocm} or later"
    elif known.architecture == "GCN3":
        cure = "set ROC_ENABLE_PRE_VEGA=1, or use it through Rusticl or Vulkan"
    else:
        others = [p for p in PROCESSORS.values() if p != known and not p.is_generic]
        best = min((override(known, p) for p in others), key=lambda o: GRADES.index(o.grade))
        advice = f", or set {VARIABLE}={best.value}" if best.grade in GRADES[:2] else ""
        cure = f"install a ROCm that supports it{advice}"
    return Problem(f"ROCm {version} does not accept this {processor}", cure, blocking=True)


def _override(real: str, claimed: str) -> Problem:
    message = f"{VARIABLE} makes AMD's runtime take this {real or 'GPU'} for a {claimed}"
    if real in KNOWN_PROCESSORS and claimed in KNOWN_PROCESSORS:
        verdict = override(KNOWN_PROCESSORS[real], KNOWN_PROCESSORS[claimed])
        message += f" ({verdict.grade}: {verdict.reason})"
    return Problem(message, f"build for {claimed}, or unset it and build for the real processor")
