import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def alibi(scores: nt.tensor[[3, 8, 8], np.float32]):
    p8 = nl.arange(8)[:, None]
    f8 = nl.arange(8)[None, :]
    iota_result = nisa.iota(p8 - f8, dtype=np.float32)
    distance = nisa.activation(op=nl.abs, data=iota_result)
    out = nl.ndarray((3, 8, 8), dtype=np.float32, buffer=nl.shared_hbm)
    scores_tile = nl.load(scores[0, :, :])
    multiply_result = nisa.tensor_scalar(data=distance, op0=nl.multiply, operand0=0.5)
    subtract_result = nisa.tensor_tensor(scores_tile, multiply_result, op=nl.subtract)
    nl.store(out[0, :, :], value=subtract_result)
    scores_tile_1 = nl.load(scores[1, :, :])
    multiply_result_1 = nisa.tensor_scalar(data=distance, op0=nl.multiply, operand0=0.25)
    subtract_result_1 = nisa.tensor_tensor(scores_tile_1, multiply_result_1, op=nl.subtract)
    nl.store(out[1, :, :], value=subtract_result_1)
    scores_tile_2 = nl.load(scores[2, :, :])
    multiply_result_2 = nisa.tensor_scalar(data=distance, op0=nl.multiply, operand0=0.125)
    subtract_result_2 = nisa.tensor_tensor(scores_tile_2, multiply_result_2, op=nl.subtract)
    nl.store(out[2, :, :], value=subtract_result_2)
    return out


if __name__ == "__main__":
    scores = np.zeros((3, 8, 8), dtype=np.float32)
    nki.simulate_kernel(nki.jit(alibi, platform_target="trn1"), scores)
