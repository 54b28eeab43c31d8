import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.system.spelling import nearest

KEYS = ["fails", "contains", "companions", "result", "reload_page", "answered_by", "new", "id", "timeouts", "保存"]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *[("contain", "contains"), ("nwe", "new"), ("Answered-By", "answered_by"), ("tiemout", "timeouts")],
        *[("reload", "reload_page"), ("ID", "id")],
        *[(word, None) for word in ("equals", "request", "false", "constants", "if", "取消", "", "x" * 100_000)],
    ],
    ids=lambda value: str(value)[:20],
)
def test_only_what_is_really_near_is_suggested(typed, meant):
    assert nearest(typed, KEYS) == meant


@given(st.sampled_from(KEYS[:7]), st.data())
def test_one_slip_anywhere_is_forgiven(key, data):
    at = data.draw(st.integers(0, len(key) - 2))
    middle = data.draw(st.sampled_from([key[at + 1], key[at + 1] + key[at], f"q{key[at + 1]}", f"q{key[at : at + 2]}"]))
    assert nearest(key[:at] + middle + key[at + 2 :], KEYS) == key
