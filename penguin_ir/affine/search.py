"""Finds values of the variables that satisfy a predicate."""

from __future__ import annotations

import math

import numpy as np

from penguin_ir.affine.expr import Var
from penguin_ir.affine.predicate import Clause, Constraint, Predicate

_MOST_POINTS = 1 << 24


def find_point(predicate: Predicate) -> dict[Var, int] | None:
    """A point where the predicate holds; None if there is none, or too many points to try."""
    for clause in predicate.clauses:
        if _contradictory(clause):
            continue
        point: dict[Var, int] = {}
        for variables, constraints in _independent_groups(clause):
            found = _try_every_point(variables, constraints)
            if found is None:
                break
            point |= found
        else:
            return point
    return None


def _contradictory(clause: Clause) -> bool:
    """Settles the usual case without a search: a mask that restates the bound it protects."""
    return any((a.expr + b.expr).bounds()[1] < 0 for a in clause for b in clause)


def _independent_groups(clause: Clause) -> list[tuple[list[Var], list[Constraint]]]:
    groups: list[tuple[set[Var], list[Constraint]]] = []
    for constraint in clause:
        variables, constraints = set(constraint.expr.variables()), [constraint]
        for group in [group for group in groups if group[0] & variables]:
            groups.remove(group)
            variables |= group[0]
            constraints += group[1]
        groups.append((variables, constraints))
    return [(sorted(variables, key=lambda var: var.key), constraints) for variables, constraints in groups]


def _try_every_point(variables: list[Var], constraints: list[Constraint]) -> dict[Var, int] | None:
    ranges = [var.values for var in variables]
    if math.prod(map(len, ranges)) > _MOST_POINTS:
        return None
    grids = np.ix_(*(np.arange(r.start, r.stop, r.step) for r in ranges))
    holds = Predicate([tuple(constraints)]).evaluate(dict(zip(variables, grids, strict=True)))
    if not holds.any():
        return None
    first = np.unravel_index(holds.argmax(), holds.shape)
    return {var: values[int(i)] for var, values, i in zip(variables, ranges, first, strict=True)}
