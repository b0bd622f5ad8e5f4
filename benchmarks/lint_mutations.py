"""Breaks the golden kernels in small ways, and counts how many of the broken ones `lint` catches.

    python benchmarks/lint_mutations.py [--sample N] [--verbose]

The judge shares no code with the rules. It simulates each mutant under conditions that a sound kernel cannot tell
apart, and calls it broken if the outputs differ: other contents in fresh memory, `affine_range` loops run backwards,
and programs started in the opposite order. A mutant whose simulation stops with an error is broken too.
"""

import argparse
import ast
import copy
import dataclasses
import os
import random
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from unittest import mock

import numpy as np

import nki_roundtrip as rt
import simulator.run
from nki_roundtrip.linting import lint_file
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.loading.targets import Selector, load
from nki_roundtrip.roundtrip import outputs_of
from penguin_ir import Alloc, AxisType, Dialect, Instruction, Loop, walk

KERNELS = Path(__file__).parent.parent / "golden" / "kernels"
BARRIERS = ("sync_program", "core_barrier")
COLUMNS = ("mutants", "refused", "broken", "caught", "as errors", "with --values", "errors on the rest")


def called(node):
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else None


def plus(node, amount):
    return ast.BinOp(node, ast.Add(), ast.Constant(amount))


def changed(node, **fields):
    node = copy.copy(node)
    vars(node).update(fields)
    return node


def shifted(index):
    if isinstance(index, ast.Slice):
        if index.upper:
            yield changed(index, lower=plus(index.lower or ast.Constant(0), 1), upper=plus(index.upper, 1))
    elif called(index) == "ds":
        yield changed(index, args=[plus(index.args[0], 1), *index.args[1:]])
    elif ast.unparse(index) not in ("...", "None"):
        yield from (plus(index, 1), plus(index, -1))


def edits(node, is_beta1):
    """The kind of each way to change one node, and what takes its place."""
    name = called(node)
    if isinstance(node, ast.Subscript) and not ast.unparse(node.value).endswith(("shape", "mgrid")):
        indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        for at, index in enumerate(indices):
            for new in shifted(index):
                both = [*indices[:at], new, *indices[at + 1 :]]
                yield "shift an index", changed(node, slice=ast.Tuple(both) if indices[1:] else new)
    if isinstance(node, ast.Expr) and called(node.value):
        yield "drop a barrier" if called(node.value) in BARRIERS else "drop a write", ast.Pass()
    if isinstance(node, ast.With) and called(node.items[0].context_expr) in BARRIERS:
        yield "drop a barrier", ast.If(ast.Constant(True), node.body, [])
    if isinstance(node, ast.AugAssign) or (isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript)):
        yield "drop a write", ast.Pass()
    if name in ("zeros", "ones"):
        yield "drop a write", changed(node, func=changed(node.func, attr="ndarray"))
    if name in ("range", "sequential_range", "static_range") and is_beta1:
        yield "make a loop affine", changed(node, func=ast.parse("nl.affine_range", mode="eval").body)
    if name in ("range", "affine_range", "sequential_range") and len(node.args) == 1:
        yield "shorten a loop", changed(node, args=[plus(node.args[0], -1)])
    if name and any(keyword.arg == "mask" for keyword in node.keywords):
        yield "drop a mask", changed(node, keywords=[keyword for keyword in node.keywords if keyword.arg != "mask"])


class Replace(ast.NodeTransformer):
    def __init__(self, position, new):
        self.position, self.new = position, new

    def visit(self, node):
        return self.new if getattr(node, "position", None) == self.position else self.generic_visit(node)


def mutants(path):
    text = path.read_text(encoding="utf-8")
    module = ast.parse(text)
    kernels = (node for node in module.body if isinstance(node, ast.FunctionDef) and node.decorator_list)
    for position, node in enumerate([node for kernel in kernels for line in kernel.body for node in ast.walk(line)]):
        for kind, new in edits(node, is_beta1="neuronxcc" in text):
            node.position = position
            yield kind, f"{path.parent.name}/{path.name}:{node.lineno}: {ast.unparse(new)[:70]}", module, position, new


def with_fresh_memory(function, value):
    """PSUM that a matmul starts by itself keeps its rule that the first write overwrites."""
    statements = list(walk(function.body))
    left_alone = {
        op.dst.tensor
        for op in statements
        if isinstance(op, Instruction) and op.starts_afresh and op.combiner
        if function.dialect is Dialect.beta1 or op.accumulate is None
    }
    fresh = [s for s in statements if isinstance(s, Alloc) and s.fill is None and s.tensor not in left_alone]
    return [mock.patch.object(alloc, "fill", value) for alloc in fresh]


