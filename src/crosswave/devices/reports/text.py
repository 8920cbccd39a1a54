"""A report as plain lines of `label value`, however it was saved, pasted or quoted.

Pasting loses indentation and alignment, so no reader may depend on them.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

# Colours, the other control characters that are not white space, and what JSON alone can hold.
_CONTROLS = re.compile(r"\x1b\[[\d;]{0,20}[A-Za-z]|[\x00-\x08\x0e-\x1b\x7f-\x9f\ud800-\udfff]")
_MARKDOWN_ESCAPE = re.compile(r"\\(?=[_*#()\[\]<>=+.-])")
# Quoting in mail and chat, a CI log's time stamp, and the platform's tag from `clinfo --raw`.
_MARGIN = re.compile(r"^(?:[>|`] ?|\d{4}-\d\d-\d\dT[\d:.]+Z ?|\[[^\s/]{1,12}/[\d*]+\] ?)+", re.M)


def tidy(data: bytes) -> str:
    text = data.decode(json.detect_encoding(data), errors="replace")  # PowerShell writes UTF-16.
    lines = _MARKDOWN_ESCAPE.sub("", _CONTROLS.sub("", text)).splitlines()
    return _MARGIN.sub("", "\n".join(" ".join(line.split()).strip("`") for line in lines))


def flatten(value: object, label: str = "") -> Iterator[str]:
    """JSON as lines, so that one reader serves a tool's text and its JSON."""
    if isinstance(value, dict):
        if "name" in value and "value" in value:
            yield from flatten(value["value"], str(value["name"]))
            return
        yield f"{label}:"
        for key, member in value.items():
            yield from flatten(member, key)
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for item in value:
            yield from flatten(item, label)
    elif value is not None:
        text = " ".join(map(str, value)) if isinstance(value, list) else value
        yield " ".join(_CONTROLS.sub("", f"{label}: {text}").split())


@dataclass(frozen=True)
class Section:
    """Labels are patterns, matched at the start of a line in any case. The first line counts."""

    text: str

    def values(self, label: str) -> list[str]:
        return re.findall(rf"(?im)^(?:{label})(?: ?[:=] ?| )([^:=\s].*)", self.text)

    def value(self, label: str) -> str:
        return next(iter(self.values(label)), "")

    def number(self, label: str) -> int:
        """The first that is not zero."""
        return next(filter(None, map(leading_number, self.values(label))), 0)

    def has(self, pattern: str) -> bool:
        return bool(self.find(pattern))

    def find(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self.text, re.IGNORECASE | re.MULTILINE)

    def split(self, heading: str) -> Iterator["Section"]:
        """The parts that start with `heading`."""
        found = re.finditer(heading, self.text, re.IGNORECASE | re.MULTILINE)
        for start, end in pairwise([*(match.start() for match in found), len(self.text)]):
            yield Section(self.text[start:end])


def leading_number(text: str) -> int:
    """Takes 72, 0x73bf, 1002h, 2371Mhz and 29631(0x73bf)."""
    found = re.match(r"(?i)0x([\da-f]{1,16})|([\da-f]{1,8})h\b|(\d{1,20})", text)
    if not found:
        return 0
    return int(found[3]) if found[3] else int(found[1] or found[2], 16)
