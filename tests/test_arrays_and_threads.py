"""Arrays as callers hold them, and traces that fail or overlap."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import neuronxcc.nki
import neuronxcc.nki.language
import nki
import nki.language
import numpy as np
import pytest

import nki_roundtrip as rt

X = np.arange(32, dtype=np.float32).reshape(4, 8)
LAYOUTS = {
    "Fortran order": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "reversed": lambda x: x[::-1].copy()[::-1],
    "unaligned": lambda x: np.frombuffer(bytearray(b"0" + x.tobytes()), x.dtype, offset=1).reshape(x.shape),
}


@pytest.fixture(params=[neuronxcc.nki, nki], ids=["beta1", "nki"])
def double(request):
    """A kernel that calls `meanwhile` from inside its loop, and writes to `out` if it is given one."""
    nl = request.param.language

    @request.param.jit
    def double(x, out=None, meanwhile=lambda: None):
        result = nl.ndarray(x.shape, x.dtype, buffer=nl.shared_hbm) if out is None else out
        for row in nl.sequential_range(4):
            tile = nl.load(x[nl.ds(row, 1), :])
            meanwhile()
            nl.store(result[nl.ds(row, 1), :], nl.add(tile, tile))
        return result

    return double


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_any_layout_is_read_and_written(double, layout):
    out = layout(0 * X)
    double(layout(X), out)
    np.testing.assert_array_equal(out, 2 * X)


def test_a_read_only_array_is_read_but_not_written(double):
    repeated = np.broadcast_to(X[0], X.shape)
    np.testing.assert_array_equal(double(repeated), 2 * repeated)
    with pytest.raises(rt.KernelError, match="writes `out`, which is read-only"):
        double(X, repeated)


@pytest.mark.parametrize(("dtype", "fix"), [("float64", "to float32"), ("int64", "to int32"), (">f4", "np.float32")])
def test_a_type_that_the_device_lacks_is_refused(double, dtype, fix):
    with pytest.raises(rt.KernelError, match="`x` has") as caught:
        double(X.astype(dtype))
    assert fix in caught.value.fix


def test_torch_tensors(double):
    torch = pytest.importorskip("torch")
    x, out = torch.tensor(X, dtype=torch.bfloat16, requires_grad=True), torch.zeros(8, 4, dtype=torch.bfloat16).T
    double(x, out)
    assert torch.equal(out, 2 * x) and torch.equal(double(x), 2 * x)
    with pytest.raises(rt.KernelError, match="does not give its values"):
        double(x.to("meta"))


def test_jax_arrays(double):
    jax = pytest.importorskip("jax")
    x = jax.numpy.asarray(X, "bfloat16")
    result = double(x, x)
    assert isinstance(result, jax.Array) and result.dtype == x.dtype
    assert (result == 2 * X).all() and (x == X).all()
    with pytest.raises(rt.KernelError, match="JAX_DISABLE_JIT"):
        jax.jit(lambda x: double(x))(x)
    with jax.disable_jit():
        assert (jax.jit(lambda x: double(x))(x) == 2 * X).all()


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
def test_a_failed_trace_leaves_nothing_behind(double, error):
    def fail():
        raise error

    before = rt.to_source(rt.trace(double, X))
    with pytest.raises(error):
        double(X, meanwhile=fail)
    assert rt.to_source(rt.trace(double, X)) == before and gc.isenabled()
    with pytest.raises(rt.KernelError, match="outside a kernel"):
        nki.language.ndarray((1, 1), np.float32)


def test_threads_trace_at_once(double):
    together = threading.Barrier(4, timeout=30)

    def work(columns, meanwhile=together.wait):
        function = rt.trace(double, X[:, :columns], meanwhile=meanwhile)
        text = rt.to_source(function)
        return text, rt.simulate(rt.from_source(text), X[:, :columns]).tolist()

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(work, range(1, 5)))
    assert results == [(work(n, lambda: None)[0], (2 * X[:, :n]).tolist()) for n in range(1, 5)]
    assert gc.isenabled()
