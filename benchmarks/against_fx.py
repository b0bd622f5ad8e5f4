"""Tracing, printing and tracing again a long chain of ops, beside torch.fx."""

import multiprocessing
import random
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import nki_roundtrip as rt
from benchmarks.measure import best, heading, ms, require_close, row, times

OPERATORS = {"add": "__add__", "subtract": "__sub__", "multiply": "__mul__"}
START = np.linspace(1, 2, 128 * 8, dtype=np.float32).reshape(128, 8)


def regular(length):
    return [("multiply", 0.999), ("add", 0.001)] * (length // 2)


def all_different(length):
    draw = random.Random(0)
    names = draw.choices(list(OPERATORS), k=length)
    return [(name, (name == "multiply") + draw.uniform(-0.01, 0.01)) for name in names]


def plain_chain(steps):
    def chain(x):
        for name, operand in steps:
            x = getattr(x, OPERATORS[name])(operand)
        return x

    return chain


def nki_chain(steps):
    rt.install()
    import nki
    import nki.isa as nisa
    import nki.language as nl

    @nki.jit
    def chain(x):
        tile = nl.ndarray(x.shape, x.dtype)
        nisa.dma_copy(tile, x)
        for name, operand in steps:
            nisa.tensor_scalar(tile, tile, getattr(nl, name), operand)
        out = nl.ndarray(x.shape, x.dtype, nl.shared_hbm)
        nisa.dma_copy(out, tile)
        return out

    return chain


def our_trip(kernel):
    return rt.from_source(rt.to_source(rt.trace(kernel, START)))


def run(scale):
    import torch.fx

    length = 10_000 * scale
    heading(f"Trace, print and trace again: {length:,} ops", "Chain", "torch.fx", "nki-roundtrip", "Faster by")
    for make in (regular, all_different):
        title, plain, kernel = make.__name__.replace("_", " "), plain_chain(make(length)), nki_chain(make(length))
        (theirs, ours), (module, function) = best(
            lambda plain=plain: torch.fx.Tracer().trace(torch.fx.symbolic_trace(plain)),
            lambda kernel=kernel: our_trip(kernel),
            repeats=3,
        )
        require_close(title, torch.fx.GraphModule({}, module)(torch.from_numpy(START)), plain(START), 1e-4)
        require_close(title, rt.simulate(function, START), plain(START), 1e-6)
        row(title, ms(theirs), ms(ours), times(theirs / ours))


def long_trip(make, length):
    steps = make(length)
    (seconds,), (function,) = best(lambda: our_trip(nki_chain(steps)), repeats=1)
    # `getrusage` would count the parent's peak too.
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024
    require_close("long chain", rt.simulate(function, START), plain_chain(steps)(START), 1e-6)
    return seconds, peak


def run_long():
    heading("Long traces", "Chain", "Instructions", "Round trip", "For each", "Peak memory of the process")
    for make in (regular, all_different):
        for length in (100_000, 1_000_000):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                seconds, peak = fresh.submit(long_trip, make, length).result()
            each = f"{seconds / length * 1e6:.0f} µs"
            row(make.__name__.replace("_", " "), f"{length:,}", f"{seconds:.1f} s", each, f"{peak / 2**20:,.0f} MiB")
