"""The tutorial works as written, and the READMEs show the same commands and output."""

import re

import pytest

from tests.manual import DOCS, ROOT, Reader, blocks, commands, not_printed

TUTORIAL = DOCS / "tutorial.md"


def code(page):
    """What a reader types, saves or sees. The name of the file is part of a block that is saved or edited."""
    return [block if block.language in ("yaml", "diff") else block[:2] for block in blocks(page)]


def test_the_chinese_readme_has_the_english_commands():
    assert code(ROOT / "README.zh.md") == code(ROOT / "README.md") + code(TUTORIAL)


def test_the_readme_shows_the_tutorials_failure():
    [(_, shown)] = commands(next(block for block in blocks(ROOT / "README.md") if block.language == "console"))
    assert shown
    assert not_printed(shown, blocks(TUTORIAL)[0].text) == []


def test_only_the_lines_of_trials_may_change_their_order():
    shown = ["  ✓ life    starts   9 s", "  ✗ calls   15 calls   12 s", "FAIL  it throws …", "1 failed"]
    printed = ["  ✗ calls  14 calls  40 s", "  ✓ life  starts  101 s", "FAIL  it throws a TypeError", "1 failed"]
    assert not_printed(shown, "\n".join(printed)) == []
    assert not_printed(shown, "\n".join(reversed(printed))) == ["1 failed"]
    assert not_printed(shown, "\n".join(printed).replace("✓", "✗")) == shown[:1]


@pytest.mark.thorough
def test_the_tutorial_works_as_written(run_cli, tmp_path):
    reader = Reader(run_cli, tmp_path)
    reader.follow(blocks(TUTORIAL))

    assert reader.exit_codes == [1, 1, 0, 0]
    for run in reader.runs:
        assert len(re.findall("(?m)^FAIL ", run.output)) == run.code, "one bug is one finding"
    [wheel] = reader.folder.glob(".github/*.whl")
    assert wheel.name in (reader.folder / ".github" / "workflows" / "dsh-e2e-check.yml").read_text(encoding="utf-8")
    assert "word_count" in (reader.folder / "dsh-e2e.yaml").read_text(encoding="utf-8")
