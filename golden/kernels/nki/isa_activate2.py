"""The steps before and after the function in `activate2`."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


def stored(tile):
    out = nl.ndarray(tile.shape, tile.dtype, buffer=nl.shared_hbm)
    nisa.dma_copy(out, tile)
    return out


@nki.jit
def isa_activate2(values, columns):
    x, c = nl.load(values), nl.load(columns)
    y = nl.ndarray((8, 7, 4), nl.float32)
    totals = nl.ndarray((8, 7), nl.float32)
    start, go_on = nisa.reduce_cmd.reset_reduce, nisa.reduce_cmd.reduce
    nisa.activate2(y[:, 0], nl.prelu, x, c[:, 0], c[:, 1], nl.multiply, nl.subtract, c[:, 2], reverse1=True)
    nisa.activate2(y[:, 1], nl.prelu, x, 1.0, 0.0, nl.subtract, nl.bypass, 0.25, reverse0=True)
    for at, op in enumerate((nl.add, nl.maximum, nl.minimum, nl.abs_max, nl.abs_min)):
        reduction = {"reduce_op": op, "reduce_res": totals[:, at], "reduce_cmd": start}
        nisa.activate2(y[:, 2 + at], nl.copy, x, 0.5, 0.0, nl.add, nl.bypass, **reduction)
    plain = 0.0, 0.0, nl.bypass, nl.bypass
    nisa.activate2(x, nl.copy, x, *plain, reduce_op=nl.add, reduce_cmd=nisa.reduce_cmd.reset)
    nisa.activation(x, nl.copy, x, reduce_op=nl.add, reduce_res=totals[:, 5], reduce_cmd=go_on)
    nisa.activate2(x, nl.square, x, *plain, reduce_op=nl.add, reduce_res=totals[:, 6], reduce_cmd=go_on)
    return stored(y), stored(totals)


def reference(values, columns):
    def prelu(x, slope):
        return np.where(x < 0, x * slope, x)

    scale, bias, slope = np.split(columns, 3, axis=1)
    x, rows = values + 0.5, np.arange(8)
    totals = [x.sum(1), x.max(1), x.min(1), x[rows, abs(x).argmax(1)], x[rows, abs(x).argmin(1)]]
    totals += [values.sum(1), (values + values**2).sum(1)]
    return np.stack([prelu(bias - values * scale, slope), prelu(1 - values, 0.25), *[x] * 5], 1), np.stack(totals, 1)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    nki.simulate(isa_activate2)(random.standard_normal((8, 4), np.float32), random.standard_normal((8, 3), np.float32))
