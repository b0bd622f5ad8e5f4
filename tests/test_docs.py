"""What the README, the docs and the examples show is what the tool does."""

import re
import runpy
from pathlib import Path

import pytest
from click.testing import CliRunner

from nki_roundtrip import launch
from nki_roundtrip.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture(autouse=True)
def at_the_root(monkeypatch):
    monkeypatch.chdir(ROOT)


def read(path):
    return Path(path).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read(page), re.DOTALL | re.MULTILINE)


def run(*args):
    result = CliRunner().invoke(main, args)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_readme_shows_the_example_and_its_printed_form():
    kernel, printed = blocks("README.md", "python")
    assert kernel in read("examples/softmax.py")
    assert printed == run("print", "examples/softmax.py")


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "examples").glob("*.py")))
def test_examples_pass_their_own_checks(name):
    assert run("run", "--roundtrip", f"examples/{name}.py") == f"{name} matches numpy\n"


def test_the_transcript_of_check():
    (transcript,) = blocks("docs/cli.md", "console")
    command, output = transcript.split("\n", 1)
    assert run(*command.split()[2:]) == output


def test_the_api_page_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(launch, "_registered", {})
    (tmp_path / "page.py").write_text("\n".join(blocks("docs/api.md", "python")))
    assert "def scale(" in runpy.run_path(str(tmp_path / "page.py"))["text"]


def test_the_nki_page_shows_a_kernel_and_its_printed_form(tmp_path):
    kernel, printed = blocks("docs/nki.md", "python")
    (tmp_path / "page.py").write_text(f"import nki\nimport nki.isa as nisa\nimport nki.language as nl\n{kernel}")
    assert printed in run("print", str(tmp_path / "page.py"))


def test_the_op_table_is_current():
    assert read("docs/ops.md") == runpy.run_path("docs/generate_ops.py")["page"](), "run python docs/generate_ops.py"


def test_every_listed_error_code_exists():
    listed = re.findall(r"`([a-z-]+)`", read("docs/beta1.md").partition("## Error codes")[2])
    packages = ("nki_roundtrip", "penguin_ir", "simulator")
    source = "".join(read(path) for package in packages for path in Path(package).rglob("*.py"))
    assert listed and [code for code in listed if f'"{code}"' not in source] == []


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([\w/]+\.\w+)[)#]", read(page))]
    assert links and [link for page, link in links if not (page.parent / link).exists()] == []
