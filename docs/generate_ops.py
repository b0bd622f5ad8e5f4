"""Writes ops.md from the instructions' declarations and the printer's name maps."""

import inspect
from collections.abc import Iterable
from dataclasses import MISSING
from enum import Enum
from pathlib import Path

from penguin_ir.enums import LANGUAGE_ONLY_OPS, ActivationFunctionType, ALUOpcode
from penguin_ir.instructions import INSTRUCTIONS, Instruction
from printer.beta1 import spelling

PAGE = Path(__file__).with_name("ops.md")

INTRODUCTION = """\
# Instructions

`python docs/generate_ops.py` writes this page from the declarations in `penguin_ir/instructions/`.

Every instruction also has a mask. Its mnemonic is the name that messages use, and for most it is the `nisa` function
that is printed. A field with a default is left out of the printed call while it has that value."""


def code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def table(title: str, header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return f"{title}\n\n" + "\n".join(f"| {' | '.join(cell.replace('|', '&#124;') for cell in row)} |" for row in lines)


def attribute(name: str, default: object) -> str:
    return name if default is MISSING else f"{name}={default.name if isinstance(default, Enum) else repr(default)}"


def instruction_row(cls: type[Instruction]) -> list[str]:
    operands = {operand.name for operand in cls.operands}
    return [
        code([cls.__name__]),
        code([cls.mnemonic]),
        ", ".join(engine.name for engine in cls.engines),
        code(operand.name for operand in cls.outputs),
        code(operand.name for operand in cls.inputs),
        code(attribute(name, default) for name, default in cls.defaults.items() if name not in operands),
        " ".join(inspect.cleandoc(cls.__doc__ or "").split("\n\n")[0].split()),
    ]


def page() -> str:
    families: dict[str, list[type[Instruction]]] = {}
    for cls in sorted(INSTRUCTIONS, key=lambda cls: (cls.__module__, cls.__name__)):
        families.setdefault(cls.__module__.rpartition(".")[2], []).append(cls)
    header = ["Class", "Mnemonic", "Engines", "Writes", "Reads", "Attributes", "Computes"]
    sections = [table(f"## {name.title()}", header, map(instruction_row, group)) for name, group in families.items()]
    names = {
        "ALU operators": (spelling.OPCODES[op] for op in ALUOpcode),
        "Activation functions": (spelling.OPCODES[op] for op in ActivationFunctionType),
        "Of those, the ones that only `nl` has": sorted(spelling.OPCODES[op] for op in LANGUAGE_ONLY_OPS),
        "Types": spelling.DTYPES.values(),
        **{code([kind.__name__]): [prefix + m.name for m in kind] for kind, prefix in spelling.ENUM_PREFIXES.items()},
        "Loops": (f"{text} ({axis.name})" for axis, text in spelling.LOOP_ITERATORS.items()),
        "Grid factors": (f"{text.format('n')} ({axis.name})" for axis, text in spelling.GRID_FACTORS.items()),
    }
    maps = table(
        "## The printer's names\n\nThe IR's own name is the part after the last dot, or the one in brackets.",
        ["Kind", "Printed as"],
        ([kind, code(texts)] for kind, texts in names.items()),
    )
    return "\n\n".join([INTRODUCTION, *sections, maps]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
