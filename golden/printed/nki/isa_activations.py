import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def isa_activations(values: "float32[8, 4]"):
    out = nl.ndarray((8, 31, 4), dtype=nl.float32, buffer=nl.shared_hbm)
    x = nl.ndarray((8, 4), dtype=nl.float32)
    nisa.dma_copy(dst=x, src=values)
    results = nl.ndarray((8, 31, 4), dtype=nl.float32)
    nisa.activate2(dst=results[:, 0, :], op=nl.prelu, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activation(dst=results[:, 27, :], op=nl.prelu, data=x)
    nisa.activate2(dst=results[:, 1, :], op=nl.gelu_apprx_sigmoid_dx, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activation(dst=results[:, 28, :], op=nl.gelu_apprx_sigmoid_dx, data=x)
    nisa.activate2(dst=results[:, 2, :], op=nl.log1p, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add, engine=nisa.engine.gpsimd)
    nisa.activation(dst=results[:, 29, :], op=nl.log1p, data=x, engine=nisa.engine.gpsimd)
    nisa.activate2(dst=results[:, 3, :], op=nl.copy, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 4, :], op=nl.sigmoid, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 5, :], op=nl.relu, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 6, :], op=nl.gelu, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 7, :], op=nl.gelu_dx, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 8, :], op=nl.gelu_apprx_tanh, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 9, :], op=nl.gelu_apprx_sigmoid, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 10, :], op=nl.silu, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 11, :], op=nl.silu_dx, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 12, :], op=nl.softplus, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 13, :], op=nl.mish, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 14, :], op=nl.erf, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 15, :], op=nl.erf_dx, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 16, :], op=nl.rsqrt, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 17, :], op=nl.square, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 18, :], op=nl.tanh, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 19, :], op=nl.exp, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 20, :], op=nl.log, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 21, :], op=nl.sin, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 22, :], op=nl.arctan, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 23, :], op=nl.sqrt, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 24, :], op=nl.reciprocal, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 25, :], op=nl.sign, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.activate2(dst=results[:, 26, :], op=nl.abs, data=x, imm0=2.0, imm1=0.25, op0=nl.multiply, op1=nl.add)
    nisa.reciprocal(dst=results[:, 30, :], data=x)
    nl.device_print("reciprocals", results[0:1, 30, :])
    nisa.dma_copy(dst=out, src=results)
    return out


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    values = np.zeros((8, 4), dtype=np.float32)
    nki.simulate(isa_activations[1])(values)
