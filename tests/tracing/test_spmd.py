"""Launch grids, program ids, barriers, and programs that differ."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np
import pytest
from neuronxcc.nki.compiler.backends.neuron import dimensions, scalars
from tracing_support import X, gives, refuses, run, text_of

import nki_roundtrip as rt
from penguin_ir import AxisType, If, walk

SPMD, SHARD, THREAD = AxisType.SPMD, AxisType.Shard, AxisType.Thread
SCALE = 1


def is_traced_once(kernel):
    return not any(isinstance(statement, If) for statement in walk(rt.trace(kernel, X, X).body))


def test_a_grid_of_three_axes_is_traced_once():
    calls = []

    @nki.jit
    def kernel(out, x):
        calls.append(nl.program_ndim())
        a, b, c = nl.program_id(0), nl.program_id(axis=1), nl.program_id(-1)
        p, f = nl.mgrid[0:2, 0:1]
        at = 2 * a + p, 4 * b + c + f
        nl.store(out[at], nl.load(x[at]) + (100 * a + 10 * b + c))

    rt.trace(kernel[2, 2, 4], X, X)
    assert calls == [3]
    row, column = np.indices(X.shape)
    gives(X + 100 * (row // 2) + 10 * (column // 4) + column % 4, kernel[2, 2, 4])


def test_num_programs():
    @nki.jit
    def kernel():
        last = nl.program_id(2)
        assert isinstance(last, scalars.ProgramId)
        assert nl.program_id(last.program_axis).value == last.value
        choices = None, 0, -2, [0, 2], last, last.program_axis
        return [*map(nl.num_programs, choices), last.num_programs]

    assert run(kernel[2, 3, nl.nc(2) * 5]) == [60, 2, 3, 20, 10, 10, 10]


@pytest.mark.parametrize(
    ("dim", "factors"),
    [
        (8, [(8, SPMD)]),
        (nl.nc(2) * 4, [(2, SHARD), (4, SPMD)]),
        (4 * nl.nc(2), [(4, SPMD), (2, SHARD)]),
        (nl.spmd_dim(4, nl.nc(2)), [(4, SPMD), (2, SHARD)]),
        (nl.spmd_dim(2, 4), [(2, SPMD), (4, SPMD)]),
        (nl.spmd_dim(2) * nl.cc_pipeline(2) * nl.nc(2), [(2, SPMD), (2, THREAD), (2, SHARD)]),
        (nl.spmd_dim(nl.nc(2) * 2, 2), [(2, SHARD), (2, SPMD), (2, SPMD)]),
    ],
    ids=str,
)
def test_the_factors_of_a_grid_survive_in_order(dim, factors):
    @nki.jit
    def kernel(out, x):
        nl.store(out[:, nl.program_id(0)], nl.load(x[:, 7 - nl.program_id(0)]))

    gives(X[:, ::-1], kernel[dim])
    (axis,) = rt.from_source(text_of(kernel[dim])).grid
    assert list(axis.factors) == factors


def test_dimension_classes():
    composite = 3 * nl.nc(2)
    assert (int(dimensions.Dim(5)), dimensions.Dim(5).value, repr(nl.par_dim(5))) == (5, 5, "par_dim(5)")
    assert isinstance(nl.par_dim(5), dimensions.Dim)
    assert isinstance(composite, dimensions.CompositeSPMDDim)
    assert int(composite) == 6
    assert composite != nl.nc(2) * 3
    assert [(part.value, part.axis_type) for part in composite.tile_axis()] == [(3, SPMD), (2, SHARD)]
    assert composite.has_axis_type(SHARD)
    assert not composite.has_axis_type(THREAD)
    assert [dimensions.spmd_axis_type(dim) for dim in (4, dimensions.Dim(4), nl.nc(2))] == [SPMD, SPMD, SHARD]
    assert dimensions.grid_has_multi_physical_cores([4, composite])
    assert not dimensions.grid_has_multi_physical_cores([4, nl.cc_pipeline(2)])


def test_bad_dimensions():
    kernel = nki.jit(lambda: None)
    with pytest.raises(TypeError, match=r"unsupported operand type\(s\) for \*: 'SPMDDim' and 'float'"):
        nl.nc(2) * 1.5
    with pytest.raises(rt.KernelError, match="at least 1 argument"):
        nl.spmd_dim()
    with pytest.raises(rt.KernelError, match="has no programs"):
        kernel[2, 0]
    with pytest.raises(rt.KernelError, match="not a grid dimension"):
        kernel[2.0]


@pytest.mark.parametrize("query", [lambda: nl.program_id(0), nl.num_programs, nl.program_ndim])
def test_there_is_no_default_grid(query):
    with pytest.raises(rt.KernelError, match="nki-api-outside-of-nki-kernel"):
        query()


def test_bad_axes():
    @nki.jit
    def kernel(axis):
        nl.num_programs(axis)  # here

    refuses("program-id-axis-out-of-bounds", "no axis 2", kernel[2, 2], 2)
    refuses("program-id-axis-out-of-bounds", "no axis -3", kernel[2, 2], -3)
    refuses("invalid-argument", "axes is invalid type", kernel[2, 2], "0")


@pytest.mark.parametrize(
    "formula",
    [
        lambda n: 3 - (n - 2) * -5,
        lambda n: (n - 3) // 2,
        lambda n: (n - 3) % 3,
        lambda n: -(n // 3) + 2 * (n % -3),
        lambda n: -n // -3,
        lambda n: (n << 2) + (n >> 1) + (n & 3),
        lambda n: sum(divmod(abs(n), 3)),
    ],
)
def test_affine_arithmetic_on_a_program_id_is_pythons(formula):
    @nki.jit
    def kernel(out, x):
        n = nl.program_id(0)
        nl.store(out[:, n], nl.load(x[:, n]) + formula(n))

    gives(X + [formula(n) for n in range(8)], kernel[8])
    assert is_traced_once(kernel[8])


@pytest.mark.parametrize(
    "formula",
    [
        lambda n: n * n,
        lambda n: n / 4,
        lambda n: 2**n + (1 << n),
        lambda n: min(n, 3),
        lambda n: [5, 1, 4, 1, 5, 9, 2, 6][n],
        lambda n: {1: 10, 6: 60}.get(n, 0),
        lambda n: (4, 9)[n > 2],
    ],
)
def test_anything_else_traces_each_program(formula):
    @nki.jit
    def kernel(out, x):
        n = nl.program_id(0)
        nl.store(out[:, n], nl.load(x[:, n]) + formula(n))

    gives(X + [formula(n) for n in range(8)], kernel[8])


def test_scalar_classes():
    @nki.jit
    def kernel(out, x):
        for i in nl.affine_range(4):
            assert isinstance(i, scalars.LoopVar)
            assert (i.dtype, nl.program_id(0).dtype, scalars.DynamicScalar(3).dtype) == (np.uint64, np.uint64, np.int64)
            assert i.loop_scope.axis.trip_count == 4
            assert isinstance(i < 2, scalars.ScalarPredicate)
            assert {i + 1: "found"}[1 + i] == "found"
            i % 1.5  # here

    refuses("symbolic-value", "%", kernel[2])


def test_a_branch_on_a_program_id_that_only_emits_instructions_is_traced_once():
    calls = []

    @nki.jit
    def kernel(out, x):
        calls.append(None)
        n = nl.program_id(0)
        tile = nl.load(x[:, n])
        if n < 3:
            tile[...] = nl.add(tile, 1)
        nl.store(out[:, n], tile, mask=n != 6)

    rt.trace(kernel[8], X, X)
    assert len(calls) == 1
    gives((X + (np.arange(8) < 3)) * (np.arange(8) != 6), kernel[8])


def test_only_the_axis_that_python_needs_is_unrolled():
    @nki.jit
    def kernel(x):
        out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
        row, half = nl.program_id(0), nl.program_id(1)
        if half == 0:
            nl.store(out[row, 0:3], nl.load(x[row, 0:3]))
            return out
        nl.store(out[row, 3:8], -nl.load(x[row, 3:8]))
        return out

    np.testing.assert_array_equal(run(kernel[4, 2], X), np.c_[X[:, :3], -X[:, 3:]])
    assert text_of(kernel[4, 2], X).count("nl.store") == 2


def test_python_state_that_a_branch_changes_belongs_to_one_program():
    class Options:
        def __init__(self):
            self.scale = 1

        def double(self):
            self.scale *= 2

    @nki.jit
    def kernel(out, x):
        a, b, c = map(nl.program_id, range(3))
        options, shifts, sign = Options(), [0], 1

        def flip():
            nonlocal sign
            sign = -sign

        if a == 1:
            options.double()
        if b == 1:
            shifts.append(100)
        if c == 1:
            flip()
        at = 4 * a + 2 * b + c
        nl.store(out[:, at], (nl.load(x[:, at]) * options.scale + sum(shifts)) * sign)

    a, b, c = np.indices((2, 2, 2)).reshape(3, 8)
    gives((X * (1 + a) + 100 * b) * (1 - 2 * c), kernel[2, 2, 2])


def test_a_global_that_a_branch_sets_belongs_to_one_program():
    @nki.jit
    def kernel(out, x):
        global SCALE
        SCALE = 1
        if nl.program_id(0) == 2:
            SCALE = 3
        nl.store(out[:, nl.program_id(0)], nl.load(x[:, nl.program_id(0)]) * SCALE)

    gives(X * [1, 1, 3, 1, 1, 1, 1, 1], kernel[8])


def test_programs_must_agree_on_shared_tensors():
    @nki.jit
    def kernel(out, x):
        shared = nl.ndarray((4, 1 + nl.program_id(0)), np.float32, buffer=nl.shared_hbm)  # here
        nl.store(shared, 0)

    refuses("programs-disagree", "program [1]", kernel[2])


def test_private_memory_is_each_programs_own():
    @nki.jit
    def kernel(out, x):
        n = nl.program_id(0)
        private = nl.ndarray((4, 1), np.float32, buffer=nl.private_hbm)
        nl.store(private, nl.load(x[:, n]))
        nl.sync_program([])
        nl.store(out[:, n], nl.load(private))

    gives(X, kernel[8])


def test_a_barrier_lets_a_program_read_what_a_later_one_wrote():
    @nki.jit
    def kernel(out, x):
        n = nl.program_id(0)
        nl.store(out[:, n], nl.load(x[:, n]))
        for _ in range(3):
            with nl.sync_program([]):
                neighbour = nl.load(out[:, (n + 1) % 8])
            nl.store(out[:, n], neighbour)

    gives(np.roll(X, -3, 1), kernel[8])


def test_a_barrier_does_not_reach_across_an_inactive_axis():
    @nki.jit
    def kernel(out, x, inactive):
        group, n = nl.program_id(0), nl.program_id(1)
        shared = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
        nl.store(shared[:, 4 * group + n], nl.load(x[:, 4 * group + n]))
        if group == 1:
            nl.sync_program(inactive)  # here
            nl.store(out[:, n], nl.load(shared[:, 7 - n]))

    gives(X[:, :3:-1], kernel[2, 4], X, [0])
    with pytest.raises(rt.KernelError, match=r"(?s)deadlock.*program \[1, 0\] waits.*# here"):
        kernel[2, 4](np.zeros_like(X), X, [])


@pytest.mark.parametrize(("axes", "reduced"), [([0], 1), ([1], 2), ([0, 1], (1, 2))])
@pytest.mark.parametrize("op", [np.add, np.maximum])
def test_all_reduce(axes, reduced, op):
    @nki.jit
    def kernel(out, x):
        at = 4 * nl.program_id(0) + nl.program_id(1)
        nl.store(out[:, at], nl.all_reduce(nl.load(x[:, at]), op, axes))

    total = op.reduce(X.reshape(4, 2, 4), reduced, keepdims=True)
    gives(np.broadcast_to(total, (4, 2, 4)).reshape(4, 8), kernel[2, 4])


def test_programs_that_are_traced_apart_still_meet():
    @nki.jit
    def kernel(out, x):
        n = nl.program_id(0)
        columns = [slice(0, 3), slice(3, 8)][n]
        nl.store(out[:, n], nl.all_reduce(nl.sum(nl.load(x[:, columns]), axis=1), np.add, [0]))

    gives(X.sum(1, keepdims=True).repeat(2, 1), kernel[2])
