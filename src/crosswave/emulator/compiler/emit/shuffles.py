"""Builds a vector from the elements of several, at positions that are known now."""

from collections.abc import Sequence

from crosswave.emulator.compiler.emit.writer import Writer


def pick(w: Writer, sources: Sequence[str], length: int, type_: str, picks: Sequence[int]) -> str:
    """`picks` index the sources laid end to end. Each source, and the result, is `length` long."""
    used = sorted({index // length for index in picks})
    if len(used) > 2 and len({index % 2 for index in picks}) == 1:
        # Halving by parity is the step that the other fields of a strided group need as well.
        half = range(picks[0] % 2, 2 * length, 2)
        padded = [*sources, "undef"]
        halved = [
            w.shuffle(length, type_, padded[n], padded[n + 1], half)
            if n in used or n + 1 in used
            else "undef"
            for n in range(0, len(sources), 2)
        ]
        return pick(w, halved, length, type_, [index // 2 for index in picks])

    result = sources[used[0]]
    positions = [index % length if index // length == used[0] else 0 for index in picks]
    for source in used[1:]:
        selector = [
            length + index % length if index // length == source else kept
            for index, kept in zip(picks, positions, strict=True)
        ]
        result = w.shuffle(length, type_, result, sources[source], selector)
        positions = list(range(length))
    return w.shuffle(length, type_, result, "undef", positions)
