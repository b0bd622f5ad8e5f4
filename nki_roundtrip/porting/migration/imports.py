"""Makes a file import `nki` in place of `neuronxcc.nki`."""

from __future__ import annotations

from typing import Any

import libcst as cst
from libcst.helpers import get_full_name_for_node
from libcst.metadata import MetadataWrapper, ScopeProvider

from nki_roundtrip.hook import private_import

OLD = "neuronxcc.nki"
_NEEDED = {
    "functools": "import functools",
    "zlib": "import zlib",
    "ml_dtypes": "import ml_dtypes",
    "np": "import numpy as np",
    "nki": "import nki",
    "nisa": "import nki.isa as nisa",
    "nl": "import nki.language as nl",
}


def with_todays_imports(module: cst.Module) -> cst.Module:
    """A module that the new code uses and does not import is imported beside the first old import."""
    scopes = set(MetadataWrapper(module.visit(_Imports([]))).resolve(ScopeProvider).values())
    accesses = (access for scope in scopes if scope for access in scope.accesses)
    unknown = {get_full_name_for_node(access.node) for access in accesses if not access.referents}
    missing = [text for name, text in _NEEDED.items() if name in unknown]
    outer = _Imports(missing, enters_functions=False)
    return module.visit(outer).visit(_Imports(outer.missing))


def _imported(node: cst.CSTNode) -> list[tuple[str, str, str | None]]:
    """The module after `from`, if any, then each name and its alias."""
    if isinstance(node, cst.Import):
        return [("", alias.evaluated_name, alias.evaluated_alias) for alias in node.names]
    if not isinstance(node, cst.ImportFrom) or node.relative or not node.module:
        return []
    module = get_full_name_for_node(node.module) or ""
    if isinstance(node.names, cst.ImportStar):
        return [(module, "*", None)]
    return [(module, alias.evaluated_name, alias.evaluated_alias) for alias in node.names]


def _is_old(module: str, name: str, alias: str | None) -> bool:
    return f"{module}.{name}.".lstrip(".").startswith(f"{OLD}.")


def _todays(module: str, name: str, alias: str | None) -> str:
    """The statement that imports the same thing today; empty if it is gone."""
    if _is_old(module, name, alias):
        module, name = module.removeprefix("neuronxcc").lstrip("."), name.removeprefix("neuronxcc.")
        try:
            names = vars(private_import(module or name, fromlist=["*"]))
        except ModuleNotFoundError:
            return ""
        if module and name not in (*names, "*"):
            return ""
    return f"{f'from {module} ' * bool(module)}import {name}{f' as {alias}' * (alias not in (None, name))}"


class _Imports(cst.CSTTransformer):
    def __init__(self, missing: list[str], enters_functions: bool = True) -> None:
        self.missing = missing
        self.enters_functions = enters_functions

    def visit_FunctionDef(self, node: cst.FunctionDef) -> bool:
        return self.enters_functions

    def leave_SimpleStatementLine(self, old: cst.SimpleStatementLine, new: cst.SimpleStatementLine) -> Any:
        if not any(_is_old(*imported) for part in new.body for imported in _imported(part)):
            return new
        lines: list[Any] = []
        for part in new.body:
            texts = [_todays(*imported) for imported in _imported(part)]
            lines += (
                [cst.parse_statement(text) for text in texts if text] if texts else [cst.SimpleStatementLine([part])]
            )
        lines += map(cst.parse_statement, self.missing)
        self.missing = []
        has_comments = new.trailing_whitespace.comment or any(line.comment for line in new.leading_lines)
        if not lines and not has_comments:
            return cst.RemoveFromParent()
        first, *rest = lines or [cst.parse_statement("pass")]
        return cst.FlattenSentinel([new.with_changes(body=first.body), *rest])
