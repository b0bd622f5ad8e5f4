"""The price of a call with a strike of one and no interest, by the error function."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np


def normal_cdf(z):
    return 0.5 + 0.5 * nisa.activation(nl.erf, z, scale=0.5**0.5)


@nki.jit
def black_scholes(spot, years):
    price, spread = nl.load(spot), 0.3 * nl.sqrt(nl.load(years))
    upper = nl.log(price) / spread + 0.5 * spread
    value = price * normal_cdf(upper) - normal_cdf(upper - spread)
    out = nl.ndarray(value.shape, value.dtype, buffer=nl.shared_hbm)
    nl.store(out, value)
    return out


def reference(spot, years):
    z, spread = np.linspace(-8, 8, 4001)[:, None, None], 0.3 * np.sqrt(years)
    payoff = np.maximum(spot * np.exp(spread * z - spread**2 / 2) - 1, 0)
    return np.average(payoff, axis=0, weights=np.exp(-(z.ravel() ** 2) / 2))


if __name__ == "__main__":
    random = np.random.default_rng(0)
    black_scholes(random.random((4, 6), np.float32) + 0.5, random.random((4, 6), np.float32) + 0.5)
