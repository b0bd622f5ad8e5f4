"""Mathematics on each element. Every function here also names its operator, as in `op=nl.add`."""

from __future__ import annotations

from typing import Any

from penguin_ir.enums import ActivationFunctionType, ALUOpcode


def _placeholder(name: str) -> Any:
    def function(*args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(name)

    function.__name__ = name
    return function


OPERATORS = {op.name: _placeholder(op.name) for op in (*ALUOpcode, *ActivationFunctionType)}
