import dataclasses
import gc
import sys
import weakref

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np
import pytest

import nki_roundtrip as rt

X = np.arange(8, dtype=np.float32).reshape(2, 4)


@nki.jit
def axpy(a, x, y):
    out = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    row = nl.ds(nl.program_id(0), 1)
    nl.store(out[row, :], nl.load(x[row, :]) * a + nl.load(y[row, :]))
    return out


@nki.jit
def double(x):
    nl.store(x, nl.load(x) * 2)


def test_trace_print_and_simulate():
    function = rt.trace(axpy[2], 3.0, rt.spec((2, 4), "float32"), y=X)
    same = rt.from_source(rt.to_source(function, dialect="beta1"))
    assert rt.first_difference(function, same) is None
    np.testing.assert_array_equal(rt.simulate(same, X, X + 1), 4 * X + 1)
    np.testing.assert_array_equal(rt.simulate(same, -X, X), -2 * X)


def test_check_leaves_its_arguments_alone_and_simulate_does_not():
    x = X.copy()
    assert rt.check(double, x) is None
    np.testing.assert_array_equal(x, X)
    assert rt.simulate(rt.trace(double, x), x) is None
    np.testing.assert_array_equal(x, 2 * X)


def test_a_strided_argument_is_updated_in_place():
    x = X.copy()
    double(x[:, ::2])
    np.testing.assert_array_equal(x, X * [2, 1, 2, 1])


def test_tensors_inside_containers():
    @dataclasses.dataclass(frozen=True)
    class Pair:
        first: np.ndarray
        rest: list

    @nki.jit
    def unpack(pair):
        return nl.load(pair.first) * 2 + nl.load(pair.rest[0])

    function = rt.trace(unpack, Pair(X, [X]))
    assert [tensor.name for tensor in function.parameters] == ["pair_first", "pair_rest_0"]
    np.testing.assert_array_equal(rt.simulate(function, Pair(X, [X + 1])), 3 * X + 1)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda kernel: kernel[2],
        lambda kernel: nki.baremetal(kernel)[2],
        lambda kernel: nki.baremetal()(kernel[2]),
        lambda kernel: nki.jit(nki.trace(kernel)[2], mode="simulation"),
        lambda kernel: nki.benchmark(warmup=1)(nki.profile(kernel))[2],
    ],
)
def test_entry_points_nest(wrap):
    np.testing.assert_array_equal(wrap(axpy)(2.0, X, X), 3 * X)
    np.testing.assert_array_equal(nki.simulate_kernel(wrap(axpy), 2.0, X, y=X), 3 * X)


def test_the_target_can_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("NEURON_PLATFORM_TARGET_OVERRIDE", "trn2")
    assert rt.trace(double, X).target.name == "trn2"
    assert rt.trace(nki.jit(double, platform_target="trn1"), X).target.name == "trn1"


def test_from_source_stops_at_the_first_launch():
    text = rt.to_source(rt.trace(double, X))
    assert rt.from_source(f"{text}raise SystemExit(1)\n").name == "double"


def test_from_source_needs_no_hook():
    text = rt.to_source(rt.trace(double, X))
    rt.uninstall()
    try:
        assert rt.to_source(rt.from_source(text)) == text
        assert "neuronxcc" not in sys.modules
    finally:
        rt.install()


@pytest.mark.parametrize(
    ("code", "misuse"),
    [
        ("not-a-kernel", lambda function: rt.trace(len, X)),
        ("not-a-function", lambda function: rt.to_source(double)),
        ("not-a-function", lambda function: rt.simulate(double, X)),
        ("argument-mismatch", lambda function: rt.trace(double, X, X)),
        ("argument-mismatch", lambda function: rt.simulate(function)),
        ("argument-mismatch", lambda function: rt.simulate(function, X, 2.0)),
        ("argument-mismatch", lambda function: rt.simulate(function, X.T)),
        ("argument-mismatch", lambda function: rt.simulate(function, X.astype(np.float16))),
        ("read-only-argument", lambda function: rt.simulate(function, np.broadcast_to(X, X.shape))),
        ("unsupported-dtype", lambda function: rt.spec((2, 4), "float64")),
        ("unknown-dialect", lambda function: rt.to_source(function, dialect="beta0")),
        ("no-launch", lambda function: rt.from_source("pass")),
        ("needs-device", lambda function: nki.benchmark(double).benchmark_result),
    ],
)
def test_misuse_says_what_to_do(code, misuse):
    with pytest.raises(rt.KernelError) as raised:
        misuse(rt.trace(double, X))
    assert raised.value.code == code and raised.value.fix


def test_lint_takes_tensors_in_containers_as_simulate_does():
    function = rt.trace(axpy[2], 3.0, X, X)
    assert rt.lint(function, {"x": X, "y": X}) == []
    with pytest.raises(rt.KernelError, match="3.0 is not a tensor"):
        rt.lint(function, 3.0, X, X)


@nki.jit
def accumulated(total, x):
    out = nl.ndarray(x.shape, nl.float32, buffer=nl.shared_hbm)
    rounded = nl.load(x, dtype=nl.bfloat16)
    nl.store(total, nl.load(total) + 1)
    nl.store(out, nl.add(rounded, nl.load(x), dtype=nl.float32))
    return out


def test_simulating_a_function_again_keeps_no_values_or_settings(monkeypatch):
    x, total = np.full((2, 2), 257, np.float32), np.zeros((2, 2), np.float32)
    function = rt.trace(accumulated, total, x)
    first, second = rt.simulate(function, total, x), rt.simulate(function, total, 2 * x)
    assert (first == 256 + 257).all() and (second == 512 + 514).all() and (total == 2).all()
    assert (rt.simulate(function, *[x.copy()] * 2) == 256 + 258).all()  # One array for both parameters.
    monkeypatch.setenv("NKI_PRECISE_FP", "0")
    assert (rt.simulate(function, total, x) == 257 + 257).all()


def test_simulating_does_not_keep_a_function_alive():
    x = np.ones((2, 2), np.float32)
    function = rt.trace(accumulated, x, x)
    rt.simulate(function, x.copy(), x)
    alive = weakref.ref(function)
    del function
    gc.collect()
    assert alive() is None
