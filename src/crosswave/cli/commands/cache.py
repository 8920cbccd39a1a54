"""Show the cache of builds and compiled kernels, limit it, or empty it.

  crosswave cache              show what it holds
  crosswave cache limit SIZE   set its size, such as 500M or 10G, and trim it to that
  crosswave cache trim         trim it to its limit now
  crosswave cache clear        empty it

What was used longest ago goes first. What is in use stays, and so does the toolchain.
"""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from crosswave.cli.arguments import command_parser
from crosswave.cli.terminal import Terminal, print_table
from crosswave.toolchain.cache import cache_root, replacing
from crosswave.toolchain.cache_limit import (
    KINDS,
    LIMIT_VARIABLE,
    disk_size,
    entries,
    parse_size,
    size_limit,
    trim,
)

_INSTALLED = ("toolchain", "amd", "glslang", "include", "libraries", "toolkit")


def main(words: Sequence[str]) -> int:
    parser = command_parser(
        "cache", __doc__, "%(prog)s [show | limit SIZE | trim | clear] [--json]"
    )
    actions = ["show", "limit", "trim", "clear"]
    parser.add_argument("action", nargs="?", choices=actions, default="show", help="as above")
    parser.add_argument("size", metavar="SIZE", nargs="?", help="the new limit")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parsed = parser.parse_intermixed_args(words)
    if (parsed.action == "limit") != (parsed.size is not None):
        parser.error("a SIZE goes with 'limit', and only with that")

    root = cache_root()
    if parsed.action == "limit":
        _set_limit(root, parse_size(parsed.size))
    if parsed.action != "show":
        goal = 0 if parsed.action == "clear" else size_limit(root)
        if trim(root, goal) > goal:
            Terminal().note("what running commands and programs use has been kept")
    _show(root, parsed.json)
    return 0


def _set_limit(root: Path, limit: int) -> None:
    root.mkdir(parents=True, exist_ok=True)
    with replacing(root / "limit") as draft, draft.open("w") as file:
        print(limit, file=file, flush=True)
        os.fsync(file)  # Unlike the rest of the cache, it cannot be made again.
    if size_limit(root) != limit:
        Terminal().note(f"the limit is saved, but {LIMIT_VARIABLE} overrides it while it is set")


def _show(root: Path, as_json: bool) -> None:
    sizes = {kind: [entry.size for entry in entries(root, kind)] for kind in KINDS}
    kinds = {kind: {"entries": len(own), "bytes": sum(own)} for kind, own in sizes.items()}
    used, limit = sum(map(sum, sizes.values())), size_limit(root)
    installed = sum(disk_size(path) for path in map(root.joinpath, _INSTALLED))
    if as_json:
        totals = {"bytes": used, "limit_bytes": limit, "installed_bytes": installed}
        print(json.dumps({"version": 1, "folder": str(root), **totals, "kinds": kinds}, indent=2))
        return
    rows = [(kind, str(own["entries"]), _mebibytes(own["bytes"])) for kind, own in kinds.items()]
    print(f"{root}: {_mebibytes(used)} of a limit of {_mebibytes(limit)}")
    print_table([("KIND", "ENTRIES", "SIZE"), *rows])
    print(f"The toolchain and its headers, which are outside the limit: {_mebibytes(installed)}")


def _mebibytes(size: int) -> str:
    return f"{size / (1 << 20):,.1f} MiB"
