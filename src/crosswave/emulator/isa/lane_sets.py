"""Reasons about which lanes a mask has, with binary decision diagrams.

A set is a number that stands for a Boolean function of unknown masks. Equal functions have equal
numbers, so the EXEC that ends an `if` is seen to be the one that began it.
"""

NONE, ALL = 0, 1
_DEEPEST, _MOST_STEPS = 32, 2000  # Past these, a result is taken to be unknown.


class _TooLarge(Exception):
    pass


class LaneSets:
    def __init__(self) -> None:
        # Each node has a variable, and the sets for its being false and true. Later ones are above.
        self._nodes: list[tuple[int, int, int]] = [(-1, NONE, NONE), (-1, ALL, ALL)]
        self._depths = [0, 0]
        self._numbers: dict[tuple[int, int, int], int] = {}
        self._choices: dict[tuple[int, int, int], int] = {}
        self._steps = 0

    def unknown(self) -> int:
        return self._node(len(self._nodes), NONE, ALL)

    def choose(self, test: int, yes: int, no: int) -> int:
        self._steps = 0
        try:
            result = self._choose(test, yes, no)
        except _TooLarge:
            return self.unknown()
        return result if self._depths[result] <= _DEEPEST else self.unknown()

    def combine(self, opcode: str, a: int, b: int) -> int:
        if opcode == "xor":
            return self.choose(a, self.choose(b, NONE, ALL), b)
        return self.choose(a, b, NONE) if opcode == "and" else self.choose(a, ALL, b)

    def is_within(self, inner: int, outer: int) -> bool:
        return inner == outer or self.choose(inner, outer, ALL) == ALL

    def are_apart(self, a: int, b: int) -> bool:
        return self.combine("and", a, b) == NONE

    def between(self, least: int, most: int) -> int:
        """Some set that has all of the one, and nothing outside the other."""
        return self.choose(self.unknown(), most, least)

    def _node(self, variable: int, no: int, yes: int) -> int:
        if no == yes:
            return no
        if (key := (variable, no, yes)) not in self._numbers:
            self._numbers[key] = len(self._nodes)
            self._nodes.append(key)
            self._depths.append(1 + max(self._depths[no], self._depths[yes]))
        return self._numbers[key]

    def _choose(self, *sets: int) -> int:
        test, yes, no = sets
        if test in (NONE, ALL) or yes == no:
            return no if test == NONE else yes
        if (yes, no) == (ALL, NONE):
            return test
        if (key := (test, yes, no)) not in self._choices:
            self._steps += 1
            if self._steps > _MOST_STEPS:
                raise _TooLarge
            top = max(self._nodes[each][0] for each in sets)
            arms = [self._nodes[n][1:] if self._nodes[n][0] == top else (n, n) for n in sets]
            self._choices[key] = self._node(top, *map(self._choose, *arms))
        return self._choices[key]
