import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.checks.expected import mismatch, tools
from harness.evidence.model import ModelRequest, ToolSchema

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
    max_leaves=8,
)


@given(VALUES, VALUES)
def test_a_value_matches_among_others(value, other):
    assert mismatch({"a": [other, value, other], "b": other}, {"a": [value]}) == ""


@pytest.mark.parametrize(
    ("found", "wanted", "problem"),
    [
        ({"a": {"b": 1}}, {"a": {"b": True}}, "$.a.b is 1, expected true"),
        ({}, {"a": None}, "$ has no key 'a'"),
        ([1], [], "$ is [1], expected []"),
        ([1, 2], [2, 1], "$ has no item like 1 after the one like 2"),
        ([1], [1, 1], "$ has no item like 1 after the one like 1"),
        ("1", 1, '$ is "1", expected 1'),
        (1.0, 1, ""),
    ],
)
def test_the_first_difference_is_named(found, wanted, problem):
    assert mismatch(found, wanted) == problem


@pytest.mark.parametrize("typed", ["Bash", "bash.", "ｂａｓｈ", "read, bash", "'bash'"])
def test_a_slip_in_an_absent_name_does_not_make_it_absent(typed):
    request = ModelRequest(schemas=[ToolSchema("bash"), ToolSchema("bash_history")])
    assert tools(request, "standard", absent=[typed]).extra == ("bash",)
