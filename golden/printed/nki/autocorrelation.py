import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def autocorrelation(x: "float32[4, 16]"):
    out = nl.ndarray((4, 6), dtype=nl.float32, buffer=nl.shared_hbm)
    tile = nl.ndarray((4, 16), dtype=nl.float32)
    nisa.dma_copy(dst=tile, src=x)
    products = nl.ndarray((4, 16), dtype=nl.float32)
    nisa.tensor_tensor(dst=products, data1=tile, data2=tile, op=nl.multiply)
    by_lag = nl.ndarray((4, 6), dtype=nl.float32)
    nisa.tensor_reduce(dst=by_lag[:, 0], op=nl.add, data=products, axis=(1,))
    products_1 = nl.ndarray((4, 15), dtype=nl.float32)
    nisa.tensor_tensor(dst=products_1, data1=tile[:, 1:16], data2=tile[:, 0:15], op=nl.multiply)
    nisa.tensor_reduce(dst=by_lag[:, 1], op=nl.add, data=products_1, axis=(1,))
    products_2 = nl.ndarray((4, 14), dtype=nl.float32)
    nisa.tensor_tensor(dst=products_2, data1=tile[:, 2:16], data2=tile[:, 0:14], op=nl.multiply)
    nisa.tensor_reduce(dst=by_lag[:, 2], op=nl.add, data=products_2, axis=(1,))
    products_3 = nl.ndarray((4, 13), dtype=nl.float32)
    nisa.tensor_tensor(dst=products_3, data1=tile[:, 3:16], data2=tile[:, 0:13], op=nl.multiply)
    nisa.tensor_reduce(dst=by_lag[:, 3], op=nl.add, data=products_3, axis=(1,))
    products_4 = nl.ndarray((4, 12), dtype=nl.float32)
    nisa.tensor_tensor(dst=products_4, data1=tile[:, 4:16], data2=tile[:, 0:12], op=nl.multiply)
    nisa.tensor_reduce(dst=by_lag[:, 4], op=nl.add, data=products_4, axis=(1,))
    products_5 = nl.ndarray((4, 11), dtype=nl.float32)
    nisa.tensor_tensor(dst=products_5, data1=tile[:, 5:16], data2=tile[:, 0:11], op=nl.multiply)
    nisa.tensor_reduce(dst=by_lag[:, 5], op=nl.add, data=products_5, axis=(1,))
    nisa.dma_copy(dst=out, src=by_lag)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    x = np.zeros((4, 16), dtype=np.float32)
    nki.simulate(autocorrelation[1])(x)
