"""Makes a kernel from a seed, checks it every way that we can, and shrinks it if it fails."""

import ast
import contextlib
import dataclasses
import linecache
from unittest import mock

import kernel_inputs
import numpy as np
import numpy_nki
from kernel_effects import CUSTOM_OPS, scale_and_shift
from kernel_statements import Statements
from numpy_nki.microscaling import unpack
from numpy_nki.tiles import Inexact

import nki_roundtrip as rt
from nki_roundtrip import launch, roundtrip
from nki_roundtrip.api import port
from penguin_ir.analysis.align import structural_hash
from penguin_ir.function import walk
from penguin_ir.passes import recompute
from simulator.fast import batching

IMPORTS = {
    "beta1": "import neuronxcc.nki as nki, neuronxcc.nki.isa as nisa, neuronxcc.nki.language as nl\n"
    "import neuronxcc.nki.typing as nt, numpy as np\n",
    "nki": "import nki, nki.collectives as ncc, nki.isa as nisa, nki.language as nl\n",
}


class Disagreement(AssertionError):
    pass


@contextlib.contextmanager
def as_if_large():
    """Has small loops cut into chunks and shared among threads, and small tensors computed again."""
    sizes = {"_IN_CACHE": 40, "_BESIDE_MATMUL": 40, "_THREADED_LOOP": 0, "_THREADED_CALL": 0}
    with mock.patch.multiple(batching, **sizes), mock.patch.object(recompute, "_HUGE", 0):
        yield


def contents(function):
    """The names of a function's kinds of statement, its types and its kinds of address."""
    statements = list(walk(function.body))
    tiles = [tile for statement in statements for tile in statement.accesses()]
    kinds = [*statements, *(tile.tensor.placement for tile in tiles)]
    return {type(each).__name__ for each in kinds} | {tile.dtype.name for tile in tiles}


@dataclasses.dataclass
class Case:
    dialect: str
    target: str
    definition: str
    grid: tuple[int, ...]
    parameters: dict[str, tuple[tuple[int, ...], str]]

    @classmethod
    def from_random(cls, dialect, random, feature=None):
        writer = Statements(random, dialect, feature)
        writer.kernel()
        return cls(dialect, writer.target, writer.definition(), writer.grid, writer.parameters)

    def __str__(self):
        header = f"# grid {self.grid}, arguments {self.parameters}\n@nki.jit(platform_target={self.target!r})"
        return f"{IMPORTS[self.dialect]}{header}\n{self.definition}"

    def arrays(self):
        generator = np.random.default_rng(0)
        return [kernel_inputs.values(name, *spec, generator) for name, spec in self.parameters.items()]

    def result_names(self):
        return [name.id for name in ast.parse(self.definition.splitlines()[-1].strip()).body[0].value.elts]

    def trace(self):
        source, file, namespace = str(self), f"<generated {hash(str(self))}>", {"scale_and_shift": scale_and_shift}
        linecache.cache[file] = len(source), None, source.splitlines(True), file
        exec(compile(source, file, "exec"), namespace)
        kernel = namespace["kernel"]
        return rt.trace(kernel[self.grid] if self.grid else kernel, *(rt.spec(*s) for s in self.parameters.values()))

    def check(self):
        """Says which of the checks that not every kernel allows were made, and names what the kernel contains."""
        arrays = self.arrays()
        try:
            expected = numpy_nki.run(self.definition, self.grid, arrays, scale_and_shift=scale_and_shift)
        except Inexact:
            expected = None

        def simulate(function, **options):
            printed, callbacks = [], dict.fromkeys(CUSTOM_OPS, scale_and_shift)
            copies = [array.copy() for array in arrays]
            results = launch.simulate(function, copies, output=printed.append, callbacks=callbacks, **options)
            if expected is not None and sorted(text.split()[0] for text in printed) != sorted(numpy_nki.launch.printed):
                raise Disagreement(f"the kernel prints {printed}, not {numpy_nki.launch.printed}")
            return results

        function = self.trace()
        again = roundtrip.round_trip(function).retraced
        if structural_hash(again) != structural_hash(function):
            raise Disagreement("the re-traced kernel has another hash")
        fast, retraced = simulate(function), simulate(again)
        if [array.tobytes() for array in fast] != [array.tobytes() for array in retraced]:
            raise Disagreement("the re-traced kernel gives other bits")
        if expected is not None:
            stepped = simulate(function, fast=False)
            self._compare("the step-by-step executor", stepped, expected)
            self._compare("the fast executor", fast, expected, draws=stepped)
            with as_if_large():
                self._compare("the executor for large kernels", simulate(function), expected, draws=stepped)
        ported = self._ported(function)
        if ported:
            roundtrip.round_trip(ported)
        # A port may clear PSUM that the kernel leaves undefined.
        if ported and expected is not None and not numpy_nki.launch.reads_unwritten_psum:
            self._compare("the port", simulate(ported), expected)
        is_random = any(name.startswith("drawn") for name in self.result_names())
        made = {"modelled": expected is not None, "ported": ported is not None, "random": is_random}
        return [name for name, holds in made.items() if holds], contents(function)

    def _ported(self, function):
        try:
            return port(function, "nki" if self.dialect == "beta1" else "beta1")
        except rt.KernelError as error:
            if error.code != "cannot-port":
                raise
        return None

    def _compare(self, who, results, expected, draws=None):
        """numpy cannot say what is drawn at random, so those results are compared with `draws`, if with anything."""
        for name, result, wanted, drawn in zip(self.result_names(), results, expected, draws or results, strict=True):
            wanted = drawn if name.startswith("drawn") else wanted
            if (result.dtype, result.shape) != (wanted.dtype, wanted.shape):
                raise Disagreement(f"{who} differs\n{name} is {result.dtype}{list(result.shape)}")
            result, wanted = ((unpack(each) if each.dtype.names else each).astype(float) for each in (result, wanted))
            tolerance = 1e-5 * name.startswith("rounded")
            if not (same := np.isclose(result, wanted, tolerance, tolerance, equal_nan=True)).all():
                at = tuple(np.argwhere(~same)[0].tolist())
                raise Disagreement(f"{who} differs\n{name}{list(at)} is {result[at]}, not {wanted[at]}")

    def failure(self):
        """What goes wrong, in few enough words that a smaller kernel can go wrong in the same way."""
        try:
            self.check()
        except Exception as error:
            return type(error), getattr(error, "code", None) or str(error)[:25]
        return None

    def shrunk(self):
        """Drops statements for as long as the failure stays."""
        failure, case = self.failure(), self
        for at in reversed(range(1, self.definition.count("\n") - 1)):
            lines = case.definition.splitlines(keepends=True)
            depth = [len(line) - len(line.lstrip()) for line in lines]
            end = next(after for after in range(at + 1, len(lines)) if depth[after] <= depth[at])
            kept = lines[:at] + lines[end:]
            kept[-1] = kept[-1].replace(f" {lines[at].split()[0]},", "")
            smaller = dataclasses.replace(case, definition="".join(kept))
            case = smaller if smaller.failure() == failure else case
        return case
