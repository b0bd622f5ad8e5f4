"""Each rewrite from Beta 1: the values against numpy, and the form that a reader sees."""

import neuronxcc.nki.language as nl
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from porting_support import kernel_from, returning, run_ported, sound_port, values

import nki_roundtrip as rt
from nki_roundtrip.api import port
from penguin_ir import Alloc, Loop, Memory, walk
from penguin_ir import instructions as ir


@pytest.mark.parametrize("shape", [(19, 23), (16, 23), (9, 24), (3, 5), (17, 1)])
def test_edge_tiles_get_clamped_slices(shape):
    kernel = returning("""
        p, f = nl.mgrid[0:8, 0:6]
        for i in nl.affine_range(4):
            for j in nl.affine_range(4):
                inside = (8 * i + p < x.shape[0]) & (6 * j + f < x.shape[1])
                tile = nl.load(x[8 * i + p, 6 * j + f], mask=inside)
                nl.store(out[8 * i + p, 6 * j + f], nl.multiply(tile, 2, mask=inside), mask=inside)
    """)
    x = values(*shape)
    result, text = run_ported(kernel, x)
    assert_array_equal(result, 2 * x)
    assert text.count("nisa.dma_copy") == 2
    assert ("rows = min(8, 19 - 8 * i)" in text) == (shape == (19, 23))


def test_a_triangular_mask_becomes_a_predicated_copy():
    kernel = returning("""
        p, f = nl.mgrid[0:8, 0:8]
        tile = nl.load(x)
        tile[...] = nl.negative(tile, mask=p >= f)
        nl.store(out, tile)
    """)
    x = values(8, 8)
    result, text = run_ported(kernel, x)
    assert_array_equal(result, np.triu(x, 1) - np.tril(x))
    assert "tensor_copy_predicated" in text


def test_a_mask_from_a_later_partition_keeps_engines_aligned():
    kernel = returning("""
        tile = nl.load(x)
        tile[...] = nl.add(tile, 1, mask=nl.arange(8)[:, None] >= 3)
        nl.store(out, tile)
    """)
    x = values(8, 4)
    result, text = run_ported(kernel, x)
    assert_array_equal(result, x + (np.arange(8) >= 3)[:, None])
    assert "3:8" not in text


PRODUCTS = """
        total = nl.zeros((4, 4), np.float32, buffer=nl.psum)
        {start}
        for k in nl.sequential_range(4):
            part = nl.load(x[k])
            {statement}
        nl.store(out, nl.copy(total))
"""


@pytest.mark.parametrize(
    ("statement", "terms", "form"),
    [
        ("total += nisa.nc_matmul(part, part)", [0, 1, 2, 3], "accumulate=k >= 1"),
        ("total += nisa.nc_matmul(part, part, mask=k >= 1)", [1, 2, 3], "accumulate=k >= 2"),
        ("if k >= 2: total += nisa.nc_matmul(part, part)", [2, 3], "accumulate=k >= 3"),
        ("if k == 1: total += nisa.nc_matmul(part, part)", [1], "accumulate=False"),
    ],
)
def test_the_first_matmul_that_runs_overwrites(statement, terms, form):
    x = values(4, 8, 4)
    result, text = run_ported(returning(PRODUCTS.format(start="", statement=statement), "(4, 4)"), x)
    assert_array_equal(result, sum(x[k].T @ x[k] for k in terms))
    assert form in text
    assert "zeros((4, 4)" not in text


def test_zeros_stay_where_no_matmul_reaches():
    statement = "total[:, 0:2] += nisa.nc_matmul(part, part[:, 0:2])"
    x = values(4, 8, 4)
    result, _ = run_ported(returning(PRODUCTS.format(start="", statement=statement), "(4, 4)"), x)
    assert_array_equal(result, np.einsum("kpi,kpj->ij", x, x) * [1, 1, 0, 0])


def test_a_sum_onto_other_data_is_added_by_the_vector_engine():
    body = PRODUCTS.format(start="total[...] = 3", statement="total += nisa.nc_matmul(part, part)")
    x = values(4, 8, 4)
    result, text = run_ported(returning(body, "(4, 4)"), x)
    assert_array_equal(result, 3 + np.einsum("kpi,kpj->ij", x, x))
    assert text.count("accumulate=") == text.count("accumulate=False") == 1


