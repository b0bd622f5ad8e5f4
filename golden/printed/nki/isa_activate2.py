import os

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def isa_activate2(values: "float32[8, 4]", columns: "float32[8, 3]"):
    out = nl.ndarray((8, 7, 4), dtype=nl.float32, buffer=nl.shared_hbm)
    out_1 = nl.ndarray((8, 7), dtype=nl.float32, buffer=nl.shared_hbm)
    x = nl.ndarray((8, 4), dtype=nl.float32)
    nisa.dma_copy(dst=x, src=values)
    c = nl.ndarray((8, 3), dtype=nl.float32)
    nisa.dma_copy(dst=c, src=columns)
    y = nl.ndarray((8, 7, 4), dtype=nl.float32)
    nisa.activate2(dst=y[:, 0, :], op=nl.prelu, data=x, imm0=c[:, 0], imm1=c[:, 1], op0=nl.multiply, op1=nl.subtract, relu_param=c[:, 2], reverse1=True)
    nisa.activate2(dst=y[:, 1, :], op=nl.prelu, data=x, imm0=1.0, imm1=0.0, op0=nl.subtract, op1=nl.bypass, relu_param=0.25, reverse0=True)
    totals = nl.ndarray((8, 7), dtype=nl.float32)
    nisa.activate2(dst=y[:, 2, :], op=nl.copy, data=x, imm0=0.5, imm1=0.0, op0=nl.add, op1=nl.bypass, reduce_op=nl.add, reduce_res=totals[:, 0], reduce_cmd=nisa.reduce_cmd.reset_reduce)
    nisa.activate2(dst=y[:, 3, :], op=nl.copy, data=x, imm0=0.5, imm1=0.0, op0=nl.add, op1=nl.bypass, reduce_op=nl.maximum, reduce_res=totals[:, 1], reduce_cmd=nisa.reduce_cmd.reset_reduce)
    nisa.activate2(dst=y[:, 4, :], op=nl.copy, data=x, imm0=0.5, imm1=0.0, op0=nl.add, op1=nl.bypass, reduce_op=nl.minimum, reduce_res=totals[:, 2], reduce_cmd=nisa.reduce_cmd.reset_reduce)
    nisa.activate2(dst=y[:, 5, :], op=nl.copy, data=x, imm0=0.5, imm1=0.0, op0=nl.add, op1=nl.bypass, reduce_op=nl.abs_max, reduce_res=totals[:, 3], reduce_cmd=nisa.reduce_cmd.reset_reduce)
    nisa.activate2(dst=y[:, 6, :], op=nl.copy, data=x, imm0=0.5, imm1=0.0, op0=nl.add, op1=nl.bypass, reduce_op=nl.abs_min, reduce_res=totals[:, 4], reduce_cmd=nisa.reduce_cmd.reset_reduce)
    nisa.activate2(dst=x, op=nl.copy, data=x, imm0=0.0, imm1=0.0, op0=nl.bypass, op1=nl.bypass, reduce_op=nl.add, reduce_cmd=nisa.reduce_cmd.reset)
    nisa.activation(dst=x, op=nl.copy, data=x, reduce_op=nl.add, reduce_res=totals[:, 5], reduce_cmd=nisa.reduce_cmd.reduce)
    nisa.activate2(dst=x, op=nl.square, data=x, imm0=0.0, imm1=0.0, op0=nl.bypass, op1=nl.bypass, reduce_op=nl.add, reduce_res=totals[:, 6], reduce_cmd=nisa.reduce_cmd.reduce)
    nisa.dma_copy(dst=out, src=y)
    nisa.dma_copy(dst=out_1, src=totals)
    return out, out_1


if __name__ == "__main__":
    os.environ["NEURON_PLATFORM_TARGET_OVERRIDE"] = "trn3"
    values = np.zeros((8, 4), dtype=np.float32)
    columns = np.zeros((8, 3), dtype=np.float32)
    nki.simulate(isa_activate2[1])(values, columns)
