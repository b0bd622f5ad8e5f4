"""Random masks on random views port to the same bits. Beta 1's own values are checked against numpy elsewhere."""

import os
import random

import numpy as np
import pytest
from porting_support import kernel_from, sound_port, stepwise, values

import nki_roundtrip as rt

ROWS = ["p", "p", "p", "p + 2", "2 * p", "p // 2", "0 * p", "0 * p + i", "7 - p", "p + 4 * i"]
COLUMNS = ["f", "f", "f + i", "2 * f + j", "11 - f", "f // 2", "f % 4 + j", "(f + i) % 6", "f + p", "0 * f + i"]
DISTINCT_ROWS, DISTINCT_COLUMNS = ["p", "p", "p + 2", "2 * p", "7 - p"], ["f", "f + i", "2 * f + j", "11 - f", "f + p"]
TESTS = [
    *("p < 5", "p >= 3", "f < 4", "f >= 1", "f == 2", "f % 2 == 0", "p >= f", "p == f + i", "i >= 1", "i + j != 2"),
    *(
        "8 * i + p < 19",
        "8 * i + p < 13",
        "6 * j + f < 9",
        "12 * i + 6 * j + f < 27",
        "f <= i + j",
        "p + i >= f + 3 * j",
    ),
]
STATEMENTS = [
    "{dst} = nl.load(x[{hbm}], mask={mask})",
    "nl.store(out[1, {hbm_dst}], {src}, mask={mask})",
    "nisa.dma_copy(dst=out[1, {hbm_dst}], src={src}, dst_rmw_op=np.add, mask={mask})",
    "{dst} = nl.load(x[at[0:8, j], f + i], mask={mask})",
    "{dst} = nl.load(x[p, at[0:8, j] + f], mask={mask})",
    "{dst} = nl.load(x[at[i, j] + p, 2 * f], mask={mask})",
    "nl.atomic_rmw(out[1, at[0:8, i], f], {src}, op=np.add, mask={mask})",
    "{dst} = nisa.tensor_copy_dynamic_src(b[p, at[0, i] + f], mask={mask})",
    "{dst} = nl.copy({src}, mask={mask})",
    "{dst} = nl.add({src}, {other}, mask={mask})",
    "{dst} = nl.multiply({src}, a[p, j], mask={mask})",
    "{dst} = nl.where(nl.greater({src}, 0), {other}, 2.0, mask={mask})",
    "{dst} = nisa.iota(3 * p + f // 2 + i, dtype=np.float32, mask={mask})",
    "{dst} = nisa.affine_select(p + i >= f, {src}, -1.0, mask={mask})",
    "{dst} = nisa.memset((8, 6), 5, np.float32, mask={mask})",
    "b[0:8, j] = nl.max({src}, axis=1, mask={mask})",
    "{dst} = nisa.activation_reduce(nl.relu, {src}, reduce_op=nl.add, reduce_res=a[0:8, 15], mask={mask})",
    "b[0:6, 0:8] = nisa.nc_transpose({src}, mask={mask})",
    "nisa.tensor_copy_predicated(dst={dst}, src={src}, predicate=flags, mask={mask})",
    "total[0:6, 0:6] += nisa.nc_matmul(a[p, f], a[p, f + i], mask={scalar_mask})",
    "total[0:6, nl.ds(6 * j, 6)] += nisa.nc_matmul(a[p, f][8 * i + p < 19], a[p, f + 3][6 * j + f < 9])",
]
KERNEL = """
out = nl.ndarray((3, 16, 16), np.float32, buffer=nl.shared_hbm)
p, f = nl.arange(8)[:, None], nl.arange(6)[None, :]
a = nl.load(x)
nl.store(out[1], a)
b = nl.multiply(a, 3)
at = nl.abs(a[p, f], dtype=np.int32)
total = nl.zeros((16, 16), np.float32, buffer=nl.psum)
flags = nl.greater(a[p, f], 0, dtype=np.int32)
for i in nl.sequential_range(3):
    for j in nl.sequential_range(2):
        {}
nl.store(out[0], nl.add(a, b))
nl.store(out[2], nl.copy(total))
return out
"""


def statement(chance):
    def index(rows, columns):
        return f"{chance.choice(rows)}, {chance.choice(columns)}"

    def source():
        return f"{chance.choice(['a', 'a', 'b', 'total'])}[{index(ROWS, COLUMNS)}]"

    tests = [f"({test})" for test in chance.sample(TESTS, chance.choice([1, 1, 2, 3]))]
    return chance.choice(STATEMENTS).format(
        dst=f"{chance.choice(['b', 'b', 'b', 'total'])}[{index(DISTINCT_ROWS, DISTINCT_COLUMNS)}]",
        src=source(),
        other=source(),
        hbm=index(ROWS, COLUMNS),
        hbm_dst=index(DISTINCT_ROWS, DISTINCT_COLUMNS),
        mask=chance.choice([" & ", " & ", " | "]).join(tests) if chance.random() < 0.8 else None,
        scalar_mask=chance.choice([None, "i >= 1", "i + j != 2", "j >= 1", "i >= j"]),
    )


@pytest.mark.parametrize("seed", range(int(os.environ.get("PORT_CASES", 40))))
def test_same_values(seed):
    chance, x = random.Random(seed), values(16, 16)
    text = KERNEL.format("\n        ".join(statement(chance) for _ in range(chance.choice([1, 2]))))
    print(text)
    function = rt.trace(kernel_from(text), x)
    try:
        ported = sound_port(function)
    except rt.KernelError as error:
        # A reduction cannot go column by column, and neither a pattern nor a table gives such a mask.
        assert "% 2" in error.message and ("tensor_reduce" in error.message or "activation" in error.message)
    else:
        np.testing.assert_array_equal(stepwise(ported, [x]), stepwise(function, [x]))
