"""`nki.typing`, and what a parameter's annotation says."""

from __future__ import annotations

import re
from typing import Any

from nki_roundtrip.frontends.current.tensor import NkiTensor
from nki_roundtrip.tracing.kernel import Annotation
from penguin_ir.dtypes import DTYPES

tensor = mutable_tensor = NkiTensor


def read_annotation(annotation: Any) -> Annotation:
    """Printed modules state a parameter's type as text, such as "bfloat16[128, 512]"."""
    found = re.fullmatch(r"(\w+)\[([\d, ]+)\]", annotation) if isinstance(annotation, str) else None
    if found is None or found[1] not in DTYPES:
        return Annotation()
    return Annotation(tuple(map(int, re.findall(r"\d+", found[2]))), DTYPES[found[1]])
