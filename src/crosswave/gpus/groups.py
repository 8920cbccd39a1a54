"""Names for many processors at once: `all`, and families such as `rdna3` or `gfx9`."""

from collections import Counter
from collections.abc import Sequence

from crosswave.gpus.processors import PROCESSORS, Processor


def _groups() -> dict[str, list[Processor]]:
    groups: dict[str, list[Processor]] = {"all": []}
    for processor in PROCESSORS.values():
        if processor.is_generic or processor.support == "named":
            continue
        architecture = processor.architecture.lower()
        names = [architecture.rstrip("0123456789."), architecture.partition(".")[0], architecture]
        names.append(f"gfx{processor.version[0]}")
        for name in dict.fromkeys([*names, "all"] if processor.support == "all" else names):
            groups.setdefault(name, []).append(processor)
    return groups


GROUPS = _groups()


def fewest_processors(members: Sequence[Processor]) -> list[Processor]:
    """Puts a generic processor in the place of two or more of its family."""
    sizes = Counter(member.generic for member in members if member.generic)
    chosen = (PROCESSORS[m.generic] if sizes[m.generic] > 1 else m for m in members)
    return list(dict.fromkeys(chosen))
