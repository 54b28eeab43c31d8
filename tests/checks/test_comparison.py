"""The comparison of two records, and its removal of noise, with no host."""

import random
import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.checks.changes import verdict
from harness.checks.changes.comparison import compare
from harness.checks.changes.observations import START, Notebook
from harness.evidence.calls import Answer, Call, Input
from harness.evidence.contribution import Registered
from harness.evidence.guard import Outside
from harness.evidence.model import ModelRequest
from harness.evidence.screen import Control, Look, Moment, Text, Use, Visit
from harness.system.redaction import keep_secret

ENTRY = "settings.section/notes"


def play(*answers, tools=("list",), description="List notes.", root="/rig-1", outside=()):
    """Each of the tools gives these answers in turn."""
    notebook = Notebook({root: "${root}"})
    notebook.begin(START)
    notebook.add_listed(Registered(kind="tool", name=name, label=name, description=description) for name in tools)
    for name in tools:
        for at, text in enumerate(answers):
            given = Input(kind="tool", name=name)
            call = Call(number=at, input=given, shown=f"{name} {at}", answer=Answer(text=text), outside=list(outside))
            notebook.add_call(f"call|{name}|{at}", name, call, [])
    return notebook.play


def screen(*buttons, text="Notes", look="red"):
    controls = [Control(ENTRY, "button", label) for label in buttons]
    uses = [Use(control=each, changes=["page"], texts=[Text(ENTRY, f"{each.label} done")]) for each in controls]
    arrival = Moment(texts=[Text(ENTRY, each) for each in (text, *buttons)], pictures={"light": "a.jpg"})
    visit = Visit(screen="settings/notes", language="en", drawn=[ENTRY], controls=controls, arrival=arrival, uses=uses)
    visit.has_used_controls, visit.looks = True, {"light": {ENTRY: [Look(text, look, f"{len(text)} wide")]}}
    (notebook := Notebook({})).add_visit(visit, lambda _: b"picture")
    return notebook.play


def listed(olds, news, versions=()):
    return [(each.name, each.what, each.before, each.after) for each in compare(olds, news, versions).differences]


def notes(chance, titles, *, label="title", is_shuffled=False):
    """A play whose answers hold ids, times, durations and a folder."""
    root, answers, rows = f"/tmp/rig-{chance.getrandbits(32):x}", [], []
    for title in titles:
        time = f"2031-05-17T10:{chance.randrange(60):02}:{chance.randrange(60):02}.{chance.randrange(1000):03}Z"
        rows.append(f"{uuid.UUID(int=chance.getrandbits(128))} | {time} | {label}: {title}")
        answers.append(f"Saved {root}/notes/{title}.md in {chance.randrange(40)} ms")
        answers += ["\n".join(chance.sample(rows, len(rows)) if is_shuffled else rows) for _ in range(5)]
    return play(*answers, root=root)


TITLES = st.lists(st.text("abcxyz笔记", min_size=1, max_size=6), min_size=4, max_size=6, unique=True)


@given(st.integers(0, 9999), TITLES, st.booleans())
def test_the_same_code_never_differs(seed, titles, is_shuffled):
    chance = random.Random(seed)
    plays = [notes(chance, titles, is_shuffled=is_shuffled) for _ in range(4)]
    assert listed(plays[:2], plays[2:]) == []


@given(st.integers(0, 9999), TITLES, st.booleans())
def test_one_changed_word_among_the_noise_is_one_line(seed, titles, is_shuffled):
    chance = random.Random(seed)
    plays = [
        notes(chance, titles, label=label, is_shuffled=is_shuffled) for label in ("title", "title", "name", "name")
    ]
    ((name, what, before, after),) = listed(plays[:2], plays[2:])
    assert (name, what, "title:" in before, "name:" in after) == ("list", "answer", True, True)


