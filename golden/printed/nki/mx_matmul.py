import os

import ml_dtypes
import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def mx_matmul(a: "bfloat16[4, 64, 8, 4]", b: "bfloat16[4, 64, 8, 4]"):
    out = nl.ndarray((8, 8), dtype=nl.float32, buffer=nl.shared_hbm)
    product = nl.ndarray((8, 8), dtype=nl.float32, buffer=nl.psum)
    for k in range(4):
        left = nl.ndarray((64, 8, 4), dtype=nl.bfloat16)
        nisa.dma_copy(dst=left, src=a[k, :, :, :])
        right = nl.ndarray((64, 8, 4), dtype=nl.bfloat16)
        nisa.dma_copy(dst=right, src=b[k, :, :, :])
        stationary = nl.ndarray((64, 8), dtype=nl.float8_e4m3fn_x4)
        scales = nl.ndarray((64, 8), dtype=nl.float8_e8m0fnu)
        nisa.quantize_mx(dst=stationary, src=left, dst_scale=scales)
        moving = nl.ndarray((64, 8), dtype=nl.float8_e5m2_x4)
        nisa.quantize_mx(dst=moving, src=right, dst_scale=scales[4:64, :])
        nisa.nc_matmul_mx(dst=product, stationary=stationary, moving=moving, stationary_scale=scales, moving_scale=scales[4:64, :], tile_position=(0, 0), tile_size=(64, 128), accumulate=k >= 1)
    result = nl.ndarray((8, 8), dtype=nl.float32)
    nisa.tensor_copy(dst=result, src=product)
    nisa.dma_copy(dst=out, src=result)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    a = np.zeros((4, 64, 8, 4), dtype=ml_dtypes.bfloat16)
    b = np.zeros((4, 64, 8, 4), dtype=ml_dtypes.bfloat16)
    nki.simulate(mx_matmul[1])(a, b)
