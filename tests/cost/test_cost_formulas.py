"""Each figure here is worked out from the formula in AWS's reference for that instruction."""

import neuronxcc.nki as beta1
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import nki
import nki.isa as isa
import nki.language as lang
import numpy as np
import pytest

import nki_roundtrip as rt

F32, BF16 = np.float32, nl.bfloat16


def tile(free, dtype=F32, buffer=nl.sbuf, partitions=128):
    return nl.ndarray((partitions, free), dtype, buffer=buffer)


def new(*shape, dtype=lang.float32, buffer=lang.sbuf):
    return lang.ndarray(shape, dtype, buffer=buffer)


def total_of(body, jit=beta1.jit, target="trn2"):
    @jit(platform_target=target)
    def kernel():
        body()

    return rt.cost(rt.trace(kernel))["total"]


def column():
    return nl.arange(128)[:, None]


def row(size):
    return nl.arange(size)[None, :]


BETA1 = [
    ("tensor", 512, lambda: nisa.nc_matmul(tile(128, BF16), tile(512, BF16))),
    ("tensor", 4 * 512, lambda: nisa.nc_matmul(tile(128), tile(512))),
    ("tensor", 64, lambda: nisa.nc_matmul(tile(128, BF16), tile(8, BF16))),
    ("tensor", 20, lambda: nisa.nc_matmul(tile(20, BF16), tile(8, BF16))),
    ("tensor", 100, lambda: nisa.nc_matmul(tile(128, BF16), tile(512, BF16)[column(), row(512)][row(512) < 100])),
    ("tensor", 128, lambda: nisa.nc_transpose(tile(40))),
    ("tensor", 64, lambda: nisa.nc_transpose(tile(100, partitions=40))),
    ("vector", 64, lambda: nisa.nc_transpose(tile(32, partitions=32))),
    ("scalar", 64, lambda: nisa.activation(nl.exp, tile(10))),
    ("scalar", 300, lambda: nisa.activation(nl.exp, tile(300))),
    ("scalar", 300 + 64, lambda: nisa.activation_reduce(nl.exp, tile(300), reduce_op=nl.add, reduce_res=tile(1))),
    ("vector", 300, lambda: nisa.tensor_scalar(tile(300), nl.add, 1.0)),
    ("scalar", 300, lambda: nisa.tensor_scalar(tile(300), nl.add, 1.0, engine=nisa.scalar_engine)),
    ("vector", 100, lambda: nisa.tensor_scalar(tile(300), nl.add, 1.0, mask=row(300) >= 200)),
    ("vector", 2 * 300, lambda: nisa.tensor_tensor(tile(300), tile(300), nl.add)),
    ("vector", 300, lambda: nisa.tensor_tensor(tile(300), tile(300, buffer=nl.psum), nl.add)),
    ("vector", 300, lambda: nisa.tensor_tensor(tile(300, BF16), tile(300, BF16), nl.add)),
    ("vector", 2 * 300, lambda: nisa.tensor_tensor(tile(300, BF16), tile(300, BF16), nl.maximum)),
    ("vector", 2 * 300, lambda: nisa.tensor_tensor(tile(300, BF16), tile(600, BF16)[:, ::2], nl.add)),
    ("vector", 2 * 300, lambda: nisa.tensor_tensor_scan(tile(300), tile(300), 0.0, nl.multiply, nl.add)),
    ("vector", 30, lambda: nisa.tensor_reduce(nl.add, tile(30), axis=1)),
    ("vector", 300 // 2, lambda: nisa.tensor_reduce(nl.maximum, tile(300, BF16), axis=1)),
    ("vector", 300, lambda: nisa.tensor_reduce(nl.minimum, tile(300, BF16), axis=1)),
    ("vector", 8 * 30, lambda: nisa.reciprocal(tile(30))),
    ("vector", 300, lambda: nisa.bn_stats(tile(300))),
    ("vector", 13 * 60 // 3, lambda: nisa.bn_aggr(tile(60))),
    ("vector", 16, lambda: nisa.max8(src=tile(16))),
    ("vector", 16, lambda: nisa.nc_find_index8(data=tile(16), vals=tile(8))),
    ("vector", 300, lambda: nisa.nc_match_replace8(data=tile(300), vals=tile(8), imm=0.0)),
    ("vector", 300, lambda: nisa.dropout(tile(300), 0.5)),
    ("vector", 300, lambda: nisa.tensor_copy(tile(300))),
    ("vector", 300 // 2, lambda: nisa.memset((128, 300), 0, BF16)),
    ("vector", 300, lambda: nisa.memset((128, 300), 1, BF16)),
    ("vector", 3 * 300, lambda: nl.zeros((3, nl.par_dim(128), 300), F32)),
    ("gpsimd", 150 + 300, lambda: nisa.iota(row(300), np.int32)),
    ("gpsimd", 150 + 300, lambda: nisa.affine_select(row(300) < column(), tile(300), 0.0)),
    # 32 indices of one float32 each: C = (28 + 4) / 4 / 1.
    ("gpsimd", 150 + 32 // 8, lambda: nisa.local_gather(tile(64), tile(2, np.uint16))),
]


def fused(dtype, op0, size):
    data, other, dst = (new(128, size, dtype=dtype) for _ in range(3))
    isa.scalar_tensor_tensor(dst, data, op0, 1.0, lang.multiply, other)


def double_row():
    stationary, moving = (new(128, 2, size, dtype=lang.float8_e4m3) for size in (128, 512))
    isa.nc_matmul(new(128, 512, buffer=lang.psum), stationary, moving, perf_mode=isa.matmul_perf_mode.double_row)


def predicated(buffer):
    isa.tensor_copy_predicated(new(128, 300), new(128, 300, buffer=buffer), new(128, 300, dtype=lang.uint8))


def reduced():
    isa.tensor_scalar_reduce(new(128, 30), new(128, 30), lang.add, 1.0, lang.add, new(128, 1))


def top_k():
    isa.topk(new(16, 8, dtype=lang.bfloat16), new(16, 8, dtype=lang.uint32), new(16, 16, dtype=lang.bfloat16), 256)


CURRENT = [
    ("vector", 30, lambda: fused(lang.bfloat16, lang.subtract, 30)),
    ("vector", 2 * 31, lambda: fused(lang.bfloat16, lang.subtract, 31)),
    ("vector", 2 * 30, lambda: fused(lang.bfloat16, lang.add, 30)),
    ("vector", 2 * 300, lambda: predicated(lang.sbuf)),
    ("vector", 300, lambda: predicated(lang.psum)),
    ("vector", 64 + 64, reduced),
    ("tensor", 512, double_row),
    ("gpsimd", 4 * 256 + 8, top_k),
]


@pytest.mark.parametrize(
    ("jit", "engine", "cycles", "body"), [(beta1.jit, *case) for case in BETA1] + [(nki.jit, *case) for case in CURRENT]
)
def test_cycles(jit, engine, cycles, body):
    total = total_of(body, jit)
    assert {name: count for name, count in total["cycles"].items() if count} == {engine: cycles}
    assert total["unpriced"] == {} and total["busiest"] == engine


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("tensor_tensor", lambda: nisa.tensor_tensor(tile(8, np.int32), tile(8, np.int32), nl.add)),  # On GpSimd.
        ("tensor_partition_reduce", lambda: nisa.tensor_partition_reduce(nl.add, tile(8))),
        ("activation cos", lambda: nl.cos(tile(8))),  # The compiler expands it.
    ],
)
def test_what_has_no_formula_is_counted_apart(name, body):
    total = total_of(body)
    assert (total["instructions"], total["unpriced"], total["busiest"]) == (1, {name: 1}, None)


def test_the_busiest_engine_goes_by_time_and_not_by_cycles():
    total = total_of(lambda: (nisa.nc_matmul(tile(128, BF16), tile(500, BF16)), nisa.tensor_copy(tile(240))))
    assert total["microseconds"]["tensor"] == pytest.approx(500 / 2400)
    assert total["microseconds"]["vector"] == pytest.approx(240 / 960)
    assert total["busiest"] == "vector"
