"""What an instruction returns: a handle by which to order it against others."""

from __future__ import annotations

from enum import Enum

from nki_roundtrip.tracing.cores import CoreCodegen, current_core
from nki_roundtrip.tracing.edges import Edge
from penguin_ir import KernelError


class dependency(Enum):
    schedule = "schedule"
    runtime = "runtime"


class NkiInstruction:
    __slots__ = ("core", "position")

    def __init__(self, core: CoreCodegen) -> None:
        """For the instruction that the core has just been given."""
        self.core = core
        self.position = len(core.trace.sources) - 1

    def depends_on(self, *producers: NkiInstruction, kind: dependency | None = None) -> NkiInstruction:
        core = current_core()
        if kind is not None and not isinstance(kind, dependency):
            raise KernelError("invalid-argument", f"kind is {kind!r}", "use a member of nisa.dependency")
        for producer in producers:
            if not isinstance(producer, NkiInstruction) or producer is self or {self.core, producer.core} != {core}:
                fix = "pass what another nki.isa call returned, on the same core of the same launch"
                raise KernelError("invalid-argument", f"{self!r} cannot depend on {producer!r}", fix)
            core.edges.add(Edge(self.position, producer.position, kind.name if kind else ""))
        return self

    def __repr__(self) -> str:
        return f"<instruction at {self.core.trace.sources[self.position]}>"
