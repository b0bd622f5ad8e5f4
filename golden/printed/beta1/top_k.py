import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def top_k(scores: nt.tensor[[8, 48], np.float32]):
    f48 = nl.arange(48)[None, :]
    x = nl.load(scores)
    best = nl.ndarray((8, 16), dtype=np.float32)
    places = nl.ndarray((8, 16), dtype=np.uint32)
    best[:, 0:8] = nisa.max8(src=x, mask=f48 < 40)
    places[:, 0:8] = nisa.nc_find_index8(data=x, vals=best[:, 0:8], mask=f48 < 40)
    x[...] = nisa.nc_match_replace8(data=x, vals=best[:, 0:8], imm=-float("inf"), mask=f48 < 40)
    best[:, 8:16] = nisa.max8(src=x[:, 0:40])
    match_replace8_result = nisa.nc_match_replace8(dst_idx=places[:, 8:16], data=x[:, 0:40], vals=best[:, 8:16], imm=-float("inf"))
    best_out = nl.ndarray((8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(best_out, value=best)
    places_out = nl.ndarray((8, 16), dtype=np.uint32, buffer=nl.shared_hbm)
    nl.store(places_out, value=places)
    return best_out, places_out


if __name__ == "__main__":
    scores = np.zeros((8, 48), dtype=np.float32)
    nki.simulate_kernel(nki.jit(top_k, platform_target="trn1"), scores)
