"""Writes ops.md from the instructions' declarations and the printer's name maps."""

import inspect
from collections.abc import Collection, Iterable
from dataclasses import MISSING
from enum import Enum
from pathlib import Path
from types import ModuleType

from penguin_ir import dtypes
from penguin_ir.enums import LANGUAGE_ONLY_OPS, NKI_ONLY_OPS, ActivationFunctionType, ALUOpcode, Memory
from penguin_ir.instructions import INSTRUCTIONS, Instruction
from printer.beta1 import spelling as beta1
from printer.current import spelling as current
from printer.current.emitters import RENAMED

PAGE = Path(__file__).with_name("ops.md")
MX_DTYPES = {dtypes.float8_e8m0fnu, *(dtype for dtype in dtypes.DTYPES.values() if dtype.lane is not None)}

INTRODUCTION = """\
# Instructions

`python docs/generate_ops.py` writes this page from the declarations in `penguin_ir/instructions/`.

A mnemonic is the name that messages use, and for most instructions it is the function that is printed: from `nisa`, or
for a collective from `nki.collectives`. A field with a default is left out of the printed call while it has that value.
In [Beta 1](beta1.md) every instruction also has a mask; [`nki`](nki.md) has none."""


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
        code([cls.mnemonic]) + (f"; in `nki`, `{RENAMED[cls]}`" if cls in RENAMED else ""),
        ", ".join(dialect.name for dialect in cls.dialects),
        ", ".join(engine.name for engine in cls.engines),
        code(operand.name for operand in cls.outputs),
        code(operand.name for operand in cls.inputs),
        code(attribute(name, default) for name, default in cls.defaults.items() if name not in operands),
        " ".join(inspect.cleandoc(cls.__doc__ or "").split("\n\n")[0].split()),
    ]


def names(spelling: ModuleType, missing: Collection[object]) -> dict[str, Iterable[str]]:
    def spelled(operators: Iterable[Enum]) -> list[str]:
        return [spelling.OPCODES[op] for op in operators if op not in missing]

    return {
        "ALU operators": spelled(ALUOpcode),
        "Activation functions": spelled(ActivationFunctionType),
        "Of those, the ones that no engine has": sorted(spelled(LANGUAGE_ONLY_OPS)),
        "Types": [text for dtype, text in spelling.DTYPES.items() if dtype not in missing],
        **{
            code([kind.__name__]): [prefix + member.name for member in kind if member is not Memory.register]
            for kind, prefix in spelling.ENUM_PREFIXES.items()
        },
    }


def names_table(title: str, kinds: dict[str, Iterable[str]]) -> str:
    return table(title, ["Kind", "Printed as"], ([kind, code(texts)] for kind, texts in kinds.items()))


def page() -> str:
    families: dict[str, list[type[Instruction]]] = {}
    for cls in sorted(INSTRUCTIONS, key=lambda cls: (cls.__module__, cls.__name__)):
        families.setdefault(cls.__module__.rpartition(".")[2], []).append(cls)
    header = ["Class", "Mnemonic", "Dialects", "Engines", "Writes", "Reads", "Attributes", "Computes"]
    sections = [table(f"## {name.title()}", header, map(instruction_row, group)) for name, group in families.items()]
    loops = {
        "Loops": (f"{text} ({axis.name})" for axis, text in beta1.LOOP_ITERATORS.items()),
        "Grid factors": (f"{text.format('n')} ({axis.name})" for axis, text in beta1.GRID_FACTORS.items()),
    }
    maps = [
        "## The printer's names\n\nThe IR's own name is the part after the last dot, or the one in brackets.",
        names_table("### Beta 1", names(beta1, NKI_ONLY_OPS | MX_DTYPES) | loops),
        names_table("### nki", names(current, ())),
    ]
    return "\n\n".join([INTRODUCTION, *sections, *maps]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
