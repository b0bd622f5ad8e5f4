"""What a kernel may do with its parameters, and what it may return."""

from __future__ import annotations

from collections.abc import Iterator

from penguin_ir.enums import Dialect, Memory
from penguin_ir.lint.findings import Finding, finding
from penguin_ir.lint.history import Unrolled


def check(kernel: Unrolled) -> Iterator[Finding]:
    function = kernel.function
    if function.dialect is Dialect.beta1:
        for tensor in function.parameters:
            for touch in kernel.touches.get(tensor, ()):
                if touch.is_write and not tensor.mutable:
                    yield finding(
                        function.result is not None,  # AWS's own tests still pass outputs in, and return nothing.
                        "cannot-update-immutable-parameter",
                        touch.site.statement,
                        f"this writes the parameter `{tensor.name}`, which is not annotated as mutable",
                        f"declare it as `{tensor.name}: nt.mutable_tensor` and return it, or write a new tensor",
                        tensor.name,
                    )
                    break
    for tensor in (access.tensor for access in function.results()):
        if tensor.memory is not Memory.shared_hbm and function.dialect is Dialect.nki:
            problem = f"`{tensor.name}` is returned from {tensor.memory.name}, and outputs belong in shared HBM"
            fix = "copy it to a tensor made with buffer=nl.shared_hbm, and return that"
            yield finding(False, "output-memory", kernel.origin(tensor), problem, fix, tensor.name)
