"""`dump`, `cost`, and what `simulate` can watch."""

import io
import json
import os
from pathlib import Path

import numpy as np
import pytest
from cli_scripts import MISSPELT, SCALE, X, line_of, script

LOGS = """
@nki.jit
def logs(x):
    out = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    for i in nl.sequential_range(2):
        row = nl.load(x[nl.ds(i, 1), :])
        row[...] = 6 - row
        log = nl.log(row)
        nl.store(out[nl.ds(i, 1), :], log)
    return out
"""


@pytest.mark.parametrize(
    ("args", "start"),
    [
        (["-o", "d.json"], "{"),
        (["-o", "d.dot"], "digraph"),
        (["-o", "d.HTML"], "<!doctype html>"),
        (["-o", "d.txt"], "function scale"),
        (["--format", "dot", "-o", "d.json"], "digraph"),
    ],
)
def test_the_format_follows_the_suffix(cli, write, args, start):
    write(script(SCALE, X, "scale(x)"))
    cli("dump", "k.py", *args)
    assert Path(args[-1]).read_text(encoding="utf-8").startswith(start)


def test_a_dump_that_fails_writes_nothing(cli, write):
    text = write(script(SCALE, X, "scale(x)"))
    assert "focus on one of x, tile, scaled, out" in cli("dump", "k.py", "--focus", "y", "-o", "d", status=2).stderr
    cli("dump", "k.py", "-o", "k.py", status=2)
    write(script(MISSPELT, X, "misspelt(x)"), "bad.py")
    cli("dump", "bad.py", "-o", "d", status=1)
    assert sorted(os.listdir()) == ["bad.py", "k.py"] and Path("k.py").read_text() == text


def test_cost_lists_the_costliest_lines_first(cli, write):
    text = write(script(LOGS, X, "logs(x)"))
    record = json.loads(cli("cost", "k.py", "--json", "--top", "2", "--arg", "x=float32[2,1000]").stdout)
    assert [row["line"] for row in record["lines"]] == [line_of(text, "6 - row"), line_of(text, "nl.log")]
    assert record["total"]["cycles"] == {"tensor": 0, "vector": 2000, "scalar": 2000, "gpsimd": 0}


def test_lines_that_would_fold_into_one_loop_keep_their_places_and_names(cli, write):
    loads = "".join(
        f"    {name} = nl.ndarray((1, 4), x.dtype)\n    nisa.dma_copy({name}, x[{at}:{at + 1}])\n"
        for at, name in enumerate("abc")
    )
    imports = "import nki, nki.isa as nisa, nki.language as nl, numpy as np\n"
    write(f"{imports}@nki.jit\ndef three(x):\n{loads}three(np.eye(3, 4, dtype=np.float32))\n")
    assert "for " in cli("print", "k.py").stdout
    assert [row["line"] for row in json.loads(cli("cost", "k.py", "--json").stdout)["lines"]] == [5, 7, 9]
    assert cli("dump", "k.py", "--focus", "b").stdout.endswith("# k.py:7\n")
    assert cli("simulate", "k.py", "--watch", "c").stdout.endswith("[[0. 0. 1. 0.]]\n")


def test_recovered_loops_bear_the_lines_of_their_for_statements(cli, write):
    text = write("""
import nki, nki.isa as nisa, nki.language as nl, numpy as np
def load_row(tile, x, row):
    for column in range(4):
        nisa.dma_copy(tile, x[row : row + 1, column : column + 1])
@nki.jit
def nest(x):
    tile = nl.ndarray((1, 1), x.dtype)
    for row in range(3):
        load_row(tile, x, row)
nest(np.eye(3, 8, dtype=np.float32))
""")
    loops = json.loads(cli("cost", "k.py", "--json").stdout)["loops"]
    assert [row["line"] for row in loops] == [line_of(text, "for row"), line_of(text, "for column")]
    assert cli("simulate", "k.py", "--watch", "tile").stdout.startswith("tile, when row = 0, column = 0: ")


def test_cost_of_a_kernel_that_does_nothing(cli, write):
    write(script("@nki.jit\ndef idle(x):\n pass", X, "idle(x)"))
    assert "0 instructions" in cli("cost", "k.py").stdout
    cli("dump", "k.py", "--format", "html")


def test_the_transcripts_in_the_docs(cli, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    for page in ("cost", "dumps"):
        for block in Path(f"docs/{page}.md").read_text(encoding="utf-8").split("```console\n")[1:]:
            command, output = block.partition("```")[0].split("\n", 1)
            assert cli(*command.split()[2:]).stdout == output


@pytest.mark.parametrize(("flag", "found"), [("nan", "NaN to element [0, 3]"), ("inf", "-inf to element [0, 2]")])
def test_stopping_at_the_first_bad_value_keeps_the_watched_tiles(cli, write, flag, found):
    text = write(script(LOGS, X, "logs(x)"))
    result = cli("simulate", "k.py", f"--stop-at-{flag}", "--watch", "row", "--save-watched", "w.npz", status=1)
    assert f"k.py:{line_of(text, 'nl.log')}: error[non-finite-value]" in result.stderr
    assert f"{found} of this tile of `log`, when i = 1" in result.stderr and "look at `row`" in result.stderr
    with np.load("w.npz") as saved:
        assert list(saved) == ["row[i=0]", "row[i=0]#2", "row[i=1]", "row[i=1]#2"]
        assert saved["row[i=1]"].tolist() == [[4, 5, 6, 7]] and saved["row[i=1]#2"].tolist() == [[2, 1, 0, -1]]


def test_what_a_write_leaves_alone_does_not_stop_it(cli, write):
    body = """
@nki.jit
def partial(x):
    p, f = nl.mgrid[0:2, 0:4]
    tile, lower, picked = nl.load(x), nl.ndarray((2, 4), x.dtype), nl.ndarray((2, 4), x.dtype)
    lower[p, f] = nl.copy(tile[p, f], mask=f <= p)
    nki.isa.tensor_copy_predicated(dst=picked, src=tile, predicate=nl.greater(tile, 3, dtype=np.uint8))
    late = nl.sqrt(nl.subtract(6, tile), mask=f >= 2)
"""
    write(script("import neuronxcc.nki.isa", body, X, "partial(x)"))
    assert "element [1, 3] of this tile of `late`" in cli("simulate", "k.py", "--stop-at-nan", status=1).stderr
    cli("simulate", "k.py", "--stop-at-inf")


@pytest.mark.parametrize(
    "args",
    [["w.npz"], ["-", "--watch", "tile"], ["k.py", "--watch", "tile"], ["w.npz", "--watch", "tile", "-o", "./w.npz"]],
)
def test_watched_tiles_are_not_saved_over_anything_else(cli, write, args):
    text = write(script(SCALE, X, "scale(x)"))
    cli("simulate", "k.py", "--save-watched", *args, status=2)
    assert os.listdir() == ["k.py"] and Path("k.py").read_text() == text


def test_outputs_sent_to_standard_output_have_no_summary_after_them(cli, write):
    write(script(SCALE, X, "scale(x)"))
    result = cli("simulate", "k.py", "-o", "-")
    assert list(np.load(io.BytesIO(result.stdout_bytes))) == ["out"]
    assert "mean" in result.stderr and b"mean" not in result.stdout_bytes
