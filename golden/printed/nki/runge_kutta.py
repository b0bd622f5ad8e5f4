import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def runge_kutta(state: "float32[8, 2]"):
    out = nl.ndarray((8, 2), dtype=nl.float32, buffer=nl.shared_hbm)
    point = nl.ndarray((8, 2), dtype=nl.float32)
    nisa.dma_copy(dst=point, src=state)
    for i in range(4):
        change = nl.ndarray((8, 2), dtype=nl.float32)
        nisa.memset(dst=change, value=0)
        rate = []
        for slot in range(3):
            rate.append(nl.ndarray((8, 2), dtype=nl.float32))
        nisa.tensor_copy(dst=rate[0][:, 0], src=point[:, 1])
        nisa.activation(dst=rate[0][:, 1], op=nl.sin, data=point[:, 0], scale=-1.0)
        nisa.scalar_tensor_tensor(dst=change, data=rate[0], op0=nl.multiply, operand0=0.016666666666666666, op1=nl.add, operand1=change)
        for reach in range(2):
            multiply_result = nl.ndarray((8, 2), dtype=nl.float32)
            nisa.tensor_scalar(dst=multiply_result, data=rate[reach], op0=nl.multiply, operand0=0.05)
            probe = nl.ndarray((8, 2), dtype=nl.float32)
            nisa.tensor_tensor(dst=probe, data1=point, data2=multiply_result, op=nl.add)
            nisa.tensor_copy(dst=rate[reach + 1][:, 0], src=probe[:, 1])
            nisa.activation(dst=rate[reach + 1][:, 1], op=nl.sin, data=probe[:, 0], scale=-1.0)
            nisa.scalar_tensor_tensor(dst=change, data=rate[reach + 1], op0=nl.multiply, operand0=0.03333333333333333, op1=nl.add, operand1=change)
        multiply_result = nl.ndarray((8, 2), dtype=nl.float32)
        nisa.tensor_scalar(dst=multiply_result, data=rate[2], op0=nl.multiply, operand0=0.1)
        probe = nl.ndarray((8, 2), dtype=nl.float32)
        nisa.tensor_tensor(dst=probe, data1=point, data2=multiply_result, op=nl.add)
        rate_1 = nl.ndarray((8, 2), dtype=nl.float32)
        nisa.tensor_copy(dst=rate_1[:, 0], src=probe[:, 1])
        nisa.activation(dst=rate_1[:, 1], op=nl.sin, data=probe[:, 0], scale=-1.0)
        nisa.scalar_tensor_tensor(dst=change, data=rate_1, op0=nl.multiply, operand0=0.016666666666666666, op1=nl.add, operand1=change)
        multiply_result_1 = nl.ndarray((8, 2), dtype=nl.float32)
        nisa.tensor_scalar(dst=multiply_result_1, data=rate_1, op0=nl.multiply, operand0=0.0)
        probe_1 = nl.ndarray((8, 2), dtype=nl.float32)
        nisa.tensor_tensor(dst=probe_1, data1=point, data2=multiply_result_1, op=nl.add)
        nisa.tensor_tensor(dst=point, data1=point, data2=change, op=nl.add)
    nisa.dma_copy(dst=out, src=point)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    state = np.zeros((8, 2), dtype=np.float32)
    nki.simulate(runge_kutta[1])(state)
