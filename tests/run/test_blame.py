"""The table of blame, row by row."""

import pytest

from harness.checks import page
from harness.checks.result import failed, passed
from harness.evidence.page import PageEvent, PageState, in_fixed_order
from harness.run.blame import Facts, blame
from harness.run.control import has_frame_of


def failure(message="turn 1 ended as error: boom", symptom="", check="turn.ending"):
    return failed(message).showing(symptom).named(check)


def noise(*texts):
    return page.boots(PageState(True, "", [PageEvent(kind="error", text=text) for text in texts]))


PASSES = [passed("fine").named("turn.ending")]
ROWS = {
    "its stack frame": (failure(), Facts(names_plugin=True), "plugin"),
    "the control passes": (failure(), Facts(control=PASSES), "plugin"),
    "another check fails there": (failure(), Facts(control=[failure(check="log.valid"), *PASSES]), "plugin"),
    "it passes, with a real engine": (failure(), Facts(control=PASSES, other_engine=True), "unknown"),
    "only the plugin has it": (failure(), Facts(control=[failure("no such tool", "lacking")]), "plugin"),
    "nobody has it": (failure("none", "lacking"), Facts(True, control=[failure("none", "lacking")]), "unknown"),
    "unmet either way": (failure("other", "unmet"), Facts(True, control=[failure("other", "unmet")]), "unknown"),
    "the same way": (failure(), Facts(True, control=[failure("turn 7 ended as error: boom")]), "host"),
    "the same, with companions": (failure(), Facts(control=[failure()]), "unknown"),
    "another way": (failure(), Facts(True, control=[failure("turn 1 ended as error: bang")]), "unknown"),
    "both too slow": (failure("late", "timeout"), Facts(True, control=[failure("late", "timeout")]), "environment"),
    "the control too slow": (failure(), Facts(True, control=[failure("late", "timeout")]), "unknown"),
    "no plugin at all": (failure(), Facts(bare=True), "host"),
    "a full disk": (failure("no space", "machine"), Facts(bare=True), "environment"),
    "nothing tells": (failure(), Facts(), "unknown"),
    "the check has said": (failure().blaming("engine"), Facts(control=PASSES), "engine"),
    "noise of its own": (noise("usual", "new"), Facts(True, control=[noise("usual")]), "plugin"),
}


@pytest.mark.parametrize(("result", "facts", "party"), ROWS.values(), ids=ROWS)
def test_who_is_blamed(result, facts, party):
    blamed = blame(result, facts)
    assert (blamed.id, blamed.verdict, blamed.blame) == (result.id, "fail", party)


def test_noise_that_the_control_makes_too_is_no_failure():
    assert blame(noise("no icon at http://127.0.0.1:1/a"), Facts(control=[noise("no icon at http://127.0.0.1:2/a")]))


def test_a_page_fails_the_same_way_in_whatever_order_its_bundles_loaded():
    def unusable(entries):
        text = "\n".join(["web boot: 31 entries did not activate", *entries])
        state = PageState(False, in_fixed_order(text), [PageEvent(kind="error", text=text)], gave_up=True)
        return page.boots(state)

    entries = [*(f"@a/part-{'x' * size}: pending (waiting for service: y)" for size in range(30)), "z: failed"]
    first, second = unusable(entries), unusable(entries[::-1])
    assert first == second
    assert "z: failed" in first.message
    assert blame(first, Facts(True, control=[second])).blame == "host"


def test_only_a_frame_names_the_plugin():
    assert has_frame_of("@a/b", failed("TypeError\n    at run (C:\\用户\\node_modules\\@a\\b\\index.js:3:1)"))
    assert not has_frame_of("@a/b", failed("@a/b is mentioned\n    at run (/x/node_modules/@a/b-more/index.js:3:1)"))
