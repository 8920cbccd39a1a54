"""Writes declarations as C that is also C++. Parameters have no names for a macro to rewrite."""

import re
from collections.abc import Iterable, Iterator, Sequence

from crosswave.cuda.advice import way_forward
from crosswave.cuda.declarations import Declaration, Enum, Function, Macro, Record, Type, Typedef

_PER_THREAD = "#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM"
_CXX_TYPE = re.compile(r"\b(?:__half|__nv_bfloat16)\b")


def macro_lines(declarations: Sequence[Declaration]) -> Iterator[str]:
    for macro in declarations:
        if isinstance(macro, Macro):
            yield f"#define {macro.name}{macro.parameters} {macro.body}".rstrip()
    if forms := [f for f in declarations if isinstance(f, Function) and f.per_thread]:
        yield _PER_THREAD
        yield from (f"#define {f.name} {f.name}{f.per_thread}" for f in forms)
        yield "#endif"


def type_lines(declarations: Iterable[Declaration]) -> list[str]:
    """Each type comes after those that it needs."""
    waiting = {d.name: d for d in declarations if isinstance(d, Enum | Record | Typedef)}
    lines = [_announce(record) for record in waiting.values() if isinstance(record, Record)]

    def add(name: str) -> None:
        if (found := waiting.pop(name, None)) is None:
            return
        for needed in _parts(found):
            if not (needed.pointers and needed.keyword in ("struct", "union")):
                add(needed.name)
        lines.extend(_define(found))

    for name in list(waiting):
        add(name)
    return lines


def _announce(record: Record) -> str:
    tag = f"{record.keyword} {record.name}"
    return f"typedef {tag} {record.name};" if record.is_typedef else f"{tag};"


def _parts(found: Enum | Record | Typedef) -> list[Type]:
    if isinstance(found, Record):
        return Type(fields=found.fields or ()).mentions()
    return found.type.mentions() if isinstance(found, Typedef) else []


def _define(found: Enum | Record | Typedef) -> Iterator[str]:
    if isinstance(found, Typedef):
        yield f"typedef {found.type.spell(found.name)};"
    elif isinstance(found, Enum):
        # C wants an enumerator to fit an int, and warns of the few that do not.
        is_wide = any(e.value >= 1 << 31 for e in found.enumerators)
        yield f"{'__extension__ ' * is_wide}{'typedef ' * found.is_typedef}enum {found.name} {{"
        yield ",\n".join(f"  {e.name} = {e.value}" for e in found.enumerators)
        yield f"}} {found.name};" if found.is_typedef else "};"
    elif found.fields is not None:
        yield f"{found.keyword} {found.name} {{"
        yield from (f"  {field.spell()}" for field in found.fields)
        yield "};"


def function_lines(declarations: Iterable[Declaration]) -> Iterator[str]:
    for function in declarations:
        if isinstance(function, Function):
            line = _prototype(function)
            yield f"#ifdef __cplusplus\n{line}\n#endif" if _CXX_TYPE.search(line) else line


def _prototype(function: Function) -> str:
    parameters = [
        p.type.spell(p.default and f"__cw_default({p.default})") for p in function.parameters
    ]
    text = f"{function.result.spell(function.name)}({', '.join(parameters) or 'void'})"
    if function.symbol:  # So the call is right with any release's library.
        suffix = f' __cw_per_thread("{function.per_thread}")' if function.per_thread else ""
        text += f' __asm__("{function.symbol}"{suffix})'
    if function.served:
        return f"{'__cw_device_too ' * function.device}{text};"
    name = min((function.name, *function.aliases), key=len)
    message = f"{name} is not supplied; {way_forward(function)}".replace('"', '\\"')
    return f'{text} __cw_unserved("{message}");'


def pointer_type_lines(
    functions: Iterable[Function], declared: set[str], *, has_plain_names: bool
) -> Iterator[str]:
    """The types of what cuGetProcAddress gives. `declared` are those that have rows."""
    for function in functions:
        stem = "PFN_" + re.sub(r"_v\d$", "", function.name)
        forms = [f"{stem}_v{function.since}"]
        if function.per_thread_since:
            forms.append(f"{stem}_v{function.per_thread_since}{function.per_thread}")
        parameters = ", ".join(p.type.spell() for p in function.parameters) or "void"
        yield from (f"typedef {function.result.spell()} (*{f})({parameters});" for f in forms)
        for name in function.aliases or [function.name]:
            if has_plain_names and f"PFN_{name}" not in declared:
                usual, per_thread = (f"#define PFN_{name} {form}" for form in (forms[0], forms[-1]))
                both = [_PER_THREAD, per_thread, "#else", usual, "#endif"]
                yield from [usual] if usual == per_thread else both
