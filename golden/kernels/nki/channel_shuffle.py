"""ShuffleNet's exchange of channels between groups, as a move between partitions."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def channel_shuffle(x):
    shuffled = nl.ndarray(x.shape, nl.float32)
    nisa.nc_stream_shuffle(shuffled, nl.load(x), [8 * (channel % 4) + channel // 4 for channel in range(32)])
    out = nl.ndarray(shuffled.shape, shuffled.dtype, buffer=nl.shared_hbm)
    nl.store(out, shuffled)
    return out


def reference(x):
    return x.reshape(4, 8, 5).transpose(1, 0, 2).reshape(32, 5)


if __name__ == "__main__":
    channel_shuffle(np.random.default_rng(0).standard_normal((32, 5), np.float32))
