"""Runs a file and notes the launches that it makes."""

from __future__ import annotations

import contextlib
import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nki_roundtrip.launch import Launch, handling_launches
from nki_roundtrip.loading import scripts
from nki_roundtrip.loading.flags import Flags
from nki_roundtrip.tracing.arguments import Spec, map_tensors
from nki_roundtrip.tracing.errors import as_diagnostic, source_of
from nki_roundtrip.tracing.frames import result_is_discarded
from nki_roundtrip.tracing.kernel import Kernel
from penguin_ir import KernelError


class _Stop(BaseException):
    """Ends the script once the wanted launch is seen. It is no `Exception`, so the script cannot catch it."""


@dataclass
class Recording:
    path: Path
    name: str | None
    flags: Flags
    keeps_values: bool
    namespace: dict[str, Any] = field(default_factory=dict)
    launches: list[Launch] = field(default_factory=list)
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
        if self.is_wanted(launch.kernel):
            kept = {name: map_tensors(value, name, self._snapshot) for name, value in launch.arguments.items()}
            overrides = {
                name: value
                for name, value in self.flags.arguments.items()
                if name in launch.kernel.__signature__.parameters
            }
            recorded = Launch(self.flags.apply_to(launch.kernel), {**kept, **overrides}, launch.site)
            self.launches.append(recorded)
            # Traced now, while the script's variables are as the launch saw them. An error comes again on use.
            with contextlib.suppress(Exception):
                recorded.trace  # noqa: B018
            if self.name is not None:
                raise _Stop
            if not (overrides or self.flags.grid or self.flags.target) and not self.keeps_values:
                launch = recorded  # The same launch, so it need not be traced twice.
        if result_is_discarded() and not launch.writes_arguments:
            return None
        return launch.run()

    def _snapshot(self, tensor: Any, name: str) -> Any:
        """The script may change its arrays after the launch."""
        return tensor if isinstance(tensor, Spec) or not self.keeps_values else copy.deepcopy(tensor)
