import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def isa_selection(values: "float32[8, 16]", flags: "uint8[8, 16]", segments: "int32[1, 4]"):
    out = nl.ndarray((8, 5, 16), dtype=nl.float32, buffer=nl.shared_hbm)
    out_1 = nl.ndarray((8, 13), dtype=nl.float32, buffer=nl.shared_hbm)
    out_2 = nl.ndarray((8, 8), dtype=nl.uint32, buffer=nl.shared_hbm)
    out_3 = nl.ndarray((1, 16), dtype=nl.float32, buffer=nl.shared_hbm)
    out_4 = nl.ndarray((1, 2, 4), dtype=nl.int32, buffer=nl.shared_hbm)
    x = nl.ndarray((8, 16), dtype=nl.float32)
    nisa.dma_copy(dst=x, src=values)
    flag = nl.ndarray((8, 16), dtype=nl.uint8)
    nisa.dma_copy(dst=flag, src=flags)
    chosen = nl.ndarray((8, 5, 16), dtype=nl.float32)
    nisa.memset(dst=chosen, value=0)
    nisa.tensor_copy_predicated(dst=chosen[:, 0, :], src=x, predicate=flag)
    nisa.affine_select(dst=chosen[:, 1, :], on_true_tile=x, on_false_value=-1.0, pattern=[[-1, 16]], channel_multiplier=1, offset=4, cmp_op=nl.greater_equal)
    columns = nl.ndarray((8, 13), dtype=nl.float32)
    nisa.select_reduce(dst=chosen[:, 2, :], predicate=flag, on_true=x, on_false=-1.0, reduce_res=columns[:, 0], reduce_cmd=nisa.reduce_cmd.reset_reduce)
    low = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.memset(dst=low, value=4.0)
    high = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.memset(dst=high, value=9.0)
    nisa.range_select(dst=chosen[:, 3, :], on_true_tile=x, comp_op0=nl.greater_equal, comp_op1=nl.less, bound0=low, bound1=high, reduce_res=columns[:, 1], range_start=2)
    nisa.max8(dst=columns[:, 2:10], src=x)
    places = nl.ndarray((8, 8), dtype=nl.uint32)
    nisa.nc_find_index8(dst=places, data=x, vals=columns[:, 2:10])
    nisa.nc_match_replace8(dst=chosen[:, 4, :], data=x, vals=columns[:, 2:10], imm=-1.0)
    stats = nl.ndarray((8, 6), dtype=nl.float32)
    nisa.bn_stats(dst=stats, data=x)
    nisa.bn_aggr(dst=columns[:, 10:12], data=stats)
    nisa.tensor_reduce(dst=columns[:, 12], op=nl.add, data=x, axis=(1,))
    means = nl.ndarray((1, 16), dtype=nl.float32)
    nisa.tensor_partition_reduce(dst=means, op=nl.average, data=x)
    segments_tile = nl.ndarray((1, 4), dtype=nl.int32)
    nisa.dma_copy(dst=segments_tile, src=segments)
    bounds = nl.ndarray((1, 2, 4), dtype=nl.int32)
    nisa.sequence_bounds(dst=bounds, segment_ids=segments_tile)
    nisa.dma_copy(dst=out, src=chosen)
    nisa.dma_copy(dst=out_1, src=columns)
    nisa.dma_copy(dst=out_2, src=places)
    nisa.dma_copy(dst=out_3, src=means)
    nisa.dma_copy(dst=out_4, src=bounds)
    return out, out_1, out_2, out_3, out_4


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    values = np.zeros((8, 16), dtype=np.float32)
    flags = np.zeros((8, 16), dtype=np.uint8)
    segments = np.zeros((1, 4), dtype=np.int32)
    nki.simulate(isa_selection[1])(values, flags, segments)
