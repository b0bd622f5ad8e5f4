"""Prints Penguin IR as a runnable NKI module."""

from penguin_ir import Dialect, Function, If, KernelError
from penguin_ir.collector import collector_paused
from penguin_ir.limits import with_enclosing
from printer.beta1.codegen import Beta1Codegen
from printer.codegen import NkiCodegen
from printer.current.codegen import CurrentCodegen

__all__ = ["NkiCodegen", "print_function"]

_CODEGENS: dict[Dialect, type[NkiCodegen]] = {Dialect.beta1: Beta1Codegen, Dialect.nki: CurrentCodegen}
_MOST_LOOPS = 20


@collector_paused()
def print_function(function: Function, line_length: int | None = None) -> str:
    """The function in its own dialect, one instruction a line unless `line_length` asks for wrapping."""
    _require_printable_nesting(function)
    text = _CODEGENS[function.dialect](function).codegen_module()
    if line_length is None:
        return text
    import black  # Slow to import and to run, so it stays off the default path.

    return black.format_str(text, mode=black.Mode(line_length=line_length))


def _require_printable_nesting(function: Function) -> None:
    for statement, around in with_enclosing(function.body):
        if len(around) > _MOST_LOOPS and sum(not isinstance(block, If) for block in around) > _MOST_LOOPS:
            problem = f"this is inside over {_MOST_LOOPS} loops, which Python would refuse in a printed function"
            raise KernelError("limit-exceeded", problem, "merge some of the loops", statement.source)
