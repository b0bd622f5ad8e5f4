"""A rewritten function must still be the Python that the user wrote."""

import contextlib
import functools

import neuronxcc.nki as nki
import neuronxcc.nki.language as nl
import numpy as np
import pytest
from tracing_support import X, gives, refuses, run, text_of

import nki_roundtrip as rt

EARLY = X * (np.arange(8) < 3)


def copy_if(is_wanted, out, x, i):
    if is_wanted:
        nl.store(out[:, i], nl.load(x[:, i]))


class Base:
    def wants(self, i):
        return i >= 0 and i < 5


class Copier(Base):
    __limit = 3

    def __init__(self, out, x):
        self.__out, self.x = out, x

    def wants(self, i):
        return super().wants(i) and not i >= self.__limit

    def copy(self, i, *, scale=1):
        if self.wants(i):
            nl.store(self.__out[:, i], nl.load(self.x[:, i]) * scale)

    def __call__(self, i):
        if i < self.__limit:
            self.copy(i)

    @staticmethod
    def static(self, i):
        if i < Copier.__limit:
            self.copy(i)

    @classmethod
    def of_class(cls, self, i):
        if i < cls.__limit:
            self.copy(i)


def passed_through(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


@passed_through
@passed_through
def decorated(copier, i, limit=3):
    if i < limit:
        copier.copy(i)


def recursive(copier, i, at=0):
    if i == at:
        copier.copy(i)
    elif at < 2:
        recursive(copier, i, at + 1)


@pytest.mark.parametrize(
    "bind",
    [
        lambda copier: copier.copy,
        lambda copier: copier,
        lambda copier: functools.partial(Copier.static, copier),
        lambda copier: functools.partial(Copier.of_class, copier),
        lambda copier: functools.partial(decorated, copier),
        lambda copier: functools.partial(recursive, copier),
    ],
    ids=["method", "callable", "staticmethod", "classmethod", "decorated", "recursive"],
)
def test_helpers_of_every_kind_can_branch(bind):
    @nki.jit
    def kernel(out, x):
        copy = bind(Copier(out, x))
        for i in range(8):
            copy(i)

    gives(EARLY, kernel)


def test_a_kernel_under_a_decorator():
    @nki.jit
    @passed_through
    def kernel(out, x):
        for i in nl.affine_range(8):
            if i < 3:
                nl.store(out[:, i], nl.load(x[:, i]))

    gives(EARLY, kernel)


def test_a_closure_shares_its_cells_with_the_host():
    limit, traces = 1, 0

    @nki.jit
    def kernel(out, x):
        nonlocal traces
        traces += 1
        for i in range(8):
            copy_if(i < limit, out, x, i)

    limit = 3
    rt.trace(kernel, X, X)
    assert traces == 1
    gives(EARLY, kernel)


def test_nested_functions_lambdas_classes_and_generators():
    @nki.jit
    def kernel(out, x):
        class Limits:
            low = 0
            high = 3 if low == 0 else 8

        def columns():
            yield from nl.static_range(Limits.high)

        def copy(i, test=lambda i: Limits.low <= i):
            if test(i) and i in list(columns()):
                copy_if(True, out, x, i)

        for i in range(8):
            copy(i)

    gives(EARLY, kernel)


def test_comprehensions_unroll_and_name_nothing_wrongly():
    @nki.jit
    def kernel(out, x):
        tiles = [nl.load(x[:, i]) * (2 if i % 2 else 1) for i in range(8) if i < 3 or i == 7]
        by_place = {place: tile for place, tile in enumerate(tiles) if not place > 2}
        for step in range(2):
            tests = [step == n and n > 0 for n in (0, 1)]
            copy_if(tests[1], out, x, 1)
        nl.store(out[:, 0], sum(tile for tile in by_place.values()))

    gives(np.c_[X[:, :3] @ [1, 2, 1], X[:, 1]], kernel)


def test_try_with_match_while_and_walrus():
    @nki.jit
    def kernel(out, x):
        limit = 0
        while (limit := limit + 1) < 10:
            if limit == 3:
                break
        else:
            limit = 8
        for i in range(8):
            try:
                with contextlib.nullcontext(i) as at:
                    match x.shape:
                        case (4, width) if width > 1:
                            if (is_early := at < limit) and True:
                                raise_nothing = is_early
                                copy_if(raise_nothing, out, x, at)
                raise KeyError(limit)
            except KeyError:
                continue
            finally:
                del at

    gives(EARLY, kernel)


def test_plain_conditions_keep_pythons_values_and_order():
    @nki.jit
    def kernel(given):
        order = []

        def note(value):
            order.append(value)
            return value

        results = given or 5, given and note(9), note(1) < note(2) < note(0) < note(7), note(3) in note((3,)), not given
        return results, order

    assert run(kernel, 0) == ((5, 0, False, True, True), [1, 2, 0, 3, (3,)])


def test_a_handler_cannot_hide_a_half_traced_loop():
    @nki.jit
    def kernel(out, x):
        with contextlib.suppress(KeyError):
            for i in range(8):  # here
                nl.store(out[:, i], 1)
                raise KeyError

    refuses("dynamic-control-flow-not-supported", "left early", kernel)


def test_lines_survive_inside_rewritten_expressions():
    @nki.jit
    def kernel(out, x):
        for i in range(8):
            if i > 2 and i < 6:
                nl.store(
                    out[:, i],
                    nl.load(x[:, i])
                    if i == 3
                    else nl.load(x[:, i + 4]),  # here
                )  # fmt: skip

    refuses("tensor-access-out-of-bound", "`x`", kernel)


def test_a_python_error_keeps_its_type_and_line():
    @nki.jit
    def kernel(out, x):
        for i in range(8):
            if i > 2:
                {}["missing"]

    with pytest.raises(KeyError) as caught:
        rt.trace(kernel, X, X)
    assert str(caught.traceback[-1].statement).strip() == '{}["missing"]'


def test_variables_keep_their_names():
    @nki.jit
    def kernel(out, x):
        shared = nl.load(x)
        for step in range(8):
            first = nl.exp(shared[:, step]) if out is not None else None
            second = first + first
            nl.store(out[:, step], second)

    text = text_of(kernel)
    for line in ("shared = nl.load(x)", "for step in", "first = ", "second = "):
        assert line in text


def test_a_function_with_no_source_says_why_it_cannot_branch():
    namespace = {"nl": nl}
    exec("def kernel():\n  for i in nl.affine_range(2):\n    if i > 0: pass", namespace)
    with pytest.raises(rt.KernelError, match="whose source can be read"):
        rt.trace(nki.jit(namespace["kernel"]))
