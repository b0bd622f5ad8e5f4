import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def isa_scalars(numbers: "int32[1, 3]", values: "float32[8, 8]"):
    out = nl.ndarray((1, 14), dtype=nl.int32, buffer=nl.shared_hbm)
    out_1 = nl.ndarray((8, 8, 8), dtype=nl.float32, buffer=nl.shared_hbm)
    out_2 = nl.ndarray((8, 8), dtype=nl.float32, buffer=nl.shared_hbm)
    x = nl.ndarray((8, 8), dtype=nl.float32)
    nisa.dma_copy(dst=x, src=values)
    a = nisa.scalar_load(src=numbers[0, 0])
    b = nisa.scalar_load(src=numbers[0, 1])
    scalar = a + b
    scalar_1 = 3 - a
    scalar_2 = a * 100000000
    scalar_3 = a // b
    scalar_4 = a % b
    scalar_5 = a < b
    scalar_6 = a <= 47
    scalar_7 = a > b
    scalar_8 = a >= 48
    scalar_9 = a == 47
    scalar_10 = a != b
    scalar_11 = nisa.scalar_alu(data1=a, data2=b, op=nl.maximum)
    scalar_12 = nisa.scalar_alu(data1=a, data2=b, op=nl.minimum)
    scalars = nl.ndarray((1, 14), dtype=nl.int32)
    nisa.scalar_store(dst=scalars[:, 0], value=scalar)
    nisa.scalar_store(dst=scalars[:, 1], value=scalar_1)
    nisa.scalar_store(dst=scalars[:, 2], value=scalar_2)
    nisa.scalar_store(dst=scalars[:, 3], value=scalar_3)
    nisa.scalar_store(dst=scalars[:, 4], value=scalar_4)
    nisa.scalar_store(dst=scalars[:, 5], value=scalar_5)
    nisa.scalar_store(dst=scalars[:, 6], value=scalar_6)
    nisa.scalar_store(dst=scalars[:, 7], value=scalar_7)
    nisa.scalar_store(dst=scalars[:, 8], value=scalar_8)
    nisa.scalar_store(dst=scalars[:, 9], value=scalar_9)
    nisa.scalar_store(dst=scalars[:, 10], value=scalar_10)
    nisa.scalar_store(dst=scalars[:, 11], value=scalar_11)
    nisa.scalar_store(dst=scalars[:, 12], value=scalar_12)
    loaded = nisa.register_alloc()
    nisa.register_move(dst=loaded, src=0)
    nisa.register_load(dst=loaded, src=numbers[0, 2])
    offset = nisa.register_alloc()
    nisa.register_move(dst=offset, src=loaded)
    nisa.register_store(dst=scalars[:, 13], src=offset)
    results = nl.ndarray((8, 8, 8), dtype=nl.float32)
    nisa.iota(dst=results[:, 0, :], offset=offset, pattern=[[2, 8]], channel_multiplier=-1)
    nisa.iota(dst=results.reshape((8, 16, 4))[:, 2:4, :], pattern=[[10, 2], [1, 4]], channel_multiplier=0, offset=5)
    nisa.affine_select(dst=results[:, 2, :], on_true_tile=x, on_false_value=-1.0, offset=offset, cmp_op=nl.equal, pattern=[[2, 8]], channel_multiplier=-1)
    nisa.affine_select(dst=results[:, 3, :], on_true_tile=x, on_false_value=-1.0, offset=offset, cmp_op=nl.not_equal, pattern=[[2, 8]], channel_multiplier=-1)
    nisa.affine_select(dst=results[:, 4, :], on_true_tile=x, on_false_value=-1.0, offset=offset, cmp_op=nl.less, pattern=[[2, 8]], channel_multiplier=-1)
    nisa.affine_select(dst=results[:, 5, :], on_true_tile=x, on_false_value=-1.0, offset=offset, cmp_op=nl.less_equal, pattern=[[2, 8]], channel_multiplier=-1)
    nisa.affine_select(dst=results[:, 6, :], on_true_tile=x, on_false_value=-1.0, offset=offset, cmp_op=nl.greater, pattern=[[2, 8]], channel_multiplier=-1)
    nisa.affine_select(dst=results[:, 7, :], on_true_tile=x, on_false_value=-1.0, offset=offset, cmp_op=nl.greater_equal, pattern=[[2, 8]], channel_multiplier=-1)
    window = nl.ndarray((8, 8), dtype=nl.float32)
    nisa.memset(dst=window, value=0)
    nisa.tensor_copy(dst=window[:, 0:2], src=x.ap([[8, 8], [1, 2]], scalar_offset=b, indirect_dim=1))
    nisa.tensor_copy(dst=window.ap([[8, 8], [1, 3]], scalar_offset=b, indirect_dim=1), src=x[:, 0:3])
    nisa.dma_copy(dst=out, src=scalars)
    nisa.dma_copy(dst=out_1, src=results)
    nisa.dma_copy(dst=out_2, src=window)
    return out, out_1, out_2


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    numbers = np.zeros((1, 3), dtype=np.int32)
    values = np.zeros((8, 8), dtype=np.float32)
    nki.simulate(isa_scalars[1])(numbers, values)
