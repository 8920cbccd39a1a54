"""The way forward from a function that nothing serves, in CUDA's names."""

import re
from functools import cache

from crosswave.cuda import names
from crosswave.cuda.declarations import Function

_OTHERWISE = "leave the call out under #ifndef CW_CUDA_VERSION"
_HIP_NAME = re.compile(r"\b(?:hip[a-zA-Z]\w*|HIP\w+)")
# Notes that tell only how a ported call differs.
_ABOUT_PORTS = ("needs", "it ", "its ")


def way_forward(function: Function) -> str:
    """A note is written for ported code, so HIP's names in it are turned back into CUDA's."""
    table = next(t for t in names.LIBRARIES if function.name in names.implemented(t).functions)
    known = _cuda_names(table)
    mentioned = [name for name in _HIP_NAME.findall(function.note) if not name[3:].isupper()]
    if function.note.startswith(_ABOUT_PORTS) or not known.keys() >= set(mentioned):
        return _OTHERWISE
    return _HIP_NAME.sub(lambda name: known.get(name[0], name[0]), function.note) or _OTHERWISE


@cache
def _cuda_names(table: str) -> dict[str, str]:
    """The shortest name wins, as it is the one without a version."""
    rows = sorted(names.rows(table), key=lambda row: -len(row.name))
    return {row.hip: row.name for row in rows}
