"""Each rule is shown a function that breaks it, and the nearest one that does not."""

import pytest
from built_ir import function, loop, rows, tensor

from penguin_ir import Access, Alloc, If, KernelError, Memory, dtypes, verify
from penguin_ir import instructions as ir
from penguin_ir.affine import ALWAYS, Expr, Predicate, tile_index
from penguin_ir.enums import ALUOpcode, Engine

whole = Access.whole
X = tensor("x", (10, 8), Memory.shared_hbm)


def load(start, **fields):
    tile = tensor("tile")
    return [Alloc(tile), ir.DMACopyOp(dst=whole(tile), src=rows(X, start), **fields)]


def add(second=None, dst=None, **fields):
    tiles = dst or tensor("sum"), tensor("first"), second or tensor("second")
    operands = dict(zip(("dst", "data1", "data2"), map(whole, tiles), strict=True))
    return [*map(Alloc, tiles), ir.TensorTensorOp(**operands, **{"op": ALUOpcode.add, **fields})]


def after_its_loop(is_bad):
    inner = loop(2, load)
    use = ir.MemsetOp(dst=inner.body[1].dst, value=0)
    if not is_bad:
        inner.body.append(use)
    return [inner, use] if is_bad else [inner]


def variable_after_its_loop(is_bad):
    first = loop(2, load)
    return [first, *load(Expr.of(first.axis.var) if is_bad else 1)]


def masked(limit):
    return [loop(3, lambda i: load(4 * i, mask=Predicate.of(limit - 4 * i - tile_index(0, 4))))]


def in_else(limit):
    return [loop(3, lambda i: [If(Predicate.of(i - limit), [], load(4 * i))])]


RULES = [
    ("tensor-access-out-of-bound", lambda bad: load(7 if bad else 6)),
    ("tensor-access-out-of-bound", lambda bad: load(-1 if bad else 0)),
    ("tensor-access-out-of-bound", lambda bad: masked(10 if bad else 9)),
    ("tensor-access-out-of-bound", lambda bad: in_else(3 if bad else 2)),
    ("tensor-access-out-of-bound", lambda bad: [loop(5, lambda i: [loop(i + 1 + bad, lambda j: load(i - j), "j")])]),
    ("local-variable-used-out-of-scope", after_its_loop),
    ("local-variable-used-out-of-scope", variable_after_its_loop),
    ("local-variable-used-out-of-scope", lambda bad: load(0)[bad:]),
    ("invalid-shape", lambda bad: [Alloc(tensor("t", (4, 0 if bad else 1)))]),
    ("num-partition-exceed-arch-limit", lambda bad: [Alloc(tensor("t", (129 if bad else 128, 1)))]),
    ("num-partition-exceed-arch-limit", lambda bad: [Alloc(tensor("t", (200, 4, 1), par_dim=0 if bad else 1))]),
    ("num-partition-mismatch", lambda bad: add(tensor("t", (5 if bad else 4, 8)))),
    ("shape-mismatch", lambda bad: add(tensor("t", (4, 2, 3 if bad else 4)))),
    ("store-dst-shape-smaller-than-other-shape", lambda bad: add(dst=tensor("t", (4, 7 if bad else 8)))),
    ("unsupported-memory", lambda bad: add(tensor("t", memory=Memory.shared_hbm if bad else Memory.psum))),
    ("unsupported-operator", lambda bad: add(engine=Engine.tensor if bad else Engine.vector)),
    ("unsupported-operator", lambda bad: add(op=ALUOpcode.abs if bad else ALUOpcode.maximum)),
    ("operand-dtype", lambda bad: add(tensor("t", dtype=dtypes.int32), op=ALUOpcode["bitwise_or" if bad else "add"])),
]


@pytest.mark.parametrize(("code", "body"), RULES)
def test_rule(code, body):
    verify(function(body(False), X))
    with pytest.raises(KernelError) as raised:
        verify(function(body(True), X))
    assert raised.value.code == code and raised.value.fix


def test_an_overrun_names_the_index_and_the_iteration():
    with pytest.raises(IndexError, match=r"index 10 .* dimension 0 of `x`.* when step = 2"):
        verify(function([loop(3, lambda i: load(4 * i, mask=ALWAYS), "step")], X))


def test_a_result_must_be_in_scope():
    with pytest.raises(KernelError, match="`stranger`"):
        verify(function([], X, result=(whole(X), whole(tensor("stranger")))))
