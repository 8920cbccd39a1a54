"""What differs between two builds, or between two targets."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from crosswave.binary.device_code import DeviceCode
from crosswave.binary.inspection.details import Details, KernelDetails
from crosswave.binary.spirv import Module, Number

Fact = int | str | bool | None
Facts = dict[str, Fact]
Item = TypeVar("Item")

_RESOURCES = (
    "wave_size", "vgprs", "agprs", "sgprs", "vgpr_spills", "sgpr_spills", "lds_bytes",
    "scratch_bytes", "dynamic_stack", "max_threads", "argument_bytes",
)  # fmt: skip


@dataclass(frozen=True)
class Change:
    what: str
    before: Fact
    after: Fact


@dataclass
class Comparison:
    """Kernels go by their demangled names."""

    changes: list[Change]
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    changed: dict[str, list[Change]] = field(default_factory=dict)
    same: list[str] = field(default_factory=list)


def pair_targets(
    before: Sequence[DeviceCode], after: Sequence[DeviceCode]
) -> list[tuple[str | None, str | None]]:
    """By target ID, else by processor; or the only one of each side. None is no partner."""
    left, right = ([*dict.fromkeys(code.target for code in side)] for side in (before, after))
    if len(left) == len(right) == 1:
        return [(left[0], right[0])]
    pairs: list[tuple[str | None, str | None]] = []
    for target in left:
        kin = [other for other in right if other.split(":")[0] == target.split(":")[0]]
        partners = [target] if target in right else [other for other in kin if other not in left]
        pairs += [(target, partner) for partner in partners] or [(target, None)]
    paired = {new for _, new in pairs}
    return pairs + [(None, target) for target in right if target not in paired]


def compare(before: Iterable[Details], after: Iterable[Details]) -> Comparison:
    (old_code, old), (new_code, new) = _facts(before), _facts(after)
    result = Comparison(_changes(old_code, new_code))
    result.added = [name for name in new if name not in old]
    for name, facts in old.items():
        if name not in new:
            result.removed.append(name)
        elif changes := _changes(facts, new[name]):
            result.changed[name] = changes
        else:
            result.same.append(name)
    return result


def _numbered(items: Iterable[tuple[str, Item]]) -> dict[str, Item]:
    """Several source files may each have a kernel of one name."""
    seen: Counter[str] = Counter()
    result = {}
    for name, item in items:
        seen[name] += 1
        result[name if seen[name] == 1 else f"{name} #{seen[name]}"] = item
    return result


def _changes(before: Mapping[str, Fact], after: Mapping[str, Fact]) -> list[Change]:
    names = {**before, **after}
    changes = (Change(name, before.get(name), after.get(name)) for name in names)
    return [change for change in changes if change.before != change.after]


def _facts(side: Iterable[Details]) -> tuple[Facts, dict[str, Facts]]:
    """Of the code as a whole, and of each kernel."""
    whole: Facts = {}
    kernels: list[tuple[str, Facts]] = []
    size = 0
    for details in side:
        code = details.code
        size += code.size
        whole |= {"kind": code.kind, "os_abi": code.os_abi, "code_object_version": code.version}
        whole["compression_version"] = code.bundle.compression_version if code.bundle else 0
        kernels += [(k.demangled, _kernel_facts(k)) for k in details.kernels or ()]
        if details.spirv:
            whole |= dict(_spirv_facts(details.spirv))
            for entry in details.spirv.entry_points:
                facts: Facts = {"model": entry.model, "local_size": _sizes(entry.local_size)}
                kernels.append((entry.name, facts))
    return whole | {"bytes": size}, _numbered(kernels)


def _kernel_facts(details: KernelDetails) -> Facts:
    facts: Facts = {name: getattr(details.kernel, name) for name in _RESOURCES}
    passed = (argument for argument in details.kernel.arguments if not argument.is_hidden)
    facts["arguments"] = ", ".join(f"{a.size} at {a.offset}" for a in passed)
    if details.occupancy:
        facts["waves_per_simd"] = details.occupancy.waves_per_simd
        facts["limited_by"] = ", ".join(details.occupancy.limited_by)
    code = details.machine_code.whole("a kernel")
    facts |= {"code_bytes": len(code), "code_hash": hashlib.sha256(code).hexdigest()[:12]}
    if details.census:
        facts |= {"instructions": details.census.total, **details.census.uses}
    return facts


def _spirv_facts(module: Module) -> Iterator[tuple[str, Fact]]:
    yield "spirv_version", module.version
    yield "memory_model", module.memory_model
    yield from ((f"capability {name}", True) for name in module.capabilities)
    yield from ((f"extension {name}", True) for name in module.extensions)
    for matrix in module.cooperative_matrices:
        words = [matrix.extension, _sizes([matrix.rows, matrix.columns]), matrix.component]
        yield " ".join(["matrix", *words, matrix.scope, matrix.use]).strip(), True


def _sizes(numbers: Iterable[Number]) -> str:
    return "x".join(str(number.value) for number in numbers)
