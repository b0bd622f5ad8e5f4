"""The assignment step of k-means: a product, then the place of each row's maximum."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def nearest_centroid(points, centroids):
    centres = nl.load(centroids)
    halves = 0.5 * nisa.tensor_partition_reduce(nl.add, nl.square(centres))
    scores = nisa.nc_matmul(nl.load(points), centres) - halves.broadcast_to((points.shape[1], centroids.shape[1]))
    places = nisa.nc_find_index8(data=scores, vals=nisa.max8(src=scores))
    nearest = nl.copy(places[:, 0:1])
    out = nl.ndarray(nearest.shape, nearest.dtype, buffer=nl.shared_hbm)
    nl.store(out, nearest)
    return out


def reference(points, centroids):
    return np.linalg.norm(points[:, :, None] - centroids[:, None], axis=0).argmin(axis=1, keepdims=True)


if __name__ == "__main__":
    random = np.random.default_rng(0)
    nearest_centroid(random.standard_normal((4, 24), np.float32), random.standard_normal((4, 10), np.float32))
