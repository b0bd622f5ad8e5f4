import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
from neuronxcc.nki import trace
from neuronxcc.nki.language import par_dim


@trace
def custom_ops(values: nt.tensor[[8, 16], np.float32]):
    x = nl.load(values)
    results = nl.zeros((8, 8, 16), dtype=np.float32)
    for k in nl.sequential_range(2):
        nisa.builtin_custom_op(function_name="sort_rows", lib_file_name="libsort.so", ulib_to_ucode_version="1.21.1.0", ulib_to_isa_version="1.0.2520.0", srcs=[x], dsts=[results[:, 0, :]], mask=k < 1)
        nisa.extended_inst(opcode=240, latency_ns=120, mem_reads=[x], mem_writes=[results[:, 1, :]], scalars=[2.0, k], mask=k >= 1)
        nl.device_print("first column", x[:, 0], mask=k < 1)
    nisa.extended_inst(opcode=240, engine=nisa.engine.tensor, mem_reads=[x], mem_writes=[results[:, 2, :]], scalars=[2, 0])
    nisa.extended_inst(opcode=240, engine=nisa.engine.scalar, mem_reads=[x], mem_writes=[results[:, 3, :]], scalars=[3, 0])
    nisa.extended_inst(opcode=240, engine=nisa.engine.gpsimd, mem_reads=[x], mem_writes=[results[:, 4, :]], scalars=[4, 0])
    nisa.extended_inst(opcode=240, engine=nisa.engine.dma, mem_reads=[x], mem_writes=[results[:, 5, :]], scalars=[5, 0])
    nisa.extended_inst(opcode=240, engine=nisa.engine.vector, mem_reads=[x], mem_writes=[results[:, 6, :]], scalars=[6, 0])
    nisa.extended_inst(opcode=240, engine=nisa.engine.sync, mem_reads=[x], mem_writes=[results[:, 7, :]], scalars=[7, 0])
    out = nl.ndarray((8, 8, 16), dtype=np.float32, buffer=nl.shared_hbm)
    nl.store(out, value=results)
    return out


if __name__ == "__main__":
    values = np.zeros((8, 16), dtype=np.float32)
    nki.simulate_kernel(nki.jit(custom_ops, platform_target="trn1"), values)
