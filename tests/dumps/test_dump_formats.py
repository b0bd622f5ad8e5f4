"""What the text, JSON and DOT dumps say."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import golden_cases
import pytest
from dumped_kernels import HOSTILE, PRODUCT, hostile, traced

import nki_roundtrip as rt
from nki_roundtrip.dumping import FORMATS
from penguin_ir import Instruction, walk
from printer.dumps import dot

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz's dot is not on the PATH")


@pytest.fixture
def function(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return traced(Path("k.py"))


def edges_of(function, focus=None):
    """Each end is its source line, or else what it is."""
    record = json.loads(rt.dump(function, "json", focus))
    ends = {s["id"]: s["source"][0]["line"] if s["source"] else s["kind"] for s in record["statements"]}
    return {
        (
            ends[e["source"]],
            ends[e["sink"]],
            e["kind"],
            record["tensors"][e["tensor"]]["name"],
            ends.get(e["carried_by"]),
        )
        for e in record["edges"]
    }


def drawn(text):
    svg = subprocess.run(["dot", "-Tsvg"], input=text.encode(), capture_output=True, check=True)
    assert not svg.stderr
    return ElementTree.fromstring(svg.stdout)


def test_text_gives_types_memories_engines_masks_and_lines(function):
    lines = [line.split(maxsplit=1)[1] for line in rt.dump(function).splitlines()]
    assert "for k in range(3) parallel:  # k.py:15" in lines
    assert (
        "left <float32[128, 64] sbuf> = "
        "DMACopyOp(src=a[128 * k +: 128, :] <float32[128, 64] shared_hbm>) @dma  # k.py:16"
    ) in lines
    assert (
        "out <float32[64, 64] shared_hbm> = DMACopyOp(src=result <float32[64, 64] sbuf>, mask=a0 < 60) @dma  # k.py:19"
    ) in lines


def test_json_has_the_edges_that_the_source_implies(function):
    assert edges_of(function) == {
        ("Argument", 16, "flow", "a", None),
        (16, 17, "flow", "left", None),
        (14, 17, "accumulator", "total", None),
        (14, 17, "output", "total", None),
        (17, 17, "accumulator", "total", 15),
        (17, 17, "output", "total", 15),
        (17, 7, "flow", "total", None),
        (7, 19, "flow", "result", None),
        (19, "Return", "flow", "out", None),
        ("Argument", 20, "flow", "b", None),
        (20, 21, "flow", "unrelated", None),
        (21, "Return", "flow", "other", None),
    }


def test_a_reused_tile_has_an_anti_edge_and_a_running_sum_an_accumulator_edge(tmp_path):
    text = PRODUCT[: PRODUCT.index("    out = ")] + (
        "    tile, sums = nl.ndarray((128, 64), a.dtype), nl.ndarray((128, 1), a.dtype)\n"
        "    nisa.activation(nl.exp, nl.load(b), reduce_op=nl.add, reduce_cmd=nisa.reduce_cmd.reset_reduce)\n"
        "    for k in nl.sequential_range(3):\n"
        "        tile[...] = nl.load(a[nl.ds(k * 128, 128), :])\n"
        "        nisa.activation(nl.exp, tile, reduce_op=nl.add, reduce_res=sums, reduce_cmd=nisa.reduce_cmd.reduce)\n"
    )
    edges = edges_of(traced(tmp_path / "k.py", text))
    assert {(16, 15, "anti", "tile", 14), (13, 16, "accumulator", "scalar accumulators", None)} <= edges
    assert (15, 16, "flow", "tile", 14) not in edges  # Each iteration overwrites it first.


def test_focus_keeps_only_what_a_tensor_depends_on(function):
    assert {tensor for _, _, _, tensor, _ in edges_of(function, "result")} == {"a", "left", "total"}
    assert edges_of(function, "other") == {("Argument", 20, "flow", "b", None), (20, 21, "flow", "unrelated", None)}
    assert set(rt.dump(function, focus="other").splitlines()[1:]) < set(rt.dump(function).splitlines())
    with pytest.raises(rt.KernelError, match="focus on one of a, b, total, left"):
        rt.dump(function, focus="typo")


def test_the_docs_name_every_key_of_the_json():
    def keys(value):
        items = value.items() if isinstance(value, dict) else enumerate(value if isinstance(value, list) else ())
        for key, item in items:
            yield from [key] * isinstance(key, str)
            yield from keys([*item.values()] if key == "fields" else item)

    record = json.loads(rt.dump(golden_cases.load("beta1/flow_branches.py").launch.function, "json"))
    page = (Path(__file__).parents[2] / "docs/dumps.md").read_text(encoding="utf-8")
    assert {key for key in keys(record) if f"`{key}`" not in page} == set()


@pytest.mark.parametrize("name", golden_cases.NAMES)
def test_every_instruction_of_every_golden_kernel_is_in_every_format(name):
    function = golden_cases.load(name).launch.function
    count = sum(isinstance(statement, Instruction) for statement in walk(function.body))
    dumps = {format: rt.dump(function, format) for format in FORMATS}
    instructions = [s for s in json.loads(dumps["json"])["statements"] if s["kind"] == "Instruction"]
    assert len(instructions) == count == dumps["html"].count('"kind":"Instruction"')
    for statement in instructions:
        assert statement["text"] in dumps["text"] and f"n{statement['id']} [label=" in dumps["dot"]
        assert statement["printed_lines"], statement["text"]


@needs_graphviz
def test_graphviz_draws_loops_as_clusters_and_an_edge_for_each_value(function):
    groups = [(group.get("class"), "".join(group.itertext())) for group in drawn(rt.dump(function, "dot")).iter()]
    assert ["for k in range(3)" in text for kind, text in groups if kind == "cluster"] == [True]
    assert sum(kind == "edge" for kind, _ in groups) == 10


@needs_graphviz
def test_a_large_graph_runs_down_the_page_and_names_its_long_edges(function, monkeypatch):
    monkeypatch.setattr(dot, "_MOST_FREE_NODES", 0)
    monkeypatch.setattr(dot, "_FAR", 3)
    texts = [each for each in drawn(rt.dump(function, "dot")).iter() if each.tag.endswith("text")]
    heights = sorted((int(n[1]), float(each.get("y"))) for each in texts if (n := re.match(r"(\d+): ", each.text)))
    assert [y for _, y in heights] == sorted({y for _, y in heights})
    assert "b from 1" in [each.text for each in texts]


def test_strings_stay_text_in_text_and_json(tmp_path):
    function = hostile(tmp_path)
    record = json.loads(rt.dump(function, "json"))
    assert record["name"] == HOSTILE and HOSTILE in [tensor["label"] for tensor in record["tensors"]]
    assert [s["fields"]["prefix"] for s in record["statements"] if s.get("mnemonic") == "device_print"] == [HOSTILE]
    lines = rt.dump(function).splitlines()
    assert len(lines) == 1 + len(record["statements"]) and all(line.isprintable() for line in lines)


@needs_graphviz
def test_strings_stay_text_in_dot(tmp_path):
    texts = [each.text for each in drawn(rt.dump(hostile(tmp_path), "dot")).iter() if each.tag.endswith("text")]
    assert texts[0].startswith(HOSTILE.replace("\n", "\\n").replace("\u2028\x07", "\\u2028\\x07"))


def test_strings_stay_text_in_the_page_and_in_a_notebook(tmp_path):
    function = hostile(tmp_path)
    page = rt.dump(function, "html")
    assert page.count("</script>") == page.count("<script") == 2 and "<img" not in page and "<!--" not in page
    shown = function._repr_mimebundle_(include=None, exclude=None)
    assert shown["text/plain"] == rt.to_source(function)
    assert shown["text/markdown"] == f"````python\n{rt.to_source(function)}````"
