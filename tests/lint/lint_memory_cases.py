"""Twins for the rules that follow reads and writes."""

from lint_twins import Twins

CASES = {
    "beta1 reads a half that was never written": Twins(
        "beta1",
        "error[unwritten-read]",
        "`t[0, 32]`, which nothing has written; the value reaches the output `out[0, 32]`",
        """
        t = nl.ndarray((128, 64), x.dtype)
        t[:, :<<32|64>>] = nl.load(x[:, :<<32|64>>])
        doubled = t * 2  # here
        nl.store(out, doubled)
        """,
    ),
    "integers are followed as floats are": Twins(
        "beta1",
        "error[unwritten-read]",
        "`t[3, 0, 0]`, which nothing has written, when j = 3",
        """
        t = nl.ndarray((4, nl.par_dim(128), 16), x.dtype)
        for i in nl.affine_range(<<3|4>>):
            t[i] = nl.load(x[:, nl.ds(16 * i, 16)])
        for j in nl.affine_range(4):
            nl.store(out[:, nl.ds(16 * j, 16)], t[j])  # here
        """,
        dtype="int32",
    ),
    "a masked load leaves padding that a sum takes in": Twins(
        "beta1",
        "error[unwritten-read]",
        "`t[0, 64]`",
        """
        p, f = nl.mgrid[0:128, 0:100]
        t = nl.<<ndarray|zeros>>((128, 100), x.dtype)
        t[p, f] = nl.load(x[p, f], mask=f < 64)
        total = nl.sum(t, axis=1)  # here
        nl.store(out, total.broadcast_to((128, 64)))
        """,
    ),
    "nki reads a tile before its write": Twins(
        "nki",
        "error[unwritten-read]",
        "`total[0, 0]`, which nothing has written",
        """
        total = nl.ndarray((128, 64), x.dtype)
        <<pass|nisa.memset(total, 0)>>
        for step in range(3):
            nisa.tensor_tensor(total, total, nl.load(x), nl.add)  # here
        nisa.dma_copy(out, total)
        """,
        dtype="int32",
    ),
    "each iteration has a fresh tile": Twins(
        "nki",
        "error[unwritten-read]",
        "`t[0, 0]`",
        """
        for step in range(2):
            t = nl.ndarray((128, 32), x.dtype)
            if <<step == 0|True>>:
                nisa.dma_copy(t, x[:, :32])
            nisa.dma_copy(out[:, 32 * step : 32 * step + 32], t)  # here
        """,
    ),
    "garbage goes through a transpose and a matmul": Twins(
        "nki",
        "error[unwritten-read]",
        "`t[0, 63]`, which nothing has written; the value reaches the output `out[63, 0]`",
        """
        t, product = nl.ndarray((64, 64), x.dtype), nl.ndarray((64, 64), x.dtype, nl.psum)
        nisa.dma_copy(t[:, :<<63|64>>], x[:, :<<63|64>>])
        nisa.nc_matmul(product, t, nl.load(x))  # here
        nisa.dma_copy(out, nl.copy(product))
        """,
        shape=(64, 64),
    ),
    "garbage of unknown effect is a warning": Twins(
        "nki",
        "warning[unwritten-read]",
        "`t[0, 0]`",
        """
        t, kept = nl.ndarray((128, 64), x.dtype), nl.load(x)
        <<pass|nisa.memset(t, 0.0)>>
        nisa.tensor_copy_predicated(kept, t, nl.load(x, dtype=nl.uint8))  # here
        nisa.dma_copy(out, kept)
        """,
    ),
    "indices that were never loaded": Twins(
        "nki",
        "error[unwritten-read]",
        "`rows[0, 0]`",
        """
        rows, t = nl.ndarray((128, 1), nl.uint32), nl.ndarray((128, 64), x.dtype)
        <<pass|nisa.iota(rows, [[0, 1]], channel_multiplier=1)>>
        nisa.dma_copy(t, x.ap([[64, 128], [1, 64]], vector_offset=rows))  # here
        nisa.dma_copy(out, t)
        """,
    ),
    "beta1 leaves out the last partial tile": Twins(
        "beta1",
        "error[unwritten-output]",
        "nothing writes `out[256, 0]`",
        """
        p, f = nl.mgrid[0:128, 0:8]
        for i in nl.affine_range(<<300 // 128|3>>):
            t = nl.load(x[128 * i + p, f], mask=128 * i + p < 300)
            nl.store(out[128 * i + p, f], t + 1, mask=128 * i + p < 300)  # here
        """,
        shape=(300, 8),
        dtype="int32",
    ),
    "a triangular mask leaves out the diagonal": Twins(
        "beta1",
        "error[unwritten-output]",
        "nothing writes `out[0, 0]`",
        """
        p, f = nl.mgrid[0:128, 0:64]
        nl.store(out[p, f], nl.load(x), mask=p <<>|>=>> f)
        nl.store(out[p, f], nl.load(x), mask=p < f)  # here
        """,
    ),
    "nki writes only the even columns": Twins(
        "nki",
        "error[unwritten-output]",
        "nothing writes `out[0, 1]`",
        """
        for parity in range(<<1|2>>):
            nisa.dma_copy(out[:, parity::2], nl.load(x[:, parity::2]))  # here
        """,
    ),
    "a grid that is too small": Twins(
        "beta1",
        "error[unwritten-output]",
        "nothing writes `out[3, 0, 0]`",
        "nl.store(out[nl.program_id(0)], nl.load(x[nl.program_id(0)]))  # here",
        shape=(4, 8, 8),
        grid="[<<3|4>>]",
    ),
    "beta1 leaves its tensor in the last iteration": Twins(
        "beta1",
        "error[tensor-access-out-of-bound]",
        "index 64 is out of bounds for dimension 1 of `x`, whose shape is (128, 64), when i = 3",
        """
        for i in nl.affine_range(4):
            t = nl.load(x[:, nl.ds(16 * i<< + 1|>>, 16)])  # here
            nl.store(out[:, nl.ds(16 * i, 16)], t)
        """,
    ),
    "a search too large for the tracer": Twins(
        "beta1",
        "error[tensor-access-out-of-bound]",
        "index 64 is out of bounds for dimension 1 of `x`",
        """
        nl.store(out, nl.load(x))
        p, f = nl.mgrid[0:128, 0:1024]
        for i in nl.affine_range(<<200|2>>):
            nl.load(x[p, f + i], mask=(f + i < <<65|64>>) & (f + i >= p - 200))  # here
        """,
    ),
    "nki slices past the end": Twins(
        "nki",
        "error[tensor-access-out-of-bound]",
        "the slice 1:65 is out of bounds for axis 1 of `x`",
        """
        t = nl.load(x[:, <<1:65|0:64>>])  # here
        nisa.dma_copy(out, t)
        """,
    ),
    "a pattern runs on into the next partition": Twins(
        "nki",
        "error[tensor-access-out-of-bound]",
        "reaches elements 8 to 71 of a partition that holds 64",
        """
        t = nl.load(x)
        nisa.tensor_copy(t[:64], t.ap([[64, 64], [1, 64]], offset=<<8|0>>))  # here
        nisa.dma_copy(out, t)
        """,
    ),
    "a recurrence": Twins(
        "beta1",
        "error[affine-range-dependence]",
        "iteration i = 1 reads `state[0, 0]` after iteration i = 0 wrote it on this line",
        """
        state = nl.load(x)
        for i in nl.<<affine|sequential>>_range(4):
            state[...] = nisa.tensor_scalar(state, np.multiply, 0.5, op1=np.add, operand1=1.0)  # here
        nl.store(out, state)
        """,
    ),
    "a running sum is no reduction": Twins(
        "beta1",
        "error[affine-range-dependence]",
        "iteration i = 0 reads `total[0, 0]` before iteration i = 1 overwrites it",
        """
        total = nl.zeros((128, 16), x.dtype)
        for i in nl.<<affine|sequential>>_range(4):
            total += nl.load(x[:, nl.ds(16 * i, 16)])
            nl.store(out[:, nl.ds(16 * i, 16)], total)  # here
        """,
    ),
    "a shift in place, carried by the outer loop": Twins(
        "beta1",
        "error[affine-range-dependence]",
        "iteration i = 0 reads `t[0, 1]` before iteration i = 1 overwrites it",
        """
        t = nl.load(x)
        for i in nl.<<affine|sequential>>_range(63):
            for j in nl.affine_range(2):
                t[nl.ds(64 * j, 64), nl.ds(i, 1)] = nl.exp(t[nl.ds(64 * j, 64), nl.ds(i + 1, 1)])  # here
        nl.store(out, t)
        """,
    ),
    "a cumulative sum that goes on from tile to tile": Twins(
        "beta1",
        "error[affine-range-dependence]",
        "`t` gets what the iterations before it left in the engine's accumulators",
        """
        t, steps = nl.load(x), dict(op0=np.add, op1=np.add, imm0=0.0)
        nisa.tensor_scalar_cumulative(src=t[:, :16], dst=t[:, :16], **steps)
        for i in nl.<<affine|sequential>>_range(1, 4):
            part = t[:, nl.ds(16 * i, 16)]
            nisa.tensor_scalar_cumulative(src=part, dst=part, reduce_cmd=nisa.reduce_cmd.reduce, **steps)  # here
        nl.store(out, t)
        """,
    ),
    "topk fills only the first k places of each group": Twins(
        "nki",
        "error[unwritten-read]",
        "`best[0, 1]`",
        """
        best, places = nl.<<ndarray|zeros>>(x.shape, x.dtype), nl.ndarray(x.shape, nl.uint32)
        nisa.topk(best, places, nl.load(x), n=256)
        nisa.dma_copy(out, best)  # here
        """,
        shape=(16, 16),
        dtype="bfloat16",
    ),
    "garbage in the far corner": Twins(
        "beta1",
        "error[unwritten-read]",
        "`t[127, 127]`, which nothing has written; the value reaches the output `out[63, 63]`",
        """
        t = nl.<<ndarray|zeros>>((128, 128), x.dtype)
        t[:, :64] = 1.0
        doubled = t * 2  # here
        nl.store(out[:, :32], doubled[64:, :32])
        nl.store(out[:, 32:], doubled[64:, 96:])
        """,
        shape=(64, 64),
    ),
    "a read that only a later iteration's scratch write spoils": Twins(
        "beta1",
        "error[affine-range-dependence]",
        "iteration i = 0 reads `t[0, 1]` before iteration i = 1 overwrites it",
        """
        t = nl.zeros((128, 3), x.dtype)
        for i in nl.<<affine|sequential>>_range(2):
            nl.store(out[:, nl.ds(i, 1)], t[:, nl.ds(i + 1, 1)])  # here
            t[:, 1] = 0.0
        """,
        shape=(128, 2),
    ),
    "a predicated copy into a fresh tile": Twins(
        "nki",
        "warning[unwritten-read]",
        "`kept[0, 0]` is written on line 10 only for some values",
        """
        kept = nl.<<ndarray|zeros>>(x.shape, x.dtype)
        nisa.tensor_copy_predicated(kept, nl.load(x), nl.load(x, dtype=nl.uint8))
        nisa.dma_copy(out, kept)  # here
        """,
    ),
    "a scatter with too few rows to fill the output": Twins(
        "beta1",
        "warning[unwritten-output]",
        "at most 16,384 of the 32,768 bytes of `out`",
        """
        rows = nisa.iota(nl.arange(<<64|128>>)[:, None], nl.uint32)
        nl.store(out[rows, nl.arange(64)[None, :]], nl.load(x[: rows.shape[0]]))  # here
        """,
    ),
    "a scatter cannot reach the other columns": Twins(
        "beta1",
        "error[unwritten-output]",
        "nothing writes `out[0, 63]`",
        """
        rows, columns = nisa.iota(nl.arange(128)[:, None], nl.uint32), <<63|64>>
        nl.store(out[rows, nl.arange(columns)[None, :]], nl.load(x[:, :columns]))  # here
        """,
    ),
    "two operators make a recurrence of a fold": Twins(
        "beta1",
        "error[affine-range-dependence]",
        "iteration i = 1 reads `state[0, 0]` after iteration i = 0 wrote it on line 14",
        """
        state = nl.load(x)
        for i in nl.affine_range(4):
            decayed = state <<*|+>> 0.5  # here
            state[...] = decayed + nl.load(x)
        nl.store(out, state)
        """,
    ),
    "two folds that do not commute": Twins(
        "beta1",
        "error[affine-range-dependence]",
        "iteration i = 1 reads `state[0, 0]` after iteration i = 0 wrote it on line 14",
        """
        state = nl.load(x)
        for i in nl.affine_range(4):
            state <<*|->>= 0.5  # here
            state += nl.load(x)
        nl.store(out, state)
        """,
    ),
    "stores that overlap": Twins(
        "beta1",
        "error[affine-range-dependence]",
        "iteration i = 1 overwrites `out[0, 16]` after iteration i = 0 wrote it",
        """
        for i in nl.<<affine|sequential>>_range(3):
            nl.store(out[:, nl.ds(16 * i, 32)], nl.load(x[:, :32]) + i)  # here
        """,
    ),
    "beta1 reads a neighbour's result with no barrier": Twins(
        "beta1",
        "error[race]",
        "the program with me = 0 reads `shared[1, 0, 0]`, and the one with me = 1 writes it on line",
        """
        shared, me = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm), nl.program_id(0)
        nl.store(shared[me], nl.load(x[me]))
        <<pass|nl.sync_program([])>>
        nl.store(out[me], nl.load(shared[(me + 1) % 3]))  # here
        """,
        shape=(3, 8, 8),
        grid="[3]",
    ),
    "a barrier along the other axis": Twins(
        "beta1",
        "error[race]",
        "reads `shared[1, 0, 0, 0]`",
        """
        shared, i, j = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm), nl.program_id(0), nl.program_id(1)
        nl.store(shared[i, j], nl.load(x[i, j]))
        nl.sync_program([<<0|1>>])
        nl.store(out[i, j], nl.load(shared[1 - i, j]))  # here
        """,
        shape=(2, 2, 8, 8),
        grid="[2, 2]",
    ),
    "programs add to one total without atomics": Twins(
        "beta1",
        "error[race]",
        "`x[0, 0]`",
        """
        p, f = nl.mgrid[0:128, 0:64]
        t = nl.full((128, 64), 1.0, x.dtype)
        <<nl.store(x, nl.load(x) + t)|nl.atomic_rmw(x[p, f], t, np.add)>>  # here
        """,
        grid="[2]",
        parameters="x: nt.mutable_tensor",
        result="x",
    ),
    "cores store different values in one place": Twins(
        "nki",
        "error[race]",
        "the program with core = 1 writes `out[0, 0]`, and the one with core = 0 writes it on this line",
        """
        t = nl.add(nl.load(x), <<nl.program_id(0)|1>>)
        nisa.dma_copy(out, t)  # here
        """,
        grid="[2]",
    ),
    "a core may be reading what it wrote at a run-time index": Twins(
        "nki",
        "warning[race]",
        "harmless only if it reads back its own write",
        """
        t, at = nl.load(x), nl.zeros((1, 1), nl.int32)
        nisa.dma_copy(out.ap([[64, 128], [1, 64]], scalar_offset=at), t)
        nisa.dma_copy(out, <<out|t>>)  # here
        """,
        grid="[2]",
    ),
    "a core reads the other's half with no barrier": Twins(
        "nki",
        "error[race]",
        "the program with core = 0 reads `shared[1, 0, 0]`",
        """
        shared, me = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm), nl.program_id(0)
        nisa.dma_copy(shared[me], x[me])
        <<pass|nisa.core_barrier(shared, (0, 1))>>
        nisa.dma_copy(out[me], shared[1 - me])  # here
        """,
        shape=(2, 8, 8),
        grid="[2]",
    ),
    "only one core reaches the barrier": Twins(
        "nki",
        "error[unmatched-barrier]",
        "core = 1 reaches more barriers than another",
        """
        nisa.dma_copy(out[nl.program_id(0)], x[0])
        if <<nl.program_id(0)|True>>:
            nisa.core_barrier(out, (0, 1))  # here
        """,
        shape=(2, 8, 8),
        grid="[2]",
    ),
    "only one core makes the exchange": Twins(
        "nki",
        "warning[unmatched-barrier]",
        "core = 1 reaches more exchanges than another",
        """
        t, me = nl.load(x[0]), nl.program_id(0)
        if <<me|True>>:
            nisa.sendrecv(t, nl.ndarray(t.shape, t.dtype), 1 - me, 1 - me, 0)  # here
        nisa.dma_copy(out[me], t)
        """,
        shape=(2, 8, 8),
        grid="[2]",
    ),
    "a product with zero clears any integer": Twins(
        "nki",
        "warning[unwritten-read]",
        "tensor_scalar reads `t[0, 0]`",
        """
        t = nl.<<ndarray|ones>>(x.shape, x.dtype)
        nisa.tensor_scalar(t, t, nl.multiply, 0)  # here
        nisa.dma_copy(out, t)
        """,
        dtype="int32",
    ),
    "accumulating into fresh PSUM": Twins(
        "nki",
        "error[psum-accumulation]",
        "accumulate=True adds to `total[0, 0]`, which nothing has written",
        """
        t, total = nl.load(x), nl.ndarray((64, 64), nl.float32, nl.psum)
        for k in range(3):
            nisa.nc_matmul(total, t, t, accumulate=<<True|k > 0>>)  # here
        nisa.dma_copy(out, nl.copy(total))
        """,
        shape=(64, 64),
        target="trn3",
    ),
    "accumulating onto a memset needs trn3": Twins(
        "nki",
        "error[psum-accumulation]",
        "on trn2 that is undefined",
        """
        t, total = nl.load(x), nl.ndarray((64, 64), nl.float32, nl.psum)
        nisa.memset(total, 0.0)
        nisa.nc_matmul(total, t, t, accumulate=True)  # here
        nisa.dma_copy(out, nl.copy(total))
        """,
        shape=(64, 64),
        target="<<trn2|trn3>>",
    ),
    "an inferred flag drops a bias": Twins(
        "nki",
        "warning[psum-accumulation]",
        "may overwrite it",
        """
        t, total = nl.load(x), nl.ndarray((64, 64), nl.float32, nl.psum)
        nisa.memset(total, <<1.0|0.0>>)
        nisa.nc_matmul(total, t, t)  # here
        nisa.dma_copy(out, nl.copy(total))
        """,
        shape=(64, 64),
    ),
    "beta1 accumulates onto ones": Twins(
        "beta1",
        "warning[psum-accumulation]",
        "on trn1 that is undefined",
        """
        t, total = nl.load(x), nl.<<ones|zeros>>((64, 64), nl.float32, buffer=nl.psum)
        for k in nl.affine_range(3):
            total += nisa.nc_matmul(t, t)  # here
        nl.store(out, total)
        """,
        shape=(64, 64),
        target="trn1",
    ),
    "an accumulator that was never reset": Twins(
        "nki",
        "error[accumulator-not-reset]",
        "the Scalar engine's accumulators, but nothing has reset them",
        """
        t, total = nl.load(x), nl.ndarray((128, 1), nl.float32)
        command = nisa.reduce_cmd.<<reduce|reset_reduce>>
        nisa.activation(t, nl.exp, t, reduce_op=nl.add, reduce_res=total, reduce_cmd=command)  # here
        nisa.dma_copy(out, nl.multiply(t, total))
        """,
    ),
    "another reduction in the middle of a sum": Twins(
        "beta1",
        "error[accumulator-overwritten]",
        "the activation on line 13 has overwritten what was summed on line 12",
        """
        t, total, other = nl.load(x), nl.ndarray((128, 1), nl.float32), nl.ndarray((128, 1), nl.float32)
        nisa.activation(nl.exp, t, reduce_op=np.add, reduce_cmd=nisa.reduce_cmd.reset_reduce)
        <<nisa.activation_reduce(nl.square, t, reduce_op=np.add, reduce_res=other)|nisa.activation(nl.square, t)>>
        nisa.activation(nl.exp, t, reduce_op=np.add, reduce_res=total, reduce_cmd=nisa.reduce_cmd.reduce)  # here
        nl.store(out, t * total)
        """,
    ),
    "the Vector engine's instructions share accumulators": Twins(
        "nki",
        "error[accumulator-overwritten]",
        "the tensor_scalar_cumulative on line 11 has overwritten",
        """
        t, total = nl.load(x), nl.ndarray((128, 1), nl.float32)
        nisa.tensor_scalar_reduce(t, t, nl.add, 1.0, nl.add)
        <<nisa.tensor_scalar_cumulative(t, t, nl.add, nl.add, 0.0)|nisa.tensor_scalar(t, t, nl.add, 0.0)>>
        nisa.tensor_scalar_reduce(t, t, nl.add, 1.0, nl.add, total, reduce_cmd=nisa.reduce_cmd.reduce)  # here
        nisa.dma_copy(out, nl.multiply(t, total))
        """,
    ),
    "an idle select may disturb a sum": Twins(
        "nki",
        "warning[accumulator-overwritten]",
        "may change them even though it is idle",
        """
        t, total = nl.load(x), nl.ndarray((128, 1), nl.float32)
        nisa.tensor_scalar_reduce(t, t, nl.add, 1.0, nl.add)
        <<nisa.select_reduce(t, nl.load(x, dtype=nl.uint8), t, 0.0)|pass>>
        nisa.tensor_scalar_reduce(t, t, nl.add, 1.0, nl.add, total, reduce_cmd=nisa.reduce_cmd.reduce)  # here
        nisa.dma_copy(out, nl.multiply(t, total))
        """,
    ),
    "one tile larger than SBUF": Twins(
        "nki",
        "error[sbuf-capacity]",
        "needs 200,000 bytes a partition of SBUF (`big` 200,000)",
        """
        big = nl.ndarray((1, 50_000), nl.float32)
        nisa.memset(big, 0.0)  # here
        nisa.dma_copy(out, x)
        """,
        target="<<trn1|trn2>>",
    ),
    "many live tiles are only an estimate": Twins(
        "beta1",
        "warning[sbuf-capacity]",
        "`blocks` 262,144",
        """
        blocks = nl.ndarray((<<64|32>>, nl.par_dim(1), 1024), nl.float32)
        for i in nl.affine_range(blocks.shape[0]):
            blocks[i] = 1.0  # here
        for i in nl.sequential_range(blocks.shape[0]):
            nl.store(out, blocks[i, :, :64])
        """,
        shape=(1, 64),
    ),
    "one tile larger than PSUM": Twins(
        "beta1",
        "error[psum-capacity]",
        "needs 9 banks of PSUM",
        """
        big = nl.ndarray((1, <<4097|4096>>), nl.float32, buffer=nl.psum)
        big[...] = 0.0  # here
        nl.store(out, nl.load(x))
        """,
    ),
    "more live products than banks": Twins(
        "nki",
        "warning[psum-capacity]",
        "take 9 banks",
        """
        t, products = nl.load(x), [nl.ndarray((64, 64), nl.float32, nl.psum) for _ in range(<<9|8>>)]
        for product in products:
            nisa.nc_matmul(product, t, t)  # here
        for product in products:
            nisa.tensor_tensor(t, t, product, nl.add)
        nisa.dma_copy(out, t)
        """,
        shape=(64, 64),
    ),
    "an address beyond SBUF": Twins(
        "beta1",
        "error[sbuf-capacity]",
        "`t` is placed so that it ends after 196,864 bytes",
        """
        t = nl.ndarray((128, 64), x.dtype, buffer=ncc.sbuf.mod_alloc(base_addr=196_608))  # here
        t[...] = nl.load(x)
        nl.store(out, t)
        """,
        target="<<trn1|trn2>>",
    ),
    "too few physical tiles": Twins(
        "beta1",
        "error[placement-overlap]",
        "`t[2, 0, 0]` has the same address as `t[0, 0, 0]`",
        """
        place = ncc.sbuf.mod_alloc(base_addr=0, num_free_tiles=(<<2|4>>,))
        t = nl.ndarray((4, nl.par_dim(128), 16), x.dtype, buffer=place)
        for i in nl.affine_range(4):
            t[i] = nl.load(x[:, nl.ds(16 * i, 16)])  # here
        for i in nl.affine_range(4):
            nl.store(out[:, nl.ds(16 * i, 16)], t[i])
        """,
    ),
    "two addresses that overlap by an element": Twins(
        "nki",
        "error[placement-overlap]",
        "`b[0, 0]` has the same address as `a[0, 63]` (partition 0, byte 252 of SBUF)",
        """
        a = nl.ndarray((128, 64), x.dtype, address=(0, 0))
        b = nl.ndarray((128, 64), x.dtype, address=(0, <<252|256>>))
        nisa.dma_copy(a, x)
        nisa.dma_copy(b, x)  # here
        nisa.dma_copy(out, nl.add(a, b))
        """,
    ),
    "a value is lost before a use that needs its successor": Twins(
        "nki",
        "error[placement-overlap]",
        "`b[0, 0]` has the same address as `a[0, 0]`",
        """
        a = nl.ndarray((128, 64), x.dtype, address=(0, 0))
        b = nl.ndarray((128, 64), x.dtype, address=(0, <<0|256>>))
        nisa.dma_copy(a, x)
        nisa.dma_copy(b, x)  # here
        nisa.dma_copy(out, nl.add(a, nl.exp(nl.square(b))))
        """,
    ),
    "a value is lost unless independent instructions change places": Twins(
        "nki",
        "warning[placement-overlap]",
        "unless the compiler reorders the two",
        """
        a = nl.ndarray((128, 64), x.dtype, address=(0, 0))
        b = nl.ndarray((128, 64), x.dtype, address=(0, <<0|256>>))
        nisa.dma_copy(a, x)
        nisa.dma_copy(b, x)  # here
        square = nl.square(b)
        nisa.dma_copy(out, nl.add(nl.exp(a), square))
        """,
    ),
    "a device loop with constant bounds stops short": Twins(
        "nki",
        "error[unwritten-output]",
        "nothing writes `out[3, 0]`",
        """
        def copy_row(i):
            nisa.dma_copy(out.ap([[8, 1], [1, 8]], scalar_offset=i), x[0:1])  # here
        nl.fori_loop(0, <<3|4>>, copy_row)
        """,
        shape=(4, 8),
    ),
    "a device loop steps over rows": Twins(
        "nki",
        "error[unwritten-output]",
        "nothing writes `out[2, 0]`",
        """
        for i in nl.dynamic_range(0, 6, <<3|2>>):
            nisa.dma_copy(out.ap([[8, 2], [1, 8]], scalar_offset=i), x[0:2])  # here
        """,
        shape=(6, 8),
    ),
    "a device loop with constant bounds runs past the end": Twins(
        "nki",
        "error[tensor-access-out-of-bound]",
        "when i = 4",
        """
        def copy_row(i):
            nisa.dma_copy(out.ap([[8, 1], [1, 8]], scalar_offset=i), x[0:1])  # here
        nl.fori_loop(0, <<5|4>>, copy_row)
        """,
        shape=(4, 8),
    ),
    "a device loop sets its own counter": Twins(
        "nki",
        "error[tensor-access-out-of-bound]",
        "when i = 1",
        """
        def copy_all(i):
            <<pass|nisa.register_move(i, 0)>>
            nisa.dma_copy(out.ap([[8, 4], [1, 8]], scalar_offset=i), x)  # here
        nl.fori_loop(0, 2, copy_all)
        """,
        shape=(4, 8),
    ),
    "a short device loop computes its offsets": Twins(
        "nki",
        "warning[unwritten-output]",
        "at most 192 of the 256 bytes",
        """
        def copy_rows(i):
            nisa.dma_copy(out.ap([[8, 2], [1, 8]], scalar_offset=2 * i), x[0:2])  # here
        nl.fori_loop(0, <<3|4>>, copy_rows)
        """,
        shape=(8, 8),
    ),
    "an address is free once its value is used": Twins(
        "nki",
        "error[placement-overlap]",
        "`a[0, 32]`",
        """
        a = nl.ndarray((128, 64), x.dtype, address=(0, 0))
        b = nl.ndarray((128, 32), x.dtype, address=(0, <<128|0>>))
        nisa.dma_copy(a, x)
        nisa.dma_copy(out[:, :32], a[:, :32])
        nisa.dma_copy(b, x[:, :32])  # here
        nisa.dma_copy(out[:, 32:], nl.add(a[:, 32:], b))
        """,
    ),
}
