"""One sum, carried through the instructions that share the Vector engine's accumulators."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


def stored(tile):
    out = nl.ndarray(tile.shape, tile.dtype, buffer=nl.shared_hbm)
    nisa.dma_copy(out, tile)
    return out


@nki.jit
def isa_vector_accumulators(values, column):
    x, c = nl.load(values), nl.load(column)
    y = nl.ndarray((8, 9, 4), nl.float32)
    sums = nl.ndarray((8, 7), nl.float32)
    start, go_on, load = nisa.reduce_cmd.reset_reduce, nisa.reduce_cmd.reduce, nisa.reduce_cmd.load_reduce
    nisa.exponential(y[:, 0], x)
    nisa.exponential(y[:, 1], x, c, reduce_cmd=start)
    nisa.scalar_tensor_tensor(y[:, 2], x, nl.multiply, c, nl.add, x, reduce_cmd=go_on, reduce_res=sums[:, 0])
    nisa.tensor_scalar_reduce(y[:, 3], x, nl.add, 1.0, nl.add, sums[:, 1], reduce_cmd=go_on, reduce_res_negate=True)
    nisa.exponential(y[:, 4], x, 2.0, sums[:, 2], go_on)
    nisa.exponential(y[:, 5], x, reduce_res=sums[:, 3], reduce_cmd=load, reduce_init=c)
    nisa.tensor_scalar_reduce(y[:, 6], x, nl.add, 0.0, nl.maximum, sums[:, 4], reduce_cmd=load, reduce_init=c)
    nisa.tensor_scalar_reduce(y[:, 7], x, nl.add, 0.0, nl.multiply, sums[:, 5], reduce_cmd=load, reduce_init=3.0)
    nisa.scalar_tensor_tensor(y[:, 8], x, nl.add, 1.0, nl.multiply, x, reduce_op=nl.add, reduce_res=sums[:, 6])
    return stored(y), stored(sums)


def reference(values, column):
    x, c = values, column[:, 0]
    y = [np.exp(x), np.exp(x - column), x * column + x, x + 1, np.exp(x - 2), np.exp(x), x, x, (x + 1) * x]
    running = np.cumsum([tile.sum(1) for tile in y[1:5]], axis=0)
    sums = [running[1], -running[2], running[3], c + y[5].sum(1), np.maximum(c, x.max(1)), 3 * x.prod(1), y[8].sum(1)]
    return np.stack(y, 1), np.stack(sums, 1)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    nki.simulate(isa_vector_accumulators)(random.random((8, 4), np.float32), random.random((8, 1), np.float32))
