"""How a function shows in IPython and Jupyter."""

from __future__ import annotations

import re
from typing import Any

from penguin_ir import Function
from printer import print_function


def mime_bundle(function: Function, **ignored: Any) -> dict[str, str]:
    """The printed code. A notebook colours Markdown in its own theme."""
    text = print_function(function)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])  # No string in the code can close it.
    return {"text/plain": text, "text/markdown": f"{fence}python\n{text}{fence}"}
