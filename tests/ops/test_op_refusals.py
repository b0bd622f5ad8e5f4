"""Calls that an op's documentation rules out."""

import functools

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np
import pytest
from op_harness import as_kernel, launch

import nki_roundtrip as rt

X = np.ones((64, 16), np.float32)


def zeros(*shape, dtype=np.float32):
    return nl.zeros(shape, dtype)


@pytest.mark.parametrize(
    "body, code, words",
    [
        (lambda x: nisa.activation(nl.cos, x), "unsupported-operator", "op cannot be cos"),
        (lambda x: nisa.activation(nl.exp, x, scale=x), "activation-scale-scalar-or-vector", "(64, 1)"),
        (
            lambda x: nisa.activation(nl.exp, x, bias=zeros(64, 1, dtype=np.int32)),
            "activation-bias-invalid-type",
            "int32",
        ),
        (lambda x: nisa.tensor_tensor(x, x, nl.bitwise_or), "operand-dtype", "float32"),
        (lambda x: nisa.tensor_tensor(x, x[:32], nl.add), "num-partition-mismatch", "(32, 16)"),
        (lambda x: nisa.tensor_scalar(x, nl.add, 1, op1=nl.left_shift, operand1=1), "unsupported-operator", "bits"),
        (lambda x: nisa.tensor_scalar(x, nl.add, 1, engine=nisa.tensor_engine), "unsupported-operator", "engine"),
        (lambda x: nisa.tensor_tensor_scan(x, x, 0.0, nl.abs, nl.add), "unsupported-operator", "op0 cannot be abs"),
        (lambda x: nisa.tensor_reduce(nl.power, x, 1), "unsupported-operator", "power"),
        (lambda x: nl.sum(x, 0), "invalid-axis", "tensor_partition_reduce"),
        (lambda x: nl.sum(x, None), "invalid-axis", "axis=None"),
        (lambda x: nisa.bn_stats(zeros(8, 513)), "size-of-dimension-exceed-arch-limit", "512"),
        (lambda x: nisa.bn_aggr(x), "shape-mismatch", "triples"),
        (lambda x: nisa.max8(src=x[:, :7]), "shape-mismatch", "8 to 16384"),
        (lambda x: nisa.nc_matmul(x, zeros(64, 513)), "size-of-dimension-exceed-arch-limit", "512"),
        (lambda x: nisa.nc_matmul(x, x, tile_size=(64, 64)), "invalid-argument", "tile_position"),
        (lambda x: nisa.nc_transpose(x, engine=nisa.vector_engine), "size-of-dimension-exceed-arch-limit", "32 by 32"),
        (lambda x: nisa.dma_transpose(x, axes=(0, 1)), "invalid-axis", "(1, 0)"),
        (lambda x: nisa.nc_stream_shuffle(x, x, [0] * 31), "invalid-argument", "32 entries"),
        (lambda x: nisa.local_gather(x, zeros(64, 1, dtype=np.uint16), 3), "invalid-argument", "num_elem_per_idx"),
        (lambda x: nl.gather_flattened(x, x), "operand-dtype", "uint32"),
        (lambda x: nisa.sequence_bounds(segment_ids=x), "shape-mismatch", "one partition"),
        (lambda x: nl.exp(x, speed=2), "unknown-keyword", "speed"),
        (lambda x: nl.load(x), "unsupported-memory", "not in HBM"),
    ],
)
def test_is_refused(body, code, words):
    with pytest.raises(rt.KernelError) as caught:
        rt.trace(as_kernel(body), X)
    assert caught.value.code == code
    assert words in str(caught.value)


def test_storing_a_number_to_too_many_rows_names_the_tensor():
    @nki.jit
    def kernel(tall):
        nl.store(tall, 0.0)

    with pytest.raises(rt.KernelError, match="`tall` .* needs 256 partitions"):
        rt.trace(kernel, rt.spec((256, 4), "float32"))


def copied(x):
    out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
    nl.store(out, nl.load(x))
    return out


def through_a_helper(x):
    return copied(x)


def test_shared_hbm_is_refused_in_a_helper_unless_the_check_is_turned_off():
    with pytest.raises(rt.KernelError, match="inside a helper"):
        rt.trace(nki.jit(through_a_helper), X)
    kernel = nki.jit(through_a_helper, experimental_flags="skip-non-top-level-shared-hbm-check")
    np.testing.assert_array_equal(launch(kernel, X), X)


def test_a_decorated_kernel_is_not_a_helper():
    @functools.wraps(copied)
    def wrapper(*args, **kwargs):
        return copied(*args, **kwargs)

    np.testing.assert_array_equal(launch(nki.jit(wrapper), X), X)
