"""Finds the kernels, comments and names in a user's file."""

from __future__ import annotations

import libcst as cst
from libcst import matchers
from libcst.metadata import MetadataWrapper, PositionProvider

from nki_roundtrip.porting.migration.bodies import Comments
from nki_roundtrip.tracing.kernel import Kernel
from penguin_ir import KernelError


class UserFile:
    def __init__(self, path: str, source: bytes) -> None:
        self.path = path
        self.tree = MetadataWrapper(cst.parse_module(source))
        self._spans = self.tree.resolve(PositionProvider)

    def definition_of(self, kernel: Kernel) -> cst.FunctionDef:
        source = kernel.definition
        for node, span in self._spans.items() if source and source.file == self.path else ():
            if isinstance(node, cst.FunctionDef) and source and node.name.value == source.code.co_name:
                first = self._spans[node.decorators[0]] if node.decorators else span
                if first.start.line == source.line:
                    return node
        raise KernelError(
            "cannot-port",
            f"`{kernel.__name__}` is launched by this file, but is not a `def` in it",
            "migrate the file that defines it, with its arguments given by --arg",
            source,
        )

    def names(self) -> set[str]:
        return {node.value for node in self._spans if isinstance(node, cst.Name)}

    def comments(self) -> Comments:
        found: dict[tuple[str, int], tuple[int, list[str]]] = {}
        for node, span in self._spans.items():
            if isinstance(node, cst.SimpleStatementLine):
                beside, last = node.trailing_whitespace, span.end.line
            elif isinstance(node, cst.For | cst.If | cst.While | cst.With) and isinstance(node.body, cst.IndentedBlock):
                beside, last = node.body.header, span.start.line
            else:
                continue
            texts = [each.value for each in (*(line.comment for line in node.leading_lines), beside.comment) if each]
            found |= {(self.path, line): (span.start.line, texts) for line in range(span.start.line, last + 1)}
        return found


def is_docstring(statement: cst.CSTNode) -> bool:
    text = matchers.SimpleString() | matchers.ConcatenatedString()
    return matchers.matches(statement, matchers.SimpleStatementLine([matchers.Expr(text)]))
