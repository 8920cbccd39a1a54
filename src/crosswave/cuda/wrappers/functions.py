"""Writes an exported function: it converts its arguments, calls HIP's, and converts back."""

import json
import re
from dataclasses import dataclass, field, replace

from crosswave.cuda import names
from crosswave.cuda.c_types import Parameter, Signature, Type
from crosswave.cuda.declarations import Function
from crosswave.cuda.wrappers.rules import Refusal
from crosswave.cuda.wrappers.shapes import Kind, Shape, on_hip_side, shape_of
from crosswave.cuda.wrappers.values import Value, Values, attempt

_COUNT = re.compile(r"(?i:.*count.*|.*num.*)|n[A-Z]\w*")
_ASKS = re.compile(r".*(Get|Query|Is[A-Z]).*")


@dataclass
class _Body:
    before: list[str] = field(default_factory=list)
    arguments: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)


def variable(function: Function, index: int) -> str:
    """The underscore keeps NVIDIA's names for parameters from hiding ours for functions."""
    return f"{function.parameters[index].name or f'p{index}'}_"


def head(function: Function, suffix: str = "", is_named: bool = True) -> str:
    spelled = [
        parameter.type.spell(variable(function, index) if is_named else "")
        for index, parameter in enumerate(function.parameters)
    ]
    return function.result.spell(f"{function.name}{suffix}({', '.join(spelled)})")


def definition(first_line: str, lines: list[str]) -> str:
    return "\n  ".join([f"{first_line} {{", *lines]) + "\n}"


def unsupported(function: Function, status: str, way_forward: str) -> str:
    """It says so once, as programs often leave the result unchecked."""
    name = min((function.name, *function.aliases), key=len)
    texts = ", ".join(json.dumps(text) for text in (name, way_forward))
    lines = ["static char is_told;", f"tell_unsupported(is_told, {texts});"]
    if shape_of(function.result, names.find_type).name == status:
        lines.append("return finish(kUnsupported);")
    else:  # It has no way to report that it did nothing.
        lines.append("abort();")
    return definition(head(function, is_named=False), lines)


def forwarded(function: Function) -> str:
    arguments = [variable(function, index) for index in range(len(function.parameters))]
    call = f"forward<{function.name}>({', '.join([json.dumps(function.name), *arguments])})"
    return definition(head(function), [f"return {call};"])