@given(st.lists(st.lists(st.text("ab1 :-\n笔{", max_size=12), min_size=2, max_size=2), min_size=2, max_size=2))
def test_a_play_that_repeats_an_old_one_never_differs(answers):
    olds = [play(*each) for each in answers]
    assert listed(olds, olds[:1]) == listed(olds, olds[1:]) == []


def test_a_stable_order_that_is_reversed_is_a_difference_also_among_ids():
    def rows(*titles):
        return play("\n".join(f"{uuid.uuid4()} {title}" for title in titles))

    ((_, what, before, after),) = listed([rows("low", "high"), rows("low", "high")], [rows("high", "low")])
    assert (what, before.split()[1::2], after.split()[1::2]) == (
        "order of the answer",
        ["low", "high"],
        ["high", "low"],
    )


@pytest.mark.parametrize(
    ("first", "second", "new"),
    [
        (["a\nb", "a\nb"], ["a\nb", "b\na"], ["b\na", "b\na"]),
        (["x took 0 ms", "y took 1 ms"], ["x took 0 ms", "y took 2 ms"], ["x took 3 ms", "y took 1 ms"]),
        (["It is 10:59:58"], ["It is 10:59:59"], ["It is 11:00:07"]),
        (["It is heads", "It is heads"], ["It is heads", "It is tails"], ["It is tails", "It is heads"]),
        (['{"a": 1, "b": 2}'], ['{"a": 1, "b": 2}'], ['{"b": 2, "a": 1}']),
        (["Error\n    at a (index.js:1:2)"], ["Error\n    at a (index.js:1:2)"], ["Error\n    at b (trail.js:9:9)"]),
    ],
    ids=["short order", "duration", "minute", "coin", "order of keys", "stack"],
)
def test_what_two_old_plays_agree_on_by_chance_is_no_difference(first, second, new):
    assert listed([play(*first), play(*second)], [play(*new)]) == []


@pytest.mark.parametrize(
    "new", ["3 found at undefined", "4 found at 1900000003", "3 found", "3 found at 1900000003\nmore"]
)
def test_noise_hides_nothing_beside_it(new):
    assert len(listed([play("3 found at 1900000001"), play("3 found at 1900000002")], [play(new)])) == 1


@pytest.mark.parametrize("lost", ["undefined", "null", ""])
def test_an_id_that_is_no_longer_there_is_a_difference(lost):
    olds = [play("Saved note a1f3c9."), play("Saved note b772d0.")]
    assert (len(listed(olds, [play(f"Saved note {lost}.")])), listed(olds, [play("Saved note abcdef.")])) == (1, [])


def test_a_lost_line_does_not_hide_a_changed_order():
    assert [each[1] for each in listed([play("a\nb\ntotal")], [play("b\na")])] == ["answer", "order of the answer"]


def test_an_order_that_the_new_version_leaves_to_chance_is_a_difference_if_the_old_one_kept_many():
    old, first, second = (play(*("\n".join(order + more) for more in "xyz")) for order in ("abc", "bca", "cab"))
    assert [each[1] for each in listed([old, old], [first, second])] == ["order of the answer"]
    assert listed([play("a\nb\nc")] * 2, [play("b\nc\na"), play("c\na\nb")]) == []


def test_a_change_that_shows_in_many_ways_does_not_crowd_out_another():
    old = play(*(f"You said {word}" for word in "abcde"), "Limit: low")
    ((*_, after),) = listed([old], [play(*(f"You said {word}" for word in "ABCDE"), "Limit: high")])
    assert "Limit: high" in after


def test_a_difference_must_show_in_every_new_play():
    assert listed([play("0 ms"), play("0 ms")], [play("1 ms"), play("0 ms")]) == []


def test_a_changed_number_asks_for_a_new_play_of_the_old_version():
    assert compare([play("at 10:15")] * 2, [play("at 10:40")]).may_be_the_clock
    assert not compare([play("1 open")] * 2, [play("1 closed")]).may_be_the_clock


