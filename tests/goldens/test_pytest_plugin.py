"""The plugin, in a new interpreter each time, as that is how pytest loads it."""

import os
from pathlib import Path

import pytest
from pinned_kernels import SCALE, contents, edit

TESTS = """
import pytest
from kernels import scale, x

@pytest.mark.parametrize("factor", [2.0, 3.0], ids=["a/b", "three"])
def test_scale(nki_golden, factor, monkeypatch):
    monkeypatch.chdir("..")
    assert (nki_golden(scale, x, factor=factor) == factor * x).all()

class TestMore:
    def test_twice(self, nki_golden):
        nki_golden(scale, x)
        nki_golden(scale[2], x)
"""


@pytest.fixture
def run(python, write):
    write(SCALE, "kernels.py")
    write(TESTS, "test_ops.py")
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}

    def start(*args, status=0):
        result = python("-m", "pytest", "-q", "-pno:cacheprovider", "-pnki_roundtrip", *args, env=environment)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout

    return start


def test_without_a_flag_it_does_nothing(run, write):
    write(
        "import sys\ndef test_it():\n    assert not {'numpy', 'penguin_ir', 'click'} & set(sys.modules)", "test_ops.py"
    )
    assert "nki-roundtrip" not in run()


def test_a_golden_is_missing_then_written_then_guards_the_kernel(run):
    assert "there is no golden" in run("--nki", status=1) and not Path("golden").exists()
    assert "wrote golden/test_ops/scale[three].py: it is new" in run("--nki-update")
    before = contents("golden")
    assert len(before) == 8
    edit("kernels.py", "factor=2.0", "factor=2.5")
    output = run("--nki", status=1)
    assert "1 failed, 2 passed" in output and "operand0: 2.0 -> 2.5" in output and "orphan" not in output
    assert contents("golden") == before


def test_ids_that_differ_only_in_case_are_refused(run):
    edit("test_ops.py", '"a/b"', '"Three"')
    output = run("--nki-update", "-k", "scale", status=1)
    assert "error[golden-name-clash]" in output and "1 failed, 1 passed" in output


def test_only_certain_orphans_are_reported(run, write):
    write(TESTS, "test_gone.py")
    run("--nki-update")
    os.remove("test_gone.py")
    edit("test_ops.py", '"three"', '"3"')
    edit("test_ops.py", "nki_golden(scale[2], x)", "")
    write("import nki_roundtrip\nnki_roundtrip.install()", "conftest.py")
    orphans = [line for line in run("-k", "twice").splitlines() if line.startswith("orphan golden/")]
    assert [line for line in orphans if "test_gone.py is gone" not in line] == [
        "orphan golden/test_ops/TestMore.test_twice-2.py: TestMore::test_twice no longer uses it",
        "orphan golden/test_ops/scale[three].py: test_ops.py has no test_scale[three]",
    ]
    assert len(orphans) == 6
    assert "orphan golden/test_ops" not in run("test_ops.py::test_scale[a/b]")


def test_workers_update_goldens_and_count_round_trips(run):
    output = run("-pxdist", "-n2", "--nki-update", "--nki-roundtrip")
    assert output.count("wrote golden/") == 4 and "4 launches round-tripped" in output and "orphan" not in output
    edit("kernels.py", "tile", "block")
    assert "only the text differs" in run("--nki-exact", status=1)


def test_a_test_cannot_hide_a_failed_round_trip(run, write):
    write(
        "import printer, pytest\nfrom kernels import scale, x\n"
        "def test_it(monkeypatch):\n"
        "    monkeypatch.setattr(printer, 'print_function', lambda function: '')\n"
        "    pytest.raises(Exception, scale, x)",
        "test_ops.py",
    )
    assert "fault the printed form of `scale` does not trace" in run("--nki-roundtrip", status=1)


def test_a_worker_that_dies_after_its_last_test_fails_the_run(run, write):
    write(
        "import os\ndef pytest_sessionfinish(session):\n    hasattr(session.config, 'workerinput') and os._exit(1)",
        "conftest.py",
    )
    assert "fault worker gw0 stopped before" in run("-pxdist", "-n1", "--nki-update", "--nki-roundtrip", status=1)


def test_a_simulator_of_the_users_own_is_still_theirs(run, write):
    write("MINE = 1", "unit/simulator.py")
    write(
        "import simulator, nki\nfrom kernels import *\ndef test_it():\n    assert simulator.MINE and scale(x).any()",
        "unit/test_it.py",
    )
    run("--nki", "unit/test_it.py")


def test_a_plain_folder_named_simulator_is_passed_over(python, write):
    write("", "simulator/notes.txt")
    done = python("-c", "import nki_roundtrip; nki_roundtrip.install()")
    assert (done.returncode, done.stderr) == (0, "")
