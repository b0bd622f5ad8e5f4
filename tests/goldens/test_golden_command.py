"""The `golden` command, as a user meets it."""

import json
import os
import re
import shutil
from pathlib import Path

import black
import pytest
from pinned_kernels import GATHER, IMPORTS, MATMUL, SCALE, contents, edit

SOURCE, MODULE, RECORD = (
    "kernels/matmul.py",
    Path("golden/kernels/matmul.py"),
    Path("golden/kernels/matmul.golden.json"),
)


@pytest.fixture
def golden(cli, write):
    """Runs the command in a repository that has one kernel and its golden."""
    write(MATMUL, SOURCE)
    cli("golden", "kernels", "--update")
    return lambda *flags, status=0: cli("golden", "kernels", *flags, status=status).output


def test_a_missing_golden_fails_and_nothing_is_written(cli, write):
    write(MATMUL, SOURCE)
    assert f"there is no golden {MODULE}" in cli("golden", "kernels", status=1).stdout
    assert os.listdir() == ["kernels"]


def test_the_golden_is_the_printed_kernel(golden, cli):
    assert MODULE.read_text() == cli("print", SOURCE).stdout
    assert golden().endswith("1 passed, 0 failed\n")


def test_unseeded_inputs_give_the_same_files_under_any_hash_seed(golden, python):
    before = contents("golden")
    shutil.rmtree("golden")
    python("-m", "nki_roundtrip", "golden", "kernels", "--update", env={**os.environ, "PYTHONHASHSEED": "7"})
    assert contents("golden") == before


def test_names_lines_and_formatting_change_nothing(golden):
    edit(SOURCE, "scaled", "halved")
    edit(SOURCE, "TILE = 32", "\n\n# A comment.\nTILE = 32")
    MODULE.write_text(black.format_str(MODULE.read_text(), mode=black.Mode(line_length=40)))
    RECORD.write_text(json.dumps(json.loads(RECORD.read_text(), parse_int=float), sort_keys=True))
    before = contents()
    golden()
    golden("--update")
    assert contents() == before


def test_exact_sees_a_new_name_and_refreshes_only_the_text(golden):
    edit(SOURCE, "scaled", "halved")
    assert re.search(r"only the text differs.*- +scaled = .*\+ +halved = ", golden("--exact", status=1), re.DOTALL)
    record = RECORD.read_bytes()
    golden("--exact", "--update")
    golden("--exact")
    assert RECORD.read_bytes() == record


def test_a_new_constant_shows_both_sides_and_how_far_values_moved(golden):
    edit(SOURCE, "0.5", "0.25")
    before = contents()
    output = golden(status=1)
    assert "the IR differs, and values moved" in output and "operand0: 0.5 -> 0.25" in output
    assert re.search(rf"- +at {MODULE}:\d+: scaled = nisa.tensor_scalar\(.*0.5\)", output)
    assert re.search(rf"\+ +at {SOURCE}:14: scaled = nl.multiply\(total, 0.25\)", output)
    distance, old, new = map(float, re.search(r"the worst by (\S+), at .*: (\S+) -> (\S+)", output).groups())
    assert new == pytest.approx(old / 2) and distance == pytest.approx(abs(new), rel=0.01)
    assert contents() == before
    golden("--update")
    golden()


def test_retiling_changes_the_ir_and_not_the_values(golden):
    edit(SOURCE, "TILE = 32", "TILE = 64")
    assert "the IR differs, but values agree" in golden(status=1)


def test_retiling_that_drops_a_tile_is_told_apart(golden):
    edit(SOURCE, "TILE = 32", "TILE = 48")
    assert "the IR differs, and values moved" in golden(status=1)


def test_new_shapes_leave_no_values_to_compare(golden):
    edit(SOURCE, "128, 24", "128, 32")
    output = golden(status=1)
    assert "values cannot be compared" in output and "shape: (128, 24) -> (128, 32)" in output


