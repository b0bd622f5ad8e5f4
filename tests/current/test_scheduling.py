"""What guides AWS's scheduler and profiler changes no value, and survives the round trip."""

import re

import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest
from isa_harness import as_kernel, empty, launch
from numpy.testing import assert_array_equal

import nki_roundtrip as rt

X = np.arange(4 * 8, dtype=np.float32).reshape(4, 8)


def printed(kernel):
    return rt.to_source(rt.trace(kernel, X))


def chained(x):
    last = None
    for column in range(8):
        doubled = nisa.tensor_scalar(x[:, column], x[:, column], nl.multiply, 2.0)
        if last is not None:
            doubled.depends_on(last, kind=nisa.dependency.schedule)
        last = doubled
    return x


@pytest.mark.parametrize("cores", [1, 2])
def test_a_chain_of_edges_stays_a_loop(cores):
    kernel = as_kernel(chained)[cores]
    assert_array_equal(launch(kernel, X), 2 * X)
    (edge,) = re.findall(r".*depends_on.*", printed(kernel))
    assert (
        edge.strip() == 'handles[f"op{column + 1}"].depends_on(handles[f"op{column}"], kind=nisa.dependency.schedule)'
    )


def test_an_edge_may_point_either_way_and_be_added_at_any_time():
    def body(x):
        first, second, _, fourth = (nisa.memset(x[:, 2**k - 1], k * k) for k in range(4))
        assert first.depends_on(fourth, second).depends_on(second) is first
        return x

    kernel = as_kernel(body)
    rt.check(kernel, X)
    assert re.findall(r'"op(\d)"\]\.depends_on\(handles\["op(\d)"', printed(kernel)) == [("0", "1"), ("0", "2")]


def test_an_instruction_depends_only_on_another():
    with pytest.raises(rt.KernelError, match="cannot depend on <tensor"):
        rt.trace(as_kernel(lambda x: nisa.memset(x, 0).depends_on(x)), X)


def test_a_schedule_is_printed_after_the_kernel():
    def body(x):
        for name in "abc":
            nisa.tensor_scalar(x, x, nl.add, 1.0, name=name)
        return x

    kernel = as_kernel(body).with_schedule([("b", "a"), ("c", ["a", "b"])])
    assert_array_equal(launch(kernel, X), X + 3)
    assert 'kernel = kernel.with_schedule([("b", "a"), ("c", "a"), ("c", "b")])' in printed(kernel)


def test_profiler_regions_nest_and_keep_their_text():
    def body(x):
        total = empty(4, 8)
        nl.profiler_region_open('a "sum"', color="red")
        nisa.memset(total, 0.0)
        for _ in range(3):
            nl.profiler_region_open("step")
            nisa.tensor_tensor(total, total, x, nl.add)
            nl.profiler_region_close()
        nl.profiler_region_close()
        return total

    kernel = as_kernel(body)
    assert_array_equal(launch(kernel, X), 3 * X)
    assert re.findall(r"( +)nl.profiler_region_(.*)", printed(kernel)) == [
        (" " * 4, """open(label='a "sum"', color="red")"""),
        (" " * 8, 'open(label="step")'),
        (" " * 8, "close()"),
        (" " * 4, "close()"),
    ]
