"""Lines up two functions, so that each change shows once and the statements after it still match.

Instructions are first paired by what they look like. Those pairs vote on which tensor or loop of one function is
which of the other. With that known, everything is paired again, and an operand differs only if it is another thing.
"""

from __future__ import annotations

import dataclasses
import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from penguin_ir.access import Access, row_major_index
from penguin_ir.affine import Expr, Predicate, TileAxis, Var
from penguin_ir.analysis.compare import compared_fields, first_difference
from penguin_ir.analysis.subsequence import Pair, pair_up
from penguin_ir.dtypes import DType
from penguin_ir.function import Alloc, Axis, Block, DeviceLoop, Function, Loop, Statement
from penguin_ir.instructions import Instruction
from penguin_ir.tensor import Tensor

# What has a name, or could have one: it is known by its role and not by its looks.
Thing = Tensor | Var | Statement
# A nested statement, and the name of one of its blocks.
Place = tuple["Row", str]

_WRITE_VOTES = 3  # A tensor is known better by what writes it than by what reads it.


class Field(NamedTuple):
    value: Any
    form: Hashable  # The value, with a blank for each tensor and variable.
    mentions: tuple[Thing, ...]  # What fills the blanks.


@dataclasses.dataclass(eq=False)
class Row:
    """A statement without those nested in it, or the launch, a parameter or the result."""

    kind: str
    subject: Function | Tensor | Statement
    fields: dict[str, Field]
    defines: Thing | None = None
    places: tuple[Place, ...] = ()  # Outermost first.

    def __post_init__(self) -> None:
        self.form = hash((self.kind, *(field.form for field in self.fields.values())))
        self.mentions = [thing for field in self.fields.values() for thing in field.mentions]


class Change(NamedTuple):
    """With no left row, an addition. With no right row, a removal."""

    left: Row | None
    right: Row | None
    fields: tuple[str, ...] = ()
    is_moved: bool = False  # Into or out of a loop or branch.


def changes(left: Function, right: Function) -> list[Change]:
    """What turns one function into the other, in program order. Empty exactly when they are equal."""
    if first_difference(left, right) is None:
        return []
    lefts, rights = list(_rows(left)), list(_rows(right))
    same = _Correspondence()
    for mine, theirs in zip(left.grid, right.grid, strict=False):
        same.add(mine.var, theirs.var)
    if len(left.parameters) == len(right.parameters):
        for pair in zip(left.parameters, right.parameters, strict=True):
            same.add(*pair)
    for (one, other), _ in _votes(lefts, rights, same).most_common():
        same.add(one, other)
    pairs = _paired(lefts, rights, [same.exactly, same.by_form, same.by_operands, same.by_kind])
    for i, j in pairs:  # Those that nothing uses have had no vote.
        same.add(lefts[i].defines, rights[j].defines)
    return list(_changes(lefts, rights, pairs, same))


def structural_hash(function: Function) -> int:
    """The same for equal functions, within one process."""
    return hash(tuple(row.form for row in _rows(function)))


def _changes(lefts: list[Row], rights: list[Row], pairs: list[Pair], same: _Correspondence) -> Iterator[Change]:
    for (last_i, last_j), (i, j) in itertools.pairwise([(-1, -1), *pairs, (len(lefts), len(rights))]):
        yield from (Change(row, None) for row in lefts[last_i + 1 : i])
        yield from (Change(None, row) for row in rights[last_j + 1 : j])
        if i < len(lefts):
            mine, theirs = lefts[i], rights[j]
            fields = tuple(name for name in mine.fields if not same.fields(mine.fields[name], theirs.fields[name]))
            is_moved = same.place(mine) != same.place(theirs)
            if fields or is_moved:
                yield Change(mine, theirs, fields, is_moved)


def _paired(lefts: Sequence[Row], rights: Sequence[Row], keys: Sequence[Callable[[Row], Hashable]]) -> list[Pair]:
    return pair_up([([key(row) for row in lefts], [key(row) for row in rights]) for key in keys])


class _Correspondence:
    """Gives a thing and its counterpart one number. Its keys for rows go from strict to loose."""

    def __init__(self) -> None:
        self.numbers: dict[Thing | None, int] = {}

    def add(self, left: Thing | None, right: Thing | None) -> None:
        if left is not None and type(left) is type(right) and left not in self.numbers and right not in self.numbers:
            self.numbers[left] = self.numbers[right] = len(self.numbers)

    def identities(self, things: Sequence[Thing]) -> tuple[Hashable, ...]:
        return tuple(self.numbers.get(thing, thing) for thing in things)

    def fields(self, left: Field, right: Field) -> bool:
        return left.form == right.form and self.identities(left.mentions) == self.identities(right.mentions)

    def place(self, row: Row) -> Hashable:
        """Skips loops and branches that only one side has: wrapping statements in one does not change them."""
        shared = (
            (self.numbers[outer.defines], block) for outer, block in row.places[::-1] if outer.defines in self.numbers
        )
        return next(shared, None)

    def exactly(self, row: Row) -> Hashable:
        return self.by_form(row), self.identities(row.mentions), self.place(row)

    def by_form(self, row: Row) -> Hashable:
        return self.by_kind(row), row.form

    def by_operands(self, row: Row) -> Hashable:
        return self.by_kind(row), self.identities([thing for thing in row.mentions if isinstance(thing, Tensor)])

    def by_kind(self, row: Row) -> Hashable:
        return row.kind, self.numbers.get(row.defines)


