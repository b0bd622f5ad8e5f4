"""Finds the kernels, comments and names in a user's file."""

from __future__ import annotations

import re

import libcst as cst
from libcst import matchers
from libcst.helpers import ensure_type
from libcst.metadata import MetadataWrapper, PositionProvider

from nki_roundtrip.porting.migration.bodies import Comments
from nki_roundtrip.tracing.kernel import Kernel
from penguin_ir import KernelError, Source


class UserFile:
    def __init__(self, path: str, source: bytes) -> None:
        self.path = path
        self.tree = MetadataWrapper(cst.parse_module(source))
        self._spans = self.tree.resolve(PositionProvider)
        # By where they end, with columns in bytes as Python counts them.
        lines = re.split(r"\r\n?|\n", self.tree.module.code)
        ends = ((span.end, node) for node, span in self._spans.items() if isinstance(node, cst.Call))
        self._calls: dict[object, cst.Call] = {
            (end.line, len(lines[end.line - 1][: end.column].encode())): node for end, node in ends
        }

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

    def call_at(self, site: Source | None) -> cst.Call | None:
        if site is None or site.file != self.path:
            return None
        _, line, _, column = list(site.code.co_positions())[site.offset // 2]
        return self._calls.get((line, column))

    def comments_missing_from(self, module: cst.Module) -> list[int]:
        """Their lines."""
        kept = {ensure_type(node, cst.Comment).value for node in matchers.findall(module, matchers.Comment())}
        spans = self._spans.items()
        return sorted(
            span.start.line for node, span in spans if isinstance(node, cst.Comment) and node.value not in kept
        )

    def names(self) -> set[str]:
        return {node.value for node in self._spans if isinstance(node, cst.Name)}

    def comments(self) -> Comments:
        found: dict[tuple[str, int], tuple[int, list[str]]] = {}
        for node, span in self._spans.items():
            if isinstance(node, cst.SimpleStatementLine):
                within, last = matchers.findall(node, matchers.Comment()), span.end.line
            elif isinstance(node, cst.For | cst.If | cst.While | cst.With) and isinstance(node.body, cst.IndentedBlock):
                heading = node.with_changes(body=node.body.with_changes(body=[], footer=[]))
                heading = heading if isinstance(heading, cst.With) else heading.with_changes(orelse=None)
                within, last = matchers.findall(heading, matchers.Comment()), span.start.line
            else:
                continue
            texts = [ensure_type(each, cst.Comment).value for each in within]
            found |= {(self.path, line): (span.start.line, texts) for line in range(span.start.line, last + 1)}
        return found


def is_docstring(statement: cst.CSTNode) -> bool:
    text = matchers.SimpleString() | matchers.ConcatenatedString()
    return matchers.matches(statement, matchers.SimpleStatementLine([matchers.Expr(text)]))
