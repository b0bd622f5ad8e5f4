"""Kernels that look like a fault and are sound."""

import pytest
from lint_twins import Twins

IN_A_LOOP = """
total = nl.zeros((128, 16), x.dtype)
for i in nl.affine_range(4):
    t = nl.load(x[:, nl.ds(16 * i, 16)])
    {}
nl.store(out, nl.load(x))
nl.store(out[:, :16], total)
"""
PIPELINE = """
t = nl.load(x)
{}
    t[:, nl.ds(i + 1, 1)] = nl.exp(t[:, nl.ds(i, 1)])
nl.store(out, t)
"""


def sound(dialect, body, **options):
    return Twins(dialect, "", "", body, **options)


IDIOMS = {
    "+=": sound("beta1", IN_A_LOOP.format("total += t")),
    "-=": sound("beta1", IN_A_LOOP.format("total -= t")),
    "a maximum": sound("beta1", IN_A_LOOP.format("total[...] = nl.maximum(t, total)")),
    "a fold through a variable": sound("beta1", IN_A_LOOP.format("new = total + t; total[...] = new")),
    "a fused multiply and add": sound(
        "beta1",
        IN_A_LOOP.format(
            "total[...] = nisa.scalar_tensor_tensor(data=t, op0=np.multiply, operand0=2.0, op1=np.add, operand1=total)"
        ),
    ),
    "loop_reduce": sound("beta1", IN_A_LOOP.format("total[...] = nl.loop_reduce(t, op=np.add, loop_indices=[i])")),
    "a sum in HBM": sound(
        "beta1",
        """
        nl.store(out, nl.load(x))
        for i in nl.affine_range(4):
            nl.store(out, nl.load(out) + nl.load(x))
        """,
    ),
    "a sum in the accumulators": sound(
        "beta1",
        """
        t, total = nl.load(x), nl.ndarray((128, 1), x.dtype)
        nisa.activation(nl.exp, t, reduce_op=np.add, reduce_cmd=nisa.reduce_cmd.reset)
        for i in nl.affine_range(4):
            nisa.activation(nl.exp, t, reduce_op=np.add, reduce_res=total, reduce_cmd=nisa.reduce_cmd.reduce)
        nl.store(out, t * total)
        """,
    ),
    "a scratch tile made outside the loop": sound(
        "beta1",
        """
        scratch = nl.ndarray((128, 16), x.dtype)
        for i in nl.affine_range(4):
            scratch[...] = nl.load(x[:, nl.ds(16 * i, 16)])
            scratch += 1
            nl.store(out[:, nl.ds(16 * i, 16)], scratch)
        """,
    ),
    "precise_schedule": sound("beta1", PIPELINE.format("for i in nl.affine_range(63, precise_schedule=True):")),
    "no_reorder": sound("beta1", PIPELINE.format("for i in nl.affine_range(63, directives=ncc.no_reorder()):")),
    "nki loops run in order": sound(
        "nki",
        """
        t = nl.load(x)
        for i in nl.affine_range(63):
            nisa.reciprocal(t[:, i + 1], t[:, i])
        nisa.dma_copy(out, t)
        """,
    ),
    "padding that is computed on and then dropped": sound(
        "beta1",
        """
        p, f = nl.mgrid[0:128, 0:100]
        t = nl.load(x[p, f], mask=(p < 100) & (f < 64))
        nl.store(out[p, f], nl.exp(t * 2), mask=(p < 100) & (f < 64))
        """,
        shape=(100, 64),
    ),
    "padding that a select replaces": sound(
        "beta1",
        """
        p, f = nl.mgrid[0:128, 0:64]
        t = nl.load(x[p, f], mask=f < 50)
        nl.store(out, nisa.affine_select(f < 50, t, 0.0))
        """,
    ),
    "a scatter may fill the output": sound(
        "nki",
        """
        rows = nl.ndarray((128, 1), nl.uint32)
        nisa.iota(rows, [[0, 1]], channel_multiplier=1)
        nisa.dma_copy(out.ap([[64, 128], [1, 64]], vector_offset=rows), nl.load(x))
        """,
    ),
    "both cores do all of the work": sound(
        "nki",
        """
        shared = nl.ndarray(x.shape, x.dtype, nl.shared_hbm)
        nisa.dma_copy(shared, x)
        nisa.dma_copy(out, shared)
        """,
        grid="[2]",
    ),
    "barriers along one axis and then the other": sound(
        "beta1",
        """
        shared, i, j = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm), nl.program_id(0), nl.program_id(1)
        nl.store(shared[i, j], nl.load(x[i, j]))
        nl.sync_program([0])
        nl.sync_program([1])
        nl.store(out[i, j], nl.load(shared[1 - i, 1 - j]))
        """,
        shape=(2, 2, 8, 8),
        grid="[2, 2]",
    ),
    "a result in the place of its input": sound(
        "nki",
        """
        a, b = nl.ndarray(x.shape, x.dtype, address=(0, 0)), nl.ndarray(x.shape, x.dtype, address=(0, 0))
        nisa.dma_copy(a, x)
        nisa.reciprocal(b, a)
        nisa.dma_copy(out, b)
        """,
    ),
}


@pytest.mark.parametrize("kernel", IDIOMS.values(), ids=IDIOMS)
def test_nothing_is_reported(kernel, tmp_path):
    assert kernel.lint(tmp_path, is_faulty=False) == []
