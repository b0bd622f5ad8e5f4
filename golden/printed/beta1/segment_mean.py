import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def segment_mean(x: nt.tensor[[24, 5], np.float32], segments: nt.tensor[[24, 1], np.int32]):
    p24 = nl.arange(24)[:, None]
    f4 = nl.arange(4)[None, :]
    groups = nisa.iota(f4 + 0 * p24, dtype=np.float32)
    segments_tile = nl.load(segments, dtype=np.float32)
    members = nisa.tensor_scalar(data=groups, op0=np.equal, operand0=segments_tile)
    extended = nl.ones((24, 6), dtype=np.float32)
    extended[:, 1:6] = nl.load(x)
    matmul_result = nisa.nc_matmul(members, extended)
    sums = nl.copy(matmul_result)
    means = nl.divide(sums[:, 1:6], sums[:, 0], dtype=np.float32)
    out = nl.ndarray((4, 5), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=means)
    return out


if __name__ == "__main__":
    x = np.zeros((24, 5), dtype=np.float32)
    segments = np.zeros((24, 1), dtype=np.int32)
    nki.simulate_kernel(nki.jit(segment_mean, platform_target="trn1"), x, segments)
