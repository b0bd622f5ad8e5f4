"""Edits the kernels and launches of a Beta 1 file."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import libcst as cst
from libcst import matchers
from libcst.helpers import ensure_type, get_full_name_for_node, parse_template_expression
from libcst.metadata import QualifiedNameProvider

from nki_roundtrip.porting.migration.bodies import Body
from nki_roundtrip.porting.migration.imports import OLD, with_todays_imports
from nki_roundtrip.porting.migration.reading import is_docstring

_WRAPPERS = ("jit", "trace", "baremetal", "benchmark", "profile")


class Editor(cst.CSTTransformer):
    METADATA_DEPENDENCIES = (QualifiedNameProvider,)

    def __init__(self, bodies: Mapping[cst.FunctionDef, Body]) -> None:
        self.bodies = bodies
        self.cores = {node.name.value: body.cores for node, body in bodies.items()}  # Of kernels and their aliases.
        self.unported: list[str] = []
        self.drops_timing = False
        self._written: list[str] = []
        self._wrapped: set[str | None] = set()  # Functions that are made kernels by a call.

    def _old_name(self, node: cst.CSTNode) -> str | None:
        """What the expression is in `neuronxcc.nki`, such as "language.static_cast"."""
        root = node
        while isinstance(root, cst.Attribute):
            root = root.value
        if not isinstance(root, cst.Name):  # libcst would name a call or a subscript after what it starts with.
            return None
        names = (found.name for found in self.get_metadata(QualifiedNameProvider, node, ()))
        return next((name.removeprefix(f"{OLD}.") for name in names if name.startswith(f"{OLD}.")), None)

    def _is_wrapper(self, node: cst.BaseExpression) -> bool:
        """`nki.jit` or `nki.jit(options)`, and their relatives."""
        has_only_options = isinstance(node, cst.Call) and all(arg.keyword or arg.star for arg in node.args)
        name = self._old_name(_called(node) if has_only_options else node)
        self.drops_timing |= name in ("benchmark", "profile")
        return name in _WRAPPERS

    def _cores_of(self, node: cst.BaseExpression) -> int | None:
        if isinstance(node, cst.Call) and node.args and self._is_wrapper(node.func):
            return self._cores_of(node.args[0].value)
        return self.cores.get(node.value) if isinstance(node, cst.Name) else None

    def _expression(self, template: str, **parts: cst.BaseExpression) -> cst.BaseExpression:
        self._written.append(template)
        return parse_template_expression(template, **parts)  # type: ignore[arg-type]

    def visit_Assign(self, node: cst.Assign) -> None:
        for target in (each.target for each in node.targets):
            if isinstance(target, cst.Name) and (cores := self._cores_of(node.value)):
                self.cores[target.value] = cores

    def leave_Subscript(self, old: cst.Subscript, new: cst.Subscript) -> cst.BaseExpression:
        cores = self._cores_of(old.value)
        if cores is None:
            return new
        return new.value if cores == 1 else self._expression("{kernel}[2]", kernel=new.value)

    def leave_Call(self, old: cst.Call, new: cst.Call) -> cst.BaseExpression:
        name = self._old_name(old.func)
        given = [arg.value for arg in new.args if not (arg.keyword or arg.star)]
        if given and self._is_wrapper(old.func):
            is_simulated = _simulates(old) or _simulates(old.func)
            return self._expression("nki.simulate({kernel})", kernel=given[0]) if is_simulated else given[0]
        if given and name == "simulate_kernel":
            return new.with_changes(func=self._expression("nki.simulate({kernel})", kernel=given[0]), args=new.args[1:])
        if len(new.args) == 2 and name == "language.static_cast":
            values = {"array": new.args[0].value, "dtype": new.args[1].value}
            return self._expression("np.asarray({array}).astype({dtype})", **values)
        return new

    def leave_Attribute(self, old: cst.Attribute, new: cst.Attribute) -> cst.BaseExpression:
        is_package = isinstance(old.value, cst.Name) and get_full_name_for_node(old) == OLD
        return cst.Name("nki") if is_package else new

    def visit_Module(self, node: cst.Module) -> None:
        for call in matchers.findall(node, matchers.Call()):
            assert isinstance(call, cst.Call)
            if call.args and (self._is_wrapper(call.func) or self._old_name(call.func) == "simulate_kernel"):
                self._wrapped.add(get_full_name_for_node(call.args[0].value))

    def leave_FunctionDef(self, old: cst.FunctionDef, new: cst.FunctionDef) -> cst.FunctionDef:
        name, ported = old.name.value, self.bodies.get(old)
        wrappers = [each.decorator for each in old.decorators if self._is_wrapper(each.decorator)]
        if ported is None and not wrappers and name not in self._wrapped:
            return new
        pairs = zip(old.decorators, new.decorators, strict=True)
        decorators = [edited for each, edited in pairs if self._old_name(_called(each.decorator)) is None]
        ours = ["nki.simulate"] * any(map(_simulates, wrappers)) + ["nki.jit"]
        decorators += [cst.Decorator(self._expression(text)) for text in ours]
        block = old.body
        if not isinstance(block, cst.IndentedBlock):
            block = cst.IndentedBlock([cst.SimpleStatementLine(ensure_type(block, cst.SimpleStatementSuite).body)])
        docstring = [statement for statement in block.body[:1] if is_docstring(statement)]
        if ported is None:
            # Its code may well run against today's modules, and give other values.
            self.unported.append(name)
            body = [*_parsed([f'assert False, "{name} is still Beta 1 code"']), *block.body[len(docstring) :]]
        else:
            self._written += [*ported.lines, *ported.constants]
            body = list(_parsed(ported.lines))
        return new.with_changes(decorators=decorators, body=block.with_changes(body=[*docstring, *body]))

    def visit_Import(self, node: cst.Import) -> bool:
        return False

    def visit_ImportFrom(self, node: cst.ImportFrom) -> bool:
        return False

    def leave_Module(self, old: cst.Module, new: cst.Module) -> cst.Module:
        """Puts each kernel's constants ahead of the top-level statement that defines it."""
        body: list[cst.BaseStatement] = []
        for before, after in zip(old.body, new.body, strict=True):
            definitions = matchers.findall(before, matchers.FunctionDef())
            texts = [text for node, made in self.bodies.items() if node in definitions for text in made.constants]
            gap = [cst.EmptyLine()] * bool(body)
            body += [cst.parse_statement(text).with_changes(leading_lines=gap) for text in texts] + [after]
        return with_todays_imports(new.with_changes(body=body), set(re.findall(r"\b(\w+)\.", "\n".join(self._written))))


def _called(node: cst.BaseExpression) -> cst.BaseExpression:
    return node.func if isinstance(node, cst.Call) else node


def _parsed(lines: list[str]) -> Sequence[cst.BaseStatement]:
    # Without a statement ahead of it, the first comment would go to the module's header.
    module = cst.parse_module("\n".join(["pass", *lines, ""]))
    bare = matchers.replace(module, matchers.EmptyLine(comment=None), lambda line, _: line.with_changes(indent=False))
    return ensure_type(bare, cst.Module).body[1:]


def _simulates(node: cst.BaseExpression) -> bool:
    strings = (arg.value for arg in node.args) if isinstance(node, cst.Call) else ()
    return any(isinstance(value, cst.SimpleString) and value.evaluated_value == "simulation" for value in strings)
