"""Literals, names and shapes of code that printers are known to get wrong."""

import os
import subprocess
import sys

import ml_dtypes
import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np
import pytest
from tracing_support import AWKWARD_NUMBERS, AWKWARD_STRINGS, X, gives, run, text_of

import nki_roundtrip as rt

NAMES = "nl np nisa nki nt trace par_dim range float tuple inf nan p4 f8 p128 kernel pid0 tile_1 _ match größe"


def kernel_from(source):
    """A kernel whose names a test chooses."""
    namespace = {"language": nl, "numpy": np}
    exec(source, namespace)
    return nki.jit(namespace.popitem()[1])


@pytest.mark.parametrize("number", AWKWARD_NUMBERS, ids=repr)
def test_numbers_keep_their_bits(number):
    @nki.jit
    def kernel():
        ones = nl.ones((1, 1), np.float32)
        return nl.full((1, 1), number, np.float32), nisa.memset((1, 1), number, np.float32), ones * number

    for result in run(kernel):
        assert result.tobytes() == np.float32(number).tobytes()


def test_equal_numbers_of_other_types_or_signs_stay_apart():
    @nki.jit
    def kernel(number):
        return nisa.memset((1, 1), number, np.float32)

    functions = [rt.from_source(text_of(kernel, number)) for number in (0, 0.0, -0.0, False)]
    for left in functions:
        assert [bool(rt.first_difference(left, right)) for right in functions].count(False) == 1


@pytest.mark.parametrize("name", NAMES.split())
@pytest.mark.parametrize("role", ["kernel", "parameter", "tile", "loop"])
def test_a_name_cannot_capture_one_that_the_printer_needs(name, role):
    names = {"kernel": "k", "parameter": "x", "tile": "tile", "loop": "i", role: name}
    source = """
def {kernel}(out, {parameter}):
    rows, columns = language.mgrid[0:4, 0:8]
    for {loop} in language.sequential_range(2):
        {tile} = language.load({parameter}[rows, 7 - columns])
        language.store(out, language.minimum({tile}, numpy.inf, dtype=numpy.float16) + {loop}, mask=columns >= rows)
"""
    gives(np.triu(X[:, ::-1] + 1), kernel_from(source.format(**names))[1])


def test_suffixes_avoid_real_names_and_do_not_grow():
    @nki.jit
    def kernel(out, x):
        x = nl.load(x)
        x = x * 2
        x_1 = x + 1
        nl.store(out, x_1 + x)

    gives(X * 4 + 1, kernel)
    assigned = [line.split(" = ")[0].strip() for line in text_of(kernel).splitlines() if " = n" in line]
    assert assigned[:3] == ["x_2", "x_3", "x_1"]


def test_tensors_inside_arguments_get_valid_names():
    @nki.jit
    def kernel(out, inputs):
        nl.store(out, nl.load(inputs["a-b"]) - nl.load(inputs["a b"][0]))

    gives(-X, kernel, {"a-b": X, "a b": [X * 2]})


@pytest.mark.parametrize("text", AWKWARD_STRINGS)
def test_strings(text):
    @nki.jit
    def kernel():
        return nl.zeros((1, 1), np.float32, name=text), text

    assert run(kernel)[1] == text
    assert rt.from_source(rt.to_source(rt.trace(kernel))).results()[0].tensor.label == text


@pytest.mark.parametrize(
    "bounds", [(7, -1, -1), (6, -1, -3), (7, 0, -2), (1, 8, 3), (3, 4), (0,), (5, 2), (2, 5, -1)], ids=str
)
def test_loops_visit_what_range_does_in_its_order(bounds):
    @nki.jit
    def kernel(out, x):
        count = nl.zeros((1, 1), np.float32)
        for i in range(*bounds):
            count += 1
            nl.store(out[0, i], count)

    expected = np.zeros((1, 8))
    expected[0, list(range(*bounds))] = 1 + np.arange(len(range(*bounds)))
    gives(expected, kernel)


def test_inner_bounds_that_use_an_outer_variable():
    @nki.jit
    def kernel(out, x):
        for i in nl.affine_range(4):
            for j in nl.affine_range(7 - i, i - 1, -2):
                nl.store(out[i, j], nl.load(x[i, j]))

    gives(X * [[j in range(7 - i, i - 1, -2) for j in range(8)] for i in range(4)], kernel)


@pytest.mark.parametrize("index", ["7 - (i - j + 3)", "(i + j) // 2 * 2", "-i % 3 + j", "-((j - i - 4) // 2)"])
def test_parentheses_in_indices_and_conditions(index):
    def place(i, j):
        return eval(index), ((i < 2) | (j > i - 1)) & (j != 2)

    @nki.jit
    def kernel(out, x):
        for i in nl.affine_range(4):
            for j in nl.affine_range(4):
                column, is_wanted = place(i, j)
                nl.store(out[i, j], nl.load(x[i, column]), mask=is_wanted)

    gives([[X[i, place(i, j)[0]] * place(i, j)[1] for j in range(4)] for i in range(4)], kernel)


