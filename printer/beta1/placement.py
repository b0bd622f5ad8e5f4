"""Writes the addresses of a tensor's blocks as the body of an allocator function."""

from __future__ import annotations

import numpy as np

from penguin_ir import Shape
from penguin_ir.affine import Expr, Var
from penguin_ir.dtypes import Array
from penguin_ir.tensor import ListedPlacement
from printer.literals import tuple_of


def address_expression(placement: ListedPlacement, blocks: Shape) -> str:
    """The address of the block `idx`: as arithmetic if it rotates regularly, and else from a table."""
    table = np.array(placement.addresses).reshape(*blocks, -1)
    formulas = [_formula(table[..., field]) for field in range(table.shape[-1])]
    if None not in formulas:
        return ", ".join(map(str, formulas))
    entries = (f"{tuple_of(idx)}: {tuple_of(table[idx].tolist())}" for idx in np.ndindex(*blocks))
    return f"{{{', '.join(entries)}}}[tuple(idx)]"


def _formula(values: Array) -> Expr | None:
    formula = Expr(int(values.flat[0]))
    indices = [Var(f"idx[{dim}]", 0, size - 1) for dim, size in enumerate(values.shape)]
    for dim, index in enumerate(indices):
        line = np.moveaxis(values, dim, -1).reshape(-1, values.shape[dim])[0]
        if len(line) > 1:
            period = next((i for i in range(1, len(line)) if line[i] == line[0]), len(line))
            formula += Expr.of(index) % period * int(line[1] - line[0])
    predicted = formula.evaluate(dict(zip(indices, np.indices(values.shape), strict=True)))
    return formula if (values == predicted).all() else None
