"""The fast executor gives what the step-by-step one does, whichever shortcuts it takes."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np
import pytest
from golden_cases import NAMES, load

import nki_roundtrip as rt
from nki_roundtrip import launch
from nki_roundtrip.roundtrip import outputs_of
from penguin_ir import Alloc, Instruction, Loop, walk
from penguin_ir import instructions as ir
from penguin_ir.analysis.uses import Uses
from penguin_ir.passes import recompute
from simulator.fast import batching, threads
from simulator.fast.preparation import prepared

SUMS = ir.MatMulOp, ir.TensorReduceOp, ir.PartitionReduceOp, ir.NeuronReduceMacro, ir.SundaBNStats


@pytest.fixture(params=["whole", "in chunks and threads"])
def sizes(request, monkeypatch):
    """Has small kernels treated as large ones are."""
    if request.param != "whole":
        for name, value in {"_IN_CACHE": 512, "_BESIDE_MATMUL": 512, "_THREADED_LOOP": 0, "_THREADED_CALL": 0}.items():
            monkeypatch.setattr(batching, name, value)
        monkeypatch.setattr(threads.Threads, "count", 2)
        monkeypatch.setattr(recompute, "_HUGE", 0)


def integers(*shape):
    return np.random.default_rng(0).integers(-4, 5, shape).astype(np.float32)


def plan_of(kernel, *arrays):
    function = rt.trace(kernel, *arrays)
    body = prepared(function, function.parameters).body
    return body, batching.Batching(body, Uses(body))


@pytest.mark.parametrize("name", NAMES)
def test_agrees_on_golden_kernels(name, sizes):
    function, inputs = load(name).launch.function, load(name).launch.input_arrays()
    fast, stepwise = (outputs_of(function, inputs, fast=fast, output=str).values() for fast in (True, False))
    sums = any(isinstance(op, SUMS) or hasattr(op, "reduce_res") and op.reduce_res for op in walk(function.body))
    for mine, theirs in zip(fast, stepwise, strict=True):
        if sums and mine.dtype.kind not in "iubV":
            np.testing.assert_allclose(mine, theirs, rtol=1e-3 if mine.itemsize < 4 else 1e-5, atol=1e-5)
        elif sums and mine.dtype.name == "bfloat16":
            np.testing.assert_allclose(mine.astype("f4"), theirs.astype("f4"), rtol=2**-7, atol=1e-5)
        else:
            assert mine.tobytes() == theirs.tobytes()


@nki.jit
def doubled_from(x, distance):
    for i in nl.affine_range(8):
        nl.store(x[:, nl.ds(4 * i + distance, 4)], nl.load(x[:, nl.ds(4 * i, 4)]) * 2)
    return x


@pytest.mark.parametrize("distance", [0, 1, 3, 4, 8, 32])
def test_iterations_of_affine_range_that_depend_on_each_other_run_in_order(distance, sizes):
    x = integers(16, 64)
    expected = x.copy()
    for i in range(8):
        expected[:, 4 * i + distance : 4 * i + distance + 4] = expected[:, 4 * i : 4 * i + 4] * 2
    np.testing.assert_array_equal(doubled_from(x, distance), expected)


@nki.jit
def ragged_square(x):
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    for i in nl.affine_range(-(-x.shape[0] // 8)):
        for j in nl.affine_range(-(-x.shape[1] // 16)):
            rows, columns = 8 * i + nl.arange(8)[:, None], 16 * j + nl.arange(16)[None, :]
            inside = (rows < x.shape[0]) & (columns < x.shape[1])
            tile = nl.load(x[rows, columns], mask=inside)
            nl.store(out[rows, columns], nl.multiply(tile, tile, mask=inside), mask=inside)
    return out


@pytest.mark.parametrize("shape", [(35, 70), (32, 70), (35, 64), (3, 5), (9, 17)])
def test_ragged_edges(shape, sizes):
    x = integers(*shape)
    np.testing.assert_array_equal(ragged_square(x), x * x)


@pytest.mark.parametrize("rows", [32, 35])
def test_the_whole_tiles_before_a_ragged_edge_are_batched(rows):
    _, plan = plan_of(ragged_square, integers(rows, 64))
    assert {("i", 4), ("j", 4)} <= {(loop.axis.var.name, chunk) for loop, chunk in plan.chunks.items()}


@nki.jit
def each_program_negates(x):
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    i, j = nl.program_id(0), nl.program_id(1)
    nl.store(out[i, j], nl.negative(nl.load(x[i, j])))
    return out


def test_programs_are_batched_like_loops(sizes):
    x = integers(4, 6, 8, 8)
    np.testing.assert_array_equal(each_program_negates[4, 6](x), -x)
    assert plan_of(each_program_negates[4, 6], x)[1].chunks


@nki.jit
def gathered_rows(x, picks):
    out = nl.ndarray((8, 4, x.shape[1]), x.dtype, buffer=nl.shared_hbm)
    for i in nl.affine_range(8):
        chosen = nl.load(picks[i])
        nl.store(out[i], nl.load(x[chosen, nl.arange(x.shape[1])[None, :]]))
    return out


def test_an_error_names_the_instruction_and_the_earliest_iteration(sizes):
    picks = np.zeros((8, 4, 1), np.int32)
    picks[5, 2], picks[6, 0] = 9, 11
    with pytest.raises(IndexError, match=r"(?s)index 9, read from `chosen`.*i = 5.*nl\.store\(out\[i\]"):
        gathered_rows(integers(6, 16), picks)


@nki.jit
def centred_scores(q, k):
    out = nl.ndarray((4, 8, 32), q.dtype, buffer=nl.shared_hbm)
    scores = nl.ndarray((4, 2, nl.par_dim(8), 16), q.dtype)
    peaks = nl.ndarray((4, nl.par_dim(8), 2), q.dtype)
    for j in nl.affine_range(2):
        for i in nl.affine_range(4):
            product = nisa.nc_matmul(nl.load(q[:, nl.ds(8 * i, 8)]), nl.load(k[:, nl.ds(16 * j, 16)]))
            scores[i, j] = nl.multiply(product, 0.5)
            peaks[i, :, j] = nl.max(scores[i, j], axis=1)
    for i in nl.affine_range(4):
        peak = nl.max(peaks[i], axis=1, keepdims=True)
        for j in nl.affine_range(2):
            nl.store(out[i, :, nl.ds(16 * j, 16)], nl.subtract(scores[i, j], peak))
    return out


def test_a_huge_tensor_is_computed_again_and_not_kept(monkeypatch):
    q, k = integers(8, 32), integers(8, 32)[::-1]
    monkeypatch.setattr(recompute, "_HUGE", 4096)
    scores = q.T @ k / 2
    np.testing.assert_array_equal(centred_scores(q, k).reshape(32, 32), scores - scores.max(1, keepdims=True))
    body, _ = plan_of(centred_scores, q, k)
    assert max(s.tensor.size for s in walk(body) if isinstance(s, Alloc) and s.tensor.name == "scores") == 8 * 16


@nki.jit
def product_of(a, b):
    out = nl.ndarray((8, 16), a.dtype, buffer=nl.shared_hbm)
    total = nl.zeros((8, 16), a.dtype, buffer=nl.psum)
    for k in nl.affine_range(6):
        total += nisa.nc_matmul(nl.load(a[nl.ds(4 * k, 4), :]), nl.load(b[nl.ds(4 * k, 4), :]))
    nl.store(out, nl.copy(total))
    return out


def test_an_accumulation_loop_is_one_product_of_the_inputs_where_they_lie():
    a, b = integers(24, 8), integers(24, 16)
    np.testing.assert_array_equal(product_of(a, b), a.T @ b)
    body, plan = plan_of(product_of, a, b)
    (loop,) = (statement for statement in body if isinstance(statement, Loop))
    assert plan.chunks == {loop: 6} and sum(isinstance(s, Instruction) for s in loop.body) == 1


@nki.jit
def shifted(x, y):
    for i in nl.affine_range(7):
        nl.store(y[:, i + 1], nl.load(x[:, i]))


@pytest.mark.parametrize("fast", [True, False])
def test_one_array_given_twice_changes_under_its_reader(fast):
    x = integers(4, 8)
    expected = x[:, :1].repeat(8, axis=1)
    launch.simulate(rt.trace(shifted, x, x), [x, x], fast=fast)
    np.testing.assert_array_equal(x, expected)


@nki.jit
def copied_after_seeding(x):
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    for i in nl.sequential_range(2):
        nl.random_seed(7)
        nl.sync_program()
        for j in nl.affine_range(4):
            nl.store(out[i, j], nl.load(x[i, j]))
    return out


def test_a_loop_is_batched_beside_instructions_that_have_no_tile(sizes):
    x = integers(2, 4, 8, 8)
    np.testing.assert_array_equal(copied_after_seeding(x), x)
