"""A user's file runs as it would under Python, and leaves nothing behind."""

import os
from pathlib import Path

import pytest
from cli_scripts import MISSPELT, NEGATE, SCALE, X, script

import printer

ARGPARSE = """
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--rows", type=int, default=1)
print(scale(x[: parser.parse_args().rows]).sum())
"""


def test_run_hands_on_arguments_and_counts_launches(cli, write):
    write(script(SCALE, X, ARGPARSE))
    result = cli("run", "--roundtrip", "k.py", "--rows", "2")
    assert (result.stdout, result.stderr) == ("56.0\n", "1 launches round-tripped\n")
    assert "--rows" in cli("run", "k.py", "--help").stdout


def test_other_commands_keep_their_flags_from_the_script(cli, write):
    write(script(SCALE, X, ARGPARSE))
    result = cli("print", "k.py", "--line-length", "100")
    assert result.stdout.startswith("import ") and result.stderr == "12.0\n"


@pytest.mark.parametrize(("code", "status"), [("", 0), ("0", 0), ("7", 7), ("'gave up'", 1)])
def test_sys_exit(cli, write, code, status):
    write(script(SCALE, X, f"import sys\nscale(x)\nsys.exit({code})"))
    assert cli("run", "--roundtrip", "k.py", status=status).stderr.endswith("1 launches round-tripped\n")
    assert ("warning" in cli("print", "k.py").stderr) == bool(status)


@pytest.mark.parametrize(
    ("ending", "status"),
    [
        ("os._exit(0)", 0),
        ("import multiprocessing\np = multiprocessing.get_context('fork').Process()\np.start()\np.join()", 0),
        ("import threading\nt = threading.Thread(target=os._exit, args=[0])\nt.start()\nt.join()", 1),
    ],
    ids=["script", "forked child", "thread"],
)
def test_os_exit_cannot_pass_for_a_check(python, write, ending, status):
    write(script(SCALE, X, "import os\nscale(x)", ending))
    done = python("-m", "nki_roundtrip", "check", "k.py")
    assert (done.returncode, done.stdout) == (status, "" if status else "ok   k.py::scale(x=float32[2,4])\n")
    assert ("os._exit" in done.stderr) == bool(status)


def test_run_reports_an_error_that_the_script_catches(cli, write):
    write(script(MISSPELT, X, "for _ in range(2):\n try:\n  misspelt(x)\n except AttributeError:\n  print('caught')"))
    result = cli("run", "k.py")
    assert result.stdout == "caught\ncaught\n"
    assert result.stderr.count("error[unknown-name]") == 1


def test_roundtrip_gives_the_results_of_the_retraced_kernel(cli, write, monkeypatch):
    print_function = printer.print_function
    monkeypatch.setattr(printer, "print_function", lambda f: print_function(f).replace("2.0", "3.0"))
    monkeypatch.setattr("nki_roundtrip.roundtrip.first_difference", lambda left, right: None)
    write(script(SCALE, X, "print(scale(x).max())"))
    assert cli("run", "--roundtrip", "k.py").stdout == "21.0\n"
    assert cli("run", "k.py").stdout == "14.0\n"


def test_launches_in_other_threads_are_counted(cli, write):
    write(script(SCALE, X, "import threading\nt = threading.Thread(target=scale, args=[x])\nt.start()\nt.join()"))
    assert cli("run", "--roundtrip", "k.py").stderr == "1 launches round-tripped\n"


def write_package(write, folder, kernel, name):
    write("", f"{folder}/package/__init__.py")
    write(script(kernel, f"chosen = {name}"), f"{folder}/package/kernels.py")
    write(script("from .kernels import chosen", X, "print(chosen(x).sum())"), f"{folder}/package/main.py")


def test_relative_imports(cli, write):
    write_package(write, ".", SCALE, "scale")
    assert cli("run", "package/main.py").stdout == cli("run", "-m", "package.main").stdout == "56.0\n"
    assert "def scale(" in cli("print", "package/main.py::chosen").stdout


