"""KFD's `properties` files, one or several in a row, from cat or from grep -r."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from crosswave.devices.kfd import describe_node, read_properties
from crosswave.devices.model import Sighting
from crosswave.devices.reports.text import Section

_GREPPED = r"nodes/(\d{1,4})/(?:mem_banks/0/)?properties:(.*)"


def read(report: Section) -> Iterator[Sighting]:
    # grep -r visits files in any order, so only its paths tell which node a memory bank is on.
    by_path = defaultdict(list)
    for number, line in re.findall(_GREPPED, report.text):
        by_path[number].append(line)
    in_a_row = (node.text for node in report.split(r"\bsimd_count[ :=]+\d"))
    for index, text in enumerate(map("\n".join, by_path.values()) if by_path else in_a_row):
        if found := describe_node(read_properties(text)):
            yield replace(found, index=index)
