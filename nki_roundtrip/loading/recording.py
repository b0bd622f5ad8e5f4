"""Runs a file and notes the launches that it makes."""

from __future__ import annotations

import copy
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from nki_roundtrip.launch import Launch, handling_launches, keep_precision
from nki_roundtrip.loading import scripts
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.tracing.arguments import Spec, map_tensors
from nki_roundtrip.tracing.errors import as_diagnostic, source_of
from nki_roundtrip.tracing.frames import result_is_discarded
from nki_roundtrip.tracing.kernel import Kernel
from nki_roundtrip.tracing.salvage import is_salvaging, salvaging
from penguin_ir import KernelError


class _Stop(BaseException):
    """Ends the script once the wanted launch is seen. It is no `Exception`, so the script cannot catch it."""


class Broken(NamedTuple):
    """A launch that raised, whether or not the script went on to catch that."""

    kernel: Kernel
    error: Exception


@dataclass
class Recording:
    path: Path
    name: str | None
    flags: Flags
    keeps_values: bool  # Whether the launches are going to be simulated.
    before_tracing: Callable[[Launch], None] = lambda _: None
    namespace: dict[str, Any] = field(default_factory=dict)
    launches: list[Launch] = field(default_factory=list)
    broken: list[Broken] = field(default_factory=list)
    failure: KernelError | None = None

    def run(self, as_main: bool) -> Recording:
        module = scripts.new_module(self.path, as_main)
        self.namespace = vars(module)
        try:
            with handling_launches(self._record):
                scripts.execute(module)
        except _Stop:
            pass
        except SystemExit as stop:
            if stop.code:
                self.failure = KernelError(
                    "script-failed", f"the script exited with {stop.code!r}", source=source_of(stop)
                )
        except Exception as error:
            self.failure = as_diagnostic(error)
            if self.failure is None:
                raise
        return self

    def is_wanted(self, kernel: Kernel) -> bool:
        named = self.namespace.get(self.name or "")
        return self.name in (None, kernel.__name__) or (isinstance(named, Kernel) and named.func is kernel.func)

    def _record(self, launch: Launch) -> Any:
        if not self.is_wanted(launch.kernel):
            with suppress(KernelError) if _goes_on_past_faults() else nullcontext():
                return _result_of(launch)
            return None
        if self.name is not None and (self.launches or self.broken):
            raise _Stop  # A bare `except` has swallowed the first.
        kept = {name: map_tensors(value, name, self._snapshot) for name, value in launch.arguments.items()}
        parameters = launch.kernel.__signature__.parameters
        overrides = {name: value for name, value in self.flags.arguments.items() if name in parameters}
        recorded = Launch(self.flags.apply_to(launch.kernel), {**kept, **overrides}, launch.site)
        error = self.tracing_error(recorded)  # Now, while the script's variables are as the launch saw them.
        if error is None:
            self.launches.append(recorded)
        else:
            self.broken.append(Broken(launch.kernel, error))
        if self.name is not None:
            raise _Stop
        if error is not None and _goes_on_past_faults():
            return None
        if overrides or self.flags.grid or self.flags.target:
            return _result_of(launch)
        if error is not None:
            raise error
        return self._run_recorded(launch if self.keeps_values else recorded)

    def _run_recorded(self, launch: Launch) -> Any:
        """A fault that depends on values matters to a simulation. It does not keep a kernel from being printed."""
        try:
            return _result_of(launch)
        except KernelError as error:
            if self.keeps_values:
                self.launches.pop()
                self.broken.append(Broken(launch.kernel, error))
            else:
                self.failure = error
            raise

    def _snapshot(self, tensor: Any, name: str) -> Any:
        """The script may change its arrays after the launch."""
        if isinstance(tensor, Spec) or not self.keeps_values:
            return tensor
        return copy.deepcopy(tensor.detach() if hasattr(tensor, "detach") else tensor)  # torch copies only leaves.

    def tracing_error(self, launch: Launch) -> Exception | None:
        """Traces a launch while the script's environment lasts."""
        try:
            self.before_tracing(launch)
            keep_precision(launch.function)
        except Exception as error:
            return error
        return None


def _goes_on_past_faults() -> bool:
    """`lint` wants to see the later launches too, which it can if the script has no use for this one's result."""
    return is_salvaging() and result_is_discarded()


def _result_of(launch: Launch) -> Any:
    """Simulates only if the script can tell. This is the script's own launch, whose target may not be the one asked."""
    with salvaging(None):
        return None if result_is_discarded() and not launch.writes_arguments else launch.run()
