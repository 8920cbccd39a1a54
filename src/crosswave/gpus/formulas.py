"""Puts sizes into a table's integer formula, and writes it as a person would."""

import ast
import operator
from collections.abc import Callable, Mapping

_OPERATORS: dict[type[ast.operator], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}


def specialise(formula: str, sizes: Mapping[str, int]) -> str:
    return ast.unparse(_simplified(ast.parse(formula, mode="eval").body, sizes))


def _simplified(node: ast.expr, sizes: Mapping[str, int]) -> ast.expr:
    if isinstance(node, ast.Name) and node.id in sizes:
        return ast.Constant(sizes[node.id])
    if not isinstance(node, ast.BinOp):
        return node
    left, right = _simplified(node.left, sizes), _simplified(node.right, sizes)
    match left, node.op, right:
        case ast.Constant(int(a)), _, ast.Constant(int(b)):
            return ast.Constant(_OPERATORS[type(node.op)](a, b))
        case ast.Constant(1), ast.Mult(), _:
            return right
        case _, ast.Mod(), ast.Constant(1):
            return ast.Constant(0)
    return ast.BinOp(left, node.op, right)
