"""Nothing is lost to damage, a full disk, an interruption or another run."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from pinned_kernels import SCALE, contents, edit

from nki_roundtrip.files import DRAFT_PREFIX
from nki_roundtrip.goldens.store import Golden

MODULE, RECORD = Path("golden/scale.py"), Path("golden/scale.golden.json")


@pytest.fixture
def golden(cli, write):
    write(SCALE + "scale(x)", "scale.py")
    cli("golden", ".", "--update")
    return lambda *flags, status=0: cli("golden", ".", *flags, status=status).output


DAMAGE = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "binary": lambda data: b"\xff\xfe\x00" + data[::-1],
    "half merged": lambda data: b"<<<<<<< HEAD\n" + data + b"=======\n" + data + b">>>>>>> theirs\n",
    "one digit": lambda data: data.replace(b"8]", b"9]", 1),
    "a list": lambda data: b"[1]",
    "an exit": lambda data: b"raise SystemExit",
}


@pytest.mark.parametrize("path", [MODULE, RECORD])
@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_named_and_an_update_mends_it(golden, path, kind):
    before = contents()
    path.write_bytes(DAMAGE[kind](path.read_bytes()))
    assert f"error[damaged-golden]: {path} is damaged" in golden(status=1)
    golden("--update")
    assert contents() == before


@pytest.mark.parametrize("path", [MODULE, RECORD])
def test_a_lost_half_is_written_again(golden, path):
    before = contents()
    path.unlink()
    assert "is missing" in golden(status=1)
    golden("--update")
    assert contents() == before


def test_a_record_from_a_newer_version_is_left_alone(golden):
    edit(RECORD, '"version": 1', '"version": 2')
    before = contents()
    for flags in ([], ["--update", "--prune"]):
        assert "error[newer-golden]" in golden(*flags, status=1)
    assert contents() == before


def test_a_file_of_the_users_is_never_replaced(cli, write):
    write(SCALE + "scale(x)", "scale.py")
    before = contents()
    assert "error[not-a-golden]" in cli("golden", "scale.py", "--dir", ".", "--update", status=1).stderr
    assert contents() == before


def test_two_files_cannot_share_a_golden(cli, write):
    for folder in ("", "tests/"):
        write(SCALE + "scale(x)", f"{folder}scale.py")
    assert "error[golden-name-clash]" in cli("golden", ".", "--dir", "tests/golden", "--update", status=1).stderr


def test_kernels_whose_names_differ_only_in_case_are_refused(cli, write):
    write(SCALE + SCALE.replace("scale", "Scale") + "scale(x)\nScale(x)")
    assert "golden/k.Scale.py and k.scale.py differ only in case" in cli("golden", ".", "--update", status=1).stderr
    assert sorted(contents("golden")) == ["golden/k.scale.golden.json", "golden/k.scale.py"]


def test_a_name_that_windows_keeps_for_a_device_is_avoided():
    modules = [Golden.named(Path("golden"), name).module.name for name in ("aux", "Con.k", "conv")]
    assert modules == ["_aux_.py", "_Con.k_.py", "conv.py"]


def test_a_windows_checkout_passes_exactly(golden):
    for path in (MODULE, RECORD, Path("scale.py")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    before = contents()
    golden("--exact")
    golden("--exact", "--update")
    assert contents() == before


def failing(monkeypatch, name, error, call):
    real, calls = getattr(os, name), []

    def stand_in(*args):
        calls.append(args)
        if len(calls) == call:
            raise error
        return real(*args)

    monkeypatch.setattr(os, name, stand_in)


@pytest.mark.parametrize("call", [1, 2])
@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()], ids=repr)
def test_a_failed_write_of_either_file_changes_neither(golden, monkeypatch, error, call):
    edit("scale.py", "2.0", "3.0")
    before = contents()
    failing(monkeypatch, "fsync", error, call)
    assert ("No space left" if isinstance(error, OSError) else "Aborted") in golden("--update", status=1)
    assert contents() == before and len(os.listdir("golden")) == 2


def test_an_interruption_between_the_two_files_fails_until_the_next_update(golden, monkeypatch):
    edit("scale.py", "2.0", "3.0")
    failing(monkeypatch, "replace", KeyboardInterrupt(), call=2)
    golden("--update", status=1)
    assert "operand0: 2.0 -> 3.0" in golden(status=1)
    golden("--update")
    golden()


def test_parallel_updates_leave_whole_goldens(cli, write):
    write(SCALE + "for factor in range(8):\n    scale(x, factor + 0.5)", "scale.py")
    command = [sys.executable, "-m", "nki_roundtrip", "golden", ".", "--update"]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert cli("golden", ".").stderr == "8 passed, 0 failed\n"


def test_the_draft_of_another_run_may_vanish_during_a_search(golden, monkeypatch):
    draft, scandir = Path(f"golden/{DRAFT_PREFIX}other"), os.scandir
    draft.mkdir()

    def scan(path):
        if Path(path) == draft:
            draft.rmdir()
        return scandir(path)

    monkeypatch.setattr(os, "scandir", scan)
    assert "1 passed, 0 failed" in golden()


def test_the_draft_of_a_run_that_was_killed_is_no_golden(golden, write):
    write(RECORD.read_text().replace("../scale.py", "../../gone.py"), f"golden/{DRAFT_PREFIX}killed/gone.golden.json")
    assert "orphan" not in golden()


def test_any_name_gives_a_harmless_file_of_its_own():
    names = ["a/b", "a_b", "a\\b", "../up", 'q"\n</script>', "é" * 300, "é" * 301, "test_x", "x_test", "conftest"]
    modules = [Golden.named(Path("golden"), name).module for name in names]
    assert len(set(modules)) == len(names)
    for module in modules:
        assert module.parent == Path("golden") and module.name.isascii() and len(module.name) < 128
        assert not any(module.match(pattern) for pattern in ("test_*.py", "*_test.py", "conftest.py"))
