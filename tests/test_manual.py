"""The manual's links lead somewhere, and its example runs."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    """Those that GitHub makes of the headings."""
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose)}


def links(page):
    """Each relative link, as its file and its anchor."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "README.zh.md"], ids=lambda page: page.name)
def test_every_relative_link_leads_to_its_file_and_heading(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [(file.name, anchor) for file, anchor in links(page) if anchor and anchor not in anchors(file)] == []


def test_the_readme_leads_to_every_page():
    readme, *others = PAGES
    assert set(others) - {file for file, _ in links(readme)} == set()


@pytest.mark.thorough
def test_the_example_test_passes(run_cli, tmp_path):
    manual = (ROOT / "docs" / "writing-tests.md").read_text(encoding="utf-8")
    (tmp_path / "test_mine.py").write_text(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[0], encoding="utf-8")
    run = run_cli("run", "test_mine.py")
    assert (run.code, [entry.id for entry in run.report.checks]) == (0, ["resume.tools", "turn.tool_result"])
