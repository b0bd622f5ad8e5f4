import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def isa_vector_accumulators(values: "float32[8, 4]", column: "float32[8, 1]"):
    out = nl.ndarray((8, 9, 4), dtype=nl.float32, buffer=nl.shared_hbm)
    out_1 = nl.ndarray((8, 7), dtype=nl.float32, buffer=nl.shared_hbm)
    x = nl.ndarray((8, 4), dtype=nl.float32)
    nisa.dma_copy(dst=x, src=values)
    c = nl.ndarray((8, 1), dtype=nl.float32)
    nisa.dma_copy(dst=c, src=column)
    y = nl.ndarray((8, 9, 4), dtype=nl.float32)
    nisa.exponential(dst=y[:, 0, :], src=x)
    nisa.exponential(dst=y[:, 1, :], src=x, max_value=c, reduce_cmd=nisa.reduce_cmd.reset_reduce)
    sums = nl.ndarray((8, 7), dtype=nl.float32)
    nisa.scalar_tensor_tensor(dst=y[:, 2, :], data=x, op0=nl.multiply, operand0=c, op1=nl.add, operand1=x, reduce_cmd=nisa.reduce_cmd.reduce, reduce_res=sums[:, 0], reduce_op=nl.add)
    nisa.tensor_scalar_reduce(dst=y[:, 3, :], data=x, op0=nl.add, operand0=1.0, reduce_op=nl.add, reduce_res=sums[:, 1], reduce_cmd=nisa.reduce_cmd.reduce, reduce_res_negate=True)
    nisa.exponential(dst=y[:, 4, :], src=x, max_value=2.0, reduce_res=sums[:, 2], reduce_cmd=nisa.reduce_cmd.reduce)
    nisa.exponential(dst=y[:, 5, :], src=x, reduce_res=sums[:, 3], reduce_cmd=nisa.reduce_cmd.load_reduce, reduce_init=c)
    nisa.tensor_scalar_reduce(dst=y[:, 6, :], data=x, op0=nl.add, operand0=0.0, reduce_op=nl.maximum, reduce_res=sums[:, 4], reduce_cmd=nisa.reduce_cmd.load_reduce, reduce_init=c)
    nisa.tensor_scalar_reduce(dst=y[:, 7, :], data=x, op0=nl.add, operand0=0.0, reduce_op=nl.multiply, reduce_res=sums[:, 5], reduce_cmd=nisa.reduce_cmd.load_reduce, reduce_init=3.0)
    nisa.scalar_tensor_tensor(dst=y[:, 8, :], data=x, op0=nl.add, operand0=1.0, op1=nl.multiply, operand1=x, reduce_cmd=nisa.reduce_cmd.reset_reduce, reduce_res=sums[:, 6], reduce_op=nl.add)
    nisa.dma_copy(dst=out, src=y)
    nisa.dma_copy(dst=out_1, src=sums)
    return out, out_1


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    values = np.zeros((8, 4), dtype=np.float32)
    column = np.zeros((8, 1), dtype=np.float32)
    nki.simulate(isa_vector_accumulators[1])(values, column)
