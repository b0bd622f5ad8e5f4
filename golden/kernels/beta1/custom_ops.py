"""Ops that only a callback can simulate, and printing from the device."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np

ENGINES = [engine for engine in nisa.engine if engine is not nisa.engine.unknown]


def sort_rows(inputs, outputs, scalars):
    outputs[0][...] = np.sort(inputs[0], axis=1)


def scale_and_shift(inputs, outputs, scalars):
    outputs[0][...] = inputs[0] * scalars[0] + scalars[1]


@nki.jit
def custom_ops(values):
    x = nl.load(values)
    results = nl.zeros((8, 2 + len(ENGINES), 16), np.float32)
    for k in nl.sequential_range(2):
        nisa.builtin_custom_op(
            "sort_rows", "libsort.so", "1.21.1.0", "1.0.2520.0", [x], [results[:, 0]], simulate=sort_rows, mask=k < 1
        )
        nisa.extended_inst(
            0xF0,
            latency_ns=120,
            mem_reads=[x],
            mem_writes=[results[:, 1]],
            scalars=[2.0, k],
            simulate=scale_and_shift,
            mask=k > 0,
        )
        nl.device_print("first column", x[:, 0], mask=k < 1)
    for at, engine in enumerate(ENGINES, 2):
        nisa.extended_inst(0xF0, engine, mem_reads=[x], mem_writes=[results[:, at]], scalars=[at, 0])
    out = nl.ndarray(results.shape, results.dtype, buffer=nl.shared_hbm)
    nl.store(out, results)
    return out


def reference(values):
    return np.stack([np.sort(values, axis=1), 2 * values + 1, *(at * values for at in range(2, 8))], axis=1)


if __name__ == "__main__":
    custom_ops(np.random.default_rng(0).random((8, 16), np.float32))
