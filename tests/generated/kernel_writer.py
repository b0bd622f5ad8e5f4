"""Writes a random kernel's tensors, views, loops and branches. `kernel_statements` supplies the instructions.

Tensors are small and indices are drawn from few choices, so that accesses often overlap, or only just miss.
"""

import contextlib
import math
from dataclasses import dataclass, field
from typing import NamedTuple

from kernel_addresses import Addresses

FLOATS = ["float32"] * 10 + ["bfloat16"] * 3 + ["float16", "tfloat32", "float8_e4m3", "float8_e4m3fn", "float8_e5m2"]
INTEGERS = {"int32": 4, "uint32": 4, "int16": 2, "uint16": 2, "int8": 1, "uint8": 1}  # With their sizes.
DTYPES = [*FLOATS, *INTEGERS, "bool_"]
INPUT_SHAPE = (16, 48)
TALL_INPUT_SHAPE = (72, 24)


class Variable(NamedTuple):
    name: str
    highest: int


class Tensor(NamedTuple):
    name: str
    shape: tuple[int, int]
    dtype: str
    buffer: str
    blocks: int = 0  # The size of a leading dimension, if there is one.
    is_writable: bool = True
    is_masked: bool = False  # Whether a masked op made it, whose mask `+=` would then take over.
    program: str = ""  # The leading indices that keep programs apart.


class View(NamedTuple):
    text: str
    shape: tuple[int, int]
    dtype: str
    tensor: Tensor

    def __str__(self):
        return self.text


@dataclass
class Scope:
    variables: list[Variable] = field(default_factory=list)
    tensors: list[Tensor] = field(default_factory=list)
    views: list[View] = field(default_factory=list)
    edges: list[tuple[tuple[int, int], str]] = field(default_factory=list)  # A mask for tiles of a shape.
    is_certain: bool = True  # Whether the body is sure to run.
    repeats_writes: bool = False  # Whether it writes a tensor from outside, so that iterations may depend.


