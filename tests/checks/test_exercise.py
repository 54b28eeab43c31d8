"""Where the line runs between a fault and a refusal. tests/plans/exercise has the faults on a real host."""

import pytest

from harness.checks import exercise
from harness.evidence.contribution import Attempt, Thrown

NO_TRIM = "Cannot read properties of undefined (reading 'trim')"


def thrown(nature="mistake", error=f"TypeError: {NO_TRIM}", kind="route", code="save(item)"):
    return [Thrown(id="1", plugin="p", nature=nature, error=error, kind=kind, file="a.js", line=1, code=code)]


FAULTS = {
    "an escaped mistake, though the host answers 400": {"outcome": "rejected", "errors": thrown()},
    "a mistake away from the field that we guessed": {"errors": thrown(), "guessed": ["tags"]},
    "a misspelt name after a stop": {"errors": thrown(error="ReferenceError: x is not defined"), "stopped": ["x"]},
    "a refused value that cannot be ours": {"errors": thrown("value", "RangeError: Invalid time value")},
    "a date in a tool that takes none": {
        "errors": thrown("value", "RangeError: Invalid time value"),
        "free": ["soon"],
        "about": "Search the notes",
    },
    "a caught mistake behind a 500": {"outcome": "refused", "text": f"500 {NO_TRIM}"},
    "an object in a refusal": {"outcome": "refused", "text": "failed: [object Object]"},
    "a missing value in Chinese": {"text": "已保存undefined条"},
}
NO_FAULTS = {
    "a mistake that follows a stop": {"errors": thrown(), "stopped": ["stopped at a connection"]},
    "a mistake with the field that we guessed": {"errors": thrown(code="body.tags.trim()"), "guessed": ["tags"]},
    "a caught mistake behind a 400": {"outcome": "rejected", "errors": thrown(kind=""), "text": f"400 {NO_TRIM}"},
    "a caught mistake for lack of a field": {"outcome": "refused", "text": NO_TRIM, "is_incomplete": True},
    "our text as a date": {"errors": thrown("value", "RangeError: Invalid time value"), "free": ["soon"]},
    "our text as a number": {"text": "total: NaN", "free": ["many"]},
    "our name as a file": {"errors": thrown("file", "Error: ENOENT: /p/assets/nope"), "free": ["nope"]},
    "a validator's words": {"text": "expected string, received undefined"},
    "the author's own sentence": {"text": "Note: the order is undefined."},
}


@pytest.mark.parametrize("case", FAULTS | NO_FAULTS)
def test_what_counts_as_a_fault(case):
    attempt = Attempt(input="a call", **(FAULTS | NO_FAULTS)[case])
    assert bool(exercise.faults([attempt], "'For equal keys, and then: Note: the order is undefined'")) == (
        case in FAULTS
    )
