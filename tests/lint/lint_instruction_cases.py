"""Twins for the rules on single instructions, on parameters and on values."""

from lint_twins import Twins

TILES = """\
t, u = nl.load(x), nl.load(x)
half, half2 = nl.load(x, dtype=nl.bfloat16), nl.load(x, dtype=nl.bfloat16)
whole, flags = nl.load(x, dtype=nl.int32), nl.load(x, dtype=nl.uint8)
p = nl.ndarray((128, 128), nl.float32, buffer=nl.psum)
"""
STEPS = {
    "nki": "nisa.nc_matmul(p, t, t)\n{call}  # here\nnisa.dma_copy(out, t)",
    "beta1": "p[...] = nisa.nc_matmul(t, t)\n{call}  # here\nnl.store(out, t)",
}


def one(finding, says, call, dialect="nki", **options):
    """One call, on loaded tiles of 128 by 128: `t` and `u` in SBUF, `p` in PSUM, and some of other types."""
    return Twins(dialect, finding, says, TILES + STEPS[dialect].format(call=call), shape=(128, 128), **options)


CALLS = [
    one("error[start-partition]", "data `u` starts at partition 1,", "nisa.reciprocal(t[:8], u[<<1:9|32:40>>])"),
    one("error[start-partition]", "can start only at 0 or 64", "nisa.memset(t[<<32:96|64:128>>], 0.0)"),
    one("warning[start-partition]", "starts at partition 1,", "t[:8] = nl.exp(u[<<1:9|96:104>>])", "beta1"),
    one("error[partition-step]", "with a step", "nisa.<<tensor_copy|dma_copy>>(t[:64], u[::2])"),
    one(
        "error[partition-step]",
        "repeats one partition",
        "nisa.<<tensor_copy|dma_copy>>(t, u.ap([[0, 128], [1, 128]]))",
    ),
    one(
        "warning[psum-bank-crossed]",
        "elements 448 to 575",
        "nisa.nc_matmul(nl.ndarray((128, 1024), nl.float32, nl.psum)[:, nl.ds(<<448|512>>, 128)], t, u)",
    ),
    one(
        "error[size-of-dimension-exceed-arch-limit]",
        "moving `u` of shape (128, 5, 128) has 640 elements",
        "nisa.nc_matmul(nl.ndarray((128, 640), nl.float32, nl.psum), t, u.ap([[128, 128], [0, 5], [1, 128]]))",
        target="<<trn2|trn3>>",
    ),
    one(
        "error[size-of-dimension-exceed-arch-limit]",
        "gpsimd_dma moves 256 elements",
        "nisa.sendrecv(w := nl.zeros((8, <<257|256>>), nl.float32), w, 0, 0, 0, nisa.dma_engine.gpsimd_dma)",
    ),
    one(
        "error[exceed-max-supported-dimension]",
        "needs 5 free dimensions",
        "nisa.memset(t.ap([[128, 128], [1, 2], [2, 2], [4, 2], [8, 2], [<<16, 2|0, 1>>]]), 0.0)",
    ),
    one("error[unsupported-memory]", "both in PSUM", "nisa.tensor_tensor(t, p, <<p|u>>, nl.add)"),
    one("error[unsupported-memory]", "both in PSUM", "nisa.scalar_tensor_tensor(t, p, nl.add, 1.0, nl.add, <<p|u>>)"),
    one("error[unsupported-memory]", "DMA cannot read", "nisa.dma_copy(t, <<p|u>>)"),
    one("error[unsupported-memory]", "GpSimd", "nisa.iota(<<p|u>>, [[1, 128]])"),
    one("error[unsupported-memory]", "GpSimd", "nisa.tensor_tensor(t, <<p|u>>, u, nl.power)"),
    one("error[unsupported-memory]", "GpSimd", "nisa.tensor_copy(p, engine=nisa.<<gpsimd|vector>>_engine)", "beta1"),
    one("error[unsupported-memory]", "Tensor engine cannot read", "nisa.nc_transpose(p, <<p|u>>)"),
    one("error[operand-dtype]", "do not mix", "nisa.nc_matmul(p, half, <<u|half2>>)"),
    one("error[operand-dtype]", "`whole` is int32", "nisa.nc_matmul(p, t, <<whole|u>>)"),
    one(
        "error[operand-dtype]",
        "is bfloat16",
        "nisa.nc_matmul(nl.ndarray((128, 128), nl.bfloat16, nl.psum), t, u)",
        target="<<trn2|trn3>>",
    ),
    one("error[operand-dtype]", "operand0 `half`", "nisa.tensor_scalar(t, t, nl.add, <<half|u>>[:, :1])"),
    one("error[operand-dtype]", "dst `p` is float32", "nisa.nc_transpose(p, <<half|u>>)"),
    one("error[operand-dtype]", "dst `half`", "nisa.dma_copy(<<half|u>>, x, dge_mode=nisa.dge_mode.hwdge)"),
    one("error[operand-dtype]", "dst `half`", "nisa.dma_transpose(<<half|u>>, x)"),
    one("error[operand-dtype]", "src `half`", "nisa.tensor_copy_predicated(t, <<half|u>>, flags)"),
    one("error[operand-dtype]", "on_true `whole`", "nisa.select_reduce(t, flags, <<whole|u>>, 0.0)"),
    one("error[operand-dtype]", "dst `half`", "nisa.dropout(<<half|u>>, t, 0.5)"),
    one(
        "error[operand-dtype]",
        "bound0 `half`",
        "nisa.range_select(t, t, nl.less, nl.less, <<half|u>>[:, :1], u[:, :1])",
    ),
    one(
        "error[operand-dtype]",
        "needs a type of 2 bytes",
        "nisa.dma_transpose(<<t|half>>[:, :16], <<u|half2>>[:16], dge_mode=nisa.dge_mode.hwdge)",
    ),
    one(
        "error[unsupported-engine]",
        "cannot maximum",
        "nisa.tensor_scalar(t, t, nl.<<maximum|add>>, 0.0, engine=nisa.engine.scalar)",
    ),
    one(
        "error[unsupported-engine]",
        "only the Vector engine does bitwise_and",
        "nisa.tensor_scalar(whole, np.bitwise_and, 1, engine=nisa.<<scalar|vector>>_engine)",
        "beta1",
    ),
    one(
        "error[unsupported-engine]",
        "no tensor_copy",
        "nisa.tensor_copy(t, u, nisa.engine.scalar)",
        target="<<trn1|trn2>>",
    ),
    one(
        "warning[unsupported-engine]",
        "only with dge_mode=hwdge",
        "nisa.dma_copy(t, x, dge_mode=nisa.dge_mode.<<swdge|hwdge>>, engine=nisa.engine.sync)",
    ),
    one(
        "error[unsupported-target]",
        "needs trn2 or later, and the target is trn1",
        "nisa.range_select(on_true_tile=t, comp_op0=np.less, comp_op1=np.less, bound0=u[:, :1], bound1=u[:, :1])",
        "beta1",
        target="<<trn1|trn2>>",
    ),
    one(
        "error[unsupported-target]",
        "hwdge needs trn2",
        "nisa.dma_copy(t, x, dge_mode=nisa.dge_mode.hwdge)",
        target="<<trn1|trn2>>",
    ),
    one("error[unsupported-target]", "priority needs trn3", "nisa.dma_copy(t, x, priority=1)", target="<<trn2|trn3>>"),
    one("error[unsupported-target]", "as bias", "nisa.activation(t, nl.exp, t, bias=1.0)", target="<<trn1|trn2>>"),
    one(
        "error[unsupported-target]",
        "between cores",
        "nisa.core_barrier(out, (0, 1))",
        target="<<trn1|trn2>>",
        grid="[2]",
    ),
    one("error[unsupported-operator]", "nl.mod", "nisa.tensor_scalar(t, t, nl.<<mod|minimum>>, 2.0)"),
    one("warning[unsupported-operator]", "divides", "nisa.tensor_tensor(t, t, u, nl.<<divide|multiply>>)"),
    one("error[invalid-argument]", "scales is [1.0, 2.0]", "nisa.dma_compute(t, [t, u], nl.add, [1.0, <<2.0|1.0>>])"),
    one(
        "error[invalid-argument]",
        "on_false_value is 0",
        "nisa.range_select(t, t, nl.less, nl.less, u[:, :1], u[:, :1]<<, on_false_value=0.0|>>)",
    ),
    one(
        "error[invalid-argument]",
        "needs more than tile_size's 32 rows",
        "nisa.nc_matmul(t[:64], u[:64], tile_position=(0, 0), tile_size=(<<32|64>>, 128))",
        "beta1",
    ),
    one(
        "error[invalid-argument]",
        "tile_position 32",
        "nisa.nc_matmul(p, t[:64], u[:64], tile_position=(<<32|0>>, 0), tile_size=(64, 128))",
    ),
    one(
        "error[unsupported-target]",
        "nl.reciprocal takes no bias",
        "nisa.activation(t, nl.reciprocal, t, bias=u[:, :1])",
        target="<<trn1|trn2>>",
    ),
    one(
        "warning[unsupported-target]",
        "float8_e4m3fn, which needs trn3",
        "nisa.nc_matmul(p, half, nl.load(x, dtype=nl.float8_e4m3fn))",
        target="<<trn2|trn3>>",
    ),
    one(
        "error[unsupported-target]",
        "double_row needs trn2",
        "nisa.nc_matmul(p[:64, :64], w := nl.zeros((128, 2, 64), nl.float8_e4m3), w, perf_mode='double_row')",
        target="<<trn1|trn2>>",
    ),
    one(
        "error[invalid-argument]",
        "column tiling",
        "nisa.nc_matmul(p[:64, :64], w := nl.zeros((128, 2, 64), nl.float8_e4m3), w, perf_mode='double_row', "
        "tile_position=(0, 0), tile_size=(128, <<64|128>>))",
    ),
    one(
        "error[invalid-argument]",
        "32 by 32",
        "nisa.nc_matmul(p[:32], t[:32, :32], u[:32], tile_position=(0, 0), tile_size=(32, 32))",
        target="<<trn1|trn2>>",
    ),
    one(
        "error[invalid-argument]",
        "tile_size has 96 rows",
        "nisa.nc_matmul(p, t[:64], u[:64], tile_position=(0, 0), tile_size=(<<96|64>>, 128))",
    ),
    one(
        "error[size-of-dimension-exceed-arch-limit]",
        "a multiple of 16 rows",
        "nisa.dma_transpose(half[:, : (n := <<8|16>>)], x.ap([[128, n], [1, 128]], vector_offset=whole[:n, :1]))",
        dtype="bfloat16",
    ),
    one(
        "error[invalid-argument]",
        "a gather cannot have dge_mode=hwdge",
        "nisa.dma_transpose(half, x.ap([[128, 128], [1, 128]], vector_offset=whole[:, :1]), "
        "dge_mode=nisa.dge_mode.<<hwdge|swdge>>)",
        dtype="bfloat16",
    ),
    one(
        "warning[unsupported-engine]",
        "only for rsqrt",
        "nisa.tensor_scalar(t, t, nl.<<add|rsqrt>>, 0.0, engine=nisa.engine.gpsimd)",
    ),
    one("error[operand-dtype]", "max_value `half`", "nisa.exponential(t, t, <<half|u>>[:, :1])", target="trn3"),
    one(
        "error[sbuf-capacity]",
        "up to partition 159",
        "nisa.memset(nl.ndarray((64, 8), nl.float32, address=(<<96|64>>, 0)), 0.0)",
    ),
    one("warning[unsupported-target]", "abs_max", "nisa.tensor_tensor(t, t, u, nl.abs_max)", target="<<trn2|trn3>>"),
    one("warning[unsupported-operator]", "nl.prelu", "nisa.activation(t, nl.<<prelu|relu>>, u)"),
    one(
        "error[unsupported-operator]",
        "reduce_op must be nl.add",
        "nisa.activation_reduce(t, nl.exp, t, nl.<<maximum|add>>, u[:, :1])",
        target="trn1",
    ),
    one(
        "error[unsupported-operator]",
        "works on bits",
        "nisa.scalar_tensor_tensor(whole, whole, op := nl.<<bitwise_or|add>>, 1, op, whole)",
    ),
    one("error[operand-dtype]", "prob `whole`", "nisa.dropout(whole, whole, <<whole|u>>[:, :1])"),
    one(
        "error[size-of-dimension-exceed-arch-limit]",
        "16 rows at a time",
        "nisa.dma_transpose(half[:, : (n := <<32|16>>)], half2[:n], dge_mode=nisa.dge_mode.hwdge)",
    ),
    one("warning[invalid-argument]", "direct", "nisa.dma_transpose(t, u, dge_mode=nisa.dge_mode.<<swdge|unknown>>)"),
    one("error[shape-mismatch]", "does not fit", "nisa.tensor_tensor(t, t, u[:, :<<64|128>>], nl.add)"),
]

