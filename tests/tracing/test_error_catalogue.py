"""Each error of AWS's Beta 1 catalogue that tracing can decide. A kernel is named after its code."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
import pytest
from tracing_support import X, gives, refuses

import nki_roundtrip as rt

PLACED = nki.compiler.sbuf.mod_alloc(base_addr=0)
CASES = {}


def mentions(text):
    def register(function):
        CASES[function.__name__.removeprefix("err_").replace("_", "-")] = text, nki.jit(function)

    return register


@mentions("`x`")
def err_1d_arange_not_supported(out, x):
    nl.load(x[nl.arange(4), 0])  # here


@mentions("`bias`")
def err_activation_bias_invalid_type(out, x):
    bias = nl.zeros((4, 1), np.int32)
    nisa.activation(nl.exp, nl.load(x), bias=bias)  # here


@mentions("`gain`")
def err_activation_scale_invalid_type(out, x):
    gain = nl.ones((4, 1), np.float16)
    nisa.activation(nl.exp, nl.load(x), scale=gain)  # here


@mentions("`gain`")
def err_activation_scale_scalar_or_vector(out, x):
    gain = nl.load(x)
    nisa.activation(nl.exp, nl.load(x), scale=gain)  # here


@mentions("`tile`")
def err_ambiguous_tensor_truth_value(out, x):
    tile = nl.load(x)
    if tile:  # here
        nl.store(out, tile)


@mentions("`tile`")
def err_annotation_shape_mismatch(out, x):
    tile: nt.tensor[8, 4] = nl.load(x)  # here
    nl.store(out, tile)


@mentions("`placed`")
def err_bias_tensor_must_be_specified_in_allocation(out, x):
    placed = nl.ndarray((4, 8), np.float32, buffer=PLACED)
    placed[...] = nisa.activation(nl.exp, nl.load(x))  # here


@mentions("indices")
def err_cannot_assign_to_index(out, x):
    index = nl.arange(4)[:, None]
    index[0] = 1  # here


@mentions("nl.arange")
def err_control_flow_condition_depending_on_arange(out, x):
    if nl.arange(4)[:, None] < 2:  # here
        nl.store(out, 0)


@mentions("`offset`")
def err_copy_dynamic_indirect_indices_not_natively_supported(out, x):
    tile = nl.load(x)
    offset = nl.zeros((1, 1), np.int32)
    tile[:, 0:2] = tile[:, nl.ds(offset, 2)]  # here


@mentions("`first`")
def err_dynamic_control_flow_not_supported(out, x):
    first = nl.load(x[0, 0])
    if first:  # here
        nl.store(out, 0)


@mentions("`cube`")
def err_exceed_max_supported_dimension(out, x):
    cube = nl.zeros((4, 2, 4), np.float32)
    nl.transpose(cube)  # here


@mentions("`blocks`")
def err_failed_to_infer_tile_from_local_tensor(out, x):
    blocks = nl.zeros((2, nl.par_dim(4), 8), np.float32)
    nl.exp(blocks)  # here


@mentions("`result`")
def err_hbm_tensor_with_init_value_not_supported(out, x):
    result = nl.zeros((4, 8), np.float32, buffer=nl.shared_hbm)  # here
    nl.store(result, 1)


@mentions("`rows`")
def err_indirect_indices_are_not_supported_with_nki_api(out, x):
    rows = nl.zeros((4, 1), np.int32)
    nl.load_transpose2d(x[rows, nl.arange(8)[None, :]])  # here


@mentions("`columns`")
def err_indirect_indices_free_dim(out, x):
    columns = nl.zeros((1, 8), np.int32)
    nl.load(x[nl.arange(4)[:, None], columns])  # here


@mentions("`tile`")
def err_local_variable_used_out_of_scope(out, x):
    for i in range(4):
        if i < 2:  # noqa: SIM108
            tile = nl.load(x)
        else:
            tile = nl.zeros((4, 8), np.float32)
        nl.store(out, tile)  # here


@mentions("`out`")
def err_mutable_parameter_not_returned(out: nt.mutable_tensor, x):
    nl.store(out, nl.load(x))  # here


@mentions("`inner`")
def err_nested_kernel_with_spmd_grid(out, x):
    @nki.jit
    def inner():
        pass

    inner[2]()  # here


@mentions("`tall`")
def err_num_partition_exceed_arch_limit(out, x):
    tall = nl.zeros((129, 1), np.float32)  # here
    nl.exp(tall)


@mentions("`half`")
def err_num_partition_mismatch(out, x):
    half = nl.load(x[0:2])
    nisa.tensor_tensor(nl.load(x), half, nl.add)  # here


@mentions("`scratch`")
def err_shared_hbm_must_in_kernel_level(out, x):
    for _ in range(2):
        scratch = nl.ndarray((4, 8), np.float32, buffer=nl.shared_hbm)  # here
        nl.store(scratch, 0)


@mentions("`wide`")
def err_size_of_dimension_exceed_arch_limit(out, x):
    wide = nl.zeros((4, 513), np.float32)
    nisa.nc_matmul(nl.load(x), wide)  # here


@mentions("`out`")
def err_store_dst_shape_smaller_than_other_shape(out, x):
    nl.store(out[:, 0:4], nl.load(x))  # here


@mentions("`x`, whose shape is (4, 8), when i = 2")
def err_tensor_access_out_of_bound(out, x):
    for i in nl.affine_range(3):
        nl.load(x[:, nl.ds(3 * i, 3)])  # here


@mentions("`placed`")
def err_tensor_creation_on_scratchpad_with_init_value_not_supported(out, x):
    placed = nl.zeros((4, 8), np.float32, buffer=PLACED)  # here
    nl.store(out, placed)


@mentions("`result`")
def err_tensor_output_not_written_to(out, x):
    result = nl.ndarray((4, 8), np.float32, buffer=nl.shared_hbm)  # here
    for _ in range(x.shape[0] // 128):
        nl.store(result, 0)
    return result


@mentions("`placed`")
def err_transpose_on_tensor_engine_not_allowed_in_allocated_kernel(out, x):
    placed = nl.ndarray((64, 64), np.float32, buffer=nki.compiler.psum.mod_alloc(base_bank=0))
    placed[...] = nisa.nc_transpose(nl.zeros((64, 64), np.float32))  # here


@mentions("`i` writes the same part of `out`")
def err_unexpected_output_dependencies(out, x):
    for i in nl.affine_range(8):
        nl.store(out[:, 0], nl.load(x[:, i]))  # here


@mentions("`keep`")
def err_unsupported_expression_in_mask(out, x):
    keep = nl.load(x) > 0
    nl.store(out, 1, mask=keep)  # here


@mentions("`x`")
def err_unsupported_memory(out, x):
    nl.exp(x)  # here


@mentions("`x`")
def err_unsupported_mixing_basic_advanced_tensor_indexing(out, x):
    nl.load(x[nl.arange(4)[:, None], :])  # here


@mentions("first iteration")
def err_while_loop_requires_unconditional_entry(out, x):
    again = nt.scalar(nl.load(x[0, 0]))
    while again:  # here
        pass


@pytest.mark.parametrize("code", CASES)
def test_refusal(code):
    refuses(code, *CASES[code])


def test_nki_api_outside_of_nki_kernel():
    with pytest.raises(rt.KernelError, match=r"(?s)nki-api-outside-of-nki-kernel.*# here"):
        nl.zeros((4, 8), np.float32)  # here


def test_an_error_in_a_helper_names_its_caller():
    def helper(x):
        return nl.load(x[:, 9])  # here

    @nki.jit
    def kernel(out, x):
        nl.store(out, helper(x))

    error = refuses("tensor-access-out-of-bound", "`x`", kernel)
    assert error.source.caller.line == kernel.func.__code__.co_firstlineno + 2


def test_what_awss_own_tests_do_is_allowed():
    @nki.jit
    def kernel(out, x):
        for i in nl.sequential_range(8):
            nl.store(out[:, 0], nl.load(x[:, i]))
        return nl.load(x)

    gives(X[:, 7:], kernel)
    np.testing.assert_array_equal(kernel(X.copy(), X), X)
