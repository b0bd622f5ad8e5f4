"""A Fourier transform by two products with tables that are built on chip."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


@nki.jit
def power_spectrum(frames):
    time, frequency = nl.mgrid[0:8, 0:5]
    turns = nl.mod(nisa.iota(time, nl.float32) * nisa.iota(frequency, nl.float32), 8.0)
    angles = turns * (np.pi / 4) - np.pi
    signal = nl.load(frames)
    power = nl.square(nisa.nc_matmul(nl.cos(angles), signal)) + nl.square(nisa.nc_matmul(nl.sin(angles), signal))
    out = nl.ndarray(power.shape, power.dtype, buffer=nl.shared_hbm)
    nl.store(out, power)
    return out


def reference(frames):
    return abs(np.fft.rfft(frames, axis=0)) ** 2


if __name__ == "__main__":
    power_spectrum(np.random.default_rng(0).standard_normal((8, 6), np.float32))