def test_a_changed_callback_moves_values_under_the_same_ir(cli, write, pytestconfig):
    write((pytestconfig.rootpath / "golden/kernels/beta1/custom_ops.py").read_text())
    cli("golden", "k.py", "--update")
    edit("k.py", "np.sort(inputs[0], axis=1)", "inputs[0]")
    assert "the IR is the same, but values moved" in cli("golden", "k.py", status=1).stdout


@pytest.mark.parametrize(
    "remove", [os.remove, lambda path: edit(path, "\nmatmul(", "\n("), lambda p: Path(p).write_text("")]
)
def test_an_orphan_is_reported_and_only_prune_deletes_it(golden, remove):
    remove(SOURCE)
    assert f"orphan {MODULE}" in golden(status=1)
    assert f"orphan {MODULE}" in golden("--update")
    golden("--prune", status=2)
    assert MODULE.exists()
    golden("--update", "--prune")
    assert contents("golden") == {}


def test_what_was_not_asked_for_is_no_orphan(golden, cli, write):
    write(SCALE + "scale(x)\nscale(x, 3.0)", "kernels/scale.py")
    golden("--update")
    os.remove(SOURCE)
    for target in ("kernels/scale.py", "kernels/scale.py::scale"):
        assert "orphan" not in cli("golden", target, "--update", "--prune").output
    assert len(contents("golden")) == 6


@pytest.mark.parametrize("fault", ["def (", "raise OSError\n", "import absent\n", "raise SystemExit(2)\n"])
def test_a_broken_file_stops_no_other_and_keeps_its_goldens(golden, write, fault):
    edit(SOURCE, "\nmatmul(", f"\n{fault}matmul(")
    write(SCALE + "scale(x)", "kernels/scale.py")
    output = golden("--update", "--prune", status=1)
    assert f"FAIL {SOURCE}" in output and "wrote golden/kernels/scale.py" in output
    assert MODULE.exists()


def test_a_script_that_stops_early_does_not_pass_for_its_later_launches(golden, write):
    write(SCALE + "scale(x)\nassert True\nscale(x, 3.0)", "kernels/scale.py")
    golden("--update")
    edit("kernels/scale.py", "assert True", "assert False")
    assert "FAIL golden/kernels/scale-2.py" in golden(status=1)


def test_launches_keep_their_goldens_when_reordered(golden, write):
    write(SCALE + "scale(x)\nscale(x, 3.0)\nscale(x[:2])", "kernels/scale.py")
    golden("--update")
    write(SCALE + "scale(x, 3.0)\nscale(x[:2])\nscale(x)", "kernels/scale.py")
    golden()
    write(SCALE + "scale(x[:2], 5.0)\nscale(x, 3.0)", "kernels/scale.py")
    output = golden(status=1)
    assert "operand0: 2.0 -> 5.0" in output and "orphan golden/kernels/scale.py" in output


def test_a_golden_has_one_name_however_its_kernel_is_reached(golden, cli, monkeypatch):
    for target in (".", SOURCE, str(Path(SOURCE).resolve()), f"{SOURCE}::matmul"):
        assert cli("golden", target).stderr == "1 passed, 0 failed\n"
    monkeypatch.chdir("kernels")
    cli("golden", ".", "--dir", "../golden")


def test_a_launcher_that_does_not_import_nki_is_still_compared(golden, cli, write):
    write(SCALE, "kernels/library.py")
    write("from library import scale, x\nscale(x)", "kernels/main.py")
    cli("golden", "kernels/main.py", "--update")
    assert golden().endswith("2 passed, 0 failed, 1 skipped\n")


@pytest.mark.parametrize("count", [32, 8192])
def test_unseeded_indices_stay_valid(cli, write, count):
    write(GATHER + f"gather(table, np.random.randint(1000, 1500, ({count}, 1), np.int32))")
    cli("golden", "k.py", "--update")
    cli("golden", "k.py")
    edit("k.py", "chosen,", "nl.minimum(chosen, 250),")
    assert "values moved" in cli("golden", "k.py", status=1).stdout


