"""Decides what becomes of one file, from the last port's version, its owner's and the new one."""

from dataclasses import dataclass, field, replace

from crosswave.porting.project.merge import conflict_starts, merge
from crosswave.porting.project.record import Bases, Entry
from crosswave.porting.project.versions import Version
from crosswave.porting.report import Action

BESIDE = ".upstream"


@dataclass(frozen=True)
class Trouble:
    message: str
    hint: str


@dataclass(frozen=True)
class Decision:
    """`write` replaces the file. `beside` is written next to it, where marks cannot be made."""

    action: Action
    entry: Entry | None
    write: Version | None = None
    beside: Version | None = None
    trouble: Trouble | None = field(default=None, kw_only=True)


_MARKED = Trouble(
    "upstream and an edit by hand changed the same lines",
    "keep what is right between the marks, and delete the marks",
)
_SET_BESIDE = f"upstream's is beside it, ending in {BESIDE}; take what you need, and delete that"


def reconcile(
    last: Entry | None, current: Version | None, new: Version, bases: Bases, *, has_beside: bool
) -> Decision:
    if last and last.conflict:
        if has_beside:
            return Decision(
                "conflict", last, trouble=Trouble("a conflict is still open", _SET_BESIDE)
            )
        if current and current.text and conflict_starts(current.text):
            return Decision("conflict", last, trouble=_MARKED)
    entry = Entry(new.digest, new.mode)
    upstream_changed = last is None or last.digest != new.digest
    if current is None:
        if last is None:
            return Decision("added", entry, new)
        if not upstream_changed:
            return Decision("kept", entry)
        return _set_beside(
            last, new, "upstream changed a file that was deleted by hand", has_beside
        )

    mode = current.mode if last and current.mode != last.mode else new.mode
    if current.digest == new.digest or not upstream_changed:
        if mode != current.mode and current.mode >> 12 == mode >> 12:
            return Decision("updated", entry, replace(current, mode=mode))
        return Decision("current" if current.digest == new.digest else "kept", entry)
    if last and current.digest == last.digest:
        return Decision(
            "updated", entry, replace(new, mode=mode) if last.mode >> 12 == new.mode >> 12 else new
        )
    if current.text is None or new.text is None:
        return _set_beside(
            last, new, "upstream and an edit by hand changed a file that is not text", has_beside
        )

    merged = merge((last and bases.read(last)) or b"", current.text, new.text)
    if conflict_starts(merged):
        return Decision(
            "conflict", replace(entry, conflict=True), Version.of(merged, mode), trouble=_MARKED
        )
    if (merged, mode) == (current.text, current.mode):
        return Decision("kept", entry)
    return Decision("merged", entry, Version.of(merged, mode))


def _set_beside(last: Entry | None, new: Version, message: str, has_beside: bool) -> Decision:
    if has_beside:
        hint = f"move away the file beside it that ends in {BESIDE}, and port again"
        return Decision("conflict", last, trouble=Trouble(message, hint))
    entry = Entry(new.digest, new.mode, conflict=True)
    return Decision("conflict", entry, beside=new, trouble=Trouble(message, _SET_BESIDE))
