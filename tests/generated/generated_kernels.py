"""Makes a kernel from a seed, checks it every way that we can, and shrinks it if it fails."""

import ast
import contextlib
import dataclasses
import linecache
from unittest import mock

import numpy as np
import numpy_nki
from kernel_statements import Statements

import nki_roundtrip as rt
from nki_roundtrip import launch, roundtrip
from nki_roundtrip.api import port
from penguin_ir.passes import recompute
from simulator.fast import batching

IMPORTS = {
    "beta1": "import neuronxcc.nki as nki, neuronxcc.nki.isa as nisa, neuronxcc.nki.language as nl\n"
    "import neuronxcc.nki.typing as nt, numpy as np\n",
    "nki": "import nki, nki.isa as nisa, nki.language as nl\n",
}


class Disagreement(AssertionError):
    pass


@contextlib.contextmanager
def as_if_large():
    """Has small loops cut into chunks and shared among threads, and small tensors computed again."""
    sizes = {"_IN_CACHE": 40, "_BESIDE_MATMUL": 40, "_THREADED_LOOP": 0, "_THREADED_CALL": 0}
    with mock.patch.multiple(batching, **sizes), mock.patch.object(recompute, "_HUGE", 0):
        yield


@dataclasses.dataclass
class Case:
    dialect: str
    definition: str
    grid: tuple[int, ...]
    parameters: dict[str, tuple[tuple[int, ...], str]]

    @classmethod
    def from_random(cls, dialect, random):
        writer = Statements(random, dialect)
        writer.kernel()
        return cls(dialect, writer.definition(), writer.grid, writer.parameters)

    def __str__(self):
        return f"{IMPORTS[self.dialect]}# grid {self.grid}, arguments {self.parameters}\n@nki.jit\n{self.definition}"

    def arrays(self):
        generator = np.random.default_rng(0)
        return [
            generator.integers(0 if name.startswith("indices") or dtype[0] == "u" else -3, 4, shape)
            .astype(np.float32)
            .astype(numpy_nki.DTYPES[dtype])
            for name, (shape, dtype) in self.parameters.items()
        ]

    def trace(self, arrays):
        source, file, namespace = str(self), f"<generated {hash(str(self))}>", {}
        linecache.cache[file] = len(source), None, source.splitlines(True), file
        exec(compile(source, file, "exec"), namespace)
        kernel = namespace["kernel"]
        return rt.trace(kernel[self.grid] if self.grid else kernel, *arrays)

    def check(self):
        """Says which of the checks that not every kernel allows were made."""
        arrays = self.arrays()
        try:
            expected = numpy_nki.run(self.definition, self.grid, arrays)
        except numpy_nki.Inexact:
            expected = None

        def simulate(function, **options):
            return launch.simulate(function, [array.copy() for array in arrays], **options)

        function = self.trace(arrays)
        fast, retraced = simulate(function), simulate(roundtrip.round_trip(function).retraced)
        if [array.tobytes() for array in fast] != [array.tobytes() for array in retraced]:
            raise Disagreement("the re-traced kernel gives other bits")
        if expected is not None:
            self._compare("the step-by-step executor", simulate(function, fast=False), expected)
            self._compare("the fast executor", fast, expected)
            with as_if_large():
                self._compare("the executor for large kernels", simulate(function), expected)
        ported = self._ported(function)
        if ported:
            roundtrip.round_trip(ported)
        # A port may clear PSUM that the kernel leaves undefined.
        if ported and expected is not None and not numpy_nki.launch.reads_unwritten_psum:
            self._compare("the port", simulate(ported), expected)
        return ["modelled"] * (expected is not None) + ["ported"] * (ported is not None)

    def _ported(self, function):
        try:
            return port(function, "nki" if self.dialect == "beta1" else "beta1")
        except rt.KernelError as error:
            if error.code != "cannot-port":
                raise
        return None

    def _compare(self, who, results, expected):
        names = [name.id for name in ast.parse(self.definition.splitlines()[-1].strip()).body[0].value.elts]
        for name, result, wanted in zip(names, results, expected, strict=True):
            tolerance = 1e-5 * name.startswith("rounded")
            same = np.isclose(result.astype(float), wanted.astype(float), tolerance, tolerance, equal_nan=True)
            if result.dtype != wanted.dtype or result.shape != wanted.shape or not same.all():
                at = tuple(np.argwhere(~same)[0].tolist())
                raise Disagreement(f"{who} differs from numpy\n{name}{list(at)} is {result[at]}, not {wanted[at]}")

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
