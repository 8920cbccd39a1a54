"""KFD's `properties` files, one or several in a row, from cat or from grep -r."""

from collections.abc import Iterator
from dataclasses import replace

from crosswave.devices.kfd import describe_node, read_properties
from crosswave.devices.model import Sighting
from crosswave.devices.reports.text import Section


def read(report: Section) -> Iterator[Sighting]:
    for index, node in enumerate(report.split(r"\bsimd_count[ :=]+\d")):
        if found := describe_node(read_properties(node.text)):
            yield replace(found, index=index)
