"""Canonical quasi-affine expressions, and predicates over them."""

from penguin_ir.affine.expr import ZERO, Expr, Quotient, Remainder, TileAxis, Var, as_expr, tile_index
from penguin_ir.affine.predicate import ALWAYS, NEVER, Constraint, Predicate
from penguin_ir.affine.search import find_point

__all__ = [
    "ALWAYS",
    "NEVER",
    "ZERO",
    "Constraint",
    "Expr",
    "Predicate",
    "Quotient",
    "Remainder",
    "TileAxis",
    "Var",
    "as_expr",
    "find_point",
    "tile_index",
]