def test_a_sum_whose_start_depends_on_an_outer_loop():
    kernel = returning(
        """
        for i in nl.affine_range(4):
            total = nl.zeros((4, 4), np.float32, buffer=nl.psum)
            for k in nl.affine_range(4):
                if k >= i - 1:
                    part = nl.load(x[k])
                    total += nisa.nc_matmul(part, part)
            nl.store(out[i], nl.copy(total))
        """,
        "(4, 4, 4)",
    )
    x = values(4, 8, 4)
    result, text = run_ported(kernel, x)
    assert_array_equal(result, [sum(part.T @ part for part in x[max(i - 1, 0) :]) for i in range(4)])
    assert "tensor_tensor" not in text


def on_chip_bytes(function):
    tensors = (s.tensor for s in walk(function.body) if isinstance(s, Alloc))
    return sum(tensor.nbytes for tensor in tensors if tensor.memory is Memory.sbuf)


def test_blocks_that_one_iteration_uses_become_one_tile():
    kernel = returning("""
        blocks = nl.ndarray((50, nl.par_dim(8), 4), np.float32)
        for i in nl.affine_range(50):
            blocks[i] = nl.load(x[i])
            nl.store(out[i], blocks[i])
    """)
    x = values(50, 8, 4)
    assert_array_equal(run_ported(kernel, x)[0], x)
    assert on_chip_bytes(port(rt.trace(kernel, x), "nki")) == x[0].nbytes


def test_blocks_that_one_operand_spans_become_a_free_axis():
    kernel = returning(
        """
        blocks = nl.ndarray((3, nl.par_dim(8), 4), np.float32)
        for i in nl.affine_range(3):
            blocks[i] = nl.load(x[i])
        p, f, b = nl.mgrid[0:8, 0:4, 0:3]
        nl.store(out, nl.sum(blocks[b, p, f], axis=2))
        """,
        "(8, 4)",
    )
    x = values(3, 8, 4)
    assert_array_equal(run_ported(kernel, x)[0], x.sum(0))


def test_placed_blocks_keep_their_addresses():
    kernel = returning("""
        import neuronxcc.nki.compiler as ncc
        place = ncc.sbuf.mod_alloc(base_addr=64, num_free_tiles=(2,))
        blocks = nl.ndarray((4, nl.par_dim(8), 4), np.float32, buffer=place)
        for i in nl.affine_range(4):
            blocks[i] = nl.load(x[i])
            nl.store(out[i], blocks[i])
    """)
    x = values(4, 8, 4)
    result, text = run_ported(kernel, x)
    assert_array_equal(result, x)
    assert "address=(0, 16 * (slot % 2) + 64)" in text


@pytest.mark.parametrize(
    ("grid", "owners"),
    [
        (8, None),
        (nl.nc(2) * 4, [0, 0, 0, 0, 1, 1, 1, 1]),
        (4 * nl.nc(2), [0, 1, 0, 1, 0, 1, 0, 1]),
        (nl.spmd_dim(2, nl.nc(2), 2), [0, 0, 1, 1, 0, 0, 1, 1]),
    ],
)
def test_programs_stay_on_the_core_that_the_grid_gave_them(grid, owners):
    kernel = returning("nl.store(out[nl.program_id(0)], nl.add(nl.load(x[nl.program_id(0)]), nl.program_id(0)))")
    x = values(8, 2, 2)
    result, text = run_ported(kernel[grid], x)
    assert_array_equal(result, x + np.arange(8)[:, None, None])
    assert ("kernel[2]" in text) == bool(owners)
    if owners:
        marked = rt.from_source(text.replace("operand0=pid0", "operand0=core"))
        assert_array_equal((rt.simulate(marked, x) - x)[:, 0, 0], owners)


def test_programs_meet_at_barriers_inside_a_loop():
    kernel = returning("""
        rank = nl.program_id(0)
        nl.store(out[rank], nl.load(x[rank]))
        for step in nl.sequential_range(2):
            nl.iterators.sync_program([])
            theirs = nl.load(out[(rank + 1) % 5])
            nl.iterators.sync_program([])
            nl.store(out[rank], nl.add(theirs, nl.all_reduce(theirs, np.maximum, [rank])))
    """)
    x = expected = values(5, 2, 3)
    for _ in range(2):
        expected = np.roll(expected, -1, 0) + expected.max(0)
    assert_array_equal(run_ported(kernel[5], x)[0], expected)


