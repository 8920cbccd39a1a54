"""Shows a list of devices, as a table with details or as JSON."""

from collections.abc import Iterator
from dataclasses import asdict, fields
from itertools import groupby

from crosswave.cli.terminal import print_table
from crosswave.cli.views.characters import visible
from crosswave.devices.chips import claimed_target, counts_pairs
from crosswave.devices.model import NVIDIA, Device, MatrixShape, Probe, Sighting, Survey

_HEADINGS = ("#", "NAME", "TARGET", "WAVE", "CU", "WGP", "CLOCK", "MEMORY", "FP32", "BANDWIDTH")
_TITLES = {"opencl": "OpenCL", "vulkan": "Vulkan"}
_SIGHTING_FIELDS = (
    "api", "source", "platform", "index", "driver", "name", "units", "wave_sizes", "profiling",
    "subgroup_size_control", "cooperative_matrix",
)  # fmt: skip


def survey_record(survey: Survey) -> dict[str, object]:
    probes = [
        {"api": p.api, "source": p.source, "status": p.status, "detail": p.detail}
        | {"version": p.version or None, "seconds": p.seconds, "devices": len(p.sightings)}
        for p in survey.probes
    ]
    return {"version": 1, "devices": list(map(_record, survey.devices)), "probes": probes}


def _record(device: Device) -> dict[str, object]:
    record = {field.name: getattr(device, field.name) for field in fields(device)}
    flops, bandwidth = record.pop("peak_flops"), record.pop("peak_bandwidth")
    apis = [
        {name: getattr(sighting, name) for name in _SIGHTING_FIELDS}
        | {"target": claimed_target(sighting) or None, "units": sighting.units or None}
        | {"unit": _unit(sighting, device)}
        | {"matrix_shapes": [shape._asdict() for shape in sighting.matrix_shapes]}
        for sighting in record.pop("sightings")
    ]
    return record | {
        "pci": str(device.pci) if device.pci else None,
        "peak_tflops": {precision: round(rate / 1e12, 4) for precision, rate in flops.items()},
        "peak_gb_per_s": round(bandwidth / 1e9, 2) if bandwidth else None,
        "problems": list(map(asdict, device.problems)),
        "apis": apis,
    }


def print_survey(survey: Survey) -> None:
    if survey.devices:
        _print_rows([_HEADINGS, *(_row(n, device) for n, device in enumerate(survey.devices))])
    else:
        print("No device found.")
    for number, device in enumerate(survey.devices):
        print(f"\n{number}: {visible(device.name)}")
        _print_rows([("", *line) for line in _details(device)])
    print("\nSources")
    _print_rows(
        [("", _title(p.api), _outcome(p) + (p.source and f" [{p.source}]")) for p in survey.probes]
    )


def _print_rows(rows: list[tuple[str, ...]]) -> None:
    print_table([list(map(visible, row)) for row in rows])


def _title(api: str) -> str:
    return _TITLES.get(api, api.upper())


def _row(number: int, device: Device) -> tuple[str, ...]:
    def shown(value: float | None, scale: float, form: str) -> str:
        return form.format(value / scale) if value else "-"

    return (
        str(number),
        device.name + {"gpu": "", "cpu": " [CPU]"}.get(device.kind, f" [{device.kind}]"),
        device.target or "-",
        ",".join(map(str, device.wave_sizes)) or "-",
        str(device.compute_units or "-"),
        str(device.work_group_processors or "-"),
        shown(device.clock_mhz, 1, "{:.0f} MHz"),
        shown(device.memory_bytes, 2**30, "{:.1f} GiB"),
        shown(device.peak_flops.get("fp32"), 1e12, "{:.3f} TFLOPS"),
        shown(device.peak_bandwidth, 1e9, "{:.1f} GB/s"),
    )


def _details(device: Device) -> Iterator[tuple[str, str]]:
    if device.kind == "emulated":
        yield "emulated", "the figures are the real card's; its kernels run on this CPU"
    facts = [
        device.architecture,
        device.pci and f"PCI {device.pci}",
        device.cores and f"{device.cores} cores",
        device.cooperative_units is not None and f"{device.cooperative_units} cooperative CUs",
    ]
    if any(facts):
        yield "hardware", ", ".join(str(fact) for fact in facts if fact)
    if device.peak_flops:
        rates = (f"{name} {rate / 1e12:.4g}" for name, rate in device.peak_flops.items())
        yield "peak TFLOPS", ", ".join(rates).replace("_", " ")
    if device.memory_bus_bits:
        reported = any(sighting.memory_bus_bits for sighting in device.sightings)
        origin = "" if reported else ", as published for this card"
        yield "memory", f"{device.memory_bus_bits} bits at {device.memory_clock_mhz} MHz{origin}"
    for sighting in device.sightings:
        yield _title(sighting.api), "; ".join(filter(None, _claims(sighting, device)))
    if device.matrix_expected and all(s.cooperative_matrix is None for s in device.sightings):
        yield "matrix", "expected of the architecture; no Vulkan driver was seen to advertise it"
    for problem in device.problems:
        yield "UNUSABLE" if problem.blocking else "note", problem.message
        if problem.cure:
            yield "cure", problem.cure


def _claims(sighting: Sighting, device: Device) -> Iterator[str]:
    if sighting.api == "pci":
        yield f"kernel driver: {sighting.driver or 'none'}"
        return
    yield f"{sighting.platform} {sighting.driver}".strip()
    yield claimed_target(sighting)
    if sighting.units:
        yield f"counts {sighting.units} {_unit(sighting, device)}"
    if sighting.profiling is not None:
        yield "profiling " + ("returns times" if sighting.profiling else "returns NO times")
    if sighting.subgroup_size_control is not None:
        yield f"{'' if sighting.subgroup_size_control else 'no '}subgroup size control"
    if sighting.cooperative_matrix:
        yield f"cooperative matrix advertised ({_shapes(sighting.matrix_shapes)})"
    elif sighting.cooperative_matrix is not None:
        expected = ", though expected of the architecture" if device.matrix_expected else ""
        yield f"cooperative matrix not advertised{expected}"


def _unit(sighting: Sighting, device: Device) -> str:
    if counts_pairs(sighting, (device.target or "").partition(":")[0]):
        return "WGP"
    return "threads" if device.kind == "cpu" else "SM" if device.vendor == NVIDIA else "CU"


def _shapes(shapes: tuple[MatrixShape, ...]) -> str:
    parts = []
    for (m, n, k), alike in groupby(sorted(shapes), key=lambda shape: shape[:3]):
        types = (f"{s.a if s.a == s.b else f'{s.a}*{s.b}'}->{s.result}" for s in alike)
        parts.append(f"{m}x{n}x{k} {' '.join(dict.fromkeys(types))}")
    return ", ".join(parts) or "the report has no shapes"


def _outcome(probe: Probe) -> str:
    count = len(probe.sightings)
    found = f"{count} device{'' if count == 1 else 's'}"
    words = [found] if count else []
    if probe.status != "ok":
        words.append(": ".join(filter(None, [probe.status, probe.detail])))
    notes = [
        probe.version and f"version {probe.version}",
        probe.seconds and f"{probe.seconds:.2f} s",
    ]
    extra = ", ".join(str(note) for note in notes if note)
    return ", then ".join(words) + (f" ({extra})" if extra else "")
