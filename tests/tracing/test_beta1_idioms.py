"""The ways that real Beta 1 kernels are written, and the forms that AWS's own printer writes."""

import neuronxcc.nki as nki
import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import neuronxcc.nki.typing as nt
import numpy as np
import pytest
from tracing_support import X, gives, run, text_of

COLUMN = np.arange(8)


def test_both_arms_of_a_branch_on_a_loop_variable():
    def is_early(step):
        return step < 3

    @nki.jit
    def kernel(out, x):
        for i in nl.affine_range(8):
            if is_early(i):
                nl.store(out[:, i], nl.load(x[:, i]) * 2)
            elif i == 5:
                nl.store(out[:, i], 7)
            else:
                nl.store(out[:, i], -nl.load(x[:, i]))

    gives(np.select([COLUMN < 3, COLUMN == 5], [X * 2, 7], -X), kernel)


def test_and_or_not_and_chained_comparisons_of_predicates():
    @nki.jit
    def kernel(out, x):
        for i in nl.affine_range(8):
            if (1 <= i < 5 and not i % 2) or (i > 6) & True:
                nl.store(out[:, i], nl.load(x[:, i]))

    gives(X * np.isin(COLUMN, [2, 4, 7]), kernel)


@pytest.mark.parametrize("has_limit", [False, True])
def test_the_truth_of_a_mask_asks_whether_there_is_one(has_limit):
    @nki.jit
    def kernel(out, x):
        p, f = nl.mgrid[0:4, 0:8]
        limit = f < 5 if has_limit else None
        nl.store(out, nl.load(x), mask=limit & (p > 0) if limit else p > 0)

    expected = X * (np.arange(4) > 0)[:, None]
    gives(expected * (COLUMN < 5) if has_limit else expected, kernel)


def test_a_tile_or_a_number_as_an_operand():
    @nki.jit
    def kernel(out, x):
        last = nl.ndarray((4, 1), np.float32)
        for i in range(4):
            part = nl.load(x[:, nl.ds(2 * i, 2)])
            sums = nisa.tensor_tensor_scan(nl.ones((4, 2), np.float32), part, last if i > 0 else 0, np.multiply, np.add)
            last[...] = sums[:, 1]
            nl.store(out[:, nl.ds(2 * i, 2)], sums)

    gives(X.cumsum(1), kernel)


def test_a_program_id_decides_a_shape():
    @nki.jit
    def kernel(out, x):
        shard = nl.program_id(0)
        width = 4 if shard == 2 else 2
        part = nl.load(x[:, nl.ds(2 * shard, width)])
        nl.store(out[:, nl.ds(2 * shard, width)], part + width)

    gives(X + [2, 2, 2, 2, 4, 4, 4, 4], kernel[3])


def test_augmented_assignment_updates_a_bare_name_in_place():
    @nki.jit
    def kernel(out, x):
        total = alias = nl.zeros((4, 1), np.float32)
        for i in range(8):
            total += nl.load(x[:, i])
        nl.store(out, alias)

    gives(X.sum(1, keepdims=True), kernel)


def test_the_first_accumulation_overwrites_unwritten_psum_and_a_mask_reaches_the_write():
    @nki.jit
    def kernel(out, x):
        total = nl.ndarray((8, 8), np.float32, buffer=nl.psum)
        for k in nl.affine_range(4):
            row = nl.load(x[nl.ds(k, 1), :])
            total[:, :] += nisa.nc_matmul(row, row, mask=k >= 1)
        nl.store(out, total)

    gives(X[1:].T @ X[1:], kernel)


def test_a_mask_travels_with_the_value_into_an_assignment():
    @nki.jit
    def kernel(out, x):
        p, f = nl.mgrid[0:4, 0:8]
        tile, both = nl.load(x), nl.ndarray((4, 8), np.float32)
        both[p, f] = nl.add(tile, 100, mask=f > p)
        lower = nl.negative(tile, mask=f <= p)
        nl.exp(tile)
        both[p, f] = lower
        nl.store(out, both)

    gives(np.triu(X + 100, 1) - np.tril(X), kernel)