def with_loops_reversed(function):
    patches = []
    for loop in walk(function.body):
        if isinstance(loop, Loop) and loop.axis.type is AxisType.Parallel and (axis := loop.axis).trip_count:
            last = axis.start + (axis.trip_count - 1) * axis.step
            backwards = dataclasses.replace(axis, start=last, stop=axis.start - axis.step, step=-axis.step)
            patches.append(mock.patch.object(loop, "axis", backwards))
    return patches


def with_programs_reversed():
    run = simulator.run.run_programs
    return [mock.patch.object(simulator.run, "run_programs", lambda each, grid: run(iter([*each][::-1]), grid))]


def outputs(launch, patches):
    for patch in patches:
        patch.start()
    try:
        found = outputs_of(launch.function, launch.input_arrays(), fast=False, output=lambda text: None)
    finally:
        mock.patch.stopall()
    return [array.view(array.dtype[0] if array.dtype.names else array.dtype).astype("f8") for array in found.values()]


def faults(launch):
    """The conditions that change the kernel's outputs."""
    function = launch.function
    try:
        usual = outputs(launch, with_fresh_memory(function, 0))
        others = {
            "fresh memory": outputs(launch, with_fresh_memory(function, 1)),
            "loop order": outputs(launch, with_fresh_memory(function, 0) + with_loops_reversed(function)),
            "program order": outputs(launch, with_fresh_memory(function, 0) + with_programs_reversed()),
        }
    except rt.KernelError as error:
        return {error.code}
    # Reductions may be reordered, which changes their rounding.
    tolerances = {"fresh memory": 0, "loop order": 0.02, "program order": 0.02}
    return {
        condition
        for condition, arrays in others.items()
        for left, right in zip(usual, arrays, strict=True)
        if not np.allclose(left, right, tolerances[condition], tolerances[condition] / 10, equal_nan=True)
    }


def examine(path):
    """What the judge finds, or None if the tracer refuses it; and what `lint` finds without and with values."""
    found = load(Selector(path), Flags(), keeps_values=True)
    verdict = set().union(*map(faults, found.launches)) if found.launches else None
    static, both = (
        Counter((f.severity, f.code) for f in lint_file(Selector(path), Flags(), values) if f.code != "partly-checked")
        for values in (False, True)
    )
    if verdict is None and not load(Selector(path), Flags()).broken:
        verdict = {"stops"}  # It traces, and the script's own simulation of it fails.
    return verdict, static, both


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--sample", type=int, help="Take only this many mutants of each kind.")
    parser.add_argument("--verbose", action="store_true", help="List the mutants where lint and the judge differ.")
    options = parser.parse_args()
    rt.install()
    os.environ["NKI_ROUNDTRIP_MAX_DEVICE_ITERATIONS"] = "1000"  # Some mutants never end.
    by_kind, originals = defaultdict(list), {}
    for path in sorted(KERNELS.rglob("*.py")):
        originals[path] = examine(path)
        for kind, *mutant in mutants(path):
            by_kind[kind].append((path, *mutant))
    table = {kind: Counter() for kind in sorted(by_kind)}
    with tempfile.TemporaryDirectory() as folder:
        for kind, row in table.items():
            chosen = random.Random(0).sample(by_kind[kind], min(options.sample or sys.maxsize, len(by_kind[kind])))
            for number, (path, title, module, position, new) in enumerate(chosen):
                mutant = Path(folder, f"{kind.replace(' ', '_')}_{number}.py")
                mutant.write_text(ast.unparse(Replace(position, new).visit(copy.deepcopy(module))), encoding="utf-8")
                note = score(row, originals[path], examine(mutant))
                if note and options.verbose:
                    print(f"{note}: {kind}, {title}", file=sys.stderr)
    table["all"] = sum(table.values(), Counter())
    print("| Mutation |", " | ".join(column.capitalize() for column in COLUMNS), "|\n|---|" + "---:|" * len(COLUMNS))
    for kind, row in table.items():
        print(f"| {kind.capitalize()} |", " | ".join(str(row[column]) for column in COLUMNS), "|")


def score(row, original, mutant):
    """Counts only what the mutation adds: random numbers, for one, differ with the order of loops anyway."""
    row["mutants"] += 1
    if mutant[0] is None:
        row["refused"] += 1
        return None
    verdict, static, both = (new - old for new, old in zip(mutant, original, strict=True))
    has_error = any(severity == "error" for severity, _ in static)
    if not verdict:
        row["errors on the rest"] += has_error
        return f"not seen by the judge {list(static)}" if has_error else None
    row.update({"broken": 1, "caught": bool(static), "as errors": has_error, "with --values": bool(both)})
    return None if has_error else f"{'warned' if static else 'needs values' if both else 'MISSED'} {verdict}"


if __name__ == "__main__":
    main()
