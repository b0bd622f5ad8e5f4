import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def hadamard(x: nt.tensor[[5, 16], np.float32]):
    tile = nl.load(x)
    mixed = nl.ndarray((5, 8, 2, 1), dtype=np.float32)
    mixed[:, :, 0, :] = nisa.tensor_tensor(tile.reshape((5, 8, 2, 1))[:, :, 0, :], tile.reshape((5, 8, 2, 1))[:, :, 1, :], op=nl.add)
    mixed[:, :, 1, :] = nisa.tensor_tensor(tile.reshape((5, 8, 2, 1))[:, :, 0, :], tile.reshape((5, 8, 2, 1))[:, :, 1, :], op=nl.subtract)
    mixed_1 = nl.ndarray((5, 4, 2, 2), dtype=np.float32)
    mixed_1[:, :, 0, :] = nisa.tensor_tensor(mixed.reshape((5, 4, 2, 2))[:, :, 0, :], mixed.reshape((5, 4, 2, 2))[:, :, 1, :], op=nl.add)
    mixed_1[:, :, 1, :] = nisa.tensor_tensor(mixed.reshape((5, 4, 2, 2))[:, :, 0, :], mixed.reshape((5, 4, 2, 2))[:, :, 1, :], op=nl.subtract)
    mixed_2 = nl.ndarray((5, 2, 2, 4), dtype=np.float32)
    mixed_2[:, :, 0, :] = nisa.tensor_tensor(mixed_1.reshape((5, 2, 2, 4))[:, :, 0, :], mixed_1.reshape((5, 2, 2, 4))[:, :, 1, :], op=nl.add)
    mixed_2[:, :, 1, :] = nisa.tensor_tensor(mixed_1.reshape((5, 2, 2, 4))[:, :, 0, :], mixed_1.reshape((5, 2, 2, 4))[:, :, 1, :], op=nl.subtract)
    mixed_3 = nl.ndarray((5, 1, 2, 8), dtype=np.float32)
    mixed_3[:, 0, 0:1, :] = nisa.tensor_tensor(mixed_2.reshape((5, 1, 2, 8))[:, 0, 0:1, :], mixed_2.reshape((5, 1, 2, 8))[:, 0, 1:2, :], op=nl.add)
    mixed_3[:, 0, 1:2, :] = nisa.tensor_tensor(mixed_2.reshape((5, 1, 2, 8))[:, 0, 0:1, :], mixed_2.reshape((5, 1, 2, 8))[:, 0, 1:2, :], op=nl.subtract)
    out = nl.ndarray((5, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=mixed_3.reshape((5, 16)))
    return out


if __name__ == "__main__":
    x = np.zeros((5, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(hadamard, platform_target="trn1"), x)
