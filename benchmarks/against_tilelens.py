"""Simulation, beside tilelens's NKI interpreter and plain numpy."""

import runpy
import sys
from pathlib import Path
from statistics import geometric_mean
from types import SimpleNamespace
from unittest import mock

import ml_dtypes
import numpy as np

import nki_roundtrip as rt
from benchmarks.measure import best, heading, ms, require_close, row, times

KERNELS = str(Path(__file__).with_name("kernels.py"))


def product(lhs_t, rhs):
    return (np.asarray(lhs_t, np.float32).T @ np.asarray(rhs, np.float32)).astype(rhs.dtype, copy=False)


def softmax(x):
    weights = np.exp(x - x.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def attention(q_t, k_t, v):
    return softmax(q_t.T @ k_t) @ v


def workloads(scale):
    """Name, kernel, numpy's way, input shapes and their type. The work grows in step with `scale`."""
    side, length = 2048, 512 * round(4 * scale**0.5)
    yield "matmul, float32", "matmul", product, [(side, side * scale), (side, side)], np.float32
    yield "matmul, bfloat16", "matmul", product, [(side, side * scale), (side, side)], ml_dtypes.bfloat16
    yield "add", "add", np.add, [(4096 * scale, 4096)] * 2, np.float32
    yield "softmax", "softmax", softmax, [(4096 * scale, 1024)], np.float32
    yield "attention", "attention", attention, [(128, length), (128, length), (length, 128)], np.float32
    yield "small tiles", "small_tiles", np.add, [(1280 * scale, 4000)] * 2, np.float32


def peer_kernels():
    """tilelens takes a few constants from AWS's package, and fills in the rest of it itself."""
    constants = {
        "engine": SimpleNamespace(unknown="unknown"),
        "matmul_perf_mode": SimpleNamespace(none="none"),
        "reduce_cmd": SimpleNamespace(idle="idle"),
        "oob_mode": SimpleNamespace(error="error"),
        "dge_mode": SimpleNamespace(unknown="unknown"),
        "nc_version": SimpleNamespace(gen2=2, gen3=3, gen4=4),
    }
    engines = {f"{name}_engine": name for name in ("tensor", "vector", "scalar", "gpsimd")}
    nki = SimpleNamespace(isa=SimpleNamespace(**constants, **engines), language=SimpleNamespace(float32="float32"))
    import torch  # noqa: F401  Before `sys.modules` is patched, which would forget it again.

    with mock.patch.dict(sys.modules, {"nki": nki, "nki.isa": nki.isa, "nki.language": nki.language}):
        from tilelens.core.simulation import nki_beta2

        nki_beta2.nki_patch_lang()
        kernels = runpy.run_path(KERNELS)
    return lambda name: nki_beta2.NKIBeta2InterpretedFunction(kernels[name]).run


def run(scale):
    peer = peer_kernels()
    rt.install()
    import nki

    ours = runpy.run_path(KERNELS)
    heading("Against tilelens", "Workload", "numpy", "tilelens", "`simulate`", "Faster by", "Cold launch", "Faster by")
    ratios = [
        compare(title, peer(name), nki.jit(ours[name]), reference, shapes, dtype)
        for title, name, reference, shapes, dtype in workloads(scale)
    ]
    warm, cold = map(geometric_mean, zip(*ratios, strict=True))
    row("Geometric mean", "", "", "", times(warm), "", times(cold))


def compare(title, peer, kernel, reference, shapes, dtype):
    random = np.random.default_rng(0)
    inputs = [(random.standard_normal(shape, np.float32) / 3).astype(dtype) for shape in shapes]
    expected = reference(*inputs)
    outputs = [np.zeros_like(expected) for _ in range(3)]
    function = rt.trace(kernel, *inputs, expected)
    (plain, theirs, warm, cold), _ = best(
        lambda: reference(*inputs),
        lambda: peer(*inputs, outputs[0]),
        lambda: rt.simulate(function, *inputs, outputs[1]),
        lambda: kernel(*inputs, outputs[2]),
    )
    for output in outputs:
        require_close(title, output, expected, 1e-5 if dtype is np.float32 else 1e-2)
    row(title, ms(plain), ms(theirs), ms(warm), times(theirs / warm), ms(cold), times(theirs / cold))
    return theirs / warm, theirs / cold
