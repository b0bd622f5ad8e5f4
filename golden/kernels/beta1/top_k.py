"""The 16 largest of each row's first 40 values, eight at a time, and where they are."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def top_k(scores):
    x = nl.load(scores)
    valid = nl.arange(48)[None, :] < 40
    best = nl.ndarray((8, 16), np.float32)
    places = nl.ndarray((8, 16), np.uint32)
    best[:, :8] = nisa.max8(src=x, mask=valid)
    places[:, :8] = nisa.nc_find_index8(data=x, vals=best[:, :8], mask=valid)
    x[...] = nisa.nc_match_replace8(data=x, vals=best[:, :8], imm=-np.inf, mask=valid)
    best[:, 8:] = nisa.max8(src=x[:, :40])
    nisa.nc_match_replace8(data=x[:, :40], vals=best[:, 8:], imm=-np.inf, dst_idx=places[:, 8:])
    best_out = nl.ndarray(best.shape, best.dtype, buffer=nl.shared_hbm)
    nl.store(best_out, best)
    places_out = nl.ndarray(places.shape, places.dtype, buffer=nl.shared_hbm)
    nl.store(places_out, places)
    return best_out, places_out


def reference(scores):
    places = np.argsort(-scores[:, :40], axis=1)[:, :16]
    return np.take_along_axis(scores, places, axis=1), places


if __name__ == "__main__":
    top_k(np.random.default_rng(0).standard_normal((8, 48), np.float32))
