"""A progress bar for work that turns out to be long, on a terminal only."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_PATIENCE_SECONDS = 1.0

enabled = False  # The command line turns it on. A library draws nothing unasked.


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float], None] | None]:
    """Gives a function to report the fraction done to, or None if nobody is watching."""
    if not (enabled and sys.stderr.isatty()):
        yield None
        return
    show_at = time.monotonic() + _PATIENCE_SECONDS
    update: Callable[[float], None] | None = None
    with ExitStack() as stack:

        def report(fraction: float) -> None:
            nonlocal update
            if update is None and time.monotonic() > show_at:
                update = _start(description, stack)
            if update is not None:
                update(fraction)

        yield report


def _start(description: str, stack: ExitStack) -> Callable[[float], None]:
    from rich.console import Console  # Slow to import, and most work is short.
    from rich.markup import escape
    from rich.progress import Progress

    bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
    task = bar.add_task(escape(description), total=1.0)
    return lambda fraction: bar.update(task, completed=fraction)
