"""`tensor.indirect(index)`: offset i of a group of G partitions is `index[i % G, i // G]`, counted from that group."""

import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest
from isa_harness import as_kernel, empty, run
from numpy.testing import assert_array_equal

import nki_roundtrip as rt

X = np.arange(64 * 40, dtype=np.float32).reshape(64, 40)
INDEX = np.random.default_rng(0).integers(0, 12, (64, 3)).astype(np.uint16)


def columns(index, count, group=16):
    """For each partition, the columns that it reads."""
    return np.array(
        [[index[p // group * group + i % group, i // group] for i in range(count)] for p in range(len(index))]
    )


@pytest.mark.parametrize("rows", [16, 64])
@pytest.mark.parametrize("count", [1, 7, 16, 17, 48])
@pytest.mark.parametrize("window", [np.s_[:], np.s_[5:20], np.s_[1::3]])
def test_a_gather_reads_the_columns_of_its_group(rows, count, window):
    def body(x, index):
        gathered = empty(rows, count)
        nisa.tensor_scalar(gathered, x[:rows, window].indirect(index[-rows:], count), nl.add, 1)
        return gathered

    expected = np.take_along_axis(X[:rows, window], columns(INDEX[-rows:], count), axis=1) + 1
    assert_array_equal(run(body, X, INDEX), expected)


def test_a_scatter_in_a_loop_leaves_the_other_columns_alone():
    index = np.stack([np.random.default_rng(seed).permutation(32).reshape(16, 2) for seed in (0, 1)]).reshape(32, 2)

    def body(x, index):
        for k in range(2):
            nisa.memset(x[:, nl.ds(4 * k, 32)].indirect(index[:, k], 5), -1.0 - k)
        return x

    expected = X[:32].copy()
    for k in range(2):
        np.put_along_axis(expected, 4 * k + columns(index[:, k:], 5), -1 - k, axis=1)
    assert_array_equal(run(body, X[:32], index.astype(np.uint16)), expected)


def test_the_tensor_engine_has_groups_of_32():
    x = (X % 7).astype(np.float16)

    def body(x, index):
        product = empty(4, 40, buffer=nl.psum)
        nisa.nc_matmul(product, x[:, :4], x.indirect(index, 40))
        return product

    assert_array_equal(run(body, x, INDEX), x[:, :4].T @ np.take_along_axis(x, columns(INDEX, 40, 32), axis=1))


@pytest.mark.parametrize(
    ("view", "target", "message"),
    [
        (lambda x, index: x.indirect(index, 8), "trn2", "needs trn3"),
        (lambda x, index: x.indirect(index, 49), "trn3", "num_elem of 1 to 48"),
        (lambda x, index: x[:20].indirect(index[:20], 8), "trn3", "whole groups"),
        (lambda x, index: x.indirect(index[:16], 8), "trn3", "cannot index 64 partitions"),
    ],
)
def test_refusals(view, target, message):
    with pytest.raises(rt.KernelError, match=message):
        rt.trace(as_kernel(lambda x, index: nl.copy(view(x, index)), target), X, INDEX)
