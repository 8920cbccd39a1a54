"""Gives a file to every reader, since one paste may hold several reports."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO, cast

from crosswave.devices.model import Probe, Sighting, Status
from crosswave.devices.reports import clinfo, devicequery, hipinfo, rocminfo, topology, vulkaninfo
from crosswave.devices.reports.text import Section, flatten, tidy
from crosswave.diagnostics import CrosswaveError, Place
from crosswave.gpus.tables import read_table

MOST_BYTES = 32 << 20
MOST_DEVICES = 512

_READERS = (topology, rocminfo, hipinfo, devicequery, clinfo, vulkaninfo)
_SYMPTOMS = read_table(Path(__file__).with_name("symptoms.tsv"))
_JSON_START = re.compile(r'\{\s*"')
_JSON_REPORT = re.compile(r'"(?:\$schema|vendorID|VkPhysicalDevice\w+|CL_PLATFORM_NAME)"')


def read_report(file: BinaryIO, source: str) -> list[Probe]:
    """One probe for each API that the file speaks of."""
    data, place = file.read(MOST_BYTES + 1), Place(source)
    if len(data) > MOST_BYTES:
        raise CrosswaveError(
            f"it is over {MOST_BYTES >> 20} MiB", hint="keep only the report's part", place=place
        )
    report = Section(tidy(data))
    sightings = list(islice(_sightings(report, source), MOST_DEVICES + 1))
    if len(sightings) > MOST_DEVICES:
        raise CrosswaveError(f"it lists over {MOST_DEVICES} devices", place=place)
    probes = {}
    for api in dict.fromkeys(sighting.api for sighting in sightings):
        own = tuple(replace(s, source=source) for s in sightings if s.api == api)
        probes[api] = Probe(api, source, "ok", sightings=own)
    for row in _SYMPTOMS:
        if row["api"] not in probes and report.has(row["pattern"]):
            status = cast(Status, row["status"])
            probes[row["api"]] = Probe(row["api"], source, status, row["explanation"])
    if not probes:
        raise CrosswaveError(
            "it holds no report of a device" if report.text.strip() else "it is empty",
            hint="give what rocminfo, clinfo, hipInfo, deviceQuery or vulkaninfo prints, "
            "or a KFD node's 'properties' file",
            place=place,
        )
    return list(probes.values())


def _sightings(report: Section, source: str) -> Iterator[Sighting]:
    for reader in _READERS:
        yield from reader.read(report)
    for document in _json_documents(report.text, source):
        yield from vulkaninfo.read_json(document)
        yield from clinfo.read(document)


def _json_documents(text: str, source: str) -> Iterator[Section]:
    position = 0
    last_report = max((found.start() for found in _JSON_REPORT.finditer(text)), default=-1)
    while position <= last_report and (start := _JSON_START.search(text, position)):
        try:
            document, position = json.JSONDecoder().raw_decode(text, start.start())
            yield Section("\n".join(flatten(document)))
        except (ValueError, RecursionError) as error:
            raise CrosswaveError(
                "its JSON is cut short or damaged",
                hint="give the whole file, or the text that the same tool prints",
                place=Place(source, getattr(error, "lineno", 0)),
            ) from error
