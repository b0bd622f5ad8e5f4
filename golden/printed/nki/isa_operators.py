import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def isa_operators(values: "float32[8, 4]", others: "float32[8, 4]"):
    out = nl.ndarray((8, 6, 7, 4), dtype=nl.float32, buffer=nl.shared_hbm)
    x = nl.ndarray((8, 4), dtype=nl.float32)
    nisa.dma_copy(dst=x, src=values)
    y = nl.ndarray((8, 4), dtype=nl.float32)
    nisa.dma_copy(dst=y, src=others)
    results = nl.ndarray((8, 6, 7, 4), dtype=nl.float32)
    nisa.memset(dst=results, value=0.0)
    nisa.tensor_scalar(dst=results[:, 0, 0, :], data=x, op0=nl.abs_max, operand0=1.5)
    nisa.tensor_scalar(dst=results[:, 0, 1, :], data=x, op0=nl.add, operand0=1.0, op1=nl.abs_max, operand1=1.5)
    nisa.tensor_scalar_reduce(dst=results[:, 0, 2, :], data=x, op0=nl.abs_max, operand0=1.5, reduce_op=nl.add)
    nisa.tensor_scalar_cumulative(dst=results[:, 0, 3, :], src=x, op0=nl.abs_max, op1=nl.add, imm0=1.5)
    nisa.tensor_tensor(dst=results[:, 0, 4, :], data1=x, data2=y, op=nl.abs_max)
    nisa.tensor_tensor_scan(dst=results[:, 0, 5, :], data0=x, data1=y, initial=0.25, op0=nl.abs_max, op1=nl.add)
    nisa.tensor_tensor_scan(dst=results[:, 0, 6, :], data0=x, data1=y, initial=0.25, op0=nl.add, op1=nl.abs_max)
    nisa.tensor_scalar(dst=results[:, 1, 0, :], data=x, op0=nl.abs_min, operand0=1.5)
    nisa.tensor_scalar(dst=results[:, 1, 1, :], data=x, op0=nl.add, operand0=1.0, op1=nl.abs_min, operand1=1.5)
    nisa.tensor_scalar_reduce(dst=results[:, 1, 2, :], data=x, op0=nl.abs_min, operand0=1.5, reduce_op=nl.add)
    nisa.tensor_scalar_cumulative(dst=results[:, 1, 3, :], src=x, op0=nl.abs_min, op1=nl.add, imm0=1.5)
    nisa.tensor_tensor(dst=results[:, 1, 4, :], data1=x, data2=y, op=nl.abs_min)
    nisa.tensor_tensor_scan(dst=results[:, 1, 5, :], data0=x, data1=y, initial=0.25, op0=nl.abs_min, op1=nl.add)
    nisa.tensor_tensor_scan(dst=results[:, 1, 6, :], data0=x, data1=y, initial=0.25, op0=nl.add, op1=nl.abs_min)
    nisa.tensor_scalar(dst=results[:, 2, 0, :], data=x, op0=nl.average, operand0=1.5)
    nisa.tensor_scalar(dst=results[:, 2, 1, :], data=x, op0=nl.add, operand0=1.0, op1=nl.average, operand1=1.5)
    nisa.tensor_scalar_reduce(dst=results[:, 2, 2, :], data=x, op0=nl.average, operand0=1.5, reduce_op=nl.add)
    nisa.tensor_scalar_cumulative(dst=results[:, 2, 3, :], src=x, op0=nl.average, op1=nl.add, imm0=1.5)
    nisa.tensor_tensor(dst=results[:, 2, 4, :], data1=x, data2=y, op=nl.average)
    nisa.tensor_tensor_scan(dst=results[:, 2, 5, :], data0=x, data1=y, initial=0.25, op0=nl.average, op1=nl.add)
    nisa.tensor_tensor_scan(dst=results[:, 2, 6, :], data0=x, data1=y, initial=0.25, op0=nl.add, op1=nl.average)
    nisa.tensor_scalar(dst=results[:, 3, 0, :], data=x, op0=nl.square, operand0=0.0)
    nisa.tensor_scalar(dst=results[:, 3, 1, :], data=x, op0=nl.add, operand0=1.0, op1=nl.square, operand1=0.0)
    nisa.tensor_scalar_reduce(dst=results[:, 3, 2, :], data=x, op0=nl.square, operand0=0.0, reduce_op=nl.add)
    nisa.tensor_scalar_cumulative(dst=results[:, 3, 3, :], src=x, op0=nl.square, op1=nl.add, imm0=1.5)
    nisa.tensor_scalar(dst=results[:, 4, 0, :], data=x, op0=nl.relu, operand0=0.0)
    nisa.tensor_scalar(dst=results[:, 4, 1, :], data=x, op0=nl.add, operand0=1.0, op1=nl.relu, operand1=0.0)
    nisa.tensor_scalar_reduce(dst=results[:, 4, 2, :], data=x, op0=nl.relu, operand0=0.0, reduce_op=nl.add)
    nisa.tensor_scalar_cumulative(dst=results[:, 4, 3, :], src=x, op0=nl.relu, op1=nl.add, imm0=1.5)
    nisa.tensor_scalar(dst=results[:, 5, 0, :], data=x, op0=nl.bypass, operand0=0.0)
    nisa.tensor_scalar(dst=results[:, 5, 1, :], data=x, op0=nl.add, operand0=1.0, op1=nl.bypass, operand1=0.0)
    nisa.tensor_scalar_reduce(dst=results[:, 5, 2, :], data=x, op0=nl.bypass, operand0=0.0, reduce_op=nl.add)
    nisa.tensor_scalar_cumulative(dst=results[:, 5, 3, :], src=x, op0=nl.bypass, op1=nl.add, imm0=1.5)
    nisa.dma_copy(dst=out, src=results)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    values = np.zeros((8, 4), dtype=np.float32)
    others = np.zeros((8, 4), dtype=np.float32)
    nki.simulate(isa_operators[1])(values, others)
