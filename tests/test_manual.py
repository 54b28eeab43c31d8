"""The manual's links lead somewhere, and its example runs."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def test_every_relative_link_leads_to_a_file():
    links = [
        (page, target)
        for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [(page.name, target) for page, target in links if not (page.parent / target).exists()] == []


@pytest.mark.thorough
def test_the_example_test_passes(run_cli, tmp_path):
    manual = (ROOT / "docs" / "writing-tests.md").read_text(encoding="utf-8")
    (tmp_path / "test_mine.py").write_text(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[0], encoding="utf-8")
    run = run_cli("run", "test_mine.py")
    assert (run.code, [entry.id for entry in run.report.checks]) == (0, ["resume.tools", "turn.tool_result"])