def _votes(lefts: list[Row], rights: list[Row], known: _Correspondence) -> Counter[tuple[Any, Any]]:
    looks = _looks(lefts, known) | _looks(rights, known)
    lefts, rights = ([row for row in rows if row.defines is None] for rows in (lefts, rights))
    votes: Counter[tuple[Any, Any]] = Counter()
    for i, j in _paired(lefts, rights, [looks.__getitem__, known.by_form, known.by_kind]):
        mine, theirs = lefts[i], rights[j]
        for (one, _), (other, _) in itertools.product(mine.places, theirs.places):
            votes[one.defines, other.defines] += (one.kind == other.kind) * (1 + (one.form == other.form))
        written = [operand.name for operand in getattr(mine.subject, "outputs", ())]
        for name, field in mine.fields.items():
            for pair in zip(field.mentions, theirs.fields[name].mentions, strict=False):
                votes[pair] += _WRITE_VOTES if name in written else 1
    return +votes


def _looks(rows: list[Row], known: _Correspondence) -> dict[Row, Hashable]:
    """Tells like instructions apart by what last wrote their operands. It looks no further, so no change spreads."""
    origins: dict[Thing, int] = {}
    looks: dict[Row, Hashable] = {}
    for row in rows:
        looks[row] = row.form, *(known.numbers.get(thing, origins.get(thing)) for thing in row.mentions)
        if row.defines is not None:
            origins[row.defines] = row.form
        elif isinstance(row.subject, Instruction):
            origins.update((access.tensor, row.form) for access in row.subject.written())
    return looks


def _rows(function: Function) -> Iterator[Row]:
    launch = _values(function, "parameters", "body", "result") | {"grid": tuple(a.factors for a in function.grid)}
    yield Row("launch", function, _fields(launch))
    for tensor in function.parameters:
        yield Row("parameter", tensor, _fields(_values(tensor)), tensor)
    yield from _block_rows(function.body, ())
    yield Row("return", function, _fields({"result": function.result}))


def _block_rows(block: Block, places: tuple[Place, ...]) -> Iterator[Row]:
    for statement in block:
        values = _values(statement, *statement.block_names)
        defines: Thing | None = statement if statement.block_names else None
        if isinstance(statement, Alloc):
            defines = values.pop("tensor")
            values = _values(statement.tensor) | values
        elif isinstance(statement, Loop):
            axis: Axis = values.pop("axis")
            defines, values = axis.var, _values(axis, "var") | values
        elif isinstance(statement, DeviceLoop):
            defines = values.pop("register")
        row = Row(type(statement).__name__, statement, _fields(values), defines, places)
        yield row
        for name in statement.block_names:
            yield from _block_rows(getattr(statement, name), (*places, (row, name)))


def _values(record: Any, *left_out: str) -> dict[str, Any]:
    kind: type = type(record)
    return {name: getattr(record, name) for name in compared_fields(kind) if name not in left_out}


def _fields(values: dict[str, Any]) -> dict[str, Field]:
    fields = {}
    for name, value in values.items():
        mentions: list[Thing] = []
        fields[name] = Field(value, _form(value, mentions), tuple(mentions))
    return fields


def _form(value: Any, mentions: list[Thing]) -> Hashable:
    if value is None or isinstance(value, DType):
        return value
    if isinstance(value, int | float):
        return repr(value)  # Unlike equality, this tells 0 from 0.0 and from -0.0.
    if isinstance(value, Access):
        return _access_form(value, mentions)
    if isinstance(value, Expr):
        return _expr_form(value, mentions)
    if isinstance(value, Predicate):
        clauses = sorted(sorted((c.expr.key, c.is_equality, c.expr) for c in clause) for clause in value.clauses)
        return tuple(tuple((equal, _expr_form(expr, mentions)) for _, equal, expr in clause) for clause in clauses)
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, tuple | list):
        return type(value), *(_form(item, mentions) for item in value)
    if dataclasses.is_dataclass(value):
        return type(value).__name__, *(_form(item, mentions) for item in _values(value).values())
    return repr(value)


def _expr_form(expr: Expr, mentions: list[Thing]) -> Hashable:
    form: list[Hashable] = [str(expr.const)]  # As text, because -1 and -2 have one hash.
    for atom, coefficient in sorted(expr.terms, key=lambda term: term[1]):  # Not by the order of the loops.
        form.append(str(coefficient))
        if isinstance(atom, TileAxis):
            form.append(atom)
        elif isinstance(atom, Var):
            mentions.append(atom)
        else:
            form.append((atom.symbol, atom.divisor, _expr_form(atom.dividend, mentions)))
    return tuple(form)


def _access_form(access: Access, mentions: list[Thing]) -> Hashable:
    """Leaves out what follows from the tensor, so that a new type or shape shows where the tensor is made."""
    tensor = access.tensor
    mentions.append(tensor)
    dtype = None if access.dtype is tensor.dtype else access.dtype
    dims = "own" if access.dims == tensor.shape else "flat" if access.dims == (tensor.size,) else access.dims
    is_flat_whole = dims == "flat" and access.shape == tensor.shape and access.index == (row_major_index(tensor.shape),)
    if not access.indirect and (is_flat_whole or access.is_whole):
        return dtype, dims
    index = tuple(_expr_form(expr, mentions) for expr in access.index)
    return dtype, dims, index, access.shape, _form(access.indirect, mentions), access.indirect_stride
