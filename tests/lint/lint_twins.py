"""A faulty kernel and its corrected twin, written as one text.

`<<faulty|corrected>>` gives the two readings, and `# here` marks the line to be reported. A body sees `x`, the input,
and `out`, a result of the same shape.
"""

import re
import textwrap
from typing import NamedTuple

from nki_roundtrip.linting import lint_file
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.targets import Selector
from penguin_ir.targets import TARGETS

MODULES = {
    "beta1": """\
import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
from neuronxcc.nki import compiler as ncc
""",
    "nki": """\
import nki
import nki.isa as nisa
import nki.language as nl
""",
}
SCRIPT = """\
{imports}import numpy as np

@nki.jit
def kernel({parameters}):
    out = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
{body}
    return {result}

kernel{grid}({argument})
"""


class Twins(NamedTuple):
    dialect: str
    finding: str  # As it is printed: `error[code]`.
    says: str  # A part of the message.
    body: str
    shape: tuple = (128, 64)
    dtype: str = "float32"
    target: str = "trn2"
    grid: str = ""
    values: str = ""  # An expression for `x`. With one, the kernel is linted with values.
    parameters: str = "x"
    result: str = "out"

    def text(self, is_faulty):
        script = SCRIPT.format(
            imports=MODULES[self.dialect],
            parameters=self.parameters,
            body=textwrap.indent(textwrap.dedent(self.body).strip("\n"), "    "),
            result=self.result,
            grid=self.grid,
            argument=f"({self.values or f'np.ones({self.shape})'}).astype({self.dtype!r})",
        )
        return choose(script, is_faulty)

    def lint(self, folder, is_faulty):
        path = folder / ("faulty.py" if is_faulty else "corrected.py")
        path.write_text(self.text(is_faulty))
        flags = Flags({}, None, TARGETS[choose(self.target, is_faulty)])
        return lint_file(Selector(path), flags, with_values=bool(self.values) or not is_faulty)


def choose(text, is_faulty):
    return re.sub(r"<<(.*?)\|(.*?)>>", lambda match: match[1 if is_faulty else 2], text)


def marked_lines(text):
    return [number for number, line in enumerate(text.splitlines(), 1) if line.endswith("# here")]