CASES = {f"{twins.finding} {twins.says} {at}": twins for at, twins in enumerate(CALLS)} | {
    "a parameter that is not annotated": Twins(
        "beta1",
        "error[cannot-update-immutable-parameter]",
        "the parameter `x`",
        "nl.store(x, nl.load(x) + 1)  # here",
        parameters="x<<|: nt.mutable_tensor>>",
        result="x",
    ),
    "an output that is passed in": Twins(
        "beta1",
        "warning[cannot-update-immutable-parameter]",
        "the parameter `x`",
        "nl.store(x, nl.load(x) + 1)  # here",
        parameters="x<<|: nt.mutable_tensor>>",
        result="<<None|x>>",
    ),
    "an output in private HBM": Twins(
        "nki",
        "warning[output-memory]",
        "`result` is returned from private_hbm",
        """
        result = nl.ndarray(x.shape, x.dtype, nl.<<private|shared>>_hbm)
        nisa.dma_copy(result, x)  # here
        """,
        result="result",
    ),
    "an index that leaves its table": Twins(
        "beta1",
        "error[tensor-access-out-of-bound]",
        "index 128, read from `rows`",
        """
        rows = nl.load(x[:, :1])
        nl.store(out, nl.load(x[rows, nl.arange(64)[None, :]]))  # here
        """,
        dtype="int32",
        values="np.full((128, 64), <<128|127>>)",
    ),
    "a pattern's index is given as a row": Twins(
        "nki",
        "error[tensor-access-out-of-bound]",
        "read from `rows`, leads to row 128, which is out of bounds for `x`, whose shape is (128, 64)",
        """
        rows, t = nl.load(x[:, :1]), nl.ndarray(x.shape, x.dtype)
        nisa.dma_copy(t, x.ap([[64, 128], [1, 64]], vector_offset=rows))  # here
        nisa.dma_copy(out, t)
        """,
        dtype="int32",
        values="np.full((128, 64), <<128|127>>)",
    ),
    "a gather within partitions gives zero": Twins(
        "nki",
        "warning[tensor-access-out-of-bound]",
        "index 64, read from `t` at [1, 0] of the tile",
        """
        t, picked = nl.load(x), nl.ndarray(x.shape, x.dtype)
        nisa.nc_n_gather(picked, t, t)  # here
        nisa.dma_copy(out, picked)
        """,
        dtype="uint32",
        values="np.arange(128).reshape(2, 64) % <<128|64>>",
    ),
    "an integer too large for float32": Twins(
        "beta1",
        "warning[integer-rounded]",
        "`t`'s value 16777217 becomes 16777216",
        """
        t = nl.load(x)
        total = nisa.tensor_tensor(t, t, np.add, engine=nisa.<<vector|gpsimd>>_engine)  # here
        nl.store(out, total)
        """,
        dtype="uint32",
        values="np.full((4, 4), 2**24 + 1)",
    ),
    "a product too large for float32": Twins(
        "nki",
        "warning[integer-rounded]",
        "the result 25005001 becomes 25005000",
        """
        t = nl.load(x)
        nisa.tensor_scalar(t, t, nl.multiply, <<5001.0|3001.0>>, op1=nl.add, operand1=1.0)  # here
        nisa.dma_copy(out, t)
        """,
        dtype="int32",
        values="np.full((4, 4), 5000)",
    ),
    "sin does not reduce its range": Twins(
        "nki",
        "error[activation-range]",
        "sin of `t` is given 9 at [0, 0]",
        """
        t = nl.load(x)
        <<nisa.activation(t, nl.sin, t, scale=9.0)|t = nl.sin(nl.multiply(t, 9.0))>>  # here
        nisa.dma_copy(out, t)
        """,
        values="np.ones((4, 4))",
    ),
    "only what the mask selects counts": Twins(
        "beta1",
        "warning[activation-range]",
        "log of `t` is given 0 at [0, 0]",
        """
        p, f = nl.mgrid[0:4, 0:4]
        t = nl.load(x)
        t[p, f] = nl.log(t[p, f], mask=p + f >= <<0|1>>)  # here
        nl.store(out, t)
        """,
        values="np.arange(16).reshape(4, 4)",
    ),
}
