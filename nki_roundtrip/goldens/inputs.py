"""The inputs that a golden is simulated on, as short recipes that give the same bits everywhere."""

from __future__ import annotations

import base64
import math
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from nki_roundtrip.tracing.arguments import Spec, to_numpy
from penguin_ir import Function, Tensor
from penguin_ir.dtypes import Array

Recipe = dict[str, Any]

_STORED_CHARACTERS = 28 * 1024  # For all tensors together.
_USUAL_CHARACTERS = 2 * 1024  # For one, unless the kernel turns out to need its script's values.
_BEST_COMPRESSION = 1032  # Deflate's.
_SAMPLES = 32
_AT_ONCE = 1 << 16  # Small enough for the cache. Even, as each draw gives two words.


def choose_recipes(function: Function, tensors: Sequence[Any], closely: bool = False) -> list[Recipe]:
    """Fractions are data, which any numbers can stand for. Whole numbers may be indices, lengths or masks.

    With `closely`, every tensor is kept as near to the script's as there is room for.
    """
    recipes, room = [], _STORED_CHARACTERS
    for parameter, signature, tensor in zip(function.parameters, signatures(function), tensors, strict=True):
        is_float = parameter.dtype.is_float
        recipe: Recipe
        if isinstance(tensor, Spec):
            recipe = {"kind": "uniform", "low": 0} if is_float else _drawn(np.arange(2).astype(parameter.dtype.storage))
        else:
            values = to_numpy(tensor).reshape(-1).view(parameter.dtype.storage)
            if is_float and not closely and _is_data(values):
                recipe = {"kind": "uniform", "low": -1 if (values < 0).any() else 0}
            else:
                recipe = _stored(values, room if closely else min(room, _USUAL_CHARACTERS)) or _imitated(values)
        room -= len(recipe.get("data", ""))
        recipes.append({"tensor": signature, **recipe})
    return recipes


def zero_recipes(function: Function) -> list[Recipe]:
    return [{"tensor": signature, "kind": "zeros"} for signature in signatures(function)]


def signatures(function: Function) -> list[str]:
    return [repr(Spec(tensor.shape, tensor.dtype)) for tensor in function.parameters]


def _is_data(values: Array) -> bool:
    """A constant counts: `np.zeros` and `np.ones` stand in for data, and would hide most faults."""
    is_finite = np.isfinite(values)
    return bool((values == values[0]).all() or (is_finite & (np.rint(values) != values)).any())


def _stored(values: Array, room: int) -> Recipe | None:
    if values.nbytes > room * _BEST_COMPRESSION:
        return None
    data = _pack(values)
    return {"kind": "stored", "data": data} if len(data) <= room else None


def _imitated(values: Array) -> Recipe:
    """Keeps what makes indices valid: their range, their order, and that none repeats."""
    ordered = np.sort(values)
    recipe = _drawn(ordered[np.arange(_SAMPLES) * (values.size - 1) // (_SAMPLES - 1)])
    if values.dtype.kind in "iu" and (ordered[1:] != ordered[:-1]).all():
        recipe = {"kind": "distinct", "low": int(ordered[0]), "high": int(ordered[-1])}
    return {**recipe, "sorted": bool((ordered == values).all())}


def _drawn(choices: Array) -> Recipe:
    return {"kind": "drawn", "data": _pack(choices)}


def _pack(values: Array) -> str:
    return base64.b64encode(zlib.compress(values.tobytes())).decode()


def make_inputs(function: Function, recipes: Sequence[Recipe]) -> list[Array]:
    pairs = enumerate(zip(function.parameters, recipes, strict=True))
    return [_make(tensor, recipe, position).reshape(tensor.shape) for position, (tensor, recipe) in pairs]


def _make(tensor: Tensor, recipe: Recipe, position: int) -> Array:
    kind, size, storage = recipe["kind"], tensor.size, tensor.dtype.storage
    given = np.frombuffer(zlib.decompress(base64.b64decode(recipe["data"])), storage) if "data" in recipe else None
    if given is not None:
        values = given.copy() if kind == "stored" else given[random_words(position, size) % given.size]
    elif kind == "zeros":
        values = np.zeros(size, storage)
    elif kind == "distinct":
        steps = np.argsort(random_words(position, size), kind="stable")
        values = recipe["low"] + steps * (recipe["high"] - recipe["low"]) // max(size - 1, 1)
    else:
        values = _uniform(position, size, recipe["low"], storage)
    return (np.sort(values) if recipe.get("sorted") else values).astype(storage, copy=False)


def _uniform(seed: int, size: int, low: int, storage: np.dtype[Any]) -> Array:
    """Each step is exact in float32. Zero is left out, as kernels divide and take logarithms."""
    values, stream = np.empty(size, storage), np.random.PCG64(seed)
    for start in range(0, size, _AT_ONCE):
        steps = (random_words(stream, min(_AT_ONCE, size - start)) >> 9).view(np.int32).astype(np.float32)
        values[start : start + _AT_ONCE] = (steps + np.float32(0.5)) * np.float32((1 - low) / 2**23) + np.float32(low)
    return values


def random_words(seed: int | np.random.PCG64, count: int) -> Array:
    """numpy promises never to change PCG64's raw stream, which it does not promise for `Generator`'s methods."""
    stream = np.random.PCG64(seed) if isinstance(seed, int) else seed
    return np.asarray(stream.random_raw(math.ceil(count / 2))).view(np.uint32)[:count]
