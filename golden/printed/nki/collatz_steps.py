import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def collatz_steps(start: "int32[1, 12]"):
    out = nl.ndarray((1, 12), dtype=nl.float32, buffer=nl.shared_hbm)
    numbers = nl.ndarray((1, 12), dtype=nl.int32)
    nisa.dma_copy(dst=numbers, src=start)
    steps = nl.ndarray((1, 12), dtype=nl.float32)
    nisa.memset(dst=steps, value=0)
    numbers_max = nl.ndarray((1, 1), dtype=nl.int32)
    nisa.tensor_reduce(dst=numbers_max, op=nl.maximum, data=numbers, axis=(1,))
    greater_result = nl.ndarray((1, 1), dtype=nl.int32)
    nisa.tensor_scalar(dst=greater_result, data=numbers_max, op0=nl.greater, operand0=1)
    register = nisa.register_alloc()
    nisa.register_load(dst=register, src=greater_result)

    def loop_body(flag):
        is_live = nl.ndarray((1, 12), dtype=nl.uint8)
        nisa.tensor_scalar(dst=is_live, data=numbers, op0=nl.greater, operand0=1)
        following = nl.ndarray((1, 12), dtype=nl.int32)
        nisa.tensor_scalar(dst=following, data=numbers, op0=nl.right_shift, operand0=1)
        multiply_result = nl.ndarray((1, 12), dtype=nl.int32)
        nisa.tensor_scalar(dst=multiply_result, data=numbers, op0=nl.multiply, operand0=3)
        add_result = nl.ndarray((1, 12), dtype=nl.int32)
        nisa.tensor_scalar(dst=add_result, data=multiply_result, op0=nl.add, operand0=1)
        bitwise_and_result = nl.ndarray((1, 12), dtype=nl.int32)
        nisa.tensor_scalar(dst=bitwise_and_result, data=numbers, op0=nl.bitwise_and, operand0=1)
        bitwise_and_result_copy = nl.ndarray((1, 12), dtype=nl.uint8)
        nisa.tensor_copy(dst=bitwise_and_result_copy, src=bitwise_and_result)
        nisa.tensor_copy_predicated(dst=following, src=add_result, predicate=bitwise_and_result_copy)
        nisa.tensor_copy_predicated(dst=numbers, src=following, predicate=is_live)
        nisa.tensor_tensor(dst=steps, data1=steps, data2=is_live, op=nl.add)
        numbers_max_1 = nl.ndarray((1, 1), dtype=nl.int32)
        nisa.tensor_reduce(dst=numbers_max_1, op=nl.maximum, data=numbers, axis=(1,))
        greater_result_1 = nl.ndarray((1, 1), dtype=nl.int32)
        nisa.tensor_scalar(dst=greater_result_1, data=numbers_max_1, op0=nl.greater, operand0=1)
        nisa.register_load(dst=flag, src=greater_result_1)
        return flag

    nl.while_loop(register, loop_body)
    nisa.dma_copy(dst=out, src=steps)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    start = np.zeros((1, 12), dtype=np.int32)
    nki.simulate(collatz_steps[1])(start)