def test_packages_of_one_name_do_not_mix(cli, write):
    write_package(write, "a", SCALE, "scale")
    write_package(write, "b", NEGATE, "negate")
    lines = cli("check", "a/package/main.py", "b/package/main.py").stdout.splitlines()
    assert "::scale(" in lines[0] and "::negate(" in lines[1]


def test_a_kernel_may_import_a_sibling_while_it_is_traced(cli, write):
    write("FACTOR = 0.125", "sub/constants.py")
    write(script(SCALE.replace("    tile =", "    from constants import FACTOR as factor\n    tile =")), "sub/k.py")
    assert "0.125" in cli("print", "sub/k.py", "--arg", "x=f32[2,4]").stdout


def test_paths_survive_a_script_that_changes_directory(cli, write):
    write(script(SCALE, X, "import os\nos.chdir(os.path.dirname(__file__))\nscale(x)"), "sub/k.py")
    cli("print", "sub/k.py", "--arg", "factor=3.0", "-o", "printed.py")
    assert sorted(os.listdir()) == ["printed.py", "sub"]


def test_one_files_environment_does_not_reach_the_next(cli, write, monkeypatch):
    monkeypatch.delenv("NEURON_PLATFORM_TARGET_OVERRIDE", raising=False)
    write(script(SCALE, X, "import os\nos.environ['NEURON_PLATFORM_TARGET_OVERRIDE'] = 'trn9'\nscale(x)"), "a.py")
    write(script(SCALE, X, "scale(x)"), "b.py")
    assert cli("check", ".", status=1).stdout == "FAIL a.py::scale\nok   b.py::scale(x=float32[2,4])\n"


def test_a_folder_search_runs_only_files_that_import_nki(cli, write):
    launching = script(SCALE, X, "scale(x)")
    write(launching.encode("utf-8-sig"), "deep/er/k.py")
    write(launching, ".hidden/k.py")
    write(launching, "env/k.py")
    write("", "env/pyvenv.cfg")
    write("open('mark', 'w').close()", "setup.py")
    assert cli("check", ".").stdout == "ok   deep/er/k.py::scale(x=float32[2,4])\n"
    assert not Path("mark").exists()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("    ", "\t").rstrip().encode(),
        lambda text: f"# coding: latin-1\n# é\n{text}".encode("latin-1"),
    ],
)
def test_other_ways_to_save_a_file_print_the_same(cli, write, save):
    text = write(script(SCALE.replace("    nl.store", "    for i in range(2):\n        nl.store"), X, "scale(x)"))
    write(save(text), "other.py")
    assert cli("print", "other.py").stdout == cli("print", "k.py").stdout


USES_NAMESAKES = script(
    SCALE, X, "import printer, simulator.run\nprint(printer.MINE, simulator.run.MINE, scale(x).sum())"
)


@pytest.fixture
def namesakes(write):
    write("MINE = 1", "printer.py")
    write("", "simulator/__init__.py")
    write("MINE = 2", "simulator/run.py")


def test_modules_named_like_ours(cli, write, namesakes):
    write(USES_NAMESAKES)
    assert cli("run", "--roundtrip", "k.py").stdout == "1 2 56.0\n"
    assert __import__("printer") is printer


def test_modules_named_like_ours_under_python_m(python, write, namesakes):
    write(USES_NAMESAKES)
    done = python("-m", "nki_roundtrip", "run", "--roundtrip", "k.py")
    assert done.stdout == "1 2 56.0\n", done.stderr


def test_modules_named_like_ours_in_a_script_that_uses_the_api(python, write, namesakes):
    write(f"import printer\nimport nki_roundtrip as rt\nrt.install()\n{USES_NAMESAKES}rt.check(scale, x)")
    done = python("k.py")
    assert (done.stdout, done.stderr) == ("1 2 56.0\n", "")


def test_nothing_is_shadowed_without_the_hook(python):
    done = python(
        "-c", "import nki_roundtrip, importlib.util as u; print(u.find_spec('nki'), u.find_spec('neuronxcc'))"
    )
    assert "nki_roundtrip" not in done.stdout and done.returncode == 0
