"""Selects, searches and statistics along a row."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


def stored(tile):
    out = nl.ndarray(tile.shape, tile.dtype, buffer=nl.shared_hbm)
    nisa.dma_copy(out, tile)
    return out


@nki.jit
def isa_selection(values, flags, segments):
    x, flag = nl.load(values), nl.load(flags)
    chosen = nl.zeros((8, 5, 16), nl.float32)
    columns = nl.ndarray((8, 13), nl.float32)
    nisa.tensor_copy_predicated(chosen[:, 0], x, flag)
    nisa.affine_select(chosen[:, 1], [[-1, 16]], 1, x, -1.0, nl.greater_equal, offset=4)
    nisa.select_reduce(chosen[:, 2], flag, x, -1.0, columns[:, 0], nisa.reduce_cmd.reset_reduce)
    low, high = nl.full((8, 1), 4.0, nl.float32), nl.full((8, 1), 9.0, nl.float32)
    nisa.range_select(chosen[:, 3], x, nl.greater_equal, nl.less, low, high, reduce_res=columns[:, 1], range_start=2)

    places = nl.ndarray((8, 8), nl.uint32)
    nisa.max8(columns[:, 2:10], x)
    nisa.nc_find_index8(places, x, columns[:, 2:10])
    nisa.nc_match_replace8(chosen[:, 4], x, columns[:, 2:10], -1.0)

    stats, means = nl.ndarray((8, 6), nl.float32), nl.ndarray((1, 16), nl.float32)
    nisa.bn_stats(stats, x)
    nisa.bn_aggr(columns[:, 10:12], stats)
    nisa.tensor_reduce(columns[:, 12], nl.add, x, axis=1)
    nisa.tensor_partition_reduce(means, nl.average, x)
    bounds = nl.ndarray((1, 2, 4), nl.int32)
    nisa.sequence_bounds(bounds, nl.load(segments))
    return stored(chosen), stored(columns), stored(places), stored(means), stored(bounds)


def reference(values, flags, segments):
    x, (p, f) = values, np.mgrid[:8, :16]
    top = -np.sort(-x)[:, :8]
    chosen = [x * flags, np.where(p + 4 >= f, x, -1), np.where(flags, x, -1)]
    chosen += [np.where((f >= 2) & (f < 7), x, np.finfo(np.float32).min), np.where(x >= top[:, 7:], -1, x)]
    columns = np.column_stack([chosen[2].max(1), chosen[3].max(1), top, x.mean(1), x.var(1), x.sum(1)])
    bounds = np.array([[[0, 0, 2, 4], [2, 2, 3, -1]]])
    return np.stack(chosen, 1), columns, np.argsort(-x)[:, :8], x.mean(0, keepdims=True), bounds


if __name__ == "__main__":
    random = np.random.default_rng(0)
    flags, segments = random.integers(0, 2, (8, 16), np.uint8), np.array([[1, 1, 2, 0]], np.int32)
    nki.simulate(isa_selection)(random.random((8, 16), np.float32), flags, segments)
