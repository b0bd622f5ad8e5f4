import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def selects(left: nt.tensor[[8, 16], np.float32], right: nt.tensor[[8, 16], np.float32], flags: nt.tensor[[8, 16], np.uint8]):
    p8 = nl.arange(8)[:, None]
    f16 = nl.arange(16)[None, :]
    x = nl.load(left)
    y = nl.load(right)
    flag = nl.load(flags)
    results = nl.zeros((8, 7, 16), dtype=np.float32)
    results[:, 0, :] = nl.where(flag, x, y)
    results[:, 1, :] = nl.where(flag, x, -1.0, mask=f16 < 10)
    results[:, 2, :] = nl.where(flag, 2.0, y)
    nisa.tensor_copy_predicated(dst=results[:, 3, :], src=x, predicate=flag)
    nisa.tensor_copy_predicated(dst=results[:, 4, :], src=5.0, predicate=flag, reverse_pred=True, mask=f16 < 10)
    results[:, 5, :] = nisa.affine_select(pred=p8 >= f16, on_true_tile=x, on_false_value=nl.fp32.min)
    results[:, 6, :] = nisa.affine_select(pred=2 * p8 == f16, on_true_tile=x, on_false_value=-1.0, mask=f16 < 10)
    out = nl.ndarray((8, 7, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=results)
    return out


if __name__ == "__main__":
    left = np.zeros((8, 16), dtype=np.float32)
    right = np.zeros((8, 16), dtype=np.float32)
    flags = np.zeros((8, 16), dtype=np.uint8)
    nki.simulate_kernel(nki.jit(selects, platform_target="trn1"), left, right, flags)
