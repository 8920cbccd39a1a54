"""Print the file that a device should load, of several built for different GPUs.

FILEs are code objects, bundles, programs or libraries. Native code is preferred to
generic code, and after that the first file that fits. Exits 1 if none does.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from crosswave.binary.selection import Candidate, Verdict, best_of, choose, examine
from crosswave.binary.selection_cures import cures
from crosswave.cli.arguments import command_parser
from crosswave.cli.terminal import Terminal
from crosswave.gpus.compatibility import Loader
from crosswave.gpus.device_names import ABIS, find_loader


def main(words: Sequence[str]) -> int:
    parser = command_parser("select", __doc__, "%(prog)s --device ID [options] FILE...")
    parser.add_argument("files", metavar="FILE", nargs="+")
    parser.add_argument(
        "--device", metavar="ID", required=True,
        help="a target ID such as gfx1012:xnack-, a CL_DEVICE_NAME, or a GPU's name",
    )  # fmt: skip
    parser.add_argument("--rocm", metavar="VERSION", help="the runtime (default: the newest)")
    parser.add_argument(
        "--abi", choices=ABIS, type=str.lower,
        help="the loader that the code must be made for (default: hsa, or the one in the ID)",
    )  # fmt: skip
    parser.add_argument("--explain", action="store_true", help="give each verdict, and the cure")
    parser.add_argument("--json", action="store_true", help="the same, as JSON")
    parsed = parser.parse_intermixed_args(words)

    loader = find_loader(parsed.device, parsed.rocm, parsed.abi)
    candidates = {name: examine(Path(name), loader) for name in parsed.files}
    best = choose(list(candidates.values()))
    chosen = next((name for name, candidate in candidates.items() if candidate is best), None)
    if parsed.json or parsed.explain:
        report = {
            "version": 1,
            "device": str(loader.device),
            "rocm": loader.rocm and str(loader.rocm),
            "abi": loader.abi.name.lower(),
            "selected": chosen,
            "files": [_describe(name, candidate, loader) for name, candidate in candidates.items()],
        }
        print(json.dumps(report, indent=2) if parsed.json else _explanation(report))
    elif chosen:
        print(chosen)
    else:
        Terminal().note(f"no file has code that {loader.device} can load; --explain says why")
    return 0 if chosen else 1


def _describe(name: str, candidate: Candidate, loader: Loader) -> dict[str, Any]:
    # A library repeats its targets in hundreds of bundles.
    verdicts = {(v.code.target, *v.obstacles): v for unit in candidate.units for v in unit}
    return {
        "path": name,
        "loads": candidate.loads,
        "targets": list(dict.fromkeys(choice.code.target for choice in candidate.choices)),
        "bundles": len(candidate.units),
        "bundles_without_code": sum(not best_of(unit) for unit in candidate.units),
        "code": list(map(_describe_code, verdicts.values())),
        "cures": cures(candidate, loader),
    }


def _describe_code(verdict: Verdict) -> dict[str, Any]:
    return {"target": verdict.code.target or verdict.code.kind, "obstacles": verdict.obstacles}


def _explanation(report: dict[str, Any]) -> str:
    runtime = f"ROCm {report['rocm']}" if report["rocm"] else "the newest ROCm"
    lines = [report["selected"], ""] if report["selected"] else []
    lines.append(f"For {report['device']}, with {runtime} and the {report['abi'].upper()} loader:")
    for file in report["files"]:
        lines.append(f"{file['path']}: {_summary(file, report['selected'])}")
        for code in file["code"]:
            lines.append(f"  {code['target']}: {'; '.join(code['obstacles']) or 'fits'}")
        lines += [f"  cure: {cure}" for cure in file["cures"]]
    return "\n".join(lines)


def _summary(file: dict[str, Any], selected: str | None) -> str:
    if file["path"] == selected:
        return f"selected, as {', '.join(file['targets'])}"
    if file["loads"]:
        return f"would load, but {selected} fits more closely or comes first"
    if file["targets"]:
        return "cannot load: nothing fits in {bundles_without_code} of {bundles} bundles".format(
            **file
        )
    return "cannot load" if file["code"] else "holds no GPU code"