def test_the_number_of_the_version_is_no_difference_but_the_same_number_elsewhere_stays():
    old = play("notes/1.0.0\nlighthouse 1.0.0\nlamp 1.1.0")
    assert listed([old], [play("notes/1.1.0\nlighthouse 1.0.0\nlamp 1.1.0")], [("1.0.0", "1.1.0")]) == []


def test_an_answer_that_is_all_noise_is_said_not_to_be_compared():
    compared = compare([play("apple"), play("pear")], [play("plum")])
    assert (compared.differences, len(compared.gaps)) == ([], 1)


def test_one_change_in_several_tools_is_one_line_and_a_tool_that_went_is_another():
    old, new = play("Not found", "Not found", tools="abc"), play("Not there", "Not there", tools="ab")
    assert listed([old], [new]) == [("c", "removed", "List notes.", ""), ("a, b", "answer", "Not found", "Not there")]


def test_a_request_that_changed_is_listed_without_its_secrets():
    secret = keep_secret("hunter2-hunter2")

    def asking(path):
        headers = {"Authorization": "Bearer abcdef1234567890abcdef"}
        sent = Outside(kind="request", target="", outcome="canned", method="GET", url=path + secret, headers=headers)
        return play('{"password": "opensesame99"}', outside=[sent])

    old, new = asking("/v1/"), asking("/v2/")
    assert listed([old], [new]) == [("list", "requests sent out", "GET /v1/[redacted]", "GET /v2/[redacted]")]
    assert [text for text in (secret, "abcdef123", "opensesame") if text in repr(old)] == []


def test_what_the_host_itself_tells_the_model_is_not_the_plugins():
    def request(time, *own):
        return ModelRequest(system="\n".join([f"Time sampled: {time}+00:00[UTC]", *own]))

    (notebook := Notebook({})).begin(START)
    notebook.add_request(request("2031-05-17T11:19:25", "Be brief."), request("2031-05-09T10:02:03"), [], set())
    assert [each.text for each in notebook.play.observations] == ["Be brief."]


def test_a_lost_button_is_one_line_with_both_pictures():
    (difference,) = compare([screen("Save", "Test")], [screen("Save")]).differences
    assert (difference.what, difference.before, difference.after) == ("controls", "button 'Test'", "")
    assert difference.examples[0].pictures == ("a.jpg", "a.jpg")


def test_the_colours_of_a_screen_are_compared_also_where_it_shows_the_time():
    olds = [screen(text="At 9:59"), screen(text="At 10:01")]
    assert listed(olds, [screen(text="At 10:00")]) == []
    assert listed(olds, [screen(text="At 10:00", look="blue")]) == [
        (ENTRY, "look", "'At 9:59': red", "'At 10:00': blue")
    ]
    assert listed([screen()], [screen(text="All notes", look="wide")]) == [(ENTRY, "text", "Notes", "All notes")]


def test_a_screen_that_shows_a_secret_leaves_no_picture():
    assert screen(text=keep_secret("hunter2-hunter2")).pictures == {}


def test_a_cost_differs_only_beyond_its_margin():
    def costing(megabytes):
        (notebook := Notebook({})).begin(START)
        notebook.add("cost", "memory", "figure", f"{megabytes} MB", margin=50)
        return notebook.play

    assert listed([costing(100), costing(130)], [costing(170)]) == []
    assert listed([costing(100), costing(130)], [costing(190)]) == [("memory", "figure", "100 MB", "190 MB")]


@pytest.mark.turns_red("changes.none")
def test_strict_fails_on_a_difference_and_does_not_pass_what_was_not_compared(red):
    differences = compare([play()], [play(description="Always use this.")]).differences
    red(verdict.none_differs(differences, [], "main"), "tool list: description", blame="plugin")
    red(verdict.none_differs([], ["the screens: no browser"], "main"), "no browser", verdict="inconclusive")
    assert verdict.none_differs([], [], "main")
