"""An access must name the elements that the same chain of numpy views would."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penguin_ir import Access, Memory, Tensor, dtypes
from penguin_ir.access import identity_index
from penguin_ir.affine import tile_index

shapes = st.lists(st.sampled_from([1, 2, 3, 4, 6]), min_size=1, max_size=3).map(tuple)


def positions(access):
    """Where each element of the tile lies in its tensor."""
    axes = zip(identity_index(access.shape), np.indices(access.shape), strict=True)
    values = {var: grid for index, grid in axes for var in index.variables()}
    index = [np.broadcast_to(expr.evaluate(values), access.shape) for expr in access.index]
    flat = np.ravel_multi_index(index, access.dims)
    assert np.all(access.flat_index().evaluate(values) == flat)
    return flat


def sliced(draw, access, array):
    key = tuple(slice(draw(st.integers(0, n - 1)), None, draw(st.sampled_from([1, 2, -1]))) for n in array.shape)
    shape = array[key].shape
    position = [tile_index(axis, shape[axis]) * part.step + part.start for axis, part in enumerate(key)]
    return access.view(position, shape), array[key]


def reshaped(draw, access, array):
    shape, rest = [], array.size
    for _ in range(draw(st.integers(0, 2))):
        shape.append(draw(st.sampled_from([n for n in range(1, rest + 1) if rest % n == 0])))
        rest //= shape[-1]
    return access.reshape((*shape, rest)), array.reshape(*shape, rest)


def permuted(draw, access, array):
    order = draw(st.permutations(range(array.ndim)))
    return access.permute(order), array.transpose(order)


def broadcast(draw, access, array):
    shape = tuple(draw(st.integers(1, 3)) if size == 1 else size for size in array.shape)
    return access.broadcast(shape), np.broadcast_to(array, shape)


@given(shapes, st.lists(st.sampled_from([sliced, reshaped, permuted, broadcast]), min_size=1, max_size=5), st.data())
def test_chains_of_views(shape, steps, data):
    access = Access.whole(Tensor(shape, dtypes.float32, Memory.shared_hbm))
    array = np.arange(access.size).reshape(shape)
    for step in steps:
        access, array = step(data.draw, access, array)
        assert access.shape == array.shape
        np.testing.assert_array_equal(positions(access), array)
    np.testing.assert_array_equal(np.broadcast_to(positions(access.collapsed()), array.shape), array)


def test_views_that_cancel_give_the_whole_tensor():
    whole = Access.whole(Tensor((4, 1, 6), dtypes.float32, Memory.sbuf))
    assert whole.reshape((24,)).reshape((4, 1, 6)).is_whole
    assert whole.permute((2, 0, 1)).permute((1, 2, 0)).is_whole
    assert whole.broadcast((4, 5, 6)).collapsed().is_whole
    assert not whole.permute((2, 1, 0)).is_whole and not whole._replace(dtype=dtypes.int32).is_whole


@pytest.mark.parametrize(("dims", "par_dim"), [((6, 8, 4), 1), ((6, 8, 2, 2), 1), ((2, 3, 8, 4), 2), ((48, 4), None)])
def test_the_partition_dimension_is_followed_through_a_reshape(dims, par_dim):
    tensor = Tensor((6, 8, 4), dtypes.float32, Memory.sbuf, par_dim=1)
    assert Access(tensor, tensor.dtype, dims, identity_index(dims), dims).par_dim == par_dim
