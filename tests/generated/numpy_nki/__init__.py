"""The part of NKI that generated kernels use, run eagerly in plain numpy. It shares no code with the product.

Python runs every loop and program. Random draws are zeros here, and nothing compares them with these.
"""

import contextlib
from types import SimpleNamespace

import numpy as np

from . import arithmetic, microscaling, movement, programs, registers, selection
from .calls import instruction, ndarray, plain
from .collectives import ncc
from .tiles import DTYPES, Tile, alu, f32, launch, ordered, reduce, tensor_tensor


def ignore(**_):
    pass


def named(names):
    return {name: name for name in names.split()}


copy = plain(lambda src: src.read())
draw = instruction(lambda call, shape=None, **_: np.zeros(shape or call.dst.shape))
nisa = SimpleNamespace(
    **dict.fromkeys(("dma_copy", "tensor_copy", "tensor_copy_dynamic_dst", "tensor_copy_dynamic_src"), copy),
    **dict.fromkeys(("rand2", "rand_get_state", "rng"), draw),
    **dict.fromkeys(("rand_set_state", "set_rng_seed"), ignore),
    activate2=plain(arithmetic.activate2),
    activation=plain(arithmetic.activation),
    activation_reduce=plain(lambda **arguments: arithmetic.activation(**arguments, reduce_cmd="reset_reduce")),
    affine_select=instruction(selection.affine_select),
    bn_aggr=plain(arithmetic.bn_aggr),
    bn_stats=plain(arithmetic.bn_stats),
    builtin_custom_op=lambda srcs, dsts, simulate, **_: movement.call_back(simulate, srcs, dsts),
    core_barrier=programs.barrier,
    dma_compute=plain(lambda srcs, reduce_op: alu(reduce_op, *srcs)),
    dma_transpose=plain(lambda src: src.read().T),
    dropout=plain(lambda data, prob: np.where(f32(prob) < 1, data.read(), np.zeros((), data.dtype))),
    exponential=plain(arithmetic.exponential),
    extended_inst=lambda opcode, mem_reads, mem_writes, scalars, simulate: movement.call_back(
        simulate, mem_reads, mem_writes, scalars
    ),
    iota=instruction(movement.iota),
    local_gather=plain(movement.local_gather),
    max8=plain(lambda src: np.sort(ordered(f32(src)))[:, :-9:-1]),
    memset=instruction(lambda call, value, shape=None: np.full(shape or call.dst.shape, value)),
    nc_find_index8=instruction(selection.nc_find_index8),
    nc_match_replace8=plain(selection.nc_match_replace8),
    nc_matmul=arithmetic.nc_matmul,
    nc_matmul_mx=microscaling.nc_matmul_mx,
    nc_n_gather=plain(movement.gather),
    nc_stream_shuffle=movement.nc_stream_shuffle,
    nc_transpose=plain(lambda data: data.read().T),
    nonzero_with_count=selection.nonzero_with_count,
    quantize_mx=microscaling.quantize_mx,
    range_select=plain(selection.range_select),
    reciprocal=plain(lambda data: 1 / f32(data)),
    reduce_cmd=SimpleNamespace(**named("idle reset reduce reset_reduce load_reduce")),
    engine=SimpleNamespace(**named("vector gpsimd")),
    register_alloc=registers.Register,
    register_load=registers.register_load,
    register_move=registers.register_move,
    register_store=lambda dst, src: dst.write(int(src)),
    scalar_load=lambda src: src.read().item(),
    scalar_store=lambda dst, value: dst.write(int(value)),
    scalar_tensor_tensor=plain(arithmetic.tensor_scalar),
    select_reduce=plain(selection.select_reduce),
    sendrecv=plain(programs.sendrecv),
    sendrecv_compute=plain(programs.sendrecv),
    sequence_bounds=plain(selection.sequence_bounds),
    tensor_copy_predicated=selection.copy_predicated,
    tensor_partition_reduce=plain(lambda op, data: reduce(op, f32(data), 0)),
    tensor_reduce=instruction(arithmetic.tensor_reduce, folds=True),
    tensor_scalar=plain(arithmetic.tensor_scalar),
    tensor_scalar_cumulative=plain(arithmetic.tensor_scalar_cumulative),
    tensor_scalar_reduce=plain(arithmetic.tensor_scalar_reduce),
    tensor_tensor=instruction(lambda call, **operands: tensor_tensor(dtype=call.dtype, **operands)),
    tensor_tensor_scan=plain(arithmetic.tensor_tensor_scan),
    topk=selection.topk,
)
_NUMPY_NAMES = """add subtract multiply maximum minimum equal not_equal less less_equal greater greater_equal
bitwise_and bitwise_or bitwise_xor abs square sign copy exp tanh arctan arange"""
nl = SimpleNamespace(
    **DTYPES,
    **{name: getattr(np, name) for name in _NUMPY_NAMES.split()},
    **named("sbuf psum private_hbm shared_hbm bypass"),
    **dict.fromkeys(("affine_range", "sequential_range", "static_range"), range),
    all_reduce=plain(programs.all_reduce),
    atomic_rmw=movement.atomic_rmw,
    broadcast_to=plain(lambda src, shape: np.broadcast_to(src.read(), shape)),
    device_print=lambda prefix, tile: launch.printed.append(prefix),
    ds=lambda start, size: slice(int(start), int(start) + size),
    fori_loop=registers.fori_loop,
    gather_flattened=plain(movement.gather),
    load=copy,
    loop_reduce=arithmetic.loop_reduce,
    ndarray=ndarray,
    no_reorder=contextlib.nullcontext,
    par_dim=int,
    program_id=lambda axis: programs.program.ids[axis],
    rand=draw,
    random_seed=ignore,
    relu=lambda x: np.maximum(x, 0),
    sigmoid=lambda x: 1 / (1 + np.exp(-x)),
    store=movement.store,
    sync_program=programs.barrier,
    where=plain(lambda condition, x, y: np.where(condition.read() != 0, x.read(), y.read())),
    zeros=lambda shape, dtype, buffer: Tile.of(np.zeros(shape, dtype), buffer),
)
nt = SimpleNamespace(mutable_tensor=None, scalar=lambda tile: tile.read().item())
# Tensors are given addresses that do not overlap, so an address changes no value.
compiler = SimpleNamespace(
    no_reorder=contextlib.nullcontext,
    sbuf=SimpleNamespace(alloc=lambda _: "sbuf", mod_alloc=lambda **_: "sbuf"),
    psum=SimpleNamespace(alloc=lambda _: "psum", mod_alloc=lambda **_: "psum"),
)


def run(definition, grid, arrays, **helpers):
    """The arrays that a kernel returns, given the source of its `def`."""
    namespace = {"nl": nl, "nisa": nisa, "ncc": ncc, "nt": nt, "np": np, "nki": SimpleNamespace(compiler=compiler)}
    exec(definition, namespace := namespace | helpers)
    tensors = [Tile.of(array.copy(), "shared_hbm") for array in arrays]
    vars(launch).update(shared=[], printed=[], summed=0.0, reads_unwritten_psum=False)
    return [result.read() for result in programs.run_all(lambda: namespace["kernel"](*tensors), grid)]
