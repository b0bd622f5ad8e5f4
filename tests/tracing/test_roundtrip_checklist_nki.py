"""What test_roundtrip_checklist.py asks of Beta 1, asked of the `nki` dialect."""

import ml_dtypes
import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest
from tracing_support import AWKWARD_NUMBERS, AWKWARD_STRINGS, X, gives, run, text_of

import nki_roundtrip as rt

NAMES = "nl np nisa nki os ml_dtypes range min float tuple inf nan core slot loop_body kernel tile_1 _ match größe"


def stored(tile):
    out = nl.ndarray(tile.shape, tile.dtype, buffer=nl.shared_hbm)
    nisa.dma_copy(out, tile)
    return out


@pytest.mark.parametrize("number", AWKWARD_NUMBERS, ids=repr)
def test_numbers_keep_their_bits_and_print_as_plain_literals(number):
    @nki.jit
    def kernel():
        filled, scaled = nl.ndarray((1, 1), nl.float32), nl.ones((1, 1), nl.float32)
        nisa.memset(filled, number)
        nisa.tensor_scalar(scaled, scaled, nl.multiply, number)
        return stored(filled), stored(scaled)

    for result in run(kernel):
        assert result.tobytes() == np.float32(number).tobytes()
    assert "np." not in rt.to_source(rt.trace(kernel))


@pytest.mark.parametrize("numbers", [(0.0, -0.0) * 3, (np.nan,) * 4, (1, 1.0, True) * 2, (0.1, 0.2, 0.1 + 0.2, 0.4)])
def test_a_recovered_loop_keeps_numbers_that_only_look_alike(numbers):
    @nki.jit
    def kernel():
        tile = nl.ndarray((1, len(numbers)), nl.float32)
        for at, number in enumerate(numbers):
            nisa.memset(tile[:, at], number)
        return stored(tile)

    assert run(kernel).tobytes() == np.float32(numbers).tobytes()


def test_equal_numbers_of_other_types_or_signs_stay_apart():
    @nki.jit
    def kernel(number):
        nisa.memset(nl.ndarray((1, 1), nl.float32), number)

    functions = [rt.from_source(text_of(kernel, number)) for number in (0, 0.0, -0.0, False)]
    for left in functions:
        assert [bool(rt.first_difference(left, right)) for right in functions].count(False) == 1


@pytest.mark.parametrize("name", NAMES.split())
@pytest.mark.parametrize("role", ["kernel", "parameter", "tile", "counter"])
def test_a_name_cannot_capture_one_that_the_printer_needs(name, role):
    names = {"kernel": "k", "parameter": "x", "tile": "tile", "counter": "i", role: name}
    source = """
def {kernel}(out, {parameter}):
    rows = language.ds(2 * language.program_id(0), 2)
    tiles = [language.load({parameter}[rows, at]) for at in (0, 1, 2, 3)]
    for at in (3, 2, 1, 0):
        {tile} = language.ndarray((2, 1), language.bfloat16)
        isa.tensor_scalar({tile}, tiles[at], language.minimum, infinity)
        language.store(out[rows, at], {tile})
    language.fori_loop(0, 2, lambda {counter}: isa.memset(tiles[0], 0.0))
"""
    namespace = {"language": nl, "isa": nisa, "infinity": np.inf}
    exec(source.format(**names), namespace)
    gives(X[:, :4], nki.jit(namespace.popitem()[1])[2], X.astype(ml_dtypes.bfloat16))


def test_suffixes_avoid_real_names_and_do_not_grow():
    @nki.jit
    def kernel(out, x):
        x = nl.load(x)
        x = nl.multiply(x, 2.0)
        x_1 = nl.add(x, x)
        nl.store(out, x_1)

    gives(X * 4, kernel)
    assigned = [line.split(" = ")[0].strip() for line in text_of(kernel).splitlines() if " = nl." in line]
    assert assigned == ["x_2", "x_3", "x_1"]


def test_tensors_inside_arguments_get_valid_names():
    @nki.jit
    def kernel(out, inputs):
        nl.store(out, nl.subtract(nl.load(inputs["a-b"]), nl.load(inputs["a b"][0])))

    gives(-X, kernel, {"a-b": X, "a b": [X * 2]})


