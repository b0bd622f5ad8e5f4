"""The Python that AWS's parser takes inside an `nki` kernel, up to release 0.6. Printed kernels keep to it."""

import ast
from collections import Counter

_STATEMENTS = ast.Assign, ast.Expr, ast.For, ast.FunctionDef, ast.If, ast.Pass, ast.Return, ast.With
_VALUES = ast.Constant, ast.Dict, ast.FormattedValue, ast.JoinedStr, ast.List, ast.Name, ast.Tuple
_OPERATIONS = ast.Attribute, ast.BinOp, ast.BoolOp, ast.Call, ast.Compare, ast.Slice, ast.Subscript, ast.UnaryOp
_ARITHMETIC = ast.Add, ast.FloorDiv, ast.Mod, ast.Mult, ast.Sub, ast.USub
_LOGIC = ast.And, ast.Eq, ast.Gt, ast.GtE, ast.Lt, ast.LtE, ast.Not, ast.NotEq, ast.Or
_PARTS = ast.arguments, ast.expr_context, ast.withitem
_ALLOWED = *_STATEMENTS, *_VALUES, *_OPERATIONS, *_ARITHMETIC, *_LOGIC, *_PARTS

_GLOBALS = {"ncc", "nisa", "nl", "float", "max", "min", "range"}
_HOST_MODULES = {"ml_dtypes", "np", "os"}
_DEVICE_LOOPS = {"nl.fori_loop", "nl.while_loop"}


def breaches(text):
    """What the kernel of a module does outside the subset, each as `line N: what`."""
    module = ast.parse(text)
    (kernel,) = (node for node in module.body if isinstance(node, ast.FunctionDef))
    nodes = [node for part in (kernel.args, *kernel.body) for node in ast.walk(part)]
    inner = Counter(node.name for node in nodes if isinstance(node, ast.FunctionDef))
    calls = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) in _DEVICE_LOOPS]
    bodies = {argument.id for call in calls for argument in call.args if isinstance(argument, ast.Name)}
    names = _GLOBALS | {*inner, *_bound(nodes), *_bound(_constants(module))}
    found = [(kernel, "not a @nki.jit function")] * (list(map(ast.unparse, kernel.decorator_list)) != ["nki.jit"])
    for node in nodes:
        found += [(node, what) for what in _faults(node, names - _HOST_MODULES)]
        if isinstance(node, ast.FunctionDef) and (node.name not in bodies or inner[node.name] > 1):
            found.append((node, "an inner function that is not the one body of a device loop"))
    return [f"line {getattr(node, 'lineno', kernel.lineno)}: {what}" for node, what in found]


def _constants(module):
    return [target for node in module.body if isinstance(node, ast.Assign) for target in node.targets]


def _bound(nodes):
    for node in nodes:
        if isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def _faults(node, names):
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, _ALLOWED) and not hasattr(child, "lineno"):
            yield type(child).__name__  # An operator has no line of its own.
    match node:
        case ast.stmt() | ast.expr() if not isinstance(node, _ALLOWED):
            yield type(node).__name__
        case ast.Name(id=name) if name not in names:
            yield f"the name {name}"
        case ast.Constant(value=int(number)) if number >= 2**32:
            yield "an integer of more than 32 bits"
        case ast.Constant(value=value) if not isinstance(value, int | float | str | None):
            yield f"the constant {value!r}"
        case ast.arguments() if node.vararg or node.kwarg or node.kwonlyargs:
            yield "a parameter that is not plain"
        case ast.keyword(arg=None):
            yield "** expansion"
        case ast.Dict(keys=keys) if not all(isinstance(getattr(key, "value", None), str) for key in keys):
            yield "a key that is not a string"
        case ast.For(orelse=[_, *_]):
            yield "a loop's else"
        case ast.With(items=items) if list(map(ast.unparse, items)) != ["nl.no_reorder()"]:
            yield "a with other than nl.no_reorder()"
        case ast.Tuple(elts=items, ctx=ast.Store()) if not all(isinstance(item, ast.Name) for item in items):
            yield "unpacking into what is not a name"
