import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.checks.result import Result, failed
from harness.run.sameness import marks_of
from harness.run.search import Search

THIRTY = range(30)


def search(outcome_of, suspects=(), needs=None, parts=THIRTY):
    """Gives the answer, and each set that was tried."""
    tried = []

    async def attempt(chosen):
        tried.append(chosen)
        return outcome_of(set(chosen))

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(Search(parts, attempt, needs).smallest(suspects)), tried


def when_all_of(*sets):
    return lambda chosen: "shown" if any(set(each) <= chosen for each in sets) else "free"


@given(st.sets(st.sampled_from(THIRTY), max_size=4), st.sets(st.sampled_from(THIRTY), max_size=3))
def test_it_finds_the_set_whatever_the_evidence_suspects(culprits, suspects):
    found, tried = search(when_all_of(culprits), suspects)
    assert found.parts == found.decisive == tuple(sorted(culprits))
    assert found.parts in tried
    assert all(list(each) == sorted(each) for each in tried)
    assert len(set(tried)) == len(tried)


@pytest.mark.parametrize(("settings", "most"), [(0, (6, 12)), (30, (9, 17))])
def test_how_many_tries_it_takes_among_thirty(settings, most):
    """`doctor` adds the day that meets the fault, and at most two tries to see that fewer stages show it too."""

    def tries(*culprits):
        needs = {plugin: [30 + plugin] for plugin in range(settings)}
        return len(search(when_all_of(culprits), needs=needs, parts=range(30 + settings))[1])

    assert (max(map(tries, THIRTY)), max(tries(one, other) for other in THIRTY for one in range(other))) == most


def test_the_evidence_spares_the_halving():
    assert len(search(when_all_of([4, 20]), suspects={4, 20})[1]) == 3


@given(st.lists(st.sets(st.sampled_from(THIRTY), min_size=2, max_size=2), min_size=2, max_size=3))
def test_of_several_sets_it_gives_one_and_no_mixture(sets):
    assert set(search(when_all_of(*sets))[0].parts) in sets


@pytest.mark.parametrize("needs", [None, {3: [25], 10: [28]}])
def test_a_plugin_that_is_only_needed_is_not_decisive(needs):
    def outcome_of(chosen):
        lacks_a_provider = (3 in chosen and 25 not in chosen) or (10 in chosen and 28 not in chosen)
        return "unknown" if lacks_a_provider else "shown" if 10 in chosen else "free"

    found, _ = search(outcome_of, needs=needs)
    assert (found.parts, found.decisive) == ((10, 28), (10,))


def test_what_a_plugin_is_only_said_to_need_is_left_out():
    assert search(when_all_of([7]), needs={7: [2, 29]})[0].parts == (7,)


@pytest.mark.parametrize("outcome", ["free", "unknown"])
def test_a_fault_that_does_not_show_again_has_no_set(outcome):
    found, tried = search(lambda _: outcome)
    assert found is None
    assert len(tried) <= 6


CLASH = 'row {0} ({0}) did not start: Error: service "vault" has been registered at <{1}>'
DEAD = "row {0} ({0}) did not start: ValidationError: invalid config:\n- $.size {1}"
EXIT = "the host exited with code 1 {}\nThe end of its log:\n{}\nTypeError: a is not a function"
PAGE = "the page did not become usable. It shows: 'Failed to load plugins\\n{}'"


@pytest.mark.parametrize(
    ("check", "wanted", "seen", "is_same"),
    [
        ("boot.rows", CLASH.format("a", "b"), CLASH.format("b", "a"), True),
        (
            "boot.rows",
            DEAD.format("a", "is missing"),
            f"{CLASH.format('c', 'd')}\n{DEAD.format('a', 'is missing')}",
            True,
        ),
        ("boot.rows", DEAD.format("a", "is missing"), DEAD.format("a", "expected number"), False),
        ("boot.rows", DEAD.format("a", "is missing"), DEAD.format("b", "is missing"), False),
        ("boot.rows", DEAD.format("part-1", "is missing"), DEAD.format("part-2", "is missing"), False),
        ("boot.ready", EXIT.format("after it had become ready", "hello"), EXIT.format("during a turn", "other"), True),
        ("page.boots", PAGE.format("a: import failed\\nb: failed"), PAGE.format("a: import failed"), True),
        ("page.boots", PAGE.format("a: import failed"), PAGE.format("b: pending (waiting for service: c)"), False),
        ("turn.ending", "turn 1 ended as error: no model", "turn 2 ended as error: no model", True),
        ("turn.ending", "turn 1 ended as error: no model", "turn 1 ended as error: no tool", False),
    ],
)
def test_which_failures_are_the_same_fault(check, wanted, seen, is_same):
    assert (marks_of(failed(wanted).named(check))[0] in marks_of(failed(seen).named(check))) == is_same


def test_each_lost_tool_is_a_fault_of_its_own():
    one, both = (Result(id="tools.kept", verdict="fail", message="", missing=names) for names in (("a",), ("b", "a")))
    assert marks_of(one)[0] in marks_of(both)
    assert marks_of(both)[0] not in marks_of(one)
