"""Kernels that tilelens can run too: they keep to the ops that it has, and take their output as an argument."""

import nki.isa as nisa
import nki.language as nl


def load(source):
    tile = nl.ndarray(source.shape, source.dtype, buffer=nl.sbuf)
    nisa.dma_copy(dst=tile, src=source)
    return tile


def from_psum(total, dtype):
    tile = nl.ndarray(total.shape, dtype, buffer=nl.sbuf)
    nisa.tensor_copy(dst=tile, src=total)
    return tile


def matmul(lhs_t, rhs, out):
    for m in range(lhs_t.shape[1] // 128):
        for n in range(rhs.shape[1] // 512):
            total = nl.ndarray((128, 512), nl.float32, buffer=nl.psum)
            for k in range(rhs.shape[0] // 128):
                left = load(lhs_t[nl.ds(k * 128, 128), nl.ds(m * 128, 128)])
                right = load(rhs[nl.ds(k * 128, 128), nl.ds(n * 512, 512)])
                nisa.nc_matmul(dst=total, stationary=left, moving=right)
            nisa.dma_copy(dst=out[nl.ds(m * 128, 128), nl.ds(n * 512, 512)], src=from_psum(total, out.dtype))


def add(a, b, out, width=512):
    for i in range(a.shape[0] // 128):
        for j in range(a.shape[1] // width):
            rows, columns = nl.ds(i * 128, 128), nl.ds(j * width, width)
            total = nl.ndarray((128, width), out.dtype, buffer=nl.sbuf)
            nisa.tensor_tensor(dst=total, data1=load(a[rows, columns]), data2=load(b[rows, columns]), op=nl.add)
            nisa.dma_copy(dst=out[rows, columns], src=total)


def small_tiles(a, b, out):
    add(a, b, out, width=8)


def softmax_rows(scores):
    peak = nl.ndarray((128, 1), nl.float32, buffer=nl.sbuf)
    nisa.tensor_reduce(dst=peak, op=nl.maximum, data=scores, axis=1, negate=True)
    weights = nl.ndarray(scores.shape, nl.float32, buffer=nl.sbuf)
    nisa.activation(dst=weights, op=nl.exp, data=scores, bias=peak)
    total = nl.ndarray((128, 1), nl.float32, buffer=nl.sbuf)
    nisa.tensor_reduce(dst=total, op=nl.add, data=weights, axis=1)
    inverse = nl.ndarray((128, 1), nl.float32, buffer=nl.sbuf)
    nisa.reciprocal(dst=inverse, data=total)
    result = nl.ndarray(scores.shape, nl.float32, buffer=nl.sbuf)
    nisa.tensor_scalar(dst=result, data=weights, op0=nl.multiply, operand0=inverse)
    return result


def softmax(x, out):
    for i in range(x.shape[0] // 128):
        rows = nl.ds(i * 128, 128)
        nisa.dma_copy(dst=out[rows, :], src=softmax_rows(load(x[rows, :])))


def attention(q_t, k_t, v, out):
    length = k_t.shape[1]
    keys = load(k_t)
    for i in range(length // 128):
        queries = load(q_t[:, nl.ds(i * 128, 128)])
        scores = nl.ndarray((128, length), nl.float32, buffer=nl.sbuf)
        for j in range(length // 512):
            product = nl.ndarray((128, 512), nl.float32, buffer=nl.psum)
            nisa.nc_matmul(dst=product, stationary=queries, moving=keys[:, nl.ds(j * 512, 512)])
            nisa.tensor_copy(dst=scores[:, nl.ds(j * 512, 512)], src=product)
        weights = softmax_rows(scores)
        total = nl.ndarray((128, v.shape[1]), nl.float32, buffer=nl.psum)
        for j in range(length // 128):
            turned = nl.ndarray((128, 128), nl.float32, buffer=nl.psum)
            nisa.nc_transpose(dst=turned, data=weights[:, nl.ds(j * 128, 128)])
            nisa.nc_matmul(dst=total, stationary=from_psum(turned, v.dtype), moving=load(v[nl.ds(j * 128, 128), :]))
        nisa.dma_copy(dst=out[nl.ds(i * 128, 128), :], src=from_psum(total, out.dtype))