@pytest.mark.parametrize("text", AWKWARD_STRINGS)
def test_strings_alone_and_in_a_recovered_loop(text):
    @nki.jit
    def kernel():
        for at in range(3):
            nisa.memset(nl.ndarray((1, 1), nl.float32, name=f"{text}{at}"), 0.0, name=f"{at}{text}")
        return stored(nl.zeros((1, 1), nl.float32, name=text)), text

    assert run(kernel)[1] == text


@pytest.mark.parametrize("rows", [(3, -1, -1), (3, -1, -3), (1, 4, 2), (0,)], ids=str)
@pytest.mark.parametrize("columns", [slice(7, None, -1), slice(6, None, -3), slice(5, 0, -2), slice(1, 8, 3)], ids=str)
def test_loops_and_slices_visit_what_python_does(rows, columns):
    @nki.jit
    def kernel(out, x):
        for at, row in enumerate(range(*rows)):
            tile = nl.load(x[row : row + 1, columns])
            nl.store(out[at : at + 1, : tile.shape[1]], tile)

    chosen, expected = X[list(range(*rows))][:, columns], np.zeros((4, 8))
    expected[: chosen.shape[0], : chosen.shape[1]] = chosen
    gives(expected, kernel)


@pytest.mark.parametrize("index", ["7 - (i - j + 3)", "(i + j) // 2 * 2", "-i % 3 + j", "(3 * i - j) % 8", "i * j % 8"])
def test_index_arithmetic_and_inner_bounds_that_use_an_outer_variable(index):
    def column(i, j):
        return eval(index)

    @nki.jit
    def kernel(out, x):
        for i in range(4):
            for j in range(i + 1):
                nl.store(out[i : i + 1, j], nl.load(x[i : i + 1, column(i, j)]))

    gives([[X[i, column(i, j)] if j <= i else 0 for j in range(4)] for i in range(4)], kernel)


def test_no_attribute_vanishes():
    @nki.jit(platform_target="trn2")
    def kernel(x):
        tile = nl.ndarray((4, 8), nl.float32, name="mine", address=(0, 64))
        total = nl.ndarray((8, 8), nl.float32, buffer=nl.psum)
        nisa.dma_copy(tile, x, oob_mode=nisa.oob_mode.skip, name="load")
        nisa.tensor_copy(tile, tile, engine=nisa.engine.scalar)
        nisa.nc_matmul(total, tile, tile, accumulate=False)
        nisa.nc_matmul(total, tile, tile[:, ::-1], accumulate=True)

    run(kernel[2], X)
    wanted = 'name="mine" address=(0, oob_mode.skip name="load" engine.scalar accumulate=False accumulate=True'
    assert [part for part in [*wanted.split(), "kernel[2]", '"trn2"'] if part not in text_of(kernel[2], X)] == []


def test_empty_bodies_and_unused_parameters():
    @nki.jit
    def kernel(out, unused):
        with nl.no_reorder():
            pass
        nl.fori_loop(0, 0, lambda i: None)

    gives(0 * X, kernel)
    assert run(nki.jit(lambda: None)) is None


@pytest.mark.parametrize("pack", [lambda t: t, lambda t: (t,), lambda t: [t], lambda t: (t, [None, (t, 1.5)])])
def test_the_structure_of_the_result(pack):
    assert repr(run(nki.jit(lambda x: pack(stored(nl.load(x)))), X)) == repr(pack(X))


def test_views_alias_their_storage_and_an_integer_keeps_the_partition_axis_only_on_chip():
    @nki.jit
    def kernel(x):
        tile = nl.load(x)
        nisa.memset(tile.reshape((4, 2, 4))[:, 1, ::2], 0.0)
        return stored(tile), x[1].shape, tile[1].shape

    result, *shapes = run(kernel, X)
    np.testing.assert_array_equal(result, X * [1, 1, 1, 1, 0, 1, 0, 1])
    assert shapes == [(8,), (1, 8)]


@pytest.mark.parametrize("dtype", [np.float32, np.float16, ml_dtypes.bfloat16, ml_dtypes.float8_e5m2, np.int32])
def test_constants_keep_their_bits(dtype):
    constant = np.frombuffer(np.random.default_rng(0).bytes(2048), dtype).reshape(4, -1)
    assert run(nki.jit(lambda: stored(nl.load(nl.shared_constant(constant))))).tobytes() == constant.tobytes()
