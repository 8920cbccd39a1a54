"""Code that needs the lanes of a wave to drift apart, as they can on NVIDIA's GPUs since Volta."""

import re
from collections.abc import Iterator

from crosswave.porting.edits import Remark
from crosswave.porting.source import Source

_TAKING = frozenset(
    name + scope for name in (b"atomicCAS", b"atomicExch") for scope in (b"", b"_block", b"_system")
)
_IN_WHILE = re.compile(rb"\bwhile\s*+\([^;{}]*$|\bfor\s*+\([^;{}]*;[^;{}]*$")
_CONSTANT = re.compile(rb"-?\s*\d\w*|true|false|[A-Z_][A-Z_\d]*|k[A-Z]\w*")
_LANE = rb"(?:threadIdx\s*\.\s*x|\btid\b|\b\w*[lL]ane\w*|thread_rank\s*\(\s*\))"
_ONE_LANE = rb"if\s*+\((?:[^;{}]*&&)?[\s(]*+(?:!\s*%b|0\s*==\s*%b|%b\s*==\s*0)[^;{}|]*$"
_LEADER = re.compile(_ONE_LANE % (_LANE, _LANE, _LANE))
_BRANCH = re.compile(rb"\bif\s*+\([^;{}]*\bthreadIdx\b[^;{}]*$")
_ELSE = re.compile(rb"\s*+else\s*+\{")
_DEEPEST = 8


def locks(source: Source) -> Iterator[Remark]:
    """A loop that retries with a value just read is no lock; one that waits for a constant is."""
    for match in source.occurrences(_TAKING):
        arguments, _ = source.arguments(match.end()) or ([], 0)
        loop = _IN_WHILE.search(source.before(match.start(), 200))
        if not loop or len(arguments) < 2 or not _CONSTANT.fullmatch(arguments[1]):
            continue
        heads = [loop.string[: loop.start()], *_heads(source, match.start())]
        if not any(map(_LEADER.search, heads)):
            yield Remark(
                *match.span(),
                "lock-in-warp",
                "if two lanes of a wave contend for this lock it hangs, as they run in lockstep",
                "do the work inside the loop, in the branch that took the lock, "
                "or let one lane of the block take it",
            )


def split_barriers(source: Source) -> Iterator[Remark]:
    seen = set()
    for match in source.occurrences(frozenset({b"__syncthreads"})):
        start, end = source.block_at(match.start())
        if start in seen or not (other := _ELSE.match(source.code, end)):
            continue
        seen.add(start)
        other_arm = source.block_at(other.end() - 1)
        if _BRANCH.search(source.before(start, 200)) and source.code.count(match[0], *other_arm):
            yield Remark(
                *match.span(),
                "split-barrier",
                "both arms of this branch hold a barrier, and a wave that takes both waits twice",
                "move the barrier out of the branch",
            )


def _heads(source: Source, position: int) -> Iterator[bytes]:
    """What stands before each block around a position, from the inside out."""
    for _ in range(_DEEPEST):
        position = source.block_at(position)[0]
        if position <= 0:
            return
        yield source.before(position, 200)
        position -= 1
