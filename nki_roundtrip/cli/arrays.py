"""Summarises arrays in a line, and saves them one at a time."""

from __future__ import annotations

import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from nki_roundtrip.cli.writing import replacing
from penguin_ir.dtypes import Array

Save = Callable[[str, Array], None]


@contextmanager
def saving(path: Path) -> Iterator[Save]:
    """Gives a function that adds an array to an .npz file. `np.savez` would need them all in memory at once."""
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:

        def save(name: str, array: Array) -> None:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, in_numpy_type(array), allow_pickle=False)

        yield save


def in_numpy_type(array: Array) -> Array:
    """float32 holds every bfloat16 and float8 value exactly, and numpy alone can read it."""
    if array.dtype.names:  # A packed type is shown as the integers that hold it.
        return array.view(array.dtype[0])
    return array if array.dtype.type.__module__ == "numpy" else array.astype(np.float32)


def summary(array: Array) -> str:
    values = in_numpy_type(array)
    finite = values[np.isfinite(values)]
    parts = [f"{array.dtype.names[0] if array.dtype.names else array.dtype}[{','.join(map(str, array.shape))}]"]
    if finite.size:
        parts.append(
            f"min {float(finite.min()):.6g}  max {float(finite.max()):.6g}  mean {finite.mean(dtype=np.float64):.6g}"
        )
    parts += [
        f"{count} {kind}"
        for kind, count in (("NaN", np.isnan(values).sum()), ("infinite", np.isinf(values).sum()))
        if count
    ]
    return "  ".join(parts)