@pytest.mark.parametrize("op", ["add", "multiply", "maximum", "minimum", "bitwise_and", "bitwise_or", "bitwise_xor"])
def test_loop_reduce_starts_from_the_identity(op):
    body = f"""
        total = nl.ndarray((4, 4), np.int32)
        for k in nl.affine_range(3):
            total[...] = nl.loop_reduce(nl.load(x[k]), op=np.{op}, loop_indices=[k])
        nl.store(out, total)
    """
    x = values(3, 4, 4, dtype=np.int32)
    assert_array_equal(run_ported(returning(body, "(4, 4)", "np.int32"), x)[0], getattr(np, op).reduce(x))


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("a / b", lambda a, b: a / b),
        ("a / 3", lambda a, b: a / 3),
        ("3 / b", lambda a, b: 3 / b),
        ("a / b[:, 0:1]", lambda a, b: a / b[:, :1]),
        ("a / b[0:1, :]", lambda a, b: a / b[:1]),
        ("a / (nl.program_id(0) + 7)", lambda a, b: a / 7),
        ("nisa.tensor_scalar(b, nl.add, 1, op1=nl.divide, operand1=5, reverse1=True)", lambda a, b: 5 / (b + 1)),
        (
            "nisa.scalar_tensor_tensor(data=a, op0=nl.add, operand0=1, op1=nl.divide, operand1=b)",
            lambda a, b: (a + 1) / b,
        ),
    ],
)
def test_division_becomes_a_reciprocal(expression, expected):
    kernel = returning(f"a, b = nl.load(x), nl.load(y)\nnl.store(out, {expression})", parameters="x, y")
    x, y = values(4, 6), values(4, 6, seed=1) + 0.5
    result, text = run_ported(kernel[1], x, y)
    assert_allclose(result, expected(x, y), rtol=3e-7)
    assert "divide=" not in text and "nl.divide" not in text


@pytest.mark.parametrize("op", ["mod", "fmod"])
@pytest.mark.parametrize("divisor", ["7", "-3", "b", "b[:, 0:1]"])
def test_remainders_of_whole_numbers_are_exact(op, divisor):
    kernel = returning(f"a, b = nl.load(x), nl.load(y)\nnl.store(out, nl.{op}(a, {divisor}))", parameters="x, y")
    x = np.random.default_rng(0).integers(-(2**22), 2**22, (64, 256)).astype(np.float32)
    x[:8], y = values(8, 256), 2 * values(64, 256) + 1
    assert_array_equal(run_ported(kernel, x, y)[0], getattr(np, op)(x, eval(divisor, {"b": y})))


@pytest.mark.parametrize("row", [0, 3, 37])
def test_one_partition_is_broadcast_explicitly(row):
    x = values(70, 4)
    result, _ = run_ported(returning(f"tile = nl.load(x)\nnl.store(out, tile * tile[{row}:{row + 1}, :])"), x)
    assert_array_equal(result, x * x[row])


def test_integers_are_still_rounded_through_float32():
    x = np.array([[2**24 + 1, 5]], np.int32)
    result, _ = run_ported(returning("nl.store(out, nl.multiply(nl.load(x), 1))", dtype="np.int32"), x)
    assert_array_equal(result, [[2**24, 5]])


def test_mixed_matmul_operands_are_widened():
    kernel = returning("nl.store(out, nl.copy(nisa.nc_matmul(nl.load(x), nl.load(x, dtype=nl.bfloat16))))")
    x = values(4, 4)
    assert_array_equal(run_ported(kernel, x)[0], x.T @ x)


GATHER = """
        p, f = nl.mgrid[0:4, 0:3]
        first, second, wide = nl.load(at[:, 0:1]), nl.load(at[:, 1:2]), nl.load(at)
        nl.store(out, nl.load({}))
"""


@pytest.mark.parametrize("dtype", [np.int32, np.uint8])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("x[first, 2, f]", lambda x, at, p, f: x[at[:, :1], 2, f]),
        ("x[1, first, f]", lambda x, at, p, f: x[1, at[:, :1], f]),
        ("x[first, second, f + 1]", lambda x, at, p, f: x[at[:, :1], at[:, 1:2], f + 1]),
        ("x[p, first, f]", lambda x, at, p, f: x[p, at[:, :1], f]),
        ("x[first, p, f]", lambda x, at, p, f: x[at[:, :1], p, f]),
        ("x[wide[0, 2], p, f]", lambda x, at, p, f: x[at[0, 2], p, f]),
        ("x[wide[1, 0], wide[2, 1] + p, f]", lambda x, at, p, f: x[at[1, 0], at[2, 1] + p, f]),
    ],
)
def test_tensor_indices_become_offsets(source, expected, dtype):
    x, at = values(5, 8, 4), np.array([[3, 0, 1], [0, 4, 2], [3, 1, 0], [2, 2, 4]], dtype)
    result, text = run_ported(returning(GATHER.format(source), "(4, 3)", parameters="x, at"), x, at)
    assert_array_equal(result, expected(x, at, *np.mgrid[0:4, 0:3]))
    assert "_offset=" in text


