"""Gives the version of a kernel or helper whose control flow the tracer can see."""

from __future__ import annotations
import __future__

import ast
import functools
import inspect
import linecache
import pickle
import re
from collections.abc import Callable
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

from nki_roundtrip.frontends.beta1.control.transform import HOOKS, Transformer
from nki_roundtrip.tracing.errors import is_library
from nki_roundtrip.tracing.frames import is_ours

# Control flow, an annotation, or a call that may not be to NKI or numpy. Without one, a function runs as it is.
_NEEDS_REWRITING = re.compile(
    r"\b(if|for|while|and|or|not|is)\b|(^|;|\):)\s*\w+\s*:.*=|(?<![\w.])(?!(nl|nisa|np|nt|par_dim|float)\b)[\w.]+\s*\(",
    re.MULTILINE,
)


def prepare_kernel(function: Any) -> Any:
    return _prepared(function, in_kernel=True)


def prepare_helper(function: Any) -> Any:
    return _prepared(function, in_kernel=False)


def _prepared(function: Any, in_kernel: bool) -> Any:
    kind = type(function)
    if kind is MethodType:
        return MethodType(_prepared(function.__func__, in_kernel), function.__self__)
    if kind is functools.partial:
        return functools.partial(_prepared(function.func, in_kernel), *function.args, **function.keywords)
    if type(call := vars(kind).get("__call__")) is FunctionType:
        return MethodType(_prepared(call, in_kernel), function)
    if kind is not FunctionType or is_ours(function.__code__) or is_library(function.__globals__.get("__name__")):
        return function
    code = function.__code__
    rewritten = None if HOOKS in code.co_freevars else _rewritten(code, code.co_filename, in_kernel)
    if rewritten is None:
        return function
    from nki_roundtrip.frontends.beta1.control import hooks  # The hooks prepare helpers in turn.

    cells = {**dict(zip(code.co_freevars, function.__closure__ or (), strict=True)), HOOKS: CellType(hooks)}
    closure = tuple(cells.get(name) or CellType() for name in rewritten.co_freevars)
    clone: Callable[..., Any] = FunctionType(
        rewritten, function.__globals__, function.__name__, function.__defaults__, closure
    )
    clone.__kwdefaults__ = function.__kwdefaults__
    return clone


@functools.lru_cache(maxsize=4096)
def _rewritten(code: CodeType, file: str, in_kernel: bool) -> CodeType | None:
    """None if the function needs no rewriting, or has no source. Equal code may come from two files."""
    linecache.checkcache(file)
    lines = linecache.getlines(file)
    last = max((line for *_, line in code.co_lines() if line), default=0)
    text = "".join(lines[code.co_firstlineno - 1 : last])
    if code.co_flags & inspect.CO_COROUTINE or not _NEEDS_REWRITING.search(
        text.partition(f"{code.co_name}(")[2] or text
    ):
        return None
    definition = _definitions("".join(lines)).get((code.co_firstlineno, code.co_name))
    if definition is None:
        return None
    function = Transformer(in_kernel).visit(pickle.loads(pickle.dumps(definition)))  # A fast deep copy.
    # An outer function makes the hooks and the original closure free variables; a class keeps private names mangled.
    outer = ast.parse(f"def outer({', '.join((HOOKS, *code.co_freevars))}):\n  pass")
    owner = code.co_qualname.rpartition(".")[0].rpartition(".")[2]
    if owner.isidentifier():
        function = ast.ClassDef(name=owner, bases=[], keywords=[], body=[function], decorator_list=[])
    globalised = [] if function.name in code.co_freevars else [ast.Global([function.name])]
    outer.body[0].body = [*globalised, function]  # type: ignore[attr-defined]
    compiled = compile(
        ast.fix_missing_locations(outer),
        file,
        "exec",
        flags=code.co_flags & __future__.annotations.compiler_flag,
        dont_inherit=True,
    )
    return _find(compiled, code)


def _find(outer: CodeType, original: CodeType) -> CodeType | None:
    for inner in outer.co_consts:
        if isinstance(inner, CodeType):
            is_match = (inner.co_name, inner.co_firstlineno) == (original.co_name, original.co_firstlineno)
            if found := inner if is_match and outer.co_name != "<module>" else _find(inner, original):
                return found
    return None


@functools.lru_cache(maxsize=16)
def _definitions(source: str) -> dict[tuple[int, str], ast.FunctionDef]:
    """A file's functions, by the line that their code objects start at."""
    functions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef))
    return {(min([node.lineno, *(d.lineno for d in node.decorator_list)]), node.name): node for node in functions}
