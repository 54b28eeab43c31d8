import pytest

from harness.cli.dispatch import main
from harness.system.paths import MANUAL


@pytest.mark.parametrize("subject", ["boot.rows", "Boot.Rows:", "boot"])
def test_a_checks_entry(subject, capsys):
    assert main(["explain", subject]) == 0
    assert "# boot.rows\n\n- **Passes when:**" in capsys.readouterr().out


@pytest.mark.parametrize("subject", ["scenarios", "docs/scenarios.md#steps"])
def test_a_page_whole(subject, capsys):
    assert main(["explain", subject]) == 0
    assert capsys.readouterr().out == (MANUAL / "scenarios.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("word", "says"),
    [
        ("PARTLY", "could not get it to do its work"),
        ("canned answer", '"Canned answers" in `dsh-e2e explain guard`'),
        ("mock", '"An HTTP mock" in `dsh-e2e explain scenarios`'),
        ("sent", "`dsh-e2e explain reference`"),
    ],
)
def test_a_word_gets_its_meaning_and_its_sections(word, says, capsys):
    assert main(["explain", word]) == 0
    assert says in capsys.readouterr().out


def test_every_page_is_listed(capsys):
    assert main(["explain"]) == 0
    listed = {line.split()[0] for line in capsys.readouterr().out.splitlines()[2:]}
    assert listed == {path.stem for path in MANUAL.glob("*.md")}


def test_a_slip_gets_the_near_name(capsys):
    assert main(["explain", "boot.rowz"]) == 2
    assert "'boot.rows'" in capsys.readouterr().err