def test_a_mask_makes_indices_beyond_either_end_legal():
    @nki.jit
    def kernel(out, x):
        p, f = nl.mgrid[0:16, 0:12]
        padded = nl.zeros((16, 12), np.float32)
        padded[p, f] = nl.load(x[p, f - 2], mask=(p < 4) & (f >= 2) & (f < 10))
        nl.store(out[0:16, 0:12], padded, mask=p < 4)

    gives(np.pad(X, ((0, 0), (2, 2))), kernel)


def test_a_mask_of_one_axis_on_a_vector():
    @nki.jit
    def kernel(out, x):
        nl.store(out, nl.load(x[0]), mask=nl.arange(8) < 5)

    gives(X[0] * (COLUMN < 5), kernel)


def test_a_mask_on_the_reduced_axis():
    @nki.jit
    def kernel(out, x):
        nl.store(out, nl.sum(nl.load(x), axis=1, mask=nl.arange(8)[None, :] < 5))

    gives(X[:, :5].sum(1, keepdims=True), kernel)


def test_masks_as_subscripts_of_matmul_operands():
    @nki.jit
    def kernel(out, x):
        p, f = nl.mgrid[0:4, 0:8]
        tile = nl.load(x[p, f], mask=p < 3)
        nl.store(out, nisa.nc_matmul(tile[p, f][p < 3], tile[p, f][p < 3]))

    gives(X[:3].T @ X[:3], kernel)


def test_the_destination_of_loop_reduce_is_its_accumulator():
    @nki.jit
    def kernel(out, x):
        largest = nl.full((4, 2), -np.inf, np.float32)
        for i in nl.affine_range(4):
            for j in nl.affine_range(2):
                largest[:, j] = nl.loop_reduce(nl.load(x[:, 2 * i + j]), op=np.max, loop_indices=[i])
        nl.store(out, largest)

    gives(X.reshape(4, 4, 2).max(1), kernel)


def test_a_python_counter_advances_once_for_a_whole_loop():
    @nki.jit
    def kernel(out, x):
        count = 0
        for _ in range(8):
            count += 1
        for _ in nl.static_range(8):
            count += 10
        nl.store(out, nl.load(x) + count)

    gives(X + 81, kernel)


def test_range_unrolls_in_a_plain_helper():
    def weighted(tile, weights):
        total = 0
        for i in range(len(weights)):
            total = total + tile * weights[i]
        return total

    @nki.jit
    def kernel(out, x):
        nl.store(out, weighted(nl.load(x), [1, 2, 4]))

    gives(X * 7, kernel)


def test_indices_outlive_the_loop_that_made_them():
    @nki.jit
    def kernel(out, x):
        tile = nl.ndarray((4, 8), np.float32)
        for i in nl.affine_range(2):
            p, f = nl.mgrid[0:4, 0:4]
            tile[p, 4 * i + f] = nl.load(x[p, 4 * i + f])
        nl.store(out[p, f], tile[p, 2 * f])

    gives(X[:, ::2], kernel)


