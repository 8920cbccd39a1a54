"""A kernel's control flow, with all that it calls, as one graph.

A call is a jump that leaves an address, and a return compares that with the places that called.
Each call gets its own copy of the function, so that most returns have one place to go. Recursive
and indirect calls share a copy.
"""

from dataclasses import dataclass, field, replace

from crosswave.emulator.isa.addresses import CALLS, JUMP, Addresses, next_addresses
from crosswave.emulator.isa.decoder import Decoder
from crosswave.emulator.isa.instruction import Instruction, Operand

# Instructions of our own, which take a number. The first tests where the last jump was to go.
IF_TARGET, WILD_JUMP, SET_ENTRY, IF_ENTRY = "if_target", "wild_jump", "set_entry", "if_entry"
RETURNS_TO = "returns_to"  # A modifier of our own, on a call.
_COPY_SHIFT = 47
_RETURN_ADDRESS = ("s30", "s31")
_MOST_COPIED = 30_000  # Instructions. Past that, all calls of a function share one copy.


@dataclass(eq=False)
class Node:
    """With two successors, its last instruction is a branch to the first."""

    instructions: list[Instruction] = field(default_factory=list)
    successors: list["Node"] = field(default_factory=list)


def own_instruction(name: str, number: int = 0, address: int = 0) -> Instruction:
    return Instruction(name, [Operand(str(number), number=number)], address=address)


@dataclass(eq=False)
class _Copy:
    """`exits` are the nodes that return from it, and `sites` where they may lead."""

    entry: int
    number: int
    caller: "_Copy | None" = None
    nodes: dict[int, Node] = field(default_factory=dict)
    exits: list[tuple[Node, list[tuple[int, Node]]]] = field(default_factory=list)
    sites: list[tuple[int, Node]] = field(default_factory=list)


class Graph:
    def __init__(self, decoder: Decoder, addresses: Addresses, entry: int) -> None:
        self._decoder, self._addresses = decoder, addresses
        if any(map(self._is_unknown, list(addresses.targets))):
            addresses.functions()  # It finds more leaders.
        self._copies, self._shared, self._size = [_Copy(entry, 0)], dict[int, _Copy](), 0
        self._waiting: list[tuple[_Copy, int]] = []
        self.exit = Node()
        self.entry = Node([], [self._node(self._copies[0], entry)])
        while self._waiting:
            self._fill(*self._waiting.pop())
        for copy in self._copies:
            for node, others in copy.exits:
                self._dispatch(node, [*copy.sites, *others])

    def _is_unknown(self, address: int) -> bool:
        jump = self._decoder.at(address)
        is_return = jump.name == JUMP and jump.operands[0].registers == _RETURN_ADDRESS
        return self._addresses.targets[address] is None and not is_return

    def _node(self, copy: _Copy, address: int) -> Node:
        if address not in copy.nodes:
            copy.nodes[address] = Node()
            self._waiting.append((copy, address))
        return copy.nodes[address]

    def _fill(self, copy: _Copy, address: int) -> None:
        node = copy.nodes[address]
        while True:
            node.instructions.append(last := self._decoder.at(address))
            address, following = last.end, next_addresses(last)
            if following != [address] or address in self._addresses.leaders:
                break
        self._size += len(node.instructions)
        if last.name not in (*CALLS, JUMP):
            node.successors = [self._node(copy, at) for at in dict.fromkeys(following)]
            node.successors = node.successors or [self.exit]
            return
        target = self._addresses.targets[last.address]
        targets = [target] if target is not None else []
        targets = self._addresses.functions() if self._is_unknown(last.address) else targets
        if last.name != JUMP:
            callees = [self._callee(copy, at, is_direct=target is not None) for at in targets]
            # Copies of one call must leave different addresses.
            back = last.end + (copy.number << _COPY_SHIFT)
            node.instructions[-1] = replace(last, modifiers={RETURNS_TO: str(back)})
            for callee in callees:
                callee.sites.append((back, self._node(copy, last.end)))
            self._dispatch(node, [(c.entry, self._node(c, c.entry)) for c in callees])
        elif target is None:
            copy.exits.append((node, [(at, self._node(copy, at)) for at in targets]))
        else:
            self._dispatch(node, [(target, self._node(copy, target))])

    def _callee(self, caller: _Copy, entry: int, is_direct: bool) -> _Copy:
        outer: _Copy | None = caller
        while outer and outer.entry != entry:
            outer = outer.caller
        if outer:
            return outer
        is_shared = not is_direct or self._size > _MOST_COPIED
        if is_shared and entry in self._shared:
            return self._shared[entry]
        self._copies.append(copy := _Copy(entry, len(self._copies), None if is_shared else caller))
        return self._shared.setdefault(entry, copy) if is_shared else copy

    def _dispatch(self, node: Node, choices: list[tuple[int, Node]]) -> None:
        place = node.instructions[-1].address
        following = Node([own_instruction(WILD_JUMP, address=place)], [self.exit])
        for address, target in reversed(choices):
            following = Node([own_instruction(IF_TARGET, address, place)], [target, following])
        node.successors = [following]
