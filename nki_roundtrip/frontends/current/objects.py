"""`NKIObject`: the base of classes whose instances a kernel takes or makes."""

from __future__ import annotations

import functools
import inspect
from abc import ABCMeta
from typing import Any

from nki_roundtrip.tracing.arguments import Record


@functools.cache
def _fields(kind: type) -> dict[str, bool] | None:
    """The fields of a dataclass, and whether each is required. None if the class has an `__init__` of its own."""
    init = vars(kind).get("__init__")
    if "__dataclass_fields__" not in vars(kind) or init is None or init.__code__.co_filename != "<string>":
        return None
    parameters = list(inspect.signature(init).parameters.values())[1:]
    return {parameter.name: parameter.default is parameter.empty for parameter in parameters}


class _Lenient(ABCMeta):
    """AWS's parser lets a dataclass be given more keywords than it has fields, or fewer. Kernels rely on both."""

    def __call__(cls, *args: Any, **keywords: Any) -> Any:
        fields = _fields(cls)
        if fields is None:
            return super().__call__(*args, **keywords)
        missing = {name: None for name, is_required in list(fields.items())[len(args) :] if is_required}
        instance = super().__call__(*args, **missing | {name: keywords[name] for name in keywords if name in fields})
        vars(instance).update((name, value) for name, value in keywords.items() if name not in fields)
        return instance


class NKIObject(Record, metaclass=_Lenient):
    def __init__(self, **attributes: Any) -> None:
        vars(self).update(attributes)
