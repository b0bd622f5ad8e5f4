"""Counts over loops, grids and masks, and the memory that tiles hold."""

import golden_cases
import neuronxcc.nki as beta1
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import nki
import nki.isa as isa
import nki.language as lang
import numpy as np
import pytest

import nki_roundtrip as rt
from penguin_ir import Instruction
from penguin_ir.analysis.liveness import liveness
from penguin_ir.cost.load import Loads


@beta1.jit
def matmul(lhs_t, rhs):
    (k_size, m_size), n_size = lhs_t.shape, rhs.shape[1]
    out = nl.ndarray((m_size, n_size), rhs.dtype, buffer=nl.shared_hbm)
    for m in nl.affine_range(m_size // 128):
        for n in nl.affine_range(n_size // 512):
            total = nl.zeros((128, 512), np.float32, buffer=nl.psum)
            for k in nl.affine_range(k_size // 128):
                left = nl.load(lhs_t[nl.ds(k * 128, 128), nl.ds(m * 128, 128)])
                right = nl.load(rhs[nl.ds(k * 128, 128), nl.ds(n * 512, 512)])
                total += nisa.nc_matmul(left, right)
            nl.store(out[nl.ds(m * 128, 128), nl.ds(n * 512, 512)], nl.copy(total, dtype=rhs.dtype))
    return out


@pytest.mark.parametrize("size", [1024, 2**17])
def test_a_tiled_matmul_of_any_size(size):
    cost = rt.cost(rt.trace(matmul, *[rt.spec((size, size), "bfloat16")] * 2))
    results, total = size // 128 * size // 512, cost["total"]
    products = results * size // 128
    assert total["instructions"] == 3 * products + 2 * results
    assert total["cycles"] == {"tensor": size**3 // 128**2, "vector": 512 * results, "scalar": 0, "gpsimd": 0}
    assert total["dma_bytes"] == 2 * (128 * (128 + 512) * products + size**2)
    assert [(loop["variable"], loop["depth"], loop["iterations"]) for loop in cost["loops"]][1:] == [
        ("n", 1, results),
        ("k", 2, products),
    ]
    assert [line["instructions"] for line in cost["lines"]] == [products] * 3 + [2 * results]
    assert [line["sbuf"]["peak"] for line in cost["lines"]] == [256, 256 + 1024, 256 + 1024, 1024]
    assert [(tile["name"], tile["amount"]) for tile in total["sbuf"]["tiles"]] == [("right", 1024), ("left", 256)]
    assert total["psum"]["peak"] == 1
    assert any("only the first" in note for note in cost["notes"]) == (size > 1024)


@pytest.mark.parametrize(("size", "tolerance"), [(100, 0), (10**6, 0.01)])
def test_a_triangle_is_counted_or_else_sampled(size, tolerance):
    @beta1.jit
    def triangle():
        for i in nl.affine_range(size):
            for j in nl.affine_range(i + 1):
                if j % 2 == 0:
                    nisa.memset((1, 1), 0, np.float32)

    loads = Loads(rt.trace(triangle))
    (load,) = loads.of.values()
    assert load.instructions == pytest.approx(size // 2 * (size // 2 + 1), rel=tolerance)
    assert loads.is_sampled == bool(tolerance)


def test_two_cores_share_the_work_and_programs_do_not():
    @nki.jit(platform_target="trn2")
    def on_cores(x):
        isa.dma_copy(lang.ndarray((128, 23), x.dtype), x[lang.program_id(0)])

    @beta1.jit(platform_target="trn2")
    def in_programs(x):
        nl.load(x[nl.program_id(0)])

    for kernel, cores in ((on_cores[2], 2), (in_programs[2], 1), (in_programs[nl.nc(2)], 2)):
        total = rt.cost(rt.trace(kernel, rt.spec((2, 128, 23))))["total"]
        assert total["dma_bytes"] == 2 * 128 * 23 * 4
        assert total["microseconds"]["dma"] == pytest.approx(0.064 / cores)  # At 368 GB/s.


def test_a_loop_that_data_ends_counts_once_and_says_so():
    cost = rt.cost(golden_cases.load("nki/language_device_loops.py").launch.function)
    assert [loop["iterations"] for loop in cost["loops"]] == [1, 1]
    assert sum("counted as one iteration" in note for note in cost["notes"]) == 2


@pytest.mark.parametrize("name", golden_cases.NAMES)
def test_counts_agree_with_what_the_simulator_runs(name):
    launch = golden_cases.load(name).launch
    function, loads = launch.function, Loads(launch.function)
    written = []
    rt.launch.simulate(function, launch.input_arrays(), after_write=lambda *write: written.append(write))
    ran = sum(access is op.written()[0] for op, access, _, _ in written)
    counted = sum(load.instructions for op, load in loads.of.items() if isinstance(op, Instruction) and op.written())
    assert counted == ran or loads.unbounded


def usage_of(buffer, blocks, hold):
    """Blocks of 1,024 bytes that are all loaded first, or each used at once."""

    @beta1.jit
    def kernel(x):
        tiles = nl.ndarray((blocks, nl.par_dim(128), 256), np.float32, buffer=buffer())
        for i in nl.sequential_range(blocks):
            tiles[i] = nl.load(x)
            if not hold:
                nl.store(x, tiles[i])
        for i in nl.sequential_range(blocks * hold):
            nl.store(x, tiles[i])
        return x

    return liveness(rt.trace(kernel, rt.spec((128, 256)))).sbuf


def test_only_the_blocks_that_are_live_count():
    assert usage_of(lambda: nl.sbuf, 50, hold=False).peak.amount == 1024
    held = usage_of(lambda: nl.sbuf, 50, hold=True)
    assert [(holder.tiles, holder.amount) for holder in held.peak.holders] == [(50, 50 * 1024)]
    assert (held.operands.amount, held.placed.amount) == (1024, 0)


def test_placed_blocks_that_share_an_address_count_once():
    usage = usage_of(lambda: beta1.compiler.sbuf.mod_alloc(base_addr=100, num_free_tiles=(3,)), 5, hold=True)
    assert usage.lives[0].address.tolist() == [100, 1124, 2148, 100, 1124]
    assert (usage.peak.amount, usage.placed.amount) == (3 * 1024, 100 + 3 * 1024)


def test_listed_addresses_and_banks():
    found = liveness(golden_cases.load("beta1/flow_allocation.py").launch.function)
    assert found.psum.lives[0].address.tolist() == [2 * 2048, 3 * 2048] * 2
    assert found.sbuf.lives[1].address.tolist() == [1024 + 64 * slot for slot in (2, 0, 3, 1)]
