"""Conditions on loop variables, program ids and tile axes."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from penguin_ir.affine.expr import Expr, Term, TileAxis, Var


class Constraint(NamedTuple):
    """`expr >= 0`, or `expr == 0`, with coefficients that share no factor."""

    expr: Expr
    is_equality: bool = False

    def evaluate(self, values: Mapping[Var, Any]) -> Any:
        value = self.expr.evaluate(values)
        return value == 0 if self.is_equality else value >= 0

    def decided(self) -> bool | None:
        low, high = self.expr.bounds()
        if high < 0 or (self.is_equality and low > 0):
            return False
        return True if low >= 0 and (not self.is_equality or high == 0) else None

    def text(self, name: Callable[[Var], str] = repr) -> str:
        const = self.expr.const
        left = Expr(0, tuple(term for term in self.expr.terms if term[1] > 0))
        right = left - self.expr + const
        if not left.terms:
            return f"{right.text(name)} < {const + 1}"
        if right.terms and const > 0:
            left += const
        else:
            right -= const
        return f"{left.text(name)} {'==' if self.is_equality else '>='} {right.text(name)}"


Clause = tuple[Constraint, ...]


def _tightened(clause: Clause) -> Clause | None:
    """Without the bounds that tighter ones imply. None if two of them leave nothing between."""
    slack: dict[tuple[Term, ...], int] = {}
    for expr in (constraint.expr for constraint in clause if not constraint.is_equality):
        slack[expr.terms] = min(expr.const, slack.get(expr.terms, expr.const))
    if any(const + slack.get((-Expr(0, terms)).terms, math.inf) < 0 for terms, const in slack.items()):
        return None
    return tuple(c for c in clause if c.is_equality or slack[c.expr.terms] == c.expr.const)


class Predicate:
    """A union of clauses, each an intersection of constraints. Their order does not affect equality."""

    __slots__ = ("clauses",)

    def __init__(self, clauses: Iterable[Clause]) -> None:
        distinct: dict[frozenset[Constraint], Clause] = {}
        for clause in clauses:
            distinct.setdefault(frozenset(clause), tuple(dict.fromkeys(clause)))
        self.clauses: tuple[Clause, ...] = tuple(
            clause for key, clause in distinct.items() if not any(other < key for other in distinct)
        )

    @staticmethod
    def of(expr: Expr, is_equality: bool = False) -> Predicate:
        """`expr >= 0`, or `expr == 0`."""
        if not expr.terms:
            return ALWAYS if Constraint(expr, is_equality).evaluate({}) else NEVER
        factor = math.gcd(*(coefficient for _, coefficient in expr.terms))
        if is_equality:
            if expr.const % factor:
                return NEVER
            if expr.terms[0][1] < 0:
                expr = -expr
        reduced = Expr(expr.const // factor, tuple((atom, c // factor) for atom, c in expr.terms))
        return Predicate([(Constraint(reduced, is_equality),)])

    @staticmethod
    def all(predicates: Iterable[Predicate]) -> Predicate:
        return functools.reduce(operator.and_, predicates, ALWAYS)

    @staticmethod
    def any(predicates: Iterable[Predicate]) -> Predicate:
        return Predicate(clause for predicate in predicates for clause in predicate.clauses)

    def __and__(self, other: Predicate) -> Predicate:
        clauses = (mine + theirs for mine in self.clauses for theirs in other.clauses)
        if len(self.clauses) > 1 and len(other.clauses) > 1:  # Or else each `!=` would double their number.
            return Predicate(tight for clause in clauses if (tight := _tightened(clause)) is not None)
        return Predicate(clauses)

    def __or__(self, other: Predicate) -> Predicate:
        return Predicate(self.clauses + other.clauses)

    def __invert__(self) -> Predicate:
        def negations(constraint: Constraint) -> Iterator[Predicate]:
            yield Predicate.of(-constraint.expr - 1)
            if constraint.is_equality:
                yield Predicate.of(constraint.expr - 1)

        return Predicate.all(
            Predicate.any(negation for constraint in clause for negation in negations(constraint))
            for clause in self.clauses
        )

    def _as_sets(self) -> frozenset[frozenset[Constraint]]:
        return frozenset(map(frozenset, self.clauses))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Predicate) and self._as_sets() == other._as_sets()

    def __hash__(self) -> int:
        return hash(self._as_sets())

    def constraints(self) -> Iterator[Constraint]:
        for clause in self.clauses:
            yield from clause

    def variables(self) -> Iterator[Var]:
        for constraint in self.constraints():
            yield from constraint.expr.variables()

    def tile_axes(self) -> set[TileAxis]:
        return {var for var in self.variables() if isinstance(var, TileAxis)}

    def decided(self) -> bool | None:
        """The truth value, if the ranges of the variables alone settle it."""
        verdicts = [{constraint.decided() for constraint in clause} for clause in self.clauses]
        if any(verdict <= {True} for verdict in verdicts):
            return True
        return False if all(False in verdict for verdict in verdicts) else None

    def map(self, change: Callable[[Constraint], Predicate]) -> Predicate:
        return Predicate.any(Predicate.all(map(change, clause)) for clause in self.clauses)

    def substitute(self, replace: Callable[[Var], Expr | None]) -> Predicate:
        return self.map(lambda c: Predicate.of(c.expr.substitute(replace), c.is_equality))

    def at(self, position: Mapping[int, Expr] | tuple[Expr, ...] | list[Expr]) -> Predicate:
        return self.map(lambda c: Predicate.of(c.expr.at(position), c.is_equality))

    def project(self, kept: Mapping[int, Expr]) -> Predicate:
        """Where each constraint holds somewhere along the tile axes that are not kept."""

        def loosest(constraint: Constraint) -> Predicate:
            expr = constraint.expr
            position = dict(kept)
            for axis in expr.tile_axes():
                if axis.position not in kept:
                    if constraint.is_equality or expr.split_tile_axes() is None:
                        return ALWAYS
                    position[axis.position] = Expr(axis.high if expr.coefficient(axis) > 0 else 0)
            return Predicate.of(expr.at(position), constraint.is_equality)

        return self.map(loosest)

    def evaluate(self, values: Mapping[Var, Any]) -> Any:
        """The truth value for integers, or element by element for integer arrays."""
        anywhere: Any = False
        for clause in self.clauses:
            everywhere: Any = True
            for constraint in clause:
                everywhere = everywhere & constraint.evaluate(values)
            anywhere = anywhere | everywhere
        return anywhere

    def text(self, name: Callable[[Var], str] = repr) -> str:
        def joined(parts: list[str], symbol: str) -> str:
            return parts[0] if len(parts) == 1 else f" {symbol} ".join(f"({part})" for part in parts)

        if self.clauses in ((), ((),)):
            return str(bool(self.clauses))
        return joined([joined([c.text(name) for c in clause], "&") for clause in self.clauses], "|")

    def __repr__(self) -> str:
        return self.text()


ALWAYS = Predicate([()])
NEVER = Predicate([])
