"""`neuronxcc.nki.typing`: annotations for tensors, and scalars that are read at run time."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NoReturn

from nki_roundtrip.frontends.beta1.control.run_time import RunTimeScalar
from nki_roundtrip.frontends.beta1.tile import Tile, as_shape
from nki_roundtrip.frontends.lookup import unknown_name
from nki_roundtrip.tracing.arguments import Spec
from nki_roundtrip.tracing.kernel import Annotation
from penguin_ir import Shape
from penguin_ir.dtypes import as_dtype

__all__ = ["mutable", "mutable_tensor", "scalar", "tensor"]


@dataclass(frozen=True)
class ShapeType:
    """`tensor[128, 512]`."""

    shape: Shape
    mutable: bool

    def __or__(self, other: Any) -> Any:
        return self


@dataclass(frozen=True, repr=False)
class FullType(Spec):
    """`tensor[[128, 512], dtype]`, which can also be passed to a kernel in place of an array."""

    mutable: bool


class _TensorType(type):
    is_mutable: bool

    def __getitem__(cls, key: Any) -> ShapeType | FullType:
        if isinstance(key, tuple) and len(key) == 2 and isinstance(key[0], tuple | list):
            return FullType(as_shape(key[0]), as_dtype(key[1]), cls.is_mutable)
        return ShapeType(as_shape(key), cls.is_mutable)

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, Tile)


class tensor(metaclass=_TensorType):
    is_mutable = False


class mutable_tensor(metaclass=_TensorType):
    is_mutable = True


mutable = mutable_tensor
scalar = RunTimeScalar


def read_annotation(annotation: Any) -> Annotation:
    if isinstance(annotation, _TensorType):
        return Annotation(mutable=annotation.is_mutable)
    if isinstance(annotation, ShapeType | FullType):
        return Annotation(annotation.shape, getattr(annotation, "dtype", None), annotation.mutable)
    return Annotation()


def __getattr__(name: str) -> NoReturn:
    unknown_name("nki.typing", name, __all__)
