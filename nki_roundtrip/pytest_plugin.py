"""The pytest plugin. Every run of pytest loads it, so the rest of the package is imported only when asked for."""

from __future__ import annotations

import functools
import itertools
import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

import nki_roundtrip
from nki_roundtrip.loading import namesakes

if TYPE_CHECKING:
    from nki_roundtrip.goldens.suite import Suite

_FLAGS = {
    "--nki": "Make `import nki` and `import neuronxcc.nki` give nki-roundtrip's, so kernels run on its simulator.",
    "--nki-roundtrip": "As --nki, and print and re-trace every launch, and run the re-traced kernel.",
    "--nki-update": "As --nki, and write the goldens of the nki_golden fixture that are missing or would fail.",
    "--nki-exact": "As --nki, and compare the printed text of goldens too.",
}
_FINDINGS = "nki_roundtrip"
_SESSION: pytest.StashKey[_Session] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("nki-roundtrip")
    for flag, description in _FLAGS.items():
        group.addoption(flag, action="store_true", help=description)


def _is_asked_for(options: Any) -> bool:
    return bool(options.nki or options.nki_roundtrip or options.nki_update or options.nki_exact)


def _make_way_in(folder: Path) -> None:
    """pytest may put the folder on the import path, and it may hold a `printer` or `simulator` of the user's."""
    sys.path.insert(0, str(folder))
    try:
        namesakes.make_way()
    finally:
        sys.path.remove(str(folder))


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if _is_asked_for(early_config.known_args_namespace):  # A conftest may import NKI.
        nki_roundtrip.install()
        _make_way_in(early_config.rootpath)


def pytest_configure(config: pytest.Config) -> None:
    config.stash[_SESSION] = _Session(config)
    config.pluginmanager.register(config.stash[_SESSION])


@pytest.fixture
def nki_golden(request: pytest.FixtureRequest) -> Callable[..., Any]:
    """`nki_golden(kernel, *args, **kwargs)` compares that launch with its golden, and gives the kernel's result."""
    nki_roundtrip.install()
    from nki_roundtrip.api import launch_of
    from nki_roundtrip.goldens.store import Owner

    numbers = itertools.count(1)
    suite = request.config.stash[_SESSION].suite
    owner = Owner(request.path.resolve(), _test_name(request.node))

    def compare(kernel: Any, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        try:
            verdict = suite.judge(owner, next(numbers), launch_of(kernel, args, kwargs))
        except nki_roundtrip.KernelError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        for doubt in verdict.doubts:
            warnings.warn(doubt, stacklevel=2)
        if not verdict.passes:
            advice = "To accept this, run again with --nki-update."
            pytest.fail("\n".join([str(verdict.problem), *verdict.details, advice]), pytrace=False)
        return kernel(*args, **kwargs)

    return compare


def _test_name(item: pytest.Item) -> str:
    """Within its file. Unlike a node id, it does not depend on the root folder or on pytest-xdist."""
    return "::".join([*(node.name for node in item.listchain() if isinstance(node, pytest.Class)), item.name])


class _Session:
    """Notes what was collected and what passed. Under pytest-xdist, workers send the controller their findings."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.items: list[pytest.Item] = []  # Before any is deselected.
        self.modules: dict[str, Path] = {}
        self.passed: set[str] = set()
        self.round_trips = 0
        self.findings: dict[str, list[str]] = {"wrote": [], "orphan": [], "fault": []}

    @functools.cached_property
    def suite(self) -> Suite:
        from nki_roundtrip.goldens.judge import Judge
        from nki_roundtrip.goldens.suite import Suite

        judge = Judge(update=self.config.option.nki_update, exact=self.config.option.nki_exact)
        return Suite(self.config.invocation_params.dir, judge)

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Module):
            self.modules[collector.nodeid] = collector.path
        elif _is_asked_for(self.config.option) and collector.path.is_dir():
            _make_way_in(collector.path)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.modules.pop(report.nodeid.partition("::")[0], None)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.items.append(item)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and report.passed:
            self.passed.add(report.nodeid)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self) -> Iterator[None]:
        if not self.config.option.nki_roundtrip:
            yield
            return
        from nki_roundtrip.launch import handling_launches
        from nki_roundtrip.running import Launcher

        launcher = Launcher(roundtrip=True, dialect=None)
        with handling_launches(launcher):
            yield
        self.round_trips += launcher.round_trips
        self.findings["fault"] += [str(e) for e in launcher.errors if isinstance(e, nki_roundtrip.RoundTripError)]

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if "suite" in vars(self) or _is_asked_for(self.config.option):
            self.findings["wrote"] += self.suite.written
            self.findings["orphan"] += self._orphans()
        if hasattr(self.config, "workeroutput"):
            self.config.workeroutput[_FINDINGS] = self.round_trips, self.findings
        elif self.findings["fault"] and session.exitstatus == pytest.ExitCode.OK:  # A test has caught it.
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _orphans(self) -> list[str]:
        from nki_roundtrip.goldens.store import Owner

        owners = {item.nodeid: Owner(item.path.resolve(), _test_name(item)) for item in self.items}
        files = {path.resolve() for path in self.modules.values()}
        # A node id and --last-failed keep tests from being collected at all.
        sees_all = not any("::" in arg for arg in self.config.args) and not self.config.getoption("lf", False)
        passed = {owners[nodeid] for nodeid in self.passed & owners.keys()}
        return list(self.suite.orphans(files, set(owners.values()) if sees_all else None, passed))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        lost = f"worker {node.gateway.id} stopped before it said how its round trips went"
        after_crash = 0, {"fault": [lost] * self.config.option.nki_roundtrip}
        round_trips, findings = getattr(node, "workeroutput", {}).get(_FINDINGS, after_crash)
        self.round_trips += round_trips
        for kind, lines in findings.items():
            self.findings[kind] += lines

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        lines = [f"{kind} {line}" for kind, found in self.findings.items() for line in sorted(set(found))]
        lines += [f"{self.round_trips} launches round-tripped"] * self.config.option.nki_roundtrip
        if lines:
            terminalreporter.section("nki-roundtrip")
            terminalreporter.write_line("\n".join(lines))
