import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def nearest_centroid(points: nt.tensor[[4, 24], np.float32], centroids: nt.tensor[[4, 10], np.float32]):
    centres = nl.load(centroids)
    square_result = nisa.activation(op=nl.square, data=centres)
    add_result = nisa.tensor_partition_reduce(nl.add, data=square_result)
    halves = nisa.tensor_scalar(data=add_result, op0=nl.multiply, operand0=0.5, reverse0=True)
    points_tile = nl.load(points)
    matmul_result = nisa.nc_matmul(points_tile, centres)
    scores = nisa.tensor_tensor(matmul_result, halves.broadcast_to((24, 10)), op=nl.subtract)
    max8_result = nisa.max8(src=scores)
    places = nisa.nc_find_index8(data=scores, vals=max8_result)
    nearest = nl.copy(places[:, 0])
    out = nl.ndarray((24, 1), dtype=np.uint32, buffer=nl.shared_hbm)
    nl.store(out, value=nearest)
    return out


if __name__ == "__main__":
    points = np.zeros((4, 24), dtype=np.float32)
    centroids = np.zeros((4, 10), dtype=np.float32)
    nki.simulate_kernel(nki.jit(nearest_centroid, platform_target="trn1"), points, centroids)
