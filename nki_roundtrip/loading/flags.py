"""Kernel arguments and grids as the command line spells them."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from nki_roundtrip.tracing.arguments import load_array, spec
from nki_roundtrip.tracing.kernel import Kernel
from penguin_ir import KernelError, Target, dtypes

_SHORT_DTYPES = {
    "bf16": "bfloat16",
    "tf32": "tfloat32",
    "float8": "float8_e4m3",
    "half": "float16",
    "float": "float32",
    "int": "int32",
}


@dataclass(frozen=True)
class Flags:
    arguments: Mapping[str, Any] = field(default_factory=dict)
    grid: tuple[Any, ...] | None = None
    target: Target | None = None

    def apply_to(self, kernel: Kernel) -> Kernel:
        kernel = kernel if self.grid is None else kernel[self.grid]
        return kernel if self.target is None else kernel.changed(target=self.target)


def _dtype_name(text: str) -> str:
    name = text.lower().rpartition(".")[2]
    if sized := re.fullmatch(r"(f|fp|i|u)(8|16|32|64)_?(e\w+)?", name):
        name = {"i": "int", "u": "uint"}.get(sized[1], "float") + "_".join(filter(None, sized.groups()[1:]))
    return _SHORT_DTYPES.get(name, name)


def parse_argument(text: str) -> tuple[str, Any]:
    """`x=bfloat16[128,512]`, `x=input.npy`, `dtype=bfloat16`, or a Python literal. Raises `ValueError`."""
    name, _, value = (part.strip() for part in text.partition("="))
    if not name.isidentifier() or not value:
        raise ValueError(f"{text!r} is not NAME=VALUE")
    try:
        return name, _parse_value(value)
    except KernelError as error:
        raise ValueError(f"{error.message}; {error.fix}") from None


def _parse_value(value: str) -> Any:
    if tensor := re.fullmatch(r"([A-Za-z][\w.]*)\s*\[\s*(\d+(?:\s*[,x]\s*\d+)*)[\s,]*\]", value):
        return spec(map(int, re.findall(r"\d+", tensor[2])), _dtype_name(tensor[1]))
    if value.count("[") > value.count("]") and value[0] not in "'\"":
        raise ValueError(f"{value!r} is cut short; put quotes round an argument that has spaces")
    if value.lower().endswith(".npy"):
        array = load_array(value)
        return array if array.ndim else array.item()
    if value.lower().endswith(".npz"):
        raise ValueError(f"{value} is an archive; give each tensor a .npy file of its own, from numpy.save")
    if dtype := dtypes.DTYPES.get(_dtype_name(value)):
        return dtype.storage
    try:
        return float(value) if value.lstrip("-") in ("inf", "nan") else ast.literal_eval(value)
    except (ValueError, TypeError, SyntaxError):
        raise ValueError(
            f"{value!r} is not a tensor such as float32[128,512], a .npy file or a Python literal; "
            "put quotes round a string"
        ) from None


def parse_grid(text: str) -> tuple[Any, ...]:
    """`4,2`, with `nc(2)*4` for an axis that is spread over cores. Raises `ValueError`."""
    from nki_roundtrip.frontends.beta1.grid import nc, spmd_dim

    def factor(part: str) -> Any:
        found = re.fullmatch(r"\s*(?:([1-9]\d*)|(?:nl\.)?nc\(([1-9]\d*)\))\s*", part)
        if found is None:
            raise ValueError(f"{text!r} is not a grid such as 4,2 or nc(2)*4")
        return int(found[1]) if found[1] else nc(int(found[2]))

    axes = re.sub(r"^\s*[(\[](.*)[)\]]\s*$", r"\1", text).strip(" ,")
    return tuple(spmd_dim(*map(factor, axis.split("*"))) for axis in re.split("[,x]", axes))
