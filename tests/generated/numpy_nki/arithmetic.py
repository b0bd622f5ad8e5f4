"""Instructions that compute, fold and accumulate."""

import numpy as np

from .programs import program
from .tiles import IDENTITY, Inexact, Tile, alu, exact_sum, f32, reduce


def accumulate(engine, values, reduce_op=np.add, reduce_cmd="idle", reduce_res=None, reduce_init=None):
    """Folds `values` into an engine's accumulators, and gives them back unchanged."""
    held = program.accumulators
    if reduce_cmd in ("reset", "reset_reduce", "load_reduce"):
        start = reduce_init if reduce_cmd == "load_reduce" else IDENTITY[reduce_op]
        held[engine] = np.broadcast_to(f32(start), (len(values), 1))
    if reduce_cmd.endswith("reduce"):
        held[engine] = reduce(reduce_op, np.hstack([held[engine], values]), 1)
    if reduce_res:
        reduce_res.write(held[engine])
    return values


def tensor_scalar(data, op0, operand0, reverse0=False, op1=None, operand1=None, reverse1=False, **reduction):
    first = alu(op0, data, operand0, reverse0)
    return accumulate("vector", alu(op1, first, operand1, reverse1) if op1 else first, **reduction)


def tensor_scalar_reduce(reduce_cmd="reset_reduce", **arguments):
    return tensor_scalar(reduce_cmd=reduce_cmd, **arguments)


def activation(op, data, bias=0, scale=1, **reduction):
    return accumulate("scalar", f32(op(f32(data) * f32(scale) + f32(bias))), **reduction)


def activate2(op, data, imm0, imm1, op0, op1, reverse0=False, reverse1=False, **reduction):
    for step, operand, reverse in [(op0, imm0, reverse0), (op1, imm1, reverse1)]:
        data = data if step == "bypass" else alu(step, data, operand, reverse)
    return accumulate("scalar", f32(op(f32(data))), **reduction)


def exponential(src, max_value, reduce_res, reduce_cmd, reduce_init=0):
    result = np.exp(f32(src) - f32(max_value))
    reduce_res.write(result.sum(1, keepdims=True) + reduce_init)
    return result


def tensor_reduce(call, op, data, axis, negate=False):
    result = reduce(op, np.where(call.mask, f32(data), f32(IDENTITY[op])), axis)
    return (-result if negate else result).reshape(len(result), -1)


def tensor_tensor_scan(data0, data1, initial, op0, op1):
    columns = [f32(initial).reshape(-1)]
    for first, second in zip(f32(data0).T, f32(data1).T, strict=True):
        columns.append(alu(op1, alu(op0, first, columns[-1]), second))
    return np.stack(columns[1:], 1)


def tensor_scalar_cumulative(src, op0, op1, imm0, reduce_cmd, imm1=None):
    terms = alu(op0, src, imm0)
    accumulate("vector", terms[:, :0], op1, reduce_cmd, reduce_init=imm1)
    columns = []
    for column in terms.T:
        accumulate("vector", column[:, None], op1, "reduce")
        columns.append(program.accumulators["vector"])
    return np.hstack(columns)


def nc_matmul(stationary, moving, dst=None, accumulate=None):
    product = exact_sum(f32(stationary)[:, :, None] * f32(moving)[:, None, :], 0)[0]
    if not dst:
        return Tile.of(product, "psum")
    return dst.write(product, fold=None if accumulate is False else np.add)


def loop_reduce(x, op, loop_indices, dtype):
    result = Tile.of(f32(x))
    result.fold = op
    return result


def bn_stats(data):
    values = f32(data).astype(np.float64)
    if (np.abs(values) > 32).any():  # A mean near zero would then be off by more than the tolerance.
        raise Inexact
    halves = values[:, 0::2], values[:, 1::2]
    triples = [(np.full(len(half), half.shape[1]), half.mean(1), half.var(1) * half.shape[1]) for half in halves]
    return np.stack([*triples[0], *triples[1]], 1)


def bn_aggr(data):
    counts, means, squares = (f32(data)[:, at::3].astype(np.float64) for at in range(3))
    mean = (counts * means).sum(1) / counts.sum(1)
    return np.stack([mean, (squares + counts * means**2).sum(1) / counts.sum(1) - mean**2], 1)
