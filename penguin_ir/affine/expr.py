"""Integer expressions: a constant plus multiples of variables, quotients and remainders."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

_serials = itertools.count()


class Var:
    """An integer that takes the values `low`, `low + step`, ... up to `high`. Identity is equality."""

    __slots__ = ("high", "key", "low", "name", "step")

    def __init__(self, name: str, low: int, high: int, step: int = 1) -> None:
        self.name = name
        self.low = low
        self.high = high
        self.step = step
        # Variables sort by age, so outer loops come first in every trace of a kernel.
        self.key: tuple[Any, ...] = (0, next(_serials))

    @property
    def values(self) -> range:
        return range(self.low, self.high + 1, self.step)

    def __repr__(self) -> str:
        return self.name


class TileAxis(Var):
    """The position along one axis of a tile. Made only by `tile_index`, one for each position and size."""

    __slots__ = ("position",)

    def __init__(self, position: int, size: int) -> None:
        super().__init__(f"axis{position}", 0, size - 1)
        self.position = position
        self.key = (2, position, size)

    @property
    def size(self) -> int:
        return self.high + 1


class Division:
    """A quotient or remainder that no rule simplifies. The divisor is positive."""

    __slots__ = ("dividend", "divisor", "high", "key", "low")
    symbol: str
    low: int
    high: int

    def __init__(self, dividend: Expr, divisor: int) -> None:
        self.dividend = dividend
        self.divisor = divisor
        self.key: tuple[Any, ...] = (1, dividend.key, self.symbol, divisor)

    def apply(self, dividend: Any) -> Any:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Division) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)


class Quotient(Division):
    __slots__ = ()
    symbol = "//"

    def __init__(self, dividend: Expr, divisor: int) -> None:
        super().__init__(dividend, divisor)
        self.low, self.high = (bound // divisor for bound in dividend.bounds())

    def apply(self, dividend: Any) -> Any:
        return dividend // self.divisor


class Remainder(Division):
    __slots__ = ()
    symbol = "%"

    def __init__(self, dividend: Expr, divisor: int) -> None:
        super().__init__(dividend, divisor)
        self.low, self.high = 0, divisor - 1

    def apply(self, dividend: Any) -> Any:
        return dividend % self.divisor


Atom = Var | Division
Term = tuple[Atom, int]


class Expr:
    """An immutable expression in canonical form: terms are sorted, distinct and non-zero.

    Evaluating the text of an expression with Python's operators rebuilds that same expression.
    """

    __slots__ = ("const", "terms")

    def __init__(self, const: int = 0, terms: tuple[Term, ...] = ()) -> None:
        self.const = const
        self.terms = terms

    @staticmethod
    def of(atom: Atom) -> Expr:
        return Expr(0, ((atom, 1),))

    @staticmethod
    def sum(const: int, terms: Iterable[Term]) -> Expr:
        merged: dict[Atom, int] = {}
        for atom, coefficient in terms:
            merged[atom] = merged.get(atom, 0) + coefficient
        return Expr(const, tuple(sorted((t for t in merged.items() if t[1]), key=lambda t: t[0].key)))

    @property
    def key(self) -> tuple[Any, ...]:
        return tuple((atom.key, coefficient) for atom, coefficient in self.terms), self.const

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expr) and self.const == other.const and self.terms == other.terms

    def __hash__(self) -> int:
        return hash((self.const, self.terms))

    def __add__(self, other: Expr | int) -> Expr:
        if isinstance(other, int):
            return Expr(self.const + other, self.terms)
        if not (self.terms and other.terms):
            return Expr(self.const + other.const, self.terms or other.terms)
        return Expr.sum(self.const + other.const, self.terms + other.terms)

    __radd__ = __add__

    def __mul__(self, factor: int) -> Expr:
        if factor in (0, 1):
            return self if factor else ZERO
        return Expr(self.const * factor, tuple((atom, c * factor) for atom, c in self.terms))

    __rmul__ = __mul__

    def __neg__(self) -> Expr:
        return self * -1

    def __sub__(self, other: Expr | int) -> Expr:
        return self + -other

    def __rsub__(self, other: int) -> Expr:
        return -self + other

    def __floordiv__(self, divisor: int) -> Expr:
        if divisor < 0:
            return -self // -divisor
        whole, rest = self._split(divisor)
        low, high = rest.bounds()
        if low // divisor == high // divisor:
            return whole + low // divisor
        if common := rest._common_factor(divisor):
            factor, multiple, _ = common
            return whole + multiple // (divisor // factor)
        inner = rest._lone_atom()
        if isinstance(inner, Quotient):
            return whole + (inner.dividend + rest.const * inner.divisor) // (inner.divisor * divisor)
        return whole + Expr.of(Quotient(rest, divisor))

    def __mod__(self, divisor: int) -> Expr:
        if divisor < 0:
            return -(-self % -divisor)
        _, rest = self._split(divisor)
        low, high = rest.bounds()
        if low // divisor == high // divisor:
            return rest - low // divisor * divisor
        if common := rest._common_factor(divisor):
            factor, multiple, small = common
            return multiple % (divisor // factor) * factor + small
        inner = rest._lone_atom()
        if isinstance(inner, Remainder) and inner.divisor % divisor == 0:
            return (inner.dividend + rest.const) % divisor
        return Expr.of(Remainder(rest, divisor))

    def _split(self, divisor: int) -> tuple[Expr, Expr]:
        """`whole` and `rest` such that `self == divisor * whole + rest`."""
        whole = tuple((atom, c // divisor) for atom, c in self.terms if c % divisor == 0)
        rest = tuple(term for term in self.terms if term[1] % divisor)
        return Expr(self.const // divisor, whole), Expr(self.const % divisor, rest)

    def _common_factor(self, divisor: int) -> tuple[int, Expr, Expr] | None:
        """A factor of the divisor with `self == factor * multiple + small` and `0 <= small < factor`."""
        for factor in sorted({math.gcd(c, divisor) for _, c in self.terms} - {1}, reverse=True):
            multiple, small = self._split(factor)
            low, high = small.bounds()
            if low >= 0 and high < factor:
                return factor, multiple, small
        return None

    def _lone_atom(self) -> Atom | None:
        return self.terms[0][0] if len(self.terms) == 1 and self.terms[0][1] == 1 else None

    def bounds(self) -> tuple[int, int]:
        """An inclusive range that holds every value. It is exact when no variable occurs twice."""
        low = high = self.const
        for atom, coefficient in self.terms:
            if coefficient > 0:
                low += coefficient * atom.low
                high += coefficient * atom.high
            else:
                low += coefficient * atom.high
                high += coefficient * atom.low
        return low, high

    def variables(self) -> Iterator[Var]:
        for atom, _ in self.terms:
            if isinstance(atom, Var):
                yield atom
            else:
                yield from atom.dividend.variables()

    def tile_axes(self) -> set[TileAxis]:
        return {var for var in self.variables() if isinstance(var, TileAxis)}

    def tile_terms(self) -> Expr:
        """The part that changes along a tile."""
        return Expr(0, tuple(term for term in self.terms if Expr.of(term[0]).tile_axes()))

    def coefficient(self, var: Var) -> int:
        return next((c for atom, c in self.terms if atom is var), 0)

    def split_tile_axes(self) -> tuple[Expr, dict[TileAxis, int]] | None:
        """The value at a tile's origin and the step along each axis; None if an axis is divided."""
        steps: dict[TileAxis, int] = {}
        rest = []
        for atom, coefficient in self.terms:
            if isinstance(atom, TileAxis):
                steps[atom] = coefficient
            elif isinstance(atom, Division) and atom.dividend.tile_axes():
                return None
            else:
                rest.append((atom, coefficient))
        return Expr(self.const, tuple(rest)), steps

    def substitute(self, replace: Callable[[Var], Expr | None]) -> Expr:
        """Puts `replace(var)` in place of each variable, and keeps those for which it gives None."""
        const = self.const
        terms: list[Term] = []
        for atom, coefficient in self.terms:
            new = replace(atom) if isinstance(atom, Var) else atom.apply(atom.dividend.substitute(replace))
            if new is None:
                terms.append((atom, coefficient))
            else:
                const += new.const * coefficient
                terms += [(inner, c * coefficient) for inner, c in new.terms]
        return Expr.sum(const, terms)

    def at(self, position: Mapping[int, Expr] | tuple[Expr, ...] | list[Expr]) -> Expr:
        """The expression with each tile axis replaced by what `position` holds for it."""
        return self.substitute(lambda var: position[var.position] if isinstance(var, TileAxis) else None)

    def without_remainders(self) -> Expr:
        """Writes `a % n` as `a - n * (a // n)`, which lets an index split over dimensions cancel out."""
        total = Expr(self.const)
        for atom, coefficient in self.terms:
            if isinstance(atom, Remainder):
                whole = atom.dividend // atom.divisor * atom.divisor
                total += (atom.dividend - whole).without_remainders() * coefficient
            else:
                total += Expr(0, ((atom, coefficient),))
        return total

    def evaluate(self, values: Mapping[Var, Any]) -> Any:
        """The value for integers, or element by element for integer arrays."""
        total: Any = self.const
        for atom, coefficient in self.terms:
            value = values[atom] if isinstance(atom, Var) else atom.apply(atom.dividend.evaluate(values))
            total = total + coefficient * value
        return total

    def text(self, name: Callable[[Var], str] = repr) -> str:
        """Python for the expression, with its positive terms first."""
        parts = [(c, _term_text(atom, abs(c), name)) for atom, c in self.terms]
        if self.const or not parts:
            parts.append((self.const, str(abs(self.const))))
        parts.sort(key=lambda part: part[0] < 0)
        sign, first = parts[0]
        if sign < 0:
            divided = self.terms and isinstance(self.terms[0][0], Division) and self.terms[0][1] == -1
            first = f"-({first})" if divided else f"-{first}"
        return first + "".join(f" {'-' if c < 0 else '+'} {text}" for c, text in parts[1:])

    def __repr__(self) -> str:
        return self.text()


def _term_text(atom: Atom, magnitude: int, name: Callable[[Var], str]) -> str:
    if isinstance(atom, Var):
        return name(atom) if magnitude == 1 else f"{magnitude} * {name(atom)}"
    dividend = atom.dividend.text(name)
    if atom.dividend.const or not isinstance(atom.dividend._lone_atom(), Var):
        dividend = f"({dividend})"
    text = f"{dividend} {atom.symbol} {atom.divisor}"
    return text if magnitude == 1 else f"{magnitude} * ({text})"


ZERO = Expr()


def as_expr(value: Expr | int) -> Expr:
    return value if isinstance(value, Expr) else Expr(value)


_tile_indices: dict[tuple[int, int], Expr] = {}


@functools.cache
def tile_index(position: int, size: int) -> Expr:
    """The index along a tile's axis. An axis of one element has only the index 0."""
    if size == 1:
        return ZERO
    # The cache alone could hand two threads different axes for one key.
    return _tile_indices.setdefault((position, size), Expr.of(TileAxis(position, size)))
