"""Replaces control flow in a function's syntax tree with calls to the hooks. Positions are kept."""

from __future__ import annotations

import ast
import itertools
from typing import Any

from nki_roundtrip.frontends.beta1.control import variables

HOOKS = "__nki__"


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _attribute(owner: str, name: str) -> ast.Attribute:
    return ast.Attribute(_name(owner), name, ast.Load())


def _hook(name: str, *arguments: Any) -> ast.Call:
    values = [argument if isinstance(argument, ast.expr) else ast.Constant(argument) for argument in arguments]
    return ast.Call(_attribute(HOOKS, name), values, [])


def _deferred(body: ast.expr) -> ast.Lambda:
    return ast.Lambda(ast.arguments([], [], None, [], [], None, []), body)


def _assign(name: str, value: ast.expr) -> ast.Assign:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def _at(node: ast.AST, *statements: ast.stmt) -> list[ast.stmt]:
    """Gives new statements the position of the first line of what they replace."""
    for statement in statements:
        if not hasattr(statement, "lineno"):
            statement.lineno = statement.end_lineno = node.lineno  # type: ignore[attr-defined]
            statement.col_offset = statement.end_col_offset = 0
    return list(statements)


class Transformer(ast.NodeTransformer):
    def __init__(self, in_kernel: bool) -> None:
        self.in_kernel = in_kernel
        self._serials = itertools.count()
        # The open branches of the function, with None where a loop begins.
        self._enclosing: list[str | None] = []
        self._captured: set[str] = set()

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        outer = self._enclosing, self._captured
        self._enclosing, self._captured = [], variables.captured(node.body)
        node.body = self._block(node.body)
        self._enclosing, self._captured = outer
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        return node  # A lambda could not see the class's own variables.

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        node.body = self._block(node.body)
        return node

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        results = [self.visit(statement) for statement in statements]
        return [statement for result in results for statement in (result if isinstance(result, list) else [result])]

    def _nested(self, statements: list[ast.stmt], branch: str | None) -> list[ast.stmt]:
        """An arm of this branch, or with None the body of a loop."""
        self._enclosing.append(branch)
        block = self._block(statements)
        self._enclosing.pop()
        return block

    def _test(self, node: ast.expr, passed_to: ast.expr | None = None) -> Any:
        if isinstance(node, ast.Name):
            return _hook("present", node, passed_to is not None and variables.mentions(passed_to, node.id))
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return _hook("negation", self._test(node.operand))
        return self.visit(node)

    def visit_If(self, node: ast.If) -> list[ast.stmt]:
        state = f"__branch{next(self._serials)}__"
        assigned = variables.assigned(node.body + node.orelse)
        start = _hook("branch", self._test(node.test), assigned, variables.mutated(node.body + node.orelse))

        def step(method: str) -> ast.If:
            rebound = _attribute(state, "rebound")
            rebind: list[ast.stmt] = [
                ast.If(
                    ast.Compare(ast.Constant(name), [ast.In()], [rebound]),
                    [_assign(name, ast.Subscript(rebound, ast.Constant(name), ast.Load()))],
                    [],
                )
                for name in assigned
            ]
            return ast.If(
                _attribute(state, "is_symbolic"),
                [ast.Expr(ast.Call(_attribute(state, method), [], [])), *rebind],
                [],
            )

        body = ast.If(_attribute(state, "runs_body"), self._nested(node.body, state), [])
        orelse = [
            step("switch"),
            ast.If(_attribute(state, "runs_else"), self._nested(node.orelse, state) or [ast.Pass()], []),
        ]
        return _at(node, _assign(state, start), body, *orelse, step("close"))

    def _exit(self, node: ast.stmt, keyword: str, branches: Any) -> list[ast.stmt]:
        self.generic_visit(node)
        names = [_name(state) for state in branches if state]
        return _at(node, ast.Expr(_hook("leave", keyword, *names)), node) if names else [node]

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        statements = self._exit(node, "return", self._enclosing)
        if None in self._enclosing:
            node.value = ast.copy_location(_hook("returned", node.value), node)
        return statements

    def visit_Break(self, node: ast.Break) -> list[ast.stmt]:
        return self._exit(node, "break", itertools.takewhile(bool, reversed(self._enclosing)))

    def visit_Continue(self, node: ast.Continue) -> list[ast.stmt]:
        return self._exit(node, "continue", itertools.takewhile(bool, reversed(self._enclosing)))

    def _loop_variables(self, head: ast.AST, body: list[ast.stmt]) -> tuple[tuple[str, ...], frozenset[str]]:
        return variables.carried(head, body), frozenset(variables.fresh(head, body) - self._captured)

    def visit_For(self, node: ast.For) -> ast.AST:
        names = self._loop_variables(node.target, node.body)
        values = node.iter
        if isinstance(values, ast.Call):
            self.generic_visit(values)
            values.func = ast.copy_location(_hook("iterator", values.func, self.in_kernel), values.func)
        else:
            values = self.visit(values)
        node.iter = ast.copy_location(_hook("loop", values, *names), values)
        node.body, node.orelse = self._nested(node.body, None), self._block(node.orelse)
        return node

    def visit_While(self, node: ast.While) -> list[ast.stmt]:
        state = f"__while{next(self._serials)}__"
        start = _assign(state, _hook("While", *self._loop_variables(node.test, node.body)))
        node.test = ast.copy_location(ast.Call(_name(state), [self.visit(node.test)], []), node.test)
        node.body, node.orelse = self._nested(node.body, None), self._block(node.orelse)
        return _at(node, start, node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> list[ast.stmt]:
        if node.value is None or not isinstance(node.target, ast.Name):
            return [node]
        node.value = self.visit(node.value)
        if not isinstance(node.annotation, ast.Subscript):
            return [node]
        check = _hook("annotated", node.target.id, _name(node.target.id), _deferred(node.annotation))
        return _at(node, node, ast.Expr(check))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        node.func = ast.copy_location(_hook("callee", node.func), node.func)
        return node

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        if not variables.can_be_deferred(node.body, node.orelse):
            return self.generic_visit(node)
        test = self._test(node.test, passed_to=node.body)
        return ast.copy_location(
            _hook("choose", test, _deferred(self.visit(node.body)), _deferred(self.visit(node.orelse))), node
        )

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        if not variables.can_be_deferred(*node.values[1:]):
            return self.generic_visit(node)
        result: ast.expr = self.visit(node.values[-1])
        for value in reversed(node.values[:-1]):
            result = _hook("both" if isinstance(node.op, ast.And) else "either", self.visit(value), _deferred(result))
        return ast.copy_location(result, node)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        return ast.copy_location(_hook("negation", node.operand), node) if isinstance(node.op, ast.Not) else node

    def visit_Compare(self, node: ast.Compare) -> Any:
        operands = [node.left, *node.comparators]
        # `a < b < c` means `a < b and b < c`, if evaluating `b` twice does no harm.
        if node.ops[1:] and not any(
            isinstance(inner, ast.Call | ast.NamedExpr) for o in operands[1:-1] for inner in ast.walk(o)
        ):
            pairs = [
                ast.Compare(left, [op], [right])
                for op, (left, right) in zip(node.ops, itertools.pairwise(operands), strict=True)
            ]
            return self.visit(
                ast.copy_location(ast.BoolOp(ast.And(), [ast.copy_location(pair, node) for pair in pairs]), node)
            )
        self.generic_visit(node)
        if isinstance(node.ops[0], ast.Is | ast.IsNot):
            node.left = _hook("known", node.left)
        elif isinstance(node.ops[0], ast.In | ast.NotIn) and not node.ops[1:]:
            test = ast.copy_location(_hook("contains", node.left, node.comparators[0]), node)
            return test if isinstance(node.ops[0], ast.In) else ast.copy_location(_hook("negation", test), node)
        return node
