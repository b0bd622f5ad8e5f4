"""Which call each instruction prints as, and how operators and types are spelled."""

import neuronxcc.nki.isa as nisa
import neuronxcc.nki.language as nl
import numpy as np
import pytest
from golden_cases import NAMES, load
from op_harness import as_kernel, printed

import nki_roundtrip as rt
from nki_roundtrip.frontends.beta1.operands import operator
from penguin_ir import dtypes, walk
from penguin_ir import instructions as ir
from penguin_ir.enums import NKI_ONLY_OPS, ActivationFunctionType, ALUOpcode, Dialect, ReduceCmd
from printer.beta1 import spelling
from printer.beta1.codegen import Beta1Codegen

X = np.arange(64, dtype=np.float32).reshape(8, 8)
SUM = {"reduce_op": nl.add, "reduce_cmd": nisa.reduce_cmd.reset_reduce}
BETA1_DTYPES = [dtype for dtype in dtypes.DTYPES.values() if dtype.lane is None and dtype is not dtypes.float8_e8m0fnu]
BETA1_INSTRUCTIONS = [kind for kind in ir.INSTRUCTIONS if Dialect.beta1 in kind.dialects]


def i_f():
    return nl.arange(8)[None, :]


def in_loop(x):
    total = nl.zeros_like(x)
    for k in nl.affine_range(2):
        total[...] = nl.loop_reduce(x, nl.maximum, k)
    return total


def dynamic_source(x):
    return nisa.tensor_copy_dynamic_src(x[nl.arange(8)[:, None], nl.zeros((1, 1), np.int32) + i_f()])


@pytest.mark.parametrize(
    "body, call",
    [
        (lambda x: x * 2, "nisa.tensor_scalar(data=x, op0=nl.multiply, operand0=2)"),
        (lambda x: x[:, 0] - x, "nisa.tensor_scalar(data=x, op0=nl.subtract, operand0=x[:, 0], reverse0=True)"),
        (
            lambda x: nisa.scalar_tensor_tensor(data=x, op0=np.add, operand0=1.0, op1=np.max, operand1=x),
            "nisa.scalar_tensor_tensor(data=x, op0=nl.add, operand0=1.0, op1=nl.maximum, operand1=x)",
        ),
        (lambda x: x / x, "nl.divide(x, x, dtype=np.float32)"),
        (nl.exp, "nisa.activation(op=nl.exp, data=x)"),
        (nl.cos, "nl.cos(x)"),
        (
            lambda x: nisa.activation(np.exp, x, **SUM),
            "nisa.activation(op=nl.exp, data=x, reduce_op=nl.add, reduce_cmd=nisa.reduce_cmd.reset_reduce)",
        ),
        (
            lambda x: nisa.activation(np.exp, x, reduce_res=x[:, 0], **SUM),
            "nisa.activation_reduce(op=nl.exp, data=x, reduce_op=nl.add, reduce_res=x[:, 0])",
        ),
        (lambda x: nisa.nc_match_replace8(data=x, vals=x, imm=0.0), "nisa.nc_match_replace8(data=x, vals=x, imm=0.0)"),
        (
            lambda x: nisa.nc_match_replace8(data=x, vals=x, imm=0.0, dst_idx=nl.ndarray((8, 8), np.uint32)),
            "nisa.nc_match_replace8(dst_idx=tile, data=x, vals=x, imm=0.0)",
        ),
        (in_loop, "nl.loop_reduce(x, op=np.maximum, loop_indices=[k])"),
        (lambda x: nl.where(x, x, 0.0), "nl.where(x, x, 0.0)"),
        (lambda x: nl.where(i_f() < 3, x, 0.0), "nisa.affine_select(pred=f8 < 3, on_true_tile=x, on_false_value=0.0)"),
        (lambda x: np.broadcast_to(x[0:1], (4, 8)), "nl.broadcast_to(x[0:1, :], shape=(4, 8))"),
        (nisa.tensor_copy, "nl.copy(x)"),
        (lambda x: nisa.tensor_copy(x, engine=nisa.scalar_engine), "nisa.tensor_copy(x, engine=nisa.engine.scalar)"),
        (dynamic_source, "nisa.tensor_copy_dynamic_src(src=x[p8, tile + f8])"),
        (lambda x: nl.min(x, -1), "nisa.tensor_reduce(nl.minimum, data=x, axis=[1])"),
    ],
)
def test_prints_as(body, call):
    assert f" = {call}\n" in printed(body, X).replace("tensors_0_tile", "x")


def test_all_reduce_names_the_program_ids():
    text = rt.to_source(rt.trace(as_kernel(lambda x: nl.all_reduce(x, nl.add, 1))[2, 3], X))
    assert "nl.all_reduce(tensors_0_tile, op=np.add, program_axes=[pid1])" in text


def evaluated(text):
    namespace = {}
    exec("\n".join(spelling.IMPORTS), namespace)
    return eval(text, namespace)


@pytest.mark.parametrize("op", [op for op in (*ALUOpcode, *ActivationFunctionType) if op not in NKI_ONLY_OPS], ids=str)
def test_an_opcode_is_bound_by_the_preamble_and_read_back(op):
    assert operator(type(op), evaluated(Beta1Codegen.opcode(op)), "op") is op


def test_opcodes_are_spelled_as_documented():
    ops = ALUOpcode.maximum, ALUOpcode.less, ActivationFunctionType.sigmoid, ActivationFunctionType.copy
    assert [Beta1Codegen.opcode(op) for op in ops] == ["nl.maximum", "np.less", "nl.sigmoid", "nl.copy"]


@pytest.mark.parametrize(
    "name, number", [("idle", 0), ("reset", 1), ("reduce", 2), ("reset_reduce", 3), ("load_reduce", 4)]
)
def test_a_reduce_command_keeps_aws_number(name, number):
    assert evaluated(Beta1Codegen.reduce_cmd(ReduceCmd[name])) == number


@pytest.mark.parametrize("dtype", BETA1_DTYPES, ids=str)
def test_a_dtype_is_bound_by_the_preamble_and_read_back(dtype):
    assert dtypes.as_dtype(evaluated(Beta1Codegen.dtype(dtype))) is dtype


@pytest.mark.parametrize(
    "kind", [kind for kind in BETA1_INSTRUCTIONS if "dst" in kind.defaults], ids=lambda kind: kind.__name__
)
def test_an_instruction_without_a_destination_is_not_printed(kind, monkeypatch):
    functions = (load(name).launch.function for name in NAMES if name.startswith("beta1/"))
    function, op = next((function, op) for function in functions for op in walk(function.body) if type(op) is kind)
    monkeypatch.setattr(op, "dst", None)
    with pytest.raises(ValueError, match=f"{kind.__name__} destination cannot be None"):
        Beta1Codegen(function).codegen_module()