def test_a_kernel_that_needs_its_scripts_range_gets_it(cli, write):
    write(SCALE.replace("nl.multiply(tile, factor)", "nl.log(tile - 5.0)") + "scale(x + 6)")
    assert "NaN" not in cli("golden", "k.py", "--update").output + Path("golden/k.scale.golden.json").read_text()
    cli("golden", "k.py")


def test_a_solver_keeps_its_scripts_well_conditioned_matrix(cli, write, pytestconfig):
    write((pytestconfig.rootpath / "golden/kernels/beta1/conjugate_gradient.py").read_text())
    cli("golden", "k.py", "--update")
    assert json.loads(Path("golden/k.conjugate_gradient.golden.json").read_text())["inputs"][0]["kind"] == "stored"


def test_a_kernel_that_runs_only_on_its_scripts_values_is_still_pinned(cli, write):
    script = GATHER.replace("1000,", "nl.load(less[rows, :]),").replace("(table, picks)", "(table, picks, less)")
    write(script + "less = np.random.randint(0, 2**20, (2**15, 1), np.int32)\ngather(table, less + 7, less)")
    for flags in (["--update"], []):
        assert "it ran on zeros" in cli("golden", "k.py", *flags).stderr
    edit("k.py", "less + 7", "less + 700")
    assert "out of bounds" in cli("golden", "k.py", "--update", "--dir", "other", status=1).stderr


def test_an_output_of_nan_gets_a_warning(cli, write):
    write(SCALE.replace("nl.multiply(tile, factor)", "nl.sqrt(tile - 9.0)") + "scale(x)")
    for command in (["golden", "--update"], ["golden"], ["check"]):
        assert "`out` is all NaN, so equal values prove nothing" in cli(*command, "k.py").stderr


def test_flags_stand_in_for_a_launch(cli, write):
    write(SCALE)
    assert "never launches it" in cli("golden", "k.py", status=1).stderr
    cli("golden", "k.py", "--arg", "x=bf16[4,8]", "--update")
    cli("golden", "k.py", "--arg", "x=bf16[4,8]")


def test_a_golden_keeps_its_release_and_ignores_the_environments_precision(cli, write, pytestconfig, monkeypatch):
    text = (pytestconfig.rootpath / "golden/kernels/nki/mx_matmul.py").read_text()
    write(text.replace("nki.simulate(mx_matmul)(a, b)", "mx_matmul(a / 3, b / 3)"))
    cli("golden", "k.py", "--update", "--nki-version", "0.3")
    monkeypatch.setenv("NKI_PRECISE_FP", "0")
    cli("golden", "k.py")
    assert "records the values of NKI 0.3" in cli("golden", "k.py", "--nki-version", "0.7", status=1).stdout


def test_a_folder_with_no_kernel_is_an_error(cli, write):
    write(IMPORTS)
    assert "found no kernel" in cli("golden", ".", status=1).stderr


def test_a_run_that_compares_nothing_fails(cli, write):
    write(SCALE, "kernels/library.py")
    assert "found no kernel to compare" in cli("golden", "kernels", status=1).stderr


def test_goldens_of_another_dir_inside_this_one_are_not_pruned(golden):
    golden("--dir", "golden/trn2", "--target", "trn2", "--update")
    before = contents()
    golden()
    golden("--update", "--prune")
    assert contents() == before


def test_a_kernel_is_never_taken_for_its_own_golden(cli, write):
    write(MATMUL, SOURCE)
    write(cli("print", SOURCE).stdout, SOURCE)
    before = contents()
    assert "the kernel's own file" in cli("golden", "kernels", "--dir", "kernels", "--update", status=1).stderr
    assert contents() == before