def test_views_alias_their_storage():
    @nki.jit
    def kernel(out, x):
        tile = nl.load(x)
        view = tile.reshape((4, 2, 4))[:, 1]
        view[:, ::2] = 0
        nl.store(out, tile)

    gives(X * [1, 1, 1, 1, 0, 1, 0, 1], kernel)


def test_as_many_nested_loops_as_python_takes_print_and_more_are_refused():
    @nki.jit
    def kernel(out, x, depth):
        if not depth:
            nl.store(out, nl.load(x))
        for _ in range(min(depth, 1)):
            kernel(out, x, depth - 1)

    gives(X, kernel, X, 20)
    with pytest.raises(rt.KernelError, match="over 20 loops"):
        text_of(kernel, X, X, 21)


def test_a_mask_keeps_the_order_of_its_comparisons():
    @nki.jit
    def kernel(out, x):
        rows, column = nl.mgrid[0:4, 0:1]
        for i in nl.affine_range(8):
            nl.store(out[rows, i + column], nl.load(x[rows, i + column]), mask=(i + column < 3) & (rows >= 1))

    gives(X * (np.arange(8) < 3) * (np.arange(4) >= 1)[:, None], kernel)


def test_empty_bodies_and_unused_parameters():
    @nki.jit
    def kernel(out, unused):
        for i in range(4):
            if i > 1:
                pass
            else:
                with nki.compiler.no_reorder():
                    pass
        for _ in range(2):
            pass

    gives(0 * X, kernel)
    assert run(nki.jit(lambda: None)) is None


@pytest.mark.parametrize(
    "pack",
    [lambda t: t, lambda t: (t,), lambda t: [t], lambda t: (t, t), lambda t: (t, [None, (t, 1.5)]), lambda t: ()],
)
def test_the_structure_of_the_result(pack):
    @nki.jit
    def kernel(x):
        return pack(nl.load(x))

    assert repr(run(kernel, X)) == repr(pack(X))


def test_a_returned_view():
    @nki.jit
    def kernel(x):
        out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
        nl.store(out, nl.load(x))
        return out.reshape((2, 2, 8)), out[1], out[:, 2], out[1:3, ::-2], out.reshape((32,)), out[1, 2]

    expected = X.reshape(2, 2, 8), X[1], X[:, 2], X[1:3, ::-2], X.ravel(), X[1, 2]
    for result, wanted in zip(run(kernel, X), expected, strict=True):
        np.testing.assert_array_equal(result, wanted, strict=True)


def test_an_integer_index_keeps_the_partition_axis_only_on_chip():
    @nki.jit
    def kernel(x):
        return x[1].shape, nl.load(x)[1].shape, nl.load(x)[:, 1].shape

    assert run(kernel, X) == ((8,), (1, 8), (4, 1))


@pytest.mark.parametrize("has_nan", [False, True])
@pytest.mark.parametrize(
    "dtype",
    [np.float32, np.float16, ml_dtypes.bfloat16, ml_dtypes.float8_e4m3, ml_dtypes.float8_e5m2, np.int32, np.uint8],
)
def test_constants_keep_their_bits(dtype, has_nan):
    constant = np.frombuffer(np.random.default_rng(0).bytes(512), dtype).reshape(4, -1).copy()
    with np.errstate(invalid="ignore"):
        constant[np.isnan(constant.astype(np.float32))] = 0
    constant.view(np.uint8)[0, :4] = 255 * has_nan

    @nki.jit
    def kernel():
        return nl.load(nl.shared_constant(constant))

    assert run(kernel).tobytes() == constant.tobytes()


def test_a_constant_of_signed_zeros():
    constant = np.array([[0.0, -0.0]], np.float32)
    assert run(nki.jit(lambda: nl.load(nl.shared_constant(constant)))).tobytes() == constant.tobytes()


@pytest.mark.parametrize("case", ["beta1/flow_masks", "nki/isa_two_cores"])
def test_text_does_not_depend_on_the_hash_seed(pytestconfig, case):
    command = [sys.executable, "-m", "nki_roundtrip", "print", f"golden/kernels/{case}.py"]
    (golden,) = pytestconfig.rootpath.glob(f"golden/printed/{case}.*py")
    for seed in "12":
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        text = subprocess.check_output(command, cwd=pytestconfig.rootpath, env=environment, text=True)
        assert text == golden.read_text(encoding="utf-8")
