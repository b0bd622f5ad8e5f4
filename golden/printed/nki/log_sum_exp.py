import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def log_sum_exp(x: "float32[8, 48]"):
    out = nl.ndarray((8, 1), dtype=nl.float32, buffer=nl.shared_hbm)
    tile = nl.ndarray((8, 48), dtype=nl.float32)
    nisa.dma_copy(dst=tile, src=x)
    shift = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_reduce(dst=shift, op=nl.maximum, data=tile, axis=(1,), negate=True, keepdims=True)
    powers = nl.ndarray((8, 12), dtype=nl.float32)
    nisa.activation(dst=powers, op=nl.exp, data=tile[:, 0:12], bias=shift, reduce_op=nl.add, reduce_cmd=nisa.reduce_cmd.reset_reduce)
    for chunk in range(2):
        nisa.activation(dst=powers, op=nl.exp, data=tile[:, nl.ds(12 * chunk + 12, 12)], bias=shift, reduce_op=nl.add, reduce_cmd=nisa.reduce_cmd.reduce)
    total = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.activation(dst=powers, op=nl.exp, data=tile[:, 36:48], bias=shift, reduce_op=nl.add, reduce_res=total, reduce_cmd=nisa.reduce_cmd.reduce)
    log_result = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.activation(dst=log_result, op=nl.log, data=total)
    answer = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.tensor_tensor(dst=answer, data1=log_result, data2=shift, op=nl.subtract)
    nisa.dma_copy(dst=out, src=answer)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((8, 48), dtype=np.float32)
    nki.simulate(log_sum_exp[1])(x)
