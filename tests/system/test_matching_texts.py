import pytest

from harness import TextMatch
from harness.steps.vocabulary import parse
from harness.system import matching
from harness.system.errors import Unavailable
from harness.system.placeholders import fill


@pytest.mark.parametrize(
    ("wanted", "text", "unmet"),
    [
        (TextMatch("note"), "2 notes", ""),
        (TextMatch(equals="2 notes"), "2 notes", ""),
        (TextMatch(equals="2 notes"), "12 notes", "At character 1 it has '12 notes' in the place of '2 notes'."),
        (TextMatch(equals="Saved"), "Saved\n", "At character 6 it has '\\n' in the place of the end."),
        (TextMatch(equals=""), "x", "expected exactly ''"),
        (TextMatch(regex=r"^\d+ 条笔记$"), "12 条笔记", ""),
        (TextMatch(regex=r"^\d+ notes$"), "no notes", r"expected a match of the regular expression ^\d+ notes$"),
        (TextMatch(regex="x*"), "half of an emoji: \ud83d", ""),
        (TextMatch("milk", regex="buy"), "buy tea", "expected it to hold 'milk'"),
    ],
)
def test_what_a_text_lacks_is_named(wanted, text, unmet):
    found = wanted.unmet_by(text)
    assert unmet in found
    assert bool(found) == bool(unmet)


@pytest.mark.turns_red("scenario.regex")
@pytest.mark.parametrize(("pattern", "says"), [("(a+)+$", "gave no answer within 0.2 s"), ("(", "cannot be used")])
def test_a_pattern_that_gives_no_answer_is_inconclusive(pattern, says, red, monkeypatch):
    monkeypatch.setattr(matching, "SEARCH_SECONDS", 0.2 if "a" in pattern else 60)
    with pytest.raises(Unavailable) as caught:
        TextMatch(regex=pattern).unmet_by("a" * 100 + "!")
    red(caught.value, says, verdict="inconclusive")


def test_a_placeholder_in_a_pattern_is_plain_text():
    step = parse({"call": "where", "regex": r"^${workspace}\\a{2}$"})
    wanted = step.wanted(lambda value: fill(value, {"workspace": r"C:\Users\张 (三)"}))
    assert wanted.unmet_by(r"C:\Users\张 (三)\aa") == ""
