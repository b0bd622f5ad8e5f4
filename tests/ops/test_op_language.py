"""The functions of `nki.language` that make, reshape or combine tiles, and its constants."""

import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np
import pytest
from op_harness import run

X = np.arange(1, 13, dtype=np.float32).reshape(3, 4)
CUBE = X.reshape(3, 2, 2)

CASES = {
    "ones": (lambda x: nl.ones((2, 3), np.int8), np.ones((2, 3), np.int8)),
    "full": (lambda x: nl.full((2, 3), 2**24 + 1, np.int32), np.full((2, 3), 2**24 + 1, np.int32)),
    "zeros_like": (lambda x: nl.zeros_like(x, np.uint16), np.zeros((3, 4), np.uint16)),
    "empty_like": (nl.empty_like, np.full((3, 4), np.nan, np.float32)),
    "shared_constant": (lambda x: nl.load(nl.shared_constant(np.array([[0.1, -0.0]]))), np.float32([[0.1, -0.0]])),
    "shared_identity_matrix": (lambda x: nl.load(nl.shared_identity_matrix(3)), np.identity(3, np.uint8)),
    "expand_dims": (lambda x: nl.expand_dims(x, [2, 3]), X[..., None, None]),
    "broadcast_to": (lambda x: nl.broadcast_to(x[0:1, 1:2], shape=(5, 2)), np.full((5, 2), 2, np.float32)),
    "transpose": (lambda x: nl.transpose(x, dtype=np.float16), X.T.astype(np.float16)),
    "dma_transpose at rank 4": (
        lambda x: nisa.dma_transpose(x.reshape((3, 2, 1, 2))),
        X.reshape(3, 2, 1, 2).swapaxes(0, 3),
    ),
    "matmul": (lambda x: nl.matmul(x[:, 1:], x), X[:, 1:] @ X),
    "matmul of a transpose": (lambda x: nl.matmul(x, x, transpose_x=True), X.T @ X),
    "matmul of masked columns": (lambda x: nl.matmul(x[:, 1:][nl.arange(3)[None, :] < 2], x), X[:, 1:3] @ X[:2]),
    "min": (lambda x: nl.min(x.reshape(CUBE.shape), [1, 2], keepdims=True), CUBE.min(axis=(1, 2), keepdims=True)),
    "prod": (lambda x: nl.prod(x.reshape(CUBE.shape), -1), CUBE.prod(axis=2)),
    "sum of a middle axis": (
        lambda x: nl.sum(x.reshape(CUBE.shape), 1, keepdims=True),
        CUBE.sum(axis=1, keepdims=True),
    ),
    "var of integers": (lambda x: nl.var(x.astype(np.int32), 1), X.var(axis=1, keepdims=True)),
    "gemm_grid": (lambda x: nisa.iota(nl.gemm_grid().x, np.int32), np.mgrid[0:128, 0:512][1].astype(np.int32)),
    "gemm_stationary_grid": (
        lambda x: nisa.iota(nl.gemm_stationary_grid().p, np.int32),
        np.mgrid[0:128, 0:128][0].astype(np.int32),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_matches_numpy(name):
    body, expected = CASES[name]
    np.testing.assert_array_equal(run(body, X), expected, strict=True)


@pytest.mark.parametrize("target, version", [("trn1", nisa.nc_version.gen2), ("trn2", nisa.nc_version.gen3)])
def test_get_nc_version(target, version):
    assert run(lambda x: nl.full((1, 1), int(nisa.get_nc_version()), np.int32), X, target=target).item() == version


def test_the_lowest_floats_have_their_documented_bits():
    assert np.float32(nl.fp32.min).view(np.uint32) == 0xFF7FFFFF
    assert np.array(nl.bfp16.min, nl.bfloat16).view(np.uint16) == 0xFF80
    assert nl.finfo(nl.float8_e4m3).max == 240


@pytest.mark.parametrize("dtype, expected", [(nl.bfloat16, 1024), ("bfloat16", 1024), (nl.tfloat32, 1025)])
def test_static_cast_rounds_on_the_host(dtype, expected):
    narrow = nl.static_cast(np.float32([1025.25]), dtype)
    assert nl.static_cast(narrow, np.float32).tolist() == [expected]
