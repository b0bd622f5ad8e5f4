"""A kernel that is too large is refused by name, and the limit can be raised."""

import re
import resource
from pathlib import Path

import pytest
from cli_scripts import IMPORTS, SCALE, X, script

from penguin_ir import limits

CURRENT = "import nki\nimport nki.isa as nisa\nimport nki.language as nl\nimport numpy as np\n"
ADD = "nisa.tensor_scalar(tile, tile, nl.add, 1.0)"


def kernel(*lines, imports=IMPORTS, grid=""):
    body = "".join(f"    {line}\n" for line in lines)
    return f"{imports}@nki.jit\ndef kernel(x):\n    tile = nl.load(x)\n{body}{X}kernel{grid}(x)\n"


# Each is just past the first value of its limit, and within the second.
OVERSIZED = {
    "an unrolled trace": (limits.INSTRUCTIONS, 50, 60, kernel("for _ in range(50):", f" {ADD}", imports=CURRENT)),
    "a loop": (limits.INSTRUCTIONS, 50, 51, kernel("for _ in range(50):", " tile += 1")),
    "a static loop": (limits.BETA1_STATEMENTS, 50, 120, kernel("for _ in nl.static_range(50):", " tile += 1")),
    "a grid": (limits.INSTRUCTIONS, 49, 50, kernel(grid="[10, 5]")),
    "nesting": (limits.NESTING, 1, 2, kernel("for i in range(2):", " if i:", "  tile += 1")),
    "an argument": (limits.TENSOR_BYTES, 31, 32, kernel()),
    "a tile": (limits.TENSOR_BYTES, 399, 400, kernel("nl.zeros((10, 10), nl.float32)", imports=CURRENT)),
    "a device loop": (limits.DEVICE_ITERATIONS, 8, 9, kernel(f"nl.fori_loop(0, 9, lambda i: {ADD})", imports=CURRENT)),
}


@pytest.mark.parametrize(("limit", "low", "high", "text"), OVERSIZED.values(), ids=OVERSIZED)
def test_a_limit_can_be_lowered_and_raised(cli, write, limit, low, high, text):
    write(text)
    message = cli("simulate", "k.py", status=1, env={limit.variable: str(low)}).stderr
    assert re.search(rf"error\[limit-exceeded\].*limit is {low}\n(.*\n)*.*raise {limit.variable}", message)
    cli("simulate", "k.py", env={limit.variable: f"{high:e}"})


def test_programs_that_differ_count_only_their_own_instructions(cli, write):
    write(kernel("tile += [1, 2][nl.program_id(0) % 2]", grid="[20]"))
    cli("simulate", "k.py", env={limits.INSTRUCTIONS.variable: "40"})


def test_an_elif_is_no_deeper_than_its_if(cli, write):
    arms = [line for n in range(1, 4) for line in (f" elif i == {n}:", f"  tile += {n}")]
    write(kernel("for i in range(5):", " if i == 0:", "  tile += 9", *arms))
    cli("check", "k.py", env={limits.NESTING.variable: "2"})


def test_a_loop_too_long_to_simulate_still_prints(cli, write):
    write(kernel("for _ in range(10**12):", " tile += 1"))
    assert "1000000000000" in cli("print", "k.py").stdout
    assert f"raise {limits.INSTRUCTIONS.variable}" in cli("check", "k.py", status=1).stderr


@pytest.mark.parametrize(
    ("text", "fragment"),
    [
        (kernel("int(nl.program_id(0))", grid="[10**9]"), "1,000,000,000 programs"),
        (kernel("for _ in range(10**30):", " tile += 1"), "cannot be bounded by"),
        (kernel("nl.ndarray((10**6, 10**6), np.float32, buffer=nl.private_hbm)"), "4,000,000,000,000 bytes"),
        (kernel("def again(): again()", "again()"), "calls are nested too deep"),
    ],
)
def test_the_defaults_refuse_absurd_sizes(cli, write, text, fragment):
    write(text)
    message = cli("print", "k.py", status=1).stderr
    assert fragment in message and len(message.splitlines()) == 3


def test_a_limit_that_is_no_number(cli, write):
    write(kernel())
    message = cli("print", "k.py", status=1, env={limits.NESTING.variable: "lots"}).stderr
    assert f"{limits.NESTING.variable} is 'lots'" in message


def test_running_out_of_memory_is_not_called_our_fault(python, write):
    write(script(SCALE))
    arguments = "-m", "nki_roundtrip", "simulate", "k.py", "--arg", "x=float32[128,50000000]"
    done = python(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (16 * 2**30,) * 2))
    assert done.returncode == 1 and "error[out-of-memory]" in done.stderr


def test_the_docs_give_each_default(pytestconfig):
    page = Path(pytestconfig.rootpath, "docs/limits.md").read_text(encoding="utf-8")
    stated = {name: int(value.replace(",", "")) for name, value in re.findall(r"\| `(NKI_\w+)` \| ([\d,]+)", page)}
    assert stated == dict(value for value in vars(limits).values() if isinstance(value, limits.Limit))