def test_block_dimensions_come_before_the_partition_axis():
    @nki.jit
    def kernel(out, x):
        blocks = nl.ndarray((2, 2, nl.par_dim(4), 2), np.float32)
        for i in nl.affine_range(4):
            blocks[i // 2, i % 2] = nl.load(x[:, nl.ds(2 * i, 2)])
        for i in nl.affine_range(4):
            nl.store(out[:, i * 2 : (i + 1) * 2], blocks[i % 2, i // 2])

    gives(X.reshape(4, 2, 2, 2).swapaxes(1, 2).reshape(4, 8), kernel)


def test_overlapping_windows_through_the_named_axes_of_mgrid():
    @nki.jit
    def kernel(out, x):
        grid = nl.mgrid[0:4, 0:6, 0:3]
        nl.store(out, nl.sum(nl.load(x)[grid.p, grid.x + grid.y], axis=2))

    gives(X[:, :6] + X[:, 1:7] + X[:, 2:], kernel)


def test_loop_variables_in_iota_and_as_scalar_operands():
    @nki.jit
    def kernel(out, x):
        p, f = nl.mgrid[0:4, 0:4]
        for i in nl.affine_range(2):
            position = nisa.iota(8 * p + 4 * i + f, dtype=np.float32)
            nl.store(out[p, 4 * i + f], nl.add(position, 100 * i))

    gives(np.arange(32).reshape(4, 8) + 100 * (COLUMN // 4), kernel)


def test_tiles_as_indices_gather_and_scatter():
    @nki.jit
    def kernel(out, x, rows):
        f, chosen = nl.arange(8)[None, :], nl.load(rows)
        gathered = nl.load(x[chosen[:, 0], f])
        nl.store(out[chosen[:, 1], f], gathered, mode=nisa.oob_mode.skip)

    gives(np.stack([X[1], 0 * X[0], X[3]]), kernel, X, np.array([[3, 2], [0, 99], [1, 0]], np.int32))


def test_a_view_stays_live_in_a_helper_and_reshape_aliases():
    def clear(view):
        view[...] = 0

    @nki.jit
    def kernel(out, x):
        tile = nl.load(x)
        clear(tile.reshape((4, 2, 4))[:, 1][:, 1:3])
        nl.store(out.reshape((4, 8)), tile + tile[:, 0].broadcast_to((4, 8)))

    gives((X * ~np.isin(COLUMN, [5, 6]) + X[:, :1]).reshape(2, 16), kernel)


def test_view_reinterprets_bytes():
    @nki.jit
    def kernel(out, x):
        nl.store(out, nl.load(x).view(np.uint16)[:, 1::2])

    gives(X.view(np.uint16)[:, 1::2], kernel)


def test_annotations_on_locals_and_as_dummy_arguments():
    @nki.jit
    def kernel(out, x):
        tile: nt.tensor[4, 8] = nl.load(x)
        first: nt.tensor[4, 1] = tile[:, 0]
        nl.store(out, tile * first)

    gives(X * X[:, :1], kernel)
    dummy = nt.tensor[[4, 8], np.float32]
    assert text_of(kernel, dummy, dummy) == text_of(kernel)


def test_numpy_functions_as_opcodes_and_numpy_integers_beside_symbols():
    @nki.jit
    def kernel(out, x):
        for i in nl.affine_range(np.int64(2)):
            part = nisa.activation(np.square, nl.load(x[:, nl.ds(np.int32(4) * i, 4)]))
            nl.store(out[:, np.int64(1) - i], nisa.tensor_reduce(np.max, part, axis=[1]))

    gives((X**2).reshape(4, 2, 4).max(2)[:, ::-1], kernel)


def test_an_allocator_is_asked_with_plain_block_indices():
    table, asked = {(0,): 64, (1,): 0, (2,): 256, (3,): 128}, set()

    def allocator(idx, pdim_size, fdim_size):
        asked.add((pdim_size, fdim_size))
        return 0, table[idx]

    @nki.jit
    def kernel(out, x):
        blocks = nl.ndarray((4, nl.par_dim(4), 2), np.float32, buffer=nki.compiler.sbuf.alloc(allocator))
        for i in nl.affine_range(4):
            blocks[i] = nl.load(x[:, nl.ds(2 * i, 2)])
            nl.store(out[:, nl.ds(2 * i, 2)], blocks[i])

    gives(X, kernel)
    assert asked == {(4, 8)}


@pytest.mark.parametrize("mode", ["trace", "auto"])
def test_nested_kernels_chosen_iterators_and_inner_imports(mode):
    @nki.jit(mode=mode)
    def doubled(tile):
        result = nl.zeros(tile.shape, tile.dtype)
        for _ in range(2):
            result += tile
        return result

    @nki.jit
    def kernel(out, x):
        import neuronxcc.nki.language as language

        iterator = language.sequential_range if mode == "trace" else language.affine_range
        for i in iterator(8):
            nl.store(out[:, i], doubled(nl.load(x[:, i])))

    gives(X * 2, kernel)
    assert text_of(kernel).count("nl.sequential_range") == 1 + (mode == "trace")


def test_static_range_indexes_python_data():
    @nki.jit
    def kernel(out, x):
        order = np.array([3, 1, 0, 2])
        for i in nl.static_range(4):
            nl.store(out[:, i], nl.load(x[:, order[i]]))

    gives(X[:, [3, 1, 0, 2]], kernel)


def test_a_return_inside_affine_range_lets_every_iteration_run():
    @nki.jit
    def kernel(x):
        out = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm)
        for i in nl.affine_range(2):
            for j in nl.affine_range(4):
                nl.store(out[:, 4 * i + j], nl.load(x[:, 4 * i + j]))
                return out
        return None

    np.testing.assert_array_equal(run(kernel, X), X)


def test_shape_2d_and_as_tile():
    @nki.jit
    def kernel(out, x):
        block = nl.ndarray((1, nl.par_dim(4), 2, 4), np.float32)
        assert (block.shape_2d, block.as_tile().shape) == ((4, 8), (4, 2, 4))
        block.as_tile()[...] = nl.load(x)
        nl.store(out, block[0].reshape((4, 8)))

    gives(X, kernel)


def test_options_for_a_device_run_may_hold_anything(tmp_path):
    @nki.profile(working_directory=tmp_path, profile_nth=2)
    def kernel(out, x):
        nl.store(out, nl.load(x))

    gives(X, kernel)
    assert not list(tmp_path.iterdir())


def test_the_forms_of_aws_printer():
    @nki.jit
    def kernel(v0, v1):
        import neuronxcc.nki.isa as nisa
        from neuronxcc.nki.language import par_dim

        p, f = nl.arange(4)[:, None], nl.arange(2)[None, :]
        v2 = nl.shared_constant(np.identity(4, dtype=np.float32))
        v3 = nl.ndarray((par_dim(4), 4), dtype=np.float32, name="identity.1", buffer=nl.sbuf)
        v4 = nl.ndarray((2, par_dim(4), 4), dtype=np.float32, name="x_local.2", buffer=nl.sbuf)
        v5 = nl.zeros((2, par_dim(4), 4), dtype=np.float32, name="", buffer=nl.psum, lazy_initialization=True)
        v6 = nl.ndarray((2, par_dim(4), 1), dtype=np.float32, name="sums", buffer=nl.sbuf)
        v3[p, nl.arange(4)[None, :]] = nl.load(v2[p, nl.arange(4)[None, :]], dtype=np.float32, mask=None)
        for i0 in nl.affine_range(2):
            p3, y, z = nl.arange(4)[:, None, None], nl.arange(2)[None, :, None], nl.arange(2)[None, None, :]
            v4[i0, p3, 2 * y + z] = nl.load(v1[p3, 4 * i0 + 2 * y + z], dtype=np.float32, mask=None)
            v5[i0, p, nl.arange(4)[None, :]] += nisa.nc_matmul(
                v3[p, nl.arange(4)[None, :]], v4[i0, p, nl.arange(4)[None, :]], is_stationary_onezero=True, mask=None
            )
            v6[i0, p, 0] = nisa.tensor_reduce(
                nl.add, data=v5[i0, p, 2 * f + 1], mask=None, axis=[1], dtype=np.float32, negate=False
            )
            v6[i0, p, 0] = nisa.tensor_scalar(
                data=v6[i0, p, 0],
                op0=nl.subtract,
                operand0=np.dtype(np.float32).type(1),
                reverse0=True,
                dtype=np.float32,
                mask=None,
                engine=nki.isa.unknown_engine,
            )
            nl.store(v0[p, i0], value=v6[i0, p, 0], mask=-1 * p + -4 * i0 + 5 >= 0)
            """ end loop i0 """

    expected = 1 - X[:, 1::2].reshape(4, 2, 2).sum(2)
    expected[2:, 1] = 0
    gives(expected, kernel)
