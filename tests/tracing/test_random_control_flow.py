"""A random kernel is either refused, or gives what it would if Python ran every iteration and program."""

import linecache

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from tracing_support import run, values

import nki_roundtrip as rt

TILES = st.sampled_from(["a", "b", "held[0]"])


def formatted(template, *parts):
    return st.tuples(*parts).map(lambda drawn: template.format(*drawn))


@st.composite
def blocks(draw, symbols):
    symbol, small = st.sampled_from(symbols), st.integers(0, 2)
    comparison = formatted("{} {} {}", symbol, st.sampled_from(["<", ">=", "==", "% 2 !="]), symbol | small)
    test = comparison | formatted("{} {} {}", comparison, st.sampled_from(["and", "or", "and not"]), comparison)
    operand = TILES | st.just("scale") | formatted("nl.load(x[:, {}])", symbol)
    value = formatted("{} + {}", TILES, operand | formatted("({} if {} else {})", TILES, test, operand))
    kinds = ["write", "write", "update", "rebind", "scale", "store"] + ["if", "if", "for", "for"] * (len(symbols) < 4)
    lines = []
    for kind in draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=3)):
        if kind == "if":
            inner = blocks([*symbols, symbols[-1]])
            lines += [f"if {draw(test)}:", *draw(inner), "else:", *draw(inner | st.just([" pass"]))]
        elif kind == "for":
            bounds = draw(st.sampled_from(["3", "1", "2, -1, -2", f"{symbols[-1]}", f"{symbols[-1]}, 3"]))
            # A number that crosses iterations is documented to follow the trace, so none does.
            name = f"i{len(symbols)}"
            lines += [f"for {name} in loop({bounds}):", " scale = 1", *draw(blocks([*symbols, name])), "scale = 1"]
        else:
            statements = {
                "write": formatted("{}[...] = {}", TILES, value),
                "update": formatted("{} += {}", TILES, operand),
                "rebind": formatted("{} = {}", TILES, value),
                "scale": formatted("scale = {}", small),
                "store": formatted("nl.store(out[n, :, {}], {})", symbol, value),
            }
            lines.append(draw(statements[kind]))
    return [f" {line}" for line in lines]


def compiled(body, loop):
    source = "\n".join(
        [
            "def program(out, x, n):",
            " a, b, held, scale = nl.load(x[:, 0]), nl.load(x[:, 1]), [nl.load(x[:, 2])], 1",
            *body,
            " nl.store(out[n, :, 3], a * 3 + b * 5 + held[0] * scale)\n",
        ]
    )
    file, namespace = f"<random {hash(source)}>", {"nl": nl, "loop": loop}
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    exec(compile(source, file, "exec"), namespace)
    return namespace["program"]


def test_symbolic_control_flow_agrees_with_unrolling():
    x, accepted = values(2, 3), []

    @settings(max_examples=150)
    @given(blocks(["n"]))
    def agrees(body):
        symbolic, unrolled = compiled(body, nl.sequential_range), compiled(body, nl.static_range)

        @nki.jit
        def over_a_grid(out, x):
            symbolic(out, x, nl.program_id(0))

        @nki.jit
        def one_by_one(out, x):
            for n in nl.static_range(3):
                unrolled(out, x, n)

        result, expected = np.zeros((2, 3, 2, 4), np.float32)
        one_by_one(expected, x)
        try:
            run(over_a_grid[3], result, x)
        except rt.KernelError as error:
            assert error.code in ("symbolic-value", "local-variable-used-out-of-scope")
        else:
            accepted.append(body)
            np.testing.assert_array_equal(result, expected)

    agrees()
    assert len(accepted) > 50