class Writer:
    def __init__(self, random, dialect, needs_grid=False):
        self.random, self.pick, self.is_beta1 = random, random.choice, dialect == "beta1"
        self.grid = self.pick([(2,)] + [(3,), (2, 2)] * self.is_beta1 + [()] * 3 * (not needs_grid))
        self.target = "trn1" if self.is_beta1 else "trn3"
        self.addresses = Addresses(self) if self.chance(0.12) else None
        self.ids = [Variable(f"pid{axis}", size - 1) for axis, size in enumerate(self.grid)]
        self.scopes = [Scope(variables=list(self.ids))]
        self.parameters = {}  # Each name's shape and type.
        self.results = []
        self.preamble = [f"    {pid.name} = nl.program_id({axis})" for axis, pid in enumerate(self.ids)]
        self.lines = []
        self.count = 0
        # Some kernels keep to what can be batched, or most loops would have a statement that cannot.
        self.oddness = self.pick([0, 0, 0.3, 1])
        self.dtypes = self.pick([["float32"], ["float32"], FLOATS, DTYPES, DTYPES, list(INTEGERS)])

    def chance(self, probability):
        return self.random.random() < probability

    def rarely(self, probability):
        return self.chance(probability * self.oddness)

    def name(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def write(self, line):
        self.lines.append("    " * len(self.scopes) + line)

    def visible(self, kind):
        return [item for scope in self.scopes for item in getattr(scope, kind)]

    def definition(self):
        parameters = [
            name + ": nt.mutable_tensor" * (self.is_beta1 and name in self.results) for name in self.parameters
        ]
        returned = f"    return ({', '.join(self.results)},)"
        return "\n".join([f"def kernel({', '.join(parameters)}):", *self.preamble, *self.lines, returned, ""])

    # Tensors

    def input(self, dtype, stem="x", rows=1):
        """An argument of at least so many rows. `kernel_inputs` chooses its values by the stem."""
        shape = INPUT_SHAPE if rows <= INPUT_SHAPE[0] else TALL_INPUT_SHAPE
        self.parameters[name := f"{stem}{shape[0]}_{dtype}"] = shape, dtype
        return Tensor(name, shape, dtype, "shared_hbm", is_writable=False)

    def state(self):
        """An argument that the kernel both reads and writes, of which each program has a part."""
        name, shape, dtype = self.name("state"), self.pick([(4, 24), (8, 32), (16, 8)]), self.pick(self.dtypes)
        self.parameters[name] = (*self.grid, *shape), dtype
        self.results.append(name)
        program = "".join(f"{pid.name}, " for pid in self.ids)
        self.keep(Tensor(name, shape, dtype, "shared_hbm", program=program))

    def keep(self, tensor):
        """Lets later statements use a tensor, and perhaps its bytes as another type too."""
        self.scopes[-1].tensors.append(tensor)
        if tensor.dtype in INTEGERS and not tensor.blocks and tensor.shape[1] % 4 == 0 and self.chance(0.6):
            dtype = self.pick(list(INTEGERS))
            shape = tensor.shape[0], tensor.shape[1] * INTEGERS[tensor.dtype] // INTEGERS[dtype]
            self.scopes[-1].tensors.append(
                tensor._replace(name=f"{tensor.name}.view(nl.{dtype})", shape=shape, dtype=dtype)
            )

    def output(self, shape, dtype, stem="out"):
        """A place in a new result that no other iteration or program writes."""
        name, variables = self.name(stem), self.visible("variables")
        self.random.shuffle(variables)
        cuts = sorted(self.random.randint(0, len(variables)) for _ in range(2))
        leading, whole, slices = variables[: cuts[0]], [], []
        for size, group in zip(shape, (variables[cuts[0] : cuts[1]], variables[cuts[1] :]), strict=True):
            terms, stride = [], size
            for variable in group:
                terms.append(f"{stride} * {variable.name}")
                stride *= variable.highest + 1
            whole.append(stride + self.rarely(0.1))
            slices.append(f"nl.ds({' + '.join(terms) or 0}, {size})")
        whole = (*(variable.highest + 1 for variable in leading), *whole)
        if self.is_certain() and self.chance(0.8):
            self.preamble.append(f"    {name} = nl.ndarray({whole}, dtype=nl.{dtype}, buffer=nl.shared_hbm)")
        else:
            self.parameters[name] = whole, dtype
        self.results.append(name)
        text = f"{name}[{', '.join([*(variable.name for variable in leading), *slices])}]"
        return View(text, shape, dtype, Tensor(name, shape, dtype, "shared_hbm"))

    def allocate(self, shape, dtype, buffer="sbuf", blocks=0, function="ndarray", **fields):
        tensor = Tensor(self.name("t"), shape, dtype, buffer, blocks, **fields)
        declared = f"({blocks}, nl.par_dim({shape[0]}), {shape[1]})" if blocks else shape
        place = self.addresses.place(tensor) if self.addresses and "hbm" not in buffer else f"buffer=nl.{buffer}"
        self.write(f"{tensor.name} = nl.{function}({declared}, dtype=nl.{dtype}, {place})")
        return tensor

    def whole(self, tensor, block=None):
        text = f"{tensor.name}[{block}]" if tensor.blocks else tensor.name
        return View(text, tensor.shape, tensor.dtype, tensor)

    # Views

    def offset(self, room, extent):
        """An expression from 0 to `room`. Its steps are often `extent`, which keeps iterations apart."""
        variables = [variable for variable in self.visible("variables") if self.chance(0.7)]
        self.random.shuffle(variables)
        terms, stride = [], extent
        for name, highest in variables:
            if self.rarely(0.2):
                name, highest = self.pick([(f"({name} % 2)", 1), (f"({name} // 2)", highest // 2)])
            elif self.chance(0.15):
                name = f"({highest} - {name})"
            step = stride if self.chance(0.75) else self.pick([1, 2, max(1, stride - 1), stride + 1])
            if step * highest <= room:
                terms.append(name if step == 1 else f"{step} * {name}")
                room -= step * highest
                stride = step * (highest + 1)
        constant = min(room, self.pick([0, 0, 0, 1, extent, self.random.randint(0, room)]))
        return " + ".join(terms + [str(constant)] * (constant > 0 or not terms))

    def view(self, tensor, shape):
        """Some `shape` elements of a tensor, often the very ones that an earlier statement used."""
        earlier = [view for view in self.visible("views") if view.tensor is tensor and view.shape == shape]
        if earlier and self.chance(0.5):
            return self.pick(earlier)
        if tensor.shape == shape and not tensor.program and self.chance(0.8):
            return self.whole(tensor, self.offset(tensor.blocks - 1, 1) if tensor.blocks else None)
        view = View(self._subscript(tensor, *shape), shape, tensor.dtype, tensor)
        self.scopes[-1].views.append(view)
        return view

    def _subscript(self, tensor, rows, columns):
        height, width = tensor.shape
        leading = f"{self.offset(tensor.blocks - 1, 1)}, " if tensor.blocks else tensor.program
        step = self.pick([1, 1, 1, 1, 2, 3, -1]) if 3 * columns <= width else 1
        span = abs(step) * (columns - 1) + 1
        row = self.offset(height - rows, rows) if "hbm" in tensor.buffer else self._quadrant(height - rows)
        column = self.offset(width - span, self.pick([span, 1]) if step > 1 else span)
        if step < 0 or self.chance(0.25):
            first = f"{column} + {span - 1}" if step < 0 else column
            if self.is_beta1:
                p, f = self.axes((rows, columns))
                return f"{tensor.name}[{leading}{row} + {p}, {first} + {step} * {f}]"
            programs = f"{height * width} * pid0 + " if leading else ""
            pattern = [[width, rows], [step, columns]]
            return f"{tensor.name}.ap({pattern}, offset={programs}{width} * ({row}) + {first})"
        if not leading and width % 2 == 0 and 2 * columns <= width and self.chance(0.1):
            half, column = self.offset(1, 1), self.offset(width // 2 - columns, columns)
            reshaped = f"{tensor.name}.reshape({(height, 2, width // 2)})"
            return f"{reshaped}[nl.ds({row}, {rows}), {half}, nl.ds({column}, {columns})]"
        free = f"nl.ds({column}, {columns})" if step == 1 else f"{column} : {column} + {span} : {step}"
        return f"{tensor.name}[{leading}{row} : {row} + {rows}, {free}]"

    def _quadrant(self, room):
        return f"32 * ({self.offset(room // 32, 1)})" if room >= 32 else "0"

    def axes(self, shape):
        return f"nl.arange({shape[0]})[:, None]", f"nl.arange({shape[1]})[None, :]"

    def existing(self, shape, buffers, dtypes=None, is_written=False):
        """A view of a tensor that is in scope, if one fits. Recent ones are likelier."""
        fitting = [
            tensor
            for tensor in self.visible("tensors")
            if tensor.buffer in buffers and (tensor.is_writable or not is_written)
            if tensor.shape[0] >= shape[0] and tensor.shape[1] >= shape[1] and tensor.dtype in (dtypes or DTYPES)
        ]
        if not fitting:
            return None
        tensor = self.pick(fitting + fitting[-2:] * 2)
        for scope in reversed(self.scopes if is_written else []):
            if tensor in scope.tensors:
                break
            scope.repeats_writes = True
        return self.view(tensor, shape)

    # Control flow

    def comparison(self):
        variables = self.visible("variables")
        name, highest = self.pick(variables)
        left = self.pick([name, name, f"{name} % 2", f"{name} + {self.pick(variables).name}"])
        right = self.pick([self.random.randint(0, highest), self.pick(variables).name])
        return f"{left} {self.pick(['<', '<=', '==', '!=', '>', '>='])} {right}"

    def mask(self, shape):
        """Beta 1's `mask=` argument, or mostly nothing."""
        if (edges := [test for own, test in self.visible("edges") if own == shape]) and self.chance(0.8):
            return {"mask": " & ".join(edges)}
        if not self.is_beta1 or not self.rarely(0.3):
            return {}
        p, f = self.axes(shape)
        shift = self.offset(shape[1], 1)
        tests = [f"({f} + {shift} < {shape[1]})", f"({p} < {self.random.randint(1, shape[0])})"]
        tests += [f"({f} >= {shift})", f"({p} + {shift} >= {f})", f"~({p} == {f})", f"({f} % 2 == 0)"]
        tests += [f"({self.comparison()})"] * 2 if self.visible("variables") else []
        return {"mask": self.pick([" & ", " & ", " | "]).join(self.random.sample(tests, self.pick([1, 1, 2])))}

    def is_certain(self):
        """Whether every program gets here, and equally often."""
        return all(scope.is_certain for scope in self.scopes)

    def keep_order(self):
        """Has every loop that is open declared as sequential."""
        for scope in self.scopes:
            scope.repeats_writes = True

    def iterations(self):
        return math.prod(variable.highest + 1 for variable in self.visible("variables"))

    @contextlib.contextmanager
    def block(self, header, **fields):
        self.write(header)
        self.scopes.append(scope := Scope(**fields))
        yield scope
        self.scopes.pop()

    @contextlib.contextmanager
    def loop(self, trips=None, may_be_empty=True):
        """Gives the variable. With `trips`, it counts up from 0."""
        name, count = self.name("i"), trips or self.pick([1, 2, 2, 3, 3, 4, 4, 5])
        bounds, is_certain = str(count), True
        if not trips and count > 1 and self.chance(0.2):
            bounds = self.pick([f"1, {count}", f"{count - 1}, -1, -1", f"0, {count}, 2", f"{count - 1}, 0, -2"])
        elif not trips and may_be_empty and self.visible("variables") and self.rarely(0.3):
            outer, highest = self.pick(self.visible("variables"))
            count, bounds = self.pick(
                [(highest + 1, f"{outer} + 1"), (highest + 1, outer), (count, f"{outer}, {count}")]
            )
            is_certain = False
        at = len(self.lines)
        header = f"for {name} in RANGE({bounds}):"
        with self.block(header, variables=[Variable(name, count - 1)], is_certain=is_certain) as scope:
            yield name
        kinds = ["range", "nl.sequential_range"] + ["nl.affine_range"] * 3 * (not scope.repeats_writes)
        self.lines[at] = self.lines[at].replace("RANGE", self.pick(kinds))
