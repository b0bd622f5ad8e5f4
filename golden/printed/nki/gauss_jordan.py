import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def gauss_jordan(systems: "float32[5, 4, 6]"):
    out = nl.ndarray((5, 4, 2), dtype=nl.float32, buffer=nl.shared_hbm)
    rows = nl.ndarray((5, 4, 6), dtype=nl.float32)
    nisa.dma_copy(dst=rows, src=systems)
    reciprocal_result = nl.ndarray((5, 1), dtype=nl.float32)
    nisa.reciprocal(dst=reciprocal_result, data=rows[:, 0, 0])
    nisa.tensor_scalar(dst=rows[:, 0, :], data=rows[:, 0, :], op0=nl.multiply, operand0=reciprocal_result)
    for i in range(3):
        factor = nl.ndarray((5, 1), dtype=nl.float32)
        nisa.tensor_scalar(dst=factor, data=rows[:, i + 1, 0], op0=nl.multiply, operand0=-1)
        nisa.scalar_tensor_tensor(dst=rows[:, i + 1, :], data=rows[:, 0, :], op0=nl.multiply, operand0=factor, op1=nl.add, operand1=rows[:, i + 1, :])
    for k in range(2):
        reciprocal_result_1 = nl.ndarray((5, 1), dtype=nl.float32)
        nisa.reciprocal(dst=reciprocal_result_1, data=rows[:, (7 * k + 1) // 6 + 1, (7 * k + 1) % 6])
        nisa.tensor_scalar(dst=rows[:, k + 1, :], data=rows[:, k + 1, :], op0=nl.multiply, operand0=reciprocal_result_1)
        factor = nl.ndarray((5, 1), dtype=nl.float32)
        nisa.tensor_scalar(dst=factor, data=rows[:, 0, k + 1], op0=nl.multiply, operand0=-1)
        nisa.scalar_tensor_tensor(dst=rows[:, 0, :], data=rows[:, k + 1, :], op0=nl.multiply, operand0=factor, op1=nl.add, operand1=rows[:, 0, :])
        factor_1 = nl.ndarray((5, 1), dtype=nl.float32)
        nisa.tensor_scalar(dst=factor_1, data=rows[:, (1 - 5 * k) // 6 + 2, (1 - 5 * k) % 6], op0=nl.multiply, operand0=-1)
        nisa.scalar_tensor_tensor(dst=rows[:, 2 - k, :], data=rows[:, k + 1, :], op0=nl.multiply, operand0=factor_1, op1=nl.add, operand1=rows[:, 2 - k, :])
        factor_2 = nl.ndarray((5, 1), dtype=nl.float32)
        nisa.tensor_scalar(dst=factor_2, data=rows[:, 3, k + 1], op0=nl.multiply, operand0=-1)
        nisa.scalar_tensor_tensor(dst=rows[:, 3, :], data=rows[:, k + 1, :], op0=nl.multiply, operand0=factor_2, op1=nl.add, operand1=rows[:, 3, :])
    reciprocal_result_2 = nl.ndarray((5, 1), dtype=nl.float32)
    nisa.reciprocal(dst=reciprocal_result_2, data=rows[:, 3, 3])
    nisa.tensor_scalar(dst=rows[:, 3, :], data=rows[:, 3, :], op0=nl.multiply, operand0=reciprocal_result_2)
    for i in range(3):
        factor = nl.ndarray((5, 1), dtype=nl.float32)
        nisa.tensor_scalar(dst=factor, data=rows[:, i, 3], op0=nl.multiply, operand0=-1)
        nisa.scalar_tensor_tensor(dst=rows[:, i, :], data=rows[:, 3, :], op0=nl.multiply, operand0=factor, op1=nl.add, operand1=rows[:, i, :])
    solution = nl.ndarray((5, 4, 2), dtype=nl.float32)
    nisa.tensor_copy(dst=solution, src=rows[:, :, 4:6])
    nisa.dma_copy(dst=out, src=solution)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    systems = np.zeros((5, 4, 6), dtype=np.float32)
    nki.simulate(gauss_jordan[1])(systems)
