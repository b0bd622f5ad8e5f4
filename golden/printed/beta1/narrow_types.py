import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def narrow_types(values: nt.tensor[[8, 16], np.float32]):
    x = nl.load(values)
    results = nl.ndarray((8, 13, 16), dtype=np.float32)
    copy_result = nl.copy(x, dtype=nl.bfloat16)
    results[:, 0, :] = nl.copy(copy_result)
    copy_result_1 = nl.copy(x, dtype=np.float16)
    results[:, 1, :] = nl.copy(copy_result_1)
    copy_result_2 = nl.copy(x, dtype=nl.float8_e4m3)
    results[:, 2, :] = nl.copy(copy_result_2)
    copy_result_3 = nl.copy(x, dtype=nl.float8_e4m3fn)
    results[:, 3, :] = nl.copy(copy_result_3)
    copy_result_4 = nl.copy(x, dtype=nl.float8_e5m2)
    results[:, 4, :] = nl.copy(copy_result_4)
    copy_result_5 = nl.copy(x, dtype=nl.tfloat32)
    results[:, 5, :] = nl.copy(copy_result_5)
    copy_result_6 = nl.copy(x, dtype=np.int8)
    results[:, 6, :] = nl.copy(copy_result_6)
    copy_result_7 = nl.copy(x, dtype=np.uint8)
    results[:, 7, :] = nl.copy(copy_result_7)
    copy_result_8 = nl.copy(x, dtype=np.int16)
    results[:, 8, :] = nl.copy(copy_result_8)
    copy_result_9 = nl.copy(x, dtype=np.uint16)
    results[:, 9, :] = nl.copy(copy_result_9)
    copy_result_10 = nl.copy(x, dtype=np.int32)
    results[:, 10, :] = nl.copy(copy_result_10)
    copy_result_11 = nl.copy(x, dtype=np.uint32)
    results[:, 11, :] = nl.copy(copy_result_11)
    copy_result_12 = nl.copy(x, dtype=np.bool_)
    results[:, 12, :] = nl.copy(copy_result_12)
    out = nl.ndarray((8, 13, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=results)
    return out


if __name__ == "__main__":
    values = np.zeros((8, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(narrow_types, platform_target="trn1"), values)
