"""Edits the kernels and launches of a Beta 1 file."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

import libcst as cst
from libcst import matchers
from libcst.helpers import ensure_type, get_full_name_for_node, parse_template_expression
from libcst.metadata import QualifiedNameProvider

from nki_roundtrip.porting.migration.bodies import Body
from nki_roundtrip.porting.migration.imports import OLD, with_todays_imports
from nki_roundtrip.porting.migration.reading import is_docstring

_WRAPPERS = ("jit", "trace", "baremetal", "benchmark", "profile")
_TIGHT = cst.AssignEqual(cst.SimpleWhitespace(""), cst.SimpleWhitespace(""))
_Item = TypeVar("_Item", cst.Arg, cst.Param)


class Editor(cst.CSTTransformer):
    METADATA_DEPENDENCIES = (QualifiedNameProvider,)

    def __init__(
        self, bodies: Mapping[cst.FunctionDef, Body], sites: Mapping[cst.Call, set[Body]], given_grid: Iterable[Body]
    ) -> None:
        self.bodies = bodies
        self.sites = sites  # What each call was seen to launch on a grid.
        self._launched: dict[cst.BaseExpression, set[Body]] = {}
        self.given_grid = set(given_grid)  # The kernels that some launch passes its grid to.
        self.unported: list[str] = []
        self.drops_timing = False
        self._kernels: dict[str, Body] = {}  # With their aliases.
        self._partials: dict[cst.BaseExpression, tuple[cst.BaseExpression, cst.Arg]] = {}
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

    def _variables(self, node: cst.CSTNode) -> list[str]:
        """Names with their scope, since an array in one function may be named like a kernel in another."""
        return [found.name for found in self.get_metadata(QualifiedNameProvider, node, ())]

    def _body_of(self, node: cst.BaseExpression) -> Body | None:
        if isinstance(node, cst.Call) and node.args and self._is_wrapper(node.func):
            return self._body_of(node.args[0].value)
        names = self._variables(node) if isinstance(node, cst.Name) else ()
        return next((self._kernels[name] for name in names if name in self._kernels), None)

    def leave_Assign(self, old: cst.Assign, new: cst.Assign) -> cst.Assign:
        if (self._old_name(_called(old.value)) or "").startswith("compiler."):
            return new.with_changes(value=cst.Name("None"))  # An allocator, which only the old bodies use.
        body = self._body_of(old.value)
        for name in (
            name for each in old.targets if isinstance(each.target, cst.Name) for name in self._variables(each.target)
        ):
            if body:
                self._kernels[name] = body
            elif not matchers.findall(old.value, matchers.Name(name.rpartition(".")[2])):
                self._kernels.pop(name, None)
        return new

    def visit_Annotation(self, node: cst.Annotation) -> bool:
        return False

    def leave_Subscript(self, old: cst.Subscript, new: cst.Subscript) -> cst.BaseExpression:
        """A grid is dropped only if it is plainly the one that is now inside the kernel, which checks any other."""
        if self._old_name(old.value) == "typing.tensor" and len(new.slice) == 2:
            shape, dtype = (ensure_type(each.slice, cst.Index).value for each in new.slice)
            return parse_template_expression("np.zeros({shape}, {dtype})", shape=shape, dtype=dtype)
        named = self._body_of(old.value)
        bodies = self._launched.get(old, set()) | ({named} if named else set())
        if len({(each.cores, each.grid_name) for each in bodies}) != 1:
            return new
        body = next(iter(bodies))
        kernel = new.value if body.cores == 1 else parse_template_expression("{kernel}[2]", kernel=new.value)
        sizes = [cst.Element(ensure_type(each.slice, cst.Index).value, each.comma) for each in new.slice]
        grid = sizes[0].value if len(sizes) == 1 else cst.Tuple(sizes)
        numbers = tuple(size.value.evaluated_value if isinstance(size.value, cst.Integer) else None for size in sizes)
        if all(each.grids == {numbers} for each in bodies):
            return kernel
        self.given_grid |= bodies
        return self._with_grid(kernel, cst.Arg(grid, cst.Name(body.grid_name), _TIGHT))

    def _with_grid(self, kernel: cst.BaseExpression, grid: cst.Arg) -> cst.BaseExpression:
        partial = cst.Call(cst.parse_expression("functools.partial"), [cst.Arg(kernel), grid])
        self._partials[partial] = kernel, grid
        return partial

    def _simulated(self, kernel: cst.BaseExpression) -> cst.BaseExpression:
        if kernel in self._partials:
            kernel, grid = self._partials[kernel]
            return self._with_grid(self._simulated(kernel), grid)
        return parse_template_expression("nki.simulate({kernel})", kernel=kernel)

    def visit_Call(self, node: cst.Call) -> None:
        if node in self.sites:
            is_simulated = self._old_name(node.func) == "simulate_kernel"
            self._launched[node.args[0].value if is_simulated else node.func] = self.sites[node]

    def leave_Call(self, old: cst.Call, new: cst.Call) -> cst.BaseExpression:
        name = self._old_name(old.func)
        given = [arg.value for arg in new.args if not (arg.keyword or arg.star)]
        if given and self._is_wrapper(old.func):
            return self._simulated(given[0]) if _simulates(old) or _simulates(old.func) else given[0]
        if given and name == "simulate_kernel":
            new = new.with_changes(func=self._simulated(given[0]), args=new.args[1:])
        if new.func in self._partials:
            kernel, grid = self._partials[new.func]
            return new.with_changes(func=kernel, args=_appended(new.args, grid))
        if given and name in ("language.nc", "language.spmd_dim"):  # Only the number of programs is left to say.
            factors = [each if isinstance(each, cst.Integer | cst.Name) else _in_parentheses(each) for each in given]
            product = functools.reduce(lambda left, right: cst.BinaryOperation(left, cst.Multiply(), right), factors)
            return _in_parentheses(product) if given[1:] else product
        if len(new.args) == 2 and name == "language.static_cast":
            array, dtype = (arg.value for arg in new.args)
            return parse_template_expression("np.asarray({array}).astype({dtype})", array=array, dtype=dtype)
        return new

    def leave_Attribute(self, old: cst.Attribute, new: cst.Attribute) -> cst.BaseExpression:
        is_package = isinstance(old.value, cst.Name) and get_full_name_for_node(old) == OLD
        return cst.Name("nki") if is_package else new

    def visit_Module(self, node: cst.Module) -> None:
        self._kernels = {name: body for each, body in self.bodies.items() for name in self._variables(each)}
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
        decorators += [cst.Decorator(cst.parse_expression(text)) for text in ours]
        for each in old.decorators:
            if each.decorator in wrappers[-1:]:  # With its comments.
                decorators[-1] = each.with_changes(decorator=decorators[-1].decorator)
        block = old.body
        if not isinstance(block, cst.IndentedBlock):
            block = cst.IndentedBlock([cst.SimpleStatementLine(ensure_type(block, cst.SimpleStatementSuite).body)])
        docstring = [statement for statement in block.body[:1] if is_docstring(statement)]
        if ported is None:
            # Its code may well run against today's modules, and give other values.
            self.unported.append(name)
            body = [*_parsed([f'assert False, "{name} is still Beta 1 code"']), *block.body[len(docstring) :]]
        else:
            body = list(_parsed(ported.lines(ported in self.given_grid)))
            if ported in self.given_grid:
                new = new.with_changes(params=_with_option(new.params, ported.grid_name))
        return new.with_changes(decorators=decorators, body=block.with_changes(body=[*docstring, *body]))

    def visit_Import(self, node: cst.Import) -> bool:
        return False

    def visit_ImportFrom(self, node: cst.ImportFrom) -> bool:
        return False

    def leave_Module(self, old: cst.Module, new: cst.Module) -> cst.Module:
        """Puts each kernel's constants and imports ahead of the top-level statement that defines it."""
        body: list[cst.BaseStatement] = []
        for before, after in zip(old.body, new.body, strict=True):
            definitions = matchers.findall(before, matchers.FunctionDef())
            texts = [text for node, made in self.bodies.items() if node in definitions for text in made.preamble]
            gap = [cst.EmptyLine()] * bool(body)
            body += [cst.parse_statement(text).with_changes(leading_lines=gap) for text in texts] + [after]
        return with_todays_imports(new.with_changes(body=body))


def _in_parentheses(node: cst.BaseExpression) -> cst.BaseExpression:
    return node.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])


def _appended(items: Sequence[_Item], item: _Item) -> list[_Item]:
    """The new last item takes over the trailing comma, with the line break and comment after it."""
    made = list(items)
    if made:
        item = item.with_changes(comma=made[-1].comma)
        made[-1] = made[-1].with_changes(comma=cst.MaybeSentinel.DEFAULT)
    made.append(item)
    return made


def _with_option(parameters: cst.Parameters, name: str) -> cst.Parameters:
    option = cst.Param(cst.Name(name), equal=_TIGHT, default=cst.Name("None"))
    if isinstance(parameters.star_arg, cst.MaybeSentinel):
        return parameters.with_changes(params=_appended(parameters.params, option))
    return parameters.with_changes(kwonly_params=_appended(parameters.kwonly_params, option))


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
