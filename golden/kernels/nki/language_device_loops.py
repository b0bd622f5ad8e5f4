"""Sums as many pages as an input says, then halves the sum until none of it is above 1."""

import nki
import nki.isa as nisa
import nki.language as nl
import numpy as np


@nki.jit
def device_loops(pages, used):
    count = nisa.register_alloc()
    nisa.register_load(count, nl.load(used))
    total = nl.zeros((1, pages.shape[2]), nl.float32)

    def add_page(page):
        nisa.tensor_tensor(total, total, nl.load(pages[page]), nl.add)

    def compare(is_large):
        nisa.register_load(is_large, nl.greater(nl.max(total, axis=1), 1.0, dtype=nl.int32))
        return is_large

    def halve(is_large):
        nisa.tensor_scalar(total, total, nl.multiply, 0.5)
        return compare(is_large)

    nl.fori_loop(0, count, add_page)
    starts_large = nisa.register_alloc()
    nl.while_loop(compare(starts_large), halve)
    out = nl.ndarray(total.shape, total.dtype, buffer=nl.shared_hbm)
    nl.store(out, total)
    return out


def reference(pages, used):
    total = pages[: used.item()].sum(axis=0)
    return total / 2 ** np.ceil(np.log2(total.max()))


if __name__ == "__main__":
    device_loops(np.random.default_rng(0).random((16, 1, 8), np.float32), np.array([[11]], np.int32))
