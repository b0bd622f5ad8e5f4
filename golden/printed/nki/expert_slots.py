import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def expert_slots(choices: "int32[16, 1]"):
    out = nl.ndarray((16, 1), dtype=nl.int32, buffer=nl.shared_hbm)
    earlier = nl.ndarray((16, 16), dtype=nl.float32)
    nisa.memset(dst=earlier, value=1)
    experts = nl.ndarray((16, 4), dtype=nl.float32)
    nisa.iota(dst=experts, pattern=[[1, 4]], channel_multiplier=0)
    choices_tile = nl.ndarray((16, 1), dtype=nl.float32)
    nisa.dma_copy(dst=choices_tile, src=choices)
    one_hot = nl.ndarray((16, 4), dtype=nl.float32)
    nisa.tensor_scalar(dst=one_hot, data=experts, op0=nl.equal, operand0=choices_tile)
    nisa.affine_select(dst=earlier, on_true_tile=earlier, on_false_value=0.0, pattern=[[1, 16]], channel_multiplier=-1, offset=-1, cmp_op=nl.greater_equal)
    product = nl.ndarray((16, 4), dtype=nl.float32, buffer=nl.psum)
    nisa.nc_matmul(dst=product, stationary=earlier, moving=one_hot)
    multiply_result = nl.ndarray((16, 4), dtype=nl.float32)
    nisa.tensor_tensor(dst=multiply_result, data1=product, data2=one_hot, op=nl.multiply)
    slot = nl.ndarray((16, 1), dtype=nl.int32)
    nisa.tensor_reduce(dst=slot, op=nl.add, data=multiply_result, axis=(1,), keepdims=True)
    nisa.dma_copy(dst=out, src=slot)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    choices = np.zeros((16, 1), dtype=np.int32)
    nki.simulate(expert_slots[1])(choices)
