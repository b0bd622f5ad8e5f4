"""How `nki.isa` may be called in each release, and the calls that its pages rule out."""

import nki.isa as nisa
import nki.language as nl
import numpy as np
import pytest
from isa_harness import as_kernel, empty

import nki_roundtrip as rt

X = np.ones((16, 16), np.float32)
SKIP, HWDGE = nisa.oob_mode.skip, nisa.dge_mode.hwdge
LOAD, REDUCE = nisa.reduce_cmd.load_reduce, nisa.reduce_cmd.reduce


def calling(call, target="trn3"):
    def body(x):
        call(x)
        return x

    return as_kernel(body, target)


@pytest.mark.parametrize(
    "call, ending",
    [
        (lambda x: nisa.dma_copy(x, x, 2, SKIP), "oob_mode=nisa.oob_mode.skip, priority=2)"),
        (lambda x: nisa.dma_copy(x, x, SKIP, HWDGE), "oob_mode=nisa.oob_mode.skip, dge_mode=nisa.dge_mode.hwdge)"),
        (lambda x: nisa.dma_copy(x, x, SKIP, dge_mode=3), "oob_mode=nisa.oob_mode.skip, dge_mode=nisa.dge_mode.none)"),
        (lambda x: nisa.dma_transpose(x, x, (1, 0), HWDGE, SKIP), "hwdge, oob_mode=nisa.oob_mode.skip)"),
        (lambda x: nisa.dma_transpose(x, x, (1, 0), 1, HWDGE), "dge_mode=nisa.dge_mode.hwdge, priority=1)"),
        (lambda x: nisa.activation(x, nl.exp, x, None, 2.0, None, None, nisa.reduce_cmd.idle, "n"), '=2.0, name="n")'),
        (lambda x: nisa.tensor_scalar_reduce(x, x, nl.abs, None, nl.max, None, False, "n"), 'nl.maximum, name="n")'),
        (lambda x: nisa.scalar_tensor_tensor(x, x, nl.add, 1, nl.add, x, False, True, "n"), '1=True, name="n")'),
        (lambda x: nisa.core_barrier(x, 0), "cores=(0,))"),
        (lambda x: nisa.core_barrier(x, [0, 1]), "cores=(0, 1))"),
    ],
)
def test_a_call_of_any_release_prints_with_keywords(call, ending):
    rt.check(calling(call), X)
    assert f"{ending}\n" in rt.to_source(rt.trace(calling(call), X))


def test_the_enums_have_aws_numbers():
    def names(enum):
        return {member.value: member.name for member in enum}

    assert names(nisa.engine) == dict(enumerate(["unknown", "tensor", "scalar", "gpsimd", "dma", "vector", "sync"]))
    assert names(nisa.reduce_cmd) == dict(enumerate(["idle", "reset", "reduce", "reset_reduce", "load_reduce"]))
    assert names(nisa.dge_mode) == dict(enumerate(["unknown", "swdge", "hwdge", "none"]))
    assert names(nisa.oob_mode) == {0: "error", 1: "skip"}
    assert names(nisa.dma_engine) == {1: "dma", 2: "gpsimd_dma"}


def topk(n=16, k=8, rows=16, dtype=nl.bfloat16):
    nisa.topk(empty(rows, k, dtype=nl.bfloat16), empty(rows, k, dtype=nl.uint32), empty(rows, 2, dtype=dtype), n)


def gather(x, width=1, dtype=nl.uint16):
    nisa.local_gather(x, x, empty(16, 1, dtype=dtype), width)


def on_gpsimd(dst, x, **options):
    nisa.activation(dst, nl.log1p, x, engine=nisa.engine.gpsimd, **options)


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda x: nisa.activation(x, nl.exp, x, engine=nisa.engine.unknown), "engine cannot be unknown"),
        (lambda x: nisa.activation(x, nl.exp, x, empty(16, 1, dtype=nl.tfloat32)), "is tfloat32"),
        (lambda x: on_gpsimd(empty(16, 16, buffer=nl.psum), x), "cannot reach PSUM"),
        (lambda x: on_gpsimd(x, x, reduce_cmd=REDUCE), "no accumulators"),
        (lambda x: nisa.activate2(x, nl.exp, x, 1.0, 1.0, nl.add, nl.multiply), "cannot be add then multiply"),
        (lambda x: nisa.activate2(x, nl.exp, x, 1.0, 1.0, nl.add, nl.bypass, reverse1=True), "no operands to reverse"),
        (lambda x: nisa.tensor_scalar(x, x, nl.add, None), "operand0 must be a number"),
        (lambda x: nisa.tensor_scalar_reduce(x, x, nl.add, 1.0, nl.add, reduce_cmd=LOAD), "pass reduce_init"),
        (lambda x: nisa.scalar_tensor_tensor(x, x, nl.add, 1.0, nl.add, x, reduce_op=nl.maximum), "use nl.add"),
        (lambda x: nisa.tensor_reduce(x[:, 0], nl.add, x, 0), "not the last free axes"),
        (lambda x: nisa.tensor_reduce(x[:, :4], nl.add, x.reshape((16, 4, 4)), 1), "not the last free axes"),
        (lambda x: nisa.tensor_partition_reduce(x[0], nl.multiply, x), "op cannot be multiply"),
        (lambda x: nisa.tensor_scalar_cumulative(x, x.view(nl.int32), nl.add, nl.add, 0.0), "is int32"),
        (lambda x: nisa.tensor_scalar_cumulative(x, x, nl.add, nl.less, 0.0), "op1 cannot be less"),
        (lambda x: nisa.memset(x.view(nl.float8_e5m2_x4), 1), "only with 0"),
        (lambda x: nisa.iota(x, [[1, 15]]), "does not fit the pattern"),
        (lambda x: gather(x, width=3), "num_elem_per_idx is 3"),
        (lambda x: gather(x, width=2), "cannot take a result"),
        (lambda x: gather(x, dtype=nl.uint32), "make it uint16"),
        (lambda x: topk(n=33), "n is 33"),
        (lambda x: topk(k=17), "at most 16"),
        (lambda x: topk(rows=8), "groups of 16"),
        (lambda x: topk(dtype=nl.float32), "make it bfloat16"),
    ],
)
def test_is_refused(call, words):
    with pytest.raises(rt.KernelError, match=words):
        rt.trace(calling(call), X)


@pytest.mark.parametrize(
    "call, too_old, first",
    [
        (lambda x: nisa.exponential(x, x), "trn2", "trn3"),
        (lambda x: nisa.activate2(x, nl.exp, x, 0.0, 0.0, nl.bypass, nl.bypass), "trn2", "trn3"),
        (lambda x: on_gpsimd(x, x), "trn2", "trn3"),
        (lambda x: topk(), "trn1", "trn2"),
    ],
)
def test_a_newer_instruction_needs_its_chip(call, too_old, first):
    rt.check(calling(call, first), X)
    with pytest.raises(rt.KernelError, match=f"needs {first} or later, and the target is {too_old}"):
        rt.trace(calling(call, too_old), X)
