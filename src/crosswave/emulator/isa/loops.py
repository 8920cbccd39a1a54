"""Gives every loop of a graph one way in, one header and one latch, as the kernel compiler needs.

A loop with several ways in gets a new header, which branches on a number that each way has set.
"""

from collections import defaultdict
from collections.abc import Iterator

from crosswave.emulator.isa.graph import IF_ENTRY, SET_ENTRY, Node, own_instruction
from crosswave.llvm.graphs import closure, reverse_postorder


def normalise_loops(entry: Node) -> dict[Node, list[Node]]:
    """The nodes of each loop, by its header. Nothing may lead back to the entry."""
    order = reverse_postorder(entry, lambda node: node.successors)
    sources = defaultdict[Node, list[Node]](list)
    for node in order:
        for successor in node.successors:
            sources[successor].append(node)
    loops, regions = {}, [order]
    while regions:
        for body in _cycles(regions.pop(), sources):
            header = _normalise(body, sources)
            loops[header] = body
            regions.append([node for node in body if node is not header])
    return loops


def _cycles(region: list[Node], sources: dict[Node, list[Node]]) -> Iterator[list[Node]]:
    """Its strongly connected components that have an edge, by Kosaraju's two walks."""
    left, root = set(region), Node(successors=region[::-1])
    order = reverse_postorder(root, lambda node: [s for s in node.successors if s in left])[1:]

    def sources_left(node: Node) -> Iterator[Node]:
        return filter(left.__contains__, sources[node])

    position = {node: index for index, node in enumerate(order)}
    for node in order:
        if node in left:
            component = closure([node], sources_left)
            left -= component
            if len(component) > 1 or node in node.successors:
                yield sorted(component, key=position.__getitem__)


def _normalise(body: list[Node], sources: dict[Node, list[Node]]) -> Node:
    inside = set(body)
    entries = [node for node in body if not inside.issuperset(sources[node])]

    def new(instructions: list[tuple[str, int]], *successors: Node) -> Node:
        node = Node([own_instruction(*pair) for pair in instructions], list(successors))
        for successor in successors:
            sources[successor].append(node)
        return node

    edges = [(source, n) for n, node in enumerate(entries) for source in sources.pop(node)]
    header = entries[-1]
    for number in reversed(range(len(entries) - 1)):
        body.append(header := new([(IF_ENTRY, number)], entries[number], header))
    before, latch = new([], header), new([], header)
    for source, number in edges:
        joint = latch if source in inside else before
        edge = new([(SET_ENTRY, number)] * (len(entries) > 1), joint)
        source.successors[source.successors.index(entries[number])] = edge
        sources[edge].append(source)
    return header
