"""Addresses and directives change no value, and must come back from the printed text."""

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np
import pytest
from neuronxcc.nki import compiler
from tracing_support import X, gives, refuses, text_of

import nki_roundtrip as rt
from penguin_ir import Alloc, walk
from penguin_ir.tensor import ListedPlacement, ModuloPlacement


def printed_placement(buffer, blocks=(2, 4)):
    @nki.jit
    def kernel(out, x):
        tile = nl.ndarray((*blocks, nl.par_dim(4), 8), np.float32, buffer=buffer)
        block = tile[(0,) * len(blocks)]
        block[...] = nl.load(x)
        nl.store(out, block)

    gives(X, kernel)
    statements = walk(rt.from_source(text_of(kernel)).body)
    return next(statement.tensor.placement for statement in statements if isinstance(statement, Alloc))


@pytest.mark.parametrize(
    ("memory", "options"),
    [
        (compiler.sbuf, {"base_addr": 0}),
        (compiler.sbuf, {"base_addr": 64, "base_partition": 32, "num_par_tiles": (1, 2), "num_free_tiles": (2, 2)}),
        (compiler.psum, {"base_bank": 0}),
        (compiler.psum, {"base_bank": 2, "base_addr": 128, "num_bank_tiles": (1, 4)}),
    ],
)
def test_modulo_allocation(memory, options):
    assert printed_placement(memory.mod_alloc(**options)) == ModuloPlacement(**options)


def test_a_count_of_tiles_for_a_tensor_with_no_block_axes():
    buffer = compiler.sbuf.mod_alloc(base_addr=0, num_free_tiles=(32,))
    assert printed_placement(buffer, ()).num_free_tiles == (32,)


@pytest.mark.parametrize("blocks", [(), (1,), (5,), (2, 4)], ids=str)
@pytest.mark.parametrize(
    ("memory", "address"),
    [
        (compiler.sbuf, lambda n: (0, 32 * n)),
        (compiler.sbuf, lambda n: (32 * (n % 2), 1024 - 32 * n)),
        (compiler.sbuf, lambda n: (0, 32 * n * n)),
        (compiler.psum, lambda n: (n % 3, 0, 0)),
    ],
)
def test_an_allocator_function(memory, address, blocks):
    buffer = memory.alloc(lambda idx, pdim_size, fdim_size: address(sum(idx)))
    assert printed_placement(buffer, blocks) == ListedPlacement(tuple(address(sum(i)) for i in np.ndindex(*blocks)))


def test_an_address_that_follows_a_loop_variable():
    @nki.jit
    def kernel(out, x):
        for i in nl.affine_range(8):
            tile = nl.ndarray((4, 1), np.float32, buffer=compiler.sbuf.mod_alloc(base_addr=4 * (i % 2)))
            tile[...] = nl.load(x[:, i])
            nl.store(out[:, i], tile)

    gives(X, kernel)
    assert "base_addr=4 * (i % 2)" in text_of(kernel)


def test_an_allocator_that_returns_too_little():
    @nki.jit
    def kernel(out, x):
        buffer = compiler.psum.alloc(lambda idx, pdim_size, fdim_size: (0, 0))
        total = nl.ndarray((4, 8), np.float32, buffer=buffer)  # here
        nl.store(out, total)

    refuses("invalid-address", "`total`", kernel)


def test_directives_are_printed():
    @compiler.enable_stack_allocator(log_level=20)
    @compiler.skip_middle_end_transformations
    @nki.jit(experimental_flags="some-flag", platform_target="trn2")
    @compiler.force_auto_alloc
    def kernel(out, x):
        with compiler.allocation_scope():
            tile = nl.load(x)
        for i in nl.sequential_range(8, directives=compiler.multi_buffer(4)):
            with compiler.no_reorder():
                nl.store(out[:, i], tile[:, i])

    gives(X, kernel)
    text = text_of(kernel)
    for spelling in (
        "@nki.compiler.enable_stack_allocator(log_level=20)",
        "@nki.compiler.force_auto_alloc",
        "@nki.compiler.skip_middle_end_transformations",
        "with nki.compiler.allocation_scope():",
        "directives=nki.compiler.multi_buffer(factor=4)",
        "with nki.compiler.no_reorder():",
        'platform_target="trn2", experimental_flags="some-flag"',
    ):
        assert spelling in text
