"""Tile and block grids, against numpy's slices."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest

import nki_roundtrip as rt


def numbered(*shape):
    return np.arange(1, np.prod(shape) + 1, dtype=np.float32).reshape(shape)


def run(function, *arrays):
    rt.check(nki.jit(function), *arrays)
    return nki.simulate(function)(*arrays)


def inspect(function, *shape):
    found = []

    @nki.jit
    def kernel(x):
        found.append(function(x))

    rt.trace(kernel, numbered(*shape))
    return found[0]


def test_a_grid_counts_tiles_and_clamps_the_last():
    grid = inspect(lambda x: nl.tiles(x, tile_shape=(4, 8)), 10, 20)
    assert (grid.shape, grid.tile_shape, grid.element_shape) == ((3, 3), (4, 8), (10, 20))
    assert (grid[1].shape, grid[..., 1].shape, grid[1, 1].shape, grid[::2, 1:].shape) == ((3,), (3,), (), (2, 2))
    assert (grid[-1, -1].data.shape, grid[-1][0].element_shape, grid[0].data.shape) == ((2, 4), (2, 8), (4, 20))
    assert [part.is_remainder for part in (grid[-1], grid[:, -1], grid[:2, :2])] == [True, True, False]
    assert (grid.index_step_elements, grid[::2].index_step_elements) == ((4, 8), (8, 8))
    assert (grid.is_data_representable, grid[:2].is_data_representable) == (False, True)
    assert (grid.dtype, type(grid[0])) == (nl.float32, nl.NkiTileGrid)


def test_a_block_grid_counts_blocks():
    grid = inspect(lambda x: nl.blocks(x, tile_shape=(4, 8), block_shape=(2, 2)), 10, 40)
    assert (grid.shape, grid.block_shape, grid.index_step_elements) == ((2, 3), (2, 2), (8, 16))
    assert (nl.tiles(grid[0, 1]).shape, nl.tiles(grid[1, 2]).shape, grid[1, 2].element_shape) == (
        (2, 2),
        (1, 1),
        (2, 8),
    )
    assert nl.tiles(grid[0, 0], tile_shape=(2, 2)).shape == (4, 8)
    assert nl.blocks(grid, block_shape=(1, 5)).shape == (3, 1)


def test_tiles_cover_a_batch_of_ragged_matrices():
    def kernel(x):
        out = nl.ndarray(x.shape, x.dtype, nl.shared_hbm)
        source, target = nl.tiles(x, tile_shape=(4, 8)), nl.tiles(out, tile_shape=(4, 8))
        for b, i, j in np.ndindex(source.shape):
            tile = nl.empty_like(source[b, i, j], buffer=nl.sbuf)
            nisa.dma_copy(tile.data, source[b, i, j].data)
            nisa.dma_copy(target[b][i][j].data, nl.add(tile.data, 1000 * j))
        return out

    x = numbered(2, 10, 20)
    np.testing.assert_array_equal(run(kernel, x), x + np.arange(20) // 8 * 1000)


def test_a_block_moves_at_once_and_keeps_its_tiles_apart():
    def kernel(x):
        out = nl.ndarray(x.shape, x.dtype, nl.shared_hbm)
        source, target = (nl.blocks(t, tile_shape=(128, 4), block_shape=(2, 2)) for t in (x, out))
        for i, j in np.ndindex(source.shape):
            block = nl.empty_like(source[i, j], buffer=nl.sbuf)
            nisa.dma_copy(block.data, source[i, j].data)
            tiles = nl.tiles(block)
            for row, column in np.ndindex(tiles.shape):
                nisa.tensor_scalar(tiles[row, column].data, tiles[row, column].data, nl.multiply, 1 + row + 2 * column)
            nisa.dma_copy(target[i, j].data, block.data)
        return out

    x = numbered(384, 14)
    factors = 1 + np.arange(384)[:, None] // 128 % 2 + 2 * (np.arange(14) // 4 % 2)
    np.testing.assert_array_equal(run(kernel, x), x * factors)


def test_a_strided_selection_is_packed():
    def kernel(x):
        chosen = nl.tiles(x, tile_shape=(2, 3))[::2, 1::2]
        packed = nl.empty_like(chosen, buffer=nl.sbuf)
        out = nl.ndarray(chosen.element_shape, x.dtype, nl.shared_hbm)
        nisa.dma_copy(packed.data, chosen.data)
        nisa.dma_copy(nl.tiles(out, tile_shape=(2, 3)).data, packed.data)
        return out

    x = numbered(6, 12)
    np.testing.assert_array_equal(run(kernel, x), x[np.ix_([0, 1, 4, 5], [3, 4, 5, 9, 10, 11])])


def test_allocated_grids_feed_a_matmul():
    def kernel(a, b):
        left = nl.alloc_tiles(tile_shape=(128, 6), element_shape=a.shape, buffer=nl.sbuf, dtype=a.dtype)
        right = nl.alloc_blocks((128, 4), (2, 1), b.shape, nl.sbuf, b.dtype)
        sums = nl.alloc_tiles((6, 4), (6, 8), nl.psum, nl.float32)
        nisa.dma_copy(left.data, nl.tiles(a, tile_shape=(128, 6)).data)
        nisa.dma_copy(right.data, nl.tiles(b, tile_shape=(128, 4)).data)
        for n, k in np.ndindex(2, 2):
            nisa.nc_matmul(sums[0, n].data, left[k, 0].data, nl.tiles(right[0, n])[k, 0].data)
        out = nl.ndarray((6, 8), nl.float32, nl.shared_hbm)
        nl.store(out, nl.copy(sums.data))
        return out

    a, b = numbered(256, 6) % 7, numbered(256, 8) % 5
    np.testing.assert_array_equal(run(kernel, a, b), a.T @ b)


def test_a_grid_is_allocated_transposed():
    def kernel(x):
        column = nl.tiles(x, tile_shape=(4, 3))[:, 1]
        turned = nl.empty_like(column, transpose_axes=(1, 0))
        nisa.dma_transpose(turned.data, x[:, 3:6])
        assert turned.buffer == nl.sbuf
        out = nl.ndarray((3, 4), x.dtype, nl.shared_hbm)
        nl.store(out, turned[1].data)
        return out

    x = numbered(8, 6)
    np.testing.assert_array_equal(run(kernel, x), x[4:, 3:].T)


def test_a_grid_takes_an_index_at_run_time():
    def kernel(x):
        out = nl.ndarray((8, 3), x.dtype, nl.shared_hbm)
        source, target = nl.tiles(x, tile_shape=(2, 3))[::2, 1], nl.tiles(out, tile_shape=(2, 3))
        nl.fori_loop(0, 4, lambda i: nl.store(target[i, 0].data, nl.load(source[i].data)))
        return out

    x = numbered(16, 6)
    np.testing.assert_array_equal(run(kernel, x), x.reshape(4, 4, 6)[:, :2, 3:].reshape(8, 3))


@pytest.mark.parametrize(
    "function, message",
    [
        (lambda x: nl.tiles(x), "tile_shape is None"),
        (lambda x: nl.tiles(x, tile_shape=(4,)), "tile_shape"),
        (lambda x: nl.blocks(x, tile_shape=(4, 8), block_shape=(2, 0)), "block_shape"),
        (lambda x: nl.tiles(x, tile_shape=(4, 8)).data, "cannot be one operand"),
        (lambda x: nl.tiles(x, tile_shape=(4, 8))[3], "out of bounds"),
        (lambda x: nl.tiles(x, tile_shape=(4, 8))[0, 0, 0], "is given 3 indices"),
        (lambda x: nl.tiles(x, tile_shape=(4, 8))[nisa.register_alloc(0)], "tiles that differ"),
        (lambda x: nl.tiles(nl.tiles(x, tile_shape=(4, 8))[::2], tile_shape=(3, 8)), "straddle"),
        (lambda x: nl.empty_like(x, transpose_axes=(0, 1)), "transpose_axes"),
    ],
)
def test_refusal(function, message):
    with pytest.raises(rt.KernelError, match=message):
        inspect(function, 10, 20)
