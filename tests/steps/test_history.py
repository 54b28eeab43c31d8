"""Which earlier calls a failure's scenario holds, and when the failure is in doubt."""

from harness.evidence.calls import Answer, Call, Input
from harness.evidence.guard import Outside
from harness.steps.calls.history import History

WRITE = Outside(kind="write", target="cache.json", outcome="allowed")


def repetition_after(condition):
    """The first call keeps what its service gave, and then stumbles over it."""
    sync = Input(kind="tool", name="sync", value={"arguments": {}}, condition=condition)
    search = Call(number=2, input=Input(kind="tool", name="search", value={"arguments": {}}))
    history = History()
    history.add(Call(number=1, input=sync, answer=Answer(outcome="refused"), outside=[WRITE]))
    history.add(search)
    return history.repetition(search)


def test_a_made_up_reply_that_was_kept_and_then_refused_puts_a_later_fault_in_doubt():
    repetition = repetition_after("made-up reply")

    assert (bool(repetition.doubt), repetition.is_ours_alone, len(repetition.ways)) == (True, True, 1)


def test_the_answer_of_a_failing_service_that_was_kept_is_part_of_the_scenario():
    repetition = repetition_after("401")

    assert (repetition.doubt, repetition.ways[-1][1]["under"]) == ("", "401")
