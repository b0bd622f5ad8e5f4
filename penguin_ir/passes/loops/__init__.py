"""Recovers loops from a flat trace.

1. `templates` splits each instruction into a template and its integers. Which tile an operand is
   counts as one more integer: tiles that are alike are numbered in the order of their first use.
2. `repeats` finds stretches where templates repeat while every integer advances evenly.
3. `variables` turns tile numbers back into variables and lists, in the innermost loop that will do.
4. `triangles` folds what is left over because its inner loops differ in length.

Unrolling the result gives back the flat trace. Only what takes part in equality has any effect, so
code that traces to the same flat trace folds to the same function.
"""

from penguin_ir.passes.loops.recover import recover_loops
from penguin_ir.passes.loops.trace import FlatTrace, Stencil, Templates

__all__ = ["FlatTrace", "Stencil", "Templates", "recover_loops"]
