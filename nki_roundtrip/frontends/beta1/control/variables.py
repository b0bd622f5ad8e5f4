"""Which variables a block of Python assigns, changes or carries round a loop."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

_OWN_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_MUTATORS = {"add", "append", "clear", "extend", "insert", "pop", "remove", "setdefault", "update"}


def _in_order(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes of one scope, roughly in the order that Python evaluates them."""
    for node in nodes:
        yield node
        if isinstance(node, ast.Assign):
            yield from _in_order([node.value, *node.targets])
        elif isinstance(node, ast.AnnAssign | ast.NamedExpr):
            yield from _in_order([node.value, node.target] if node.value else [])
        elif isinstance(node, ast.AugAssign):
            if isinstance(node.target, ast.Name):
                yield ast.Name(node.target.id, ast.Load())
            yield from _in_order([node.value, node.target])
        elif isinstance(node, ast.For):
            yield from _in_order([node.iter, node.target, *node.body, *node.orelse])
        elif isinstance(node, _COMPREHENSIONS):
            yield from (ast.Name(name, ast.Load()) for name in _free(node))
        elif not isinstance(node, _OWN_SCOPES):
            yield from _in_order(ast.iter_child_nodes(node))


def _free(scope: ast.AST) -> list[str]:
    """The variables that a nested scope takes from the one around it."""
    nodes = list(ast.walk(scope))
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    own -= {name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names}
    return [node.id for node in nodes if isinstance(node, ast.Name) and node.id not in own]


def captured(body: list[ast.stmt]) -> set[str]:
    """The variables that nested functions use, and that any call may therefore read."""
    return {name for node in _in_order(body) if isinstance(node, _OWN_SCOPES) for name in _free(node)}


def _names(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, bool]]:
    """Each mention of a variable, and whether it is an assignment."""
    for node in _in_order(nodes):
        if isinstance(node, ast.Name):
            yield node.id, isinstance(node.ctx, ast.Store)
        elif isinstance(node, ast.FunctionDef):
            yield node.name, True


def assigned(nodes: Iterable[ast.AST]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for name, is_store in _names(nodes) if is_store))


def carried(target: ast.AST, body: list[ast.stmt]) -> tuple[str, ...]:
    """The variables that a loop's body reads before it assigns them."""
    first_is_store: dict[str, bool] = {}
    for name, is_store in _names([target, *body]):
        first_is_store.setdefault(name, is_store)
    return tuple(name for name in assigned(body) if not first_is_store[name])


def fresh(target: ast.AST, body: list[ast.stmt]) -> set[str]:
    """The variables that a loop's body assigns, and on no path reads before that."""
    return set(assigned([target, *body])) - set(_maybe_read_first([target, *body], set()))


def _maybe_read_first(nodes: Iterable[ast.AST], defined: set[str]) -> Iterator[str]:
    """Adds to `defined` what every path assigns."""
    for node in nodes:
        if isinstance(node, ast.If):
            yield from _maybe_read_first([node.test], defined)
            in_body, in_else = set(defined), set(defined)
            yield from _maybe_read_first(node.body, in_body)
            yield from _maybe_read_first(node.orelse, in_else)
            defined |= in_body & in_else
        elif isinstance(node, ast.For):
            yield from _maybe_read_first([node.iter, node.target, *node.body, *node.orelse], defined)
        elif isinstance(node, ast.With | ast.While):
            yield from _maybe_read_first(ast.iter_child_nodes(node), defined)
        else:
            for name, is_store in _names([node]):
                if is_store:
                    defined.add(name)
                elif name not in defined:
                    yield name


def mutated(nodes: Iterable[ast.AST]) -> tuple[str, ...]:
    """The variables whose items or attributes are changed."""
    found = []
    for node in _in_order(nodes):
        is_store = isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store)
        if is_store or (isinstance(node, ast.Attribute) and node.attr in _MUTATORS):
            while isinstance(node, ast.Subscript | ast.Attribute):
                node = node.value
            if isinstance(node, ast.Name):
                found.append(node.id)
    return tuple(dict.fromkeys(found))


def mentions(node: ast.AST, name: str) -> bool:
    return any(isinstance(inner, ast.Name) and inner.id == name for inner in ast.walk(node))


def can_be_deferred(*nodes: ast.AST) -> bool:
    """Whether an expression means the same inside a lambda."""
    inner = (found for node in nodes for found in ast.walk(node))
    return not any(
        isinstance(node, ast.NamedExpr | ast.Yield | ast.YieldFrom | ast.Await)
        or (isinstance(node, ast.Name) and node.id in ("super", "locals", "vars", "eval"))
        for node in inner
    )
