"""Prints Penguin IR as a runnable NKI module."""

from penguin_ir import Dialect, Function
from penguin_ir.collector import collector_paused
from printer.beta1.codegen import Beta1Codegen
from printer.codegen import NkiCodegen
from printer.current.codegen import CurrentCodegen

__all__ = ["NkiCodegen", "print_function"]

_CODEGENS: dict[Dialect, type[NkiCodegen]] = {Dialect.beta1: Beta1Codegen, Dialect.nki: CurrentCodegen}


@collector_paused()
def print_function(function: Function, line_length: int | None = None) -> str:
    """The function in its own dialect, one instruction a line unless `line_length` asks for wrapping."""
    text = _CODEGENS[function.dialect](function).codegen_module()
    if line_length is None:
        return text
    import black  # Slow to import and to run, so it stays off the default path.

    return black.format_str(text, mode=black.Mode(line_length=line_length))
