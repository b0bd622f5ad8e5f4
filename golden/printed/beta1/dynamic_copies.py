import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def dynamic_copies(values: nt.tensor[[8, 16], np.float32], offsets: nt.tensor[[1, 4], np.int32]):
    p8 = nl.arange(8)[:, None]
    f4 = nl.arange(4)[None, :]
    x = nl.load(values)
    offset = nl.load(offsets)
    gathered = nl.zeros((8, 16), dtype=np.float32)
    scattered = nl.zeros((8, 16), dtype=np.float32)
    gathered[:, 0:4] = nisa.tensor_copy_dynamic_src(src=x[p8, offset[:, 0] + f4], mask=p8 < 5)
    nisa.tensor_copy_dynamic_dst(dst=scattered[p8, offset[:, 0] + f4], src=x[:, 0:4], mask=p8 < 5)
    gathered[:, 4:8] = nisa.tensor_copy_dynamic_src(src=x[p8, offset[:, 1] + f4], engine=nisa.engine.vector)
    nisa.tensor_copy_dynamic_dst(dst=scattered[p8, offset[:, 1] + f4], src=x[:, 4:8], engine=nisa.engine.vector)
    gathered[:, 8:12] = nisa.tensor_copy_dynamic_src(src=x[p8, offset[:, 2] + f4], engine=nisa.engine.scalar)
    nisa.tensor_copy_dynamic_dst(dst=scattered[p8, offset[:, 2] + f4], src=x[:, 8:12], engine=nisa.engine.scalar)
    gathered[:, 12:16] = nisa.tensor_copy_dynamic_src(src=x[p8, offset[:, 3] + f4], engine=nisa.engine.gpsimd)
    nisa.tensor_copy_dynamic_dst(dst=scattered[p8, offset[:, 3] + f4], src=x[:, 12:16], engine=nisa.engine.gpsimd)
    gathered_out = nl.ndarray((8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(gathered_out, value=gathered)
    scattered_out = nl.ndarray((8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(scattered_out, value=scattered)
    return gathered_out, scattered_out


if __name__ == "__main__":
    values = np.zeros((8, 16), dtype=np.float32)
    offsets = np.zeros((1, 4), dtype=np.int32)
    nki.simulate_kernel(nki.jit(dynamic_copies, platform_target="trn1"), values, offsets)
