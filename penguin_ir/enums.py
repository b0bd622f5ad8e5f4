"""The named choices that instructions carry.

Only names matter: the two NKI generations number some of these differently.
"""

from enum import Enum, auto


class Choice(Enum):
    __hash__ = object.__hash__  # Enum's own runs in Python, and tracing hashes these all the time.


class Dialect(Choice):
    beta1 = auto()
    nki = auto()


class Memory(Choice):
    sbuf = auto()
    psum = auto()
    private_hbm = auto()
    shared_hbm = auto()
    register = auto()

    def __init__(self, value: int) -> None:
        self.on_chip = self._name_ in ("sbuf", "psum")


class AxisType(Choice):
    Default = auto()
    Parallel = auto()
    Sequential = auto()
    Shard = auto()
    Thread = auto()
    Block = auto()
    CCRank = auto()
    Interleave = auto()
    SPMD = auto()


# This enum and the four after it are numbered as `nki.isa` numbers them from 0.3 on.
class Engine(Choice):
    unknown = 0
    tensor = 1
    scalar = 2
    gpsimd = 3
    dma = 4
    vector = 5
    sync = 6


class ReduceCmd(Choice):
    idle = 0
    reset = 1
    reduce = 2
    reset_reduce = 3
    load_reduce = 4


class OobMode(Choice):
    error = 0
    skip = 1


class DgeMode(Choice):
    unknown = 0
    swdge = 1
    hwdge = 2
    none = 3


class DmaEngine(Choice):
    dma = 1
    gpsimd_dma = 2


class PerfMode(Choice):
    none = auto()
    double_row = auto()


class ALUOpcode(Choice):
    """Operators of the Vector and GpSimd engines, named as `nki.language` names them."""

    add = auto()
    subtract = auto()
    multiply = auto()
    divide = auto()
    mod = auto()
    fmod = auto()
    power = auto()
    maximum = auto()
    minimum = auto()
    equal = auto()
    not_equal = auto()
    less = auto()
    less_equal = auto()
    greater = auto()
    greater_equal = auto()
    logical_and = auto()
    logical_or = auto()
    logical_xor = auto()
    logical_not = auto()
    abs = auto()
    rsqrt = auto()
    reciprocal = auto()
    bitwise_and = auto()
    bitwise_or = auto()
    bitwise_xor = auto()
    invert = auto()
    left_shift = auto()
    right_shift = auto()
    abs_max = auto()
    abs_min = auto()
    average = auto()
    square = auto()
    relu = auto()
    bypass = auto()


def _opcodes(names: str) -> frozenset[ALUOpcode]:
    return frozenset(ALUOpcode[name] for name in names.split())


BITVEC_OPS = _opcodes("bitwise_and bitwise_or bitwise_xor invert left_shift right_shift")
ARITHMETIC_OPS = frozenset(ALUOpcode) - BITVEC_OPS
COMPARISON_OPS = _opcodes("equal not_equal less less_equal greater greater_equal")
UNARY_OPS = _opcodes("logical_not abs rsqrt reciprocal invert square relu bypass")
FOLDING_OPS = _opcodes("add subtract multiply maximum minimum")
LOGICAL_OPS = _opcodes("logical_and logical_or logical_xor")
REDUCTION_OPS = FOLDING_OPS | LOGICAL_OPS | _opcodes("bitwise_and bitwise_or bitwise_xor")


class ActivationFunctionType(Choice):
    """Functions of the Scalar engine, named as `nki.language` names them."""

    copy = auto()
    square = auto()
    sigmoid = auto()
    relu = auto()
    gelu = auto()
    gelu_dx = auto()
    gelu_apprx_tanh = auto()
    gelu_apprx_sigmoid = auto()
    silu = auto()
    silu_dx = auto()
    tanh = auto()
    softplus = auto()
    mish = auto()
    erf = auto()
    erf_dx = auto()
    exp = auto()
    log = auto()
    sin = auto()
    arctan = auto()
    sqrt = auto()
    rsqrt = auto()
    reciprocal = auto()
    sign = auto()
    abs = auto()
    cos = auto()
    tan = auto()
    floor = auto()
    ceil = auto()
    trunc = auto()
    prelu = auto()
    gelu_apprx_sigmoid_dx = auto()
    log1p = auto()


def _functions(names: str) -> frozenset[ActivationFunctionType]:
    return frozenset(ActivationFunctionType[name] for name in names.split())


# `nki.language` offers these, but no instruction does: the compiler expands them.
LANGUAGE_ONLY_OPS: frozenset[Enum] = _opcodes("divide mod fmod") | _functions("cos tan floor ceil trunc")

# Beta 1 has none of these. It has `square` and `relu` only as activation functions.
NKI_ONLY_OPS: frozenset[Enum] = _opcodes("abs_max abs_min average square relu bypass") | _functions(
    "prelu gelu_apprx_sigmoid_dx log1p"
)
