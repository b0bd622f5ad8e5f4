"""Random numbers, run-time indices, printing and custom ops."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np
import pytest
from op_harness import as_kernel, launch, run

import nki_roundtrip as rt

TABLE = np.arange(12, dtype=np.float32).reshape(4, 3)


def column(*values):
    return np.array(values, np.int32)[:, None]


def test_a_seed_decides_the_stream():
    def body(seed):
        nl.random_seed(seed)
        return nl.rand((8, 16)), nl.rand((8, 16))

    (first, second), (again, _), (other, _) = (run(body, column(seed)) for seed in (1, 1, 2))
    assert (first == again).all() and (first != second).all() and (first != other).all()


def test_rand_is_uniform():
    values = run(lambda _: nl.rand((128, 512)), TABLE)
    counts, _ = np.histogram(values, bins=8, range=(0, 1))
    assert counts.sum() == values.size
    np.testing.assert_allclose(counts / values.size, 1 / 8, atol=0.006)


def test_unseeded_programs_draw_different_numbers():
    @nki.jit
    def kernel(x):
        out = nl.ndarray((2, 4, 3), np.float32, buffer=nl.shared_hbm)
        nl.store(out[nl.program_id(0)], nl.rand((4, 3)))
        return out

    first, second = launch(kernel[2], TABLE)
    assert (first != second).all()


def test_dropout_zeroes_at_each_partitions_rate_and_does_not_rescale():
    rates = np.array([[0], [0.1], [0.5], [0.9], [1]], np.float32)
    result = run(nisa.dropout, np.full((5, 8192), 3, np.int16), rates)
    assert set(result.ravel()) == {0, 3}
    np.testing.assert_allclose((result == 0).mean(axis=1), rates[:, 0], atol=0.025)


@nki.jit
def gather(table, rows, mode):
    out = nl.ndarray((3, 3), np.float32, buffer=nl.shared_hbm)
    tile = nl.full((3, 3), -1.0, np.float32)
    tile[...] = nl.load(table[nl.load(rows), nl.arange(3)[None, :]], mode=mode)
    nl.store(out, tile)
    return out


@nki.jit
def scatter(table, rows, mode):
    out = nl.ndarray((4, 3), np.float32, buffer=nl.shared_hbm)
    nl.store(out, -1.0)
    nisa.dma_copy(dst=out[nl.load(rows), nl.arange(3)[None, :]], src=nl.load(table[0:3]), oob_mode=mode)
    return out


@pytest.mark.parametrize("outside", [4, -1])
def test_skip_leaves_the_rows_of_bad_indices_alone(outside):
    rows = column(3, outside, 0)
    assert launch(gather, TABLE, rows, nisa.oob_mode.skip)[:, 0].tolist() == [9, -1, 0]
    assert launch(scatter, TABLE, rows, nisa.oob_mode.skip)[:, 0].tolist() == [6, -1, -1, 0]


@pytest.mark.parametrize("kernel", [gather, scatter])
@pytest.mark.parametrize("outside", [4, -1])
def test_a_bad_index_is_otherwise_an_error(kernel, outside):
    with pytest.raises(IndexError, match=str(outside)):
        kernel(TABLE, column(3, outside, 0), nisa.oob_mode.error)


@pytest.mark.parametrize(
    "add",
    [lambda dst, x: nl.atomic_rmw(dst, x, np.add), lambda dst, x: nisa.dma_copy(dst=dst, src=x, dst_rmw_op=np.add)],
)
def test_repeated_indices_all_add_in_every_program(add):
    @nki.jit
    def kernel(totals, values, rows):
        add(totals[nl.load(rows), nl.arange(3)[None, :]], nl.load(values))

    totals, rows = np.ones((3, 3), np.float32), column(2, 0, 2, 2)
    launch(kernel[2], totals, TABLE, rows)
    np.testing.assert_array_equal(totals, 1 + 2 * (rows == np.arange(3)).T @ TABLE)


def test_atomic_rmw_of_a_number_counts():
    @nki.jit
    def histogram(counts, rows):
        nl.atomic_rmw(counts[nl.load(rows), 0], 1, np.add)

    counts = column(0, 0, 0)
    launch(histogram, counts, column(2, 0, 2, 2))
    assert counts.ravel().tolist() == [1, 0, 3]


def test_device_print_shows_the_masked_part_at_each_iteration(capsys):
    def body(x):
        for k in nl.sequential_range(4):
            nl.device_print("row", x[nl.ds(0, 1)] + k, mask=(nl.arange(3)[None, :] < 2) & (k > 1))
        return x

    run(body, TABLE.astype(np.int32))
    assert capsys.readouterr().out == "row\n[[2 3]]\nrow\n[[3 4]]\n"


def scale(inputs, outputs, scalars):
    outputs[0][...] = inputs[0] * (scalars[0] if scalars else 2)


def builtin(name, **options):
    def body(x):
        nisa.builtin_custom_op(name, "libscale.so", "1.21.1.0", "1.0.2520.0", srcs=[x], dsts=[x], **options)
        return x

    return body


def extended(opcode, **options):
    def body(x):
        nisa.extended_inst(opcode, mem_reads=[x], mem_writes=[x], scalars=[2], **options)
        return x

    return body


@pytest.fixture(params=[(builtin, "scale"), (extended, 0xF1)], ids=["builtin_custom_op", "extended_inst"])
def custom(request, monkeypatch):
    monkeypatch.setattr("nki_roundtrip.launch._registered", {})
    return request.param


def test_a_custom_op_takes_its_callback_from_the_call(custom):
    make, key = custom
    np.testing.assert_array_equal(run(make(key, simulate=scale), TABLE), 2 * TABLE)


def test_a_custom_op_takes_a_registered_callback(custom):
    make, key = custom
    rt.register_callback(key, scale)
    np.testing.assert_array_equal(run(make(key), TABLE), 2 * TABLE)


def test_a_callback_is_no_part_of_the_ir_or_the_text(custom):
    make, key = custom
    text = rt.to_source(rt.trace(as_kernel(make(key, simulate=scale)), TABLE))
    assert text == rt.to_source(rt.trace(as_kernel(make(key)), TABLE))
    np.testing.assert_array_equal(rt.simulate(rt.from_source(text), TABLE, callbacks={key: scale}), 2 * TABLE)


def test_a_custom_op_without_a_callback_says_how_to_give_one(custom):
    make, key = custom
    with pytest.raises(rt.KernelError, match=f"register_callback\\({key!r}") as caught:
        as_kernel(make(key))(TABLE)
    assert caught.value.code == "no-simulation-callback"
