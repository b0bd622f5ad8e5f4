import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def huber_loss(predicted: nt.tensor[[8, 16], np.float32], wanted: nt.tensor[[8, 16], np.float32]):
    predicted_tile = nl.load(predicted)
    wanted_tile = nl.load(wanted)
    subtract_result = nisa.tensor_tensor(predicted_tile, wanted_tile, op=nl.subtract)
    error = nisa.activation(op=nl.abs, data=subtract_result)
    near = nisa.tensor_scalar(data=error, op0=nl.minimum, operand0=0.7)
    multiply_result = nisa.tensor_scalar(data=near, op0=nl.multiply, operand0=0.5, reverse0=True)
    subtract_result_1 = nisa.tensor_tensor(error, multiply_result, op=nl.subtract)
    loss = nisa.tensor_tensor(near, subtract_result_1, op=nl.multiply)
    out = nl.ndarray((8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=loss)
    return out


if __name__ == "__main__":
    predicted = np.zeros((8, 16), dtype=np.float32)
    wanted = np.zeros((8, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(huber_loss, platform_target="trn1"), predicted, wanted)
