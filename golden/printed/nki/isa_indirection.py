import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def isa_indirection(values: "float32[32, 32]", columns: "uint16[32, 2]"):
    handles = {}
    out = nl.ndarray((32, 4, 20), dtype=nl.float32, buffer=nl.shared_hbm)
    x = nl.ndarray((32, 32), dtype=nl.float32)
    nisa.dma_copy(dst=x, src=values)
    index = nl.ndarray((32, 2), dtype=nl.uint16)
    nisa.dma_copy(dst=index, src=columns)
    picked = nl.ndarray((32, 4, 20), dtype=nl.float32)
    handles["op0"] = nisa.memset(dst=picked, value=0.0, name="clear")
    for step in range(4):
        handles[f"op{step + 1}"] = nisa.tensor_scalar(dst=picked[:, step, :], data=x[:, nl.ds(8 * step, 8)].indirect(index, num_elem=20), op0=nl.multiply, operand0=2.0)
        handles[f"op{step + 1}"].depends_on(handles[f"op{step}"])
    nisa.dma_copy(dst=out, src=picked, name="store")
    return out


isa_indirection = isa_indirection.with_schedule([("store", "clear")])


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    values = np.zeros((32, 32), dtype=np.float32)
    columns = np.zeros((32, 2), dtype=np.uint16)
    nki.simulate(isa_indirection[1])(values, columns)
