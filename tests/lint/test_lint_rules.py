import re
from pathlib import Path

import lint_instruction_cases
import lint_memory_cases
import pytest
from lint_twins import marked_lines

CASES = lint_memory_cases.CASES | lint_instruction_cases.CASES
each_case = pytest.mark.parametrize("twins", CASES.values(), ids=CASES)


@each_case
def test_the_fault_is_found_once_at_its_line(twins, tmp_path):
    findings = twins.lint(tmp_path, is_faulty=True)
    found = [(f"{found.severity}[{found.code}]", found.location[1]) for found in findings]
    assert found == [(twins.finding, line) for line in marked_lines(twins.text(is_faulty=True))]
    assert twins.says in findings[0].message
    assert findings[0].fix


@each_case
def test_the_corrected_twin_is_clean(twins, tmp_path):
    assert twins.lint(tmp_path, is_faulty=False) == []


def test_the_manual_lists_the_codes_that_have_twins():
    manual = (Path(__file__).parents[2] / "docs" / "lint.md").read_text(encoding="utf-8")
    listed = set(re.findall(r"^\| `([a-z][a-z-]+)` \|", manual, re.MULTILINE))
    assert listed - {"partly-checked"} == {re.split(r"\W(?<!-)", twins.finding)[1] for twins in CASES.values()}
