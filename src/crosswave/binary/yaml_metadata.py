"""Turns the YAML metadata of code object version 2 into the form of the later versions."""

import re
from typing import Any

import yaml  # type: ignore[import-untyped, import-not-found, unused-ignore]

from crosswave.binary.regions import Malformed

_MAX_DEPTH = 16
_NUMBERS = {
    "KernargSegmentSize": ".kernarg_segment_size",
    "GroupSegmentFixedSize": ".group_segment_fixed_size",
    "PrivateSegmentFixedSize": ".private_segment_fixed_size",
    "WavefrontSize": ".wavefront_size",
    "NumSGPRs": ".sgpr_count",
    "NumVGPRs": ".vgpr_count",
    "NumSpilledSGPRs": ".sgpr_spill_count",
    "NumSpilledVGPRs": ".vgpr_spill_count",
    "MaxFlatWorkGroupSize": ".max_flat_workgroup_size",
}


def read_yaml_kernels(data: bytes) -> list[object]:
    data = data.rstrip(b"\0")
    try:
        _check_shape(data)
        # This loader leaves every value a string, so an argument called `on` keeps its name.
        return [_kernel(entry) for entry in yaml.load(data, yaml.CBaseLoader).get("Kernels", [])]
    except (yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise Malformed("damaged: the metadata is not the YAML of code object version 2") from error


def _check_shape(data: bytes) -> None:
    """Depth would overflow the loader's stack, and aliases would multiply the work."""
    depth = 0
    for event in yaml.parse(data, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH or isinstance(event, yaml.AliasEvent):
            raise ValueError(event)


def _kernel(entry: Any) -> dict[str, object]:  # noqa: ANN401
    properties, attributes = entry.get("CodeProps", {}), entry.get("Attrs", {})
    arguments, offset = [], 0
    for argument in entry.get("Args", []):
        size = _number(argument["Size"])
        offset += -offset % max(_number(argument["Align"]), 1)
        arguments.append(
            {
                ".offset": offset,
                ".size": size,
                ".value_kind": _snake_case(argument["ValueKind"]),
                ".name": argument.get("Name", ""),
                ".type_name": argument.get("TypeName", ""),
                ".address_space": _snake_case(argument.get("AddrSpaceQual", "")),
            }
        )
        offset += size
    return {
        ".name": entry["Name"],
        ".args": arguments,
        ".uses_dynamic_stack": properties.get("IsDynamicCallStack") == "true",
        ".reqd_workgroup_size": list(map(_number, attributes.get("ReqdWorkGroupSize", []))),
        **{new: _number(properties[old]) for old, new in _NUMBERS.items() if old in properties},
    }


def _number(digits: str) -> int:
    if not 0 <= (number := int(digits)) < 1 << 64:
        raise ValueError(digits)
    return number


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
