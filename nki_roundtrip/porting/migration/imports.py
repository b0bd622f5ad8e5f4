"""Makes a file import `nki` in place of `neuronxcc.nki`."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import libcst as cst
from libcst import matchers
from libcst.helpers import get_full_name_for_node

from nki_roundtrip.hook import private_import

OLD = "neuronxcc.nki"
_NEEDED = {
    "ml_dtypes": "import ml_dtypes",
    "np": "import numpy as np",
    "nki": "import nki",
    "nisa": "import nki.isa as nisa",
    "nl": "import nki.language as nl",
}


def with_todays_imports(module: cst.Module, used: Collection[str]) -> cst.Module:
    """`used` are the names that the new code mentions. Any that is not imported is, beside the first old import."""
    present = {
        _todays(*imported)
        for node in matchers.findall(module, matchers.Import() | matchers.ImportFrom())
        for imported in _imported(node)
    }
    return module.visit(_Imports([text for name, text in _NEEDED.items() if name in used and text not in present]))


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
    def __init__(self, missing: list[str]) -> None:
        self.missing = missing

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
