import pytest

from harness import TextMatch
from harness.checks.sent import WantedRequest, was_sent
from harness.drivers.host.canned import fits
from harness.evidence.page import Sent

NOTE = Sent(method="POST", url="https://notes.test/", status=200, headers={"x-user": "ada"}, body='{"a": 1, "b": 2}')


def wanted(headers=None, body=None, count=None, **text):
    return WantedRequest("POST https://notes.test/", headers or {}, body, TextMatch(**text), count)


@pytest.mark.parametrize(
    ("requests", "keys", "says"),
    [
        ([NOTE], {"headers": {"X-User": "ada"}, "body": {"a": 1}, "contains": '"b"', "count": 1}, ""),
        ([], {"count": 0}, ""),
        ([NOTE], {"body": {"a": 2}, "count": 0}, ""),
        ([], {}, "Nothing was sent to that host."),
        ([NOTE], {"count": 0}, "was sent 1 time(s) as described, expected 0"),
        ([NOTE, NOTE], {"count": 1}, "was sent 2 time(s)"),
        ([NOTE], {"headers": {"x-user": "ad"}}, "its x-user is 'ada', expected 'ad'"),
        ([NOTE], {"headers": {"accept": "*"}}, "it has no header accept"),
        ([NOTE], {"body": {"a": 2}}, "$.a is 1, expected 2"),
        ([NOTE], {"body": '{"a": 1'}, "expected exactly"),
        (
            [Sent(url="https://notes.test/", body="a=1")],
            {"body": {"a": 1}},
            "(no canned answer fits)\n    expected JSON",
        ),
    ],
)
def test_requests_are_compared_key_by_key(requests, keys, says):
    result = was_sent(requests, wanted(**keys))
    assert (result.ok, says in result.message) == (not says, True), result


def test_a_query_parameter_with_no_value_must_be_there():
    asked = ("https://a.test/x?force", "https://a.test/x?force=", "https://a.test/x", "https://a.test/x?force=1")
    assert [fits("https://a.test/x?force", each) for each in asked] == [True, True, False, True]