def test_a_scatter_that_adds_counts_repeated_indices():
    body = """
        nl.store(out, nl.zeros((3, 4), np.float32))
        nl.atomic_rmw(out[nl.load(at), nl.arange(4)[None, :]], nl.load(x), op=np.add)
    """
    x, at = values(5, 4), np.array([[2], [0], [2], [2], [0]], np.int32)
    result, _ = run_ported(returning(body, "(3, 4)", parameters="x, at"), x, at)
    assert_array_equal(result, [x[1] + x[4], np.zeros(4), x[0] + x[2] + x[3]])


def test_names_loops_and_lines_survive():
    kernel = returning("""
        for stripe in nl.affine_range(4):
            doubled = nl.multiply(nl.load(x[stripe]), 2)
            nl.store(out[stripe], doubled)
    """)
    ported = sound_port(rt.trace(kernel, values(4, 2, 2)))
    (loop,) = (statement for statement in walk(ported.body) if isinstance(statement, Loop))
    (product,) = (op for op in loop.body if isinstance(op, ir.TensorScalarPtrOp))
    assert (loop.axis.var.name, product.dst.tensor.name) == ("stripe", "doubled")
    assert (product.source.file, product.source.line) == (kernel.definition.file, 4)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("nl.store(out, nisa.tensor_tensor_scan(tile, tile, 0, nl.mod, nl.add))", "no `mod`"),
        ("nl.store(out[:, 0:6], nisa.bn_stats(tile, mask=p >= f))", "bn_stats: the mask"),
        ("nl.store(out, nl.copy(nisa.nc_matmul(tile[p >= f], tile)))", "nc_matmul: the mask"),
        ("nl.store(out, tile); nl.iterators.sync_program([]) if nl.program_id(0) < 1 else None", "only in some"),
        (
            "nl.store(out, nisa.activation(nl.exp, tile, reduce_cmd=nisa.reduce_cmd.reduce, mask=p >= 1))",
            "activation: the mask",
        ),
        ("for i in nl.sequential_range(nt.scalar(count)): nl.store(out, nl.add(tile, i))", "counts a device loop"),
    ],
)
def test_refusals_give_the_line_and_the_reason(statement, cause):
    setup = "p, f = nl.mgrid[0:8, 0:8]; tile = nl.load(x); count = nl.load(x[0:1, 0:1], dtype=np.int32)"
    function = rt.trace(returning(f"{setup}\n{statement}")[2], values(8, 8))
    with pytest.raises(rt.KernelError, match=cause) as refusal:
        port(function, "nki")
    assert (refusal.value.code, refusal.value.location[1]) == ("cannot-port", 4)


def test_a_copy_that_goes_column_by_column_still_reads_before_it_writes():
    kernel = returning("""
        p, f = nl.mgrid[0:2, 0:7]
        tile = nl.load(x)
        tile[p, f] = nl.copy(tile[p, 2 * f // 3])
        nl.store(out, tile)
    """)
    x = values(2, 7)
    assert_array_equal(run_ported(kernel, x)[0], x[:, 2 * np.arange(7) // 3])


def test_a_do_while_on_a_fraction_goes_on_until_it_is_zero():
    kernel = returning("""
        tile, steps = nl.load(x), nl.zeros((1, 1), np.float32)
        again = nt.scalar(True)
        while again:
            tile[...] = nl.subtract(tile, 0.25)
            steps[...] = nl.add(steps, 1)
            again = nt.scalar(tile)
        nl.store(out, steps)
    """)
    assert_array_equal(run_ported(kernel, np.ones((1, 1), np.float32))[0], [[4]])


def test_a_branch_that_does_its_work_only_in_an_inner_else_is_kept():
    kernel = returning("""
        tile = nl.load(x)
        for i in nl.sequential_range(6):
            if i < 2:
                pass
            elif i >= 4:
                tile[...] = nl.add(tile, 1)
        nl.store(out, tile)
    """)
    x = values(2, 2)
    assert_array_equal(run_ported(kernel, x)[0], x + 2)


@pytest.mark.parametrize("dtype", [np.float32, np.int32])
@pytest.mark.parametrize(("x", "y"), [("t", "3"), ("3", "t"), ("t", "u"), ("u", "t")])
def test_where_becomes_a_predicated_copy_even_in_place(x, y, dtype):
    body = f"""
        out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
        t = nl.load(x)
        u = nl.negative(t)
        t[...] = nl.where(nl.greater(t, 0), {x}, {y})
        nl.store(out, t)
        return out
    """
    data = values(4, 6, dtype=dtype)
    result, text = run_ported(kernel_from(body), data)
    arms = {"t": data, "u": -data, "3": 3}
    np.testing.assert_array_equal(result, np.where(data > 0, arms[x], arms[y]))
    assert "nl.where" not in text