class Wrapper:
    def __init__(self, values: Values, status: str, function: Function, callee: str) -> None:
        self._values, self._likeness, self._rules = values, values.likeness, values.likeness.rules
        self._function, self._callee, self._body = function, callee, _Body()
        self._has_status = shape_of(function.result, names.find_type).name == status

    def text(self, results: set[str], begins: bool) -> str:
        """`results` are the enums that `result` takes. If `begins`, the library has `begin`."""
        function, body, signature = self._function, self._body, self._signature()
        for index, theirs in enumerate(signature.parameters):
            self._add(function.parameters[index], theirs, variable(function, index))
        call = f"::{self._callee}({', '.join(body.arguments)})"
        if not self._has_status:
            if body.before or not self._likeness.is_same(function.result, signature.result, ""):
                raise Refusal("it needs a conversion, and has no status to report a failure with")
            return definition(head(function), [f"return ({function.result.spell()}){call};"])
        if self._likeness.shapes(function.result, signature.result)[1].name not in results:
            raise Refusal(f"nothing converts its result, {signature.result.spell()}")
        start = [attempt("begin()")] * (begins and not self._rules.says(function.name, "anytime"))
        end = [f"return result({call});"]
        if body.after:
            end = [attempt(f"result({call})"), *body.after, "return Status();"]
        return definition(head(function), [*start, *body.before, *end])

    def _signature(self) -> Signature:
        ours = [parameter.name.lower() for parameter in self._function.parameters]
        overloads = self._likeness.unit.signatures(self._callee)
        found = next((s for s in overloads if len(s.parameters) == len(ours)), None)
        if not found:
            raise Refusal(f"{self._callee} does not take {len(ours)} parameters")
        theirs = [parameter.name.lower() for parameter in found.parameters]
        moved = [a for a, b in zip(ours, theirs, strict=True) if a and a != b and a in theirs]
        if moved and not self._rules.says(self._function.name, "ordered"):
            raise Refusal(f"{self._callee} has '{moved[0]}' in another place")
        return found

    def _add(self, ours: Parameter, theirs: Parameter, name: str) -> None:
        likeness, body, where = self._likeness, self._body, f"{self._function.name}.{ours.name}"
        cuda, hip = likeness.shapes(ours.type, theirs.type)
        self._check_meaning(ours, cuda, where)
        value = Value(ours.type, theirs.type, name, f"hip_{name}", where, to_hip=True)
        if likeness.is_stream(theirs.type) and cuda.kind == Kind.POINTER:
            body.arguments.append(f"hip_stream({name})")
        elif likeness.is_same(ours.type, theirs.type, where):
            if theirs.type.signature:
                body.arguments.append(f"untyped((void*){name})")
            elif cuda.kind in (Kind.RECORD, Kind.OPAQUE):
                body.arguments.append(f"bits<{on_hip_side(_changeable(theirs.type))}>({name})")
            else:
                body.arguments.append(f"({on_hip_side(theirs.type)}){name}")
        elif cuda.kind == hip.kind == Kind.POINTER and not likeness.is_converted_by_hand(cuda, hip):
            self._add_pointer(replace(value, cuda=cuda.inner, hip=hip.inner))
        else:
            body.before += [f"{on_hip_side(_changeable(theirs.type), value.hip_place)}{{}};"]
            body.before += self._values.convert(value)
            body.arguments.append(value.hip_place)

    def _check_meaning(self, ours: Parameter, shape: Shape, where: str) -> None:
        is_hips = self._callee.startswith("hip")
        handle = self._likeness.own_handle_in(ours.type)
        if is_hips and handle and not any(self._rules.at(where)):
            raise Refusal(f"{self._callee} does not understand our {handle}")
        if shape.kind == Kind.POINTER and re.search("Attribute|Option", self._function.name):
            is_bare = shape_of(shape.inner, names.find_type).name in ("void", "int")
            is_address = shape.names or re.fullmatch(r"func|(dev)?[pP]tr", ours.name)
            if is_bare and not is_address and not any(self._rules.at(where)):
                raise Refusal(f"{where} may hold an enum, depending on the attribute")

    def _add_pointer(self, value: Value) -> None:
        """`value` has the types that are pointed to."""
        body, rule, name, copy = (
            self._body,
            self._rules.at(value.where),
            value.cuda_place,
            value.hip_place,
        )
        ours, theirs = self._likeness.shapes(value.cuda, value.hip)
        if {ours.kind, theirs.kind} & {Kind.FUNCTION, Kind.VOID} or (
            ours.kind == theirs.kind == Kind.INTEGER and not rule.verb and not rule.direction
        ):
            raise Refusal(
                f"{value.where} points to {value.cuda.spell()}, and HIP's to {value.hip.spell()}"
            )
        direction, type_ = self._direction(value.where, ours), on_hip_side(_changeable(value.hip))
        if rule.length:
            length = re.sub(r"[A-Za-z]\w*", r"\g<0>_", rule.length)
            body.before += [f"const Array<{type_}> {copy}({name} ? {length} : 0);"]
            body.before += [f"if (!{copy}.data) return finish(kUnknown);"]
            body.arguments.append(f"{name} ? {copy}.data : nullptr")
            guard = f"for (size_t at = 0; at < {copy}.length; at++)"
            value = replace(value, cuda_place=f"{name}[at]", hip_place=f"{copy}.data[at]")
        else:
            body.before.append(f"{type_} {copy}{{}};")
            body.arguments.append(f"{name} ? &{copy} : nullptr")
            guard, value = f"if ({name})", replace(value, cuda_place=f"(*{name})")
        for lines, way in ((body.before, "in"), (body.after, "out")):
            if way in direction:
                steps = self._values.convert(replace(value, to_hip=way == "in"))
                lines.append(f"{guard} {{ {' '.join(steps)} }}")

    def _direction(self, where: str, pointee: Shape) -> str:
        rule, function = self._rules.at(where), self._function
        if rule.direction or rule.length:
            return rule.direction or "in"
        if any(_COUNT.fullmatch(parameter.name) for parameter in function.parameters):
            raise Refusal(f"parameters.tsv does not say whether {where} is an array")
        if not (pointee.const or _ASKS.fullmatch(function.name)):
            raise Refusal(f"parameters.tsv does not say whether {where} is read or written")
        return "in" if pointee.const else "out"


def _changeable(type_: Type) -> Type:
    if type_.pointers:
        return replace(type_, pointers=(*type_.pointers[:-1], False))
    return replace(type_, const=False)
