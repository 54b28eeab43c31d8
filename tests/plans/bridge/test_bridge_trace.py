"""dsh-multi-acp's trace.log explains a failure, and never makes a pass."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.checks.result import failed, inconclusive, passed
from harness.evidence.trace import fallback_reasons


def line(event, **data):
    return json.dumps(
        {"t": "2026-01-01T00:00:00Z", "pid": 1, "event": event, "data": data}, ensure_ascii=False
    ).encode()


TRACE = [
    line("install.factory-empty"),
    line("factory.createAgent.error-fallback", message="of an earlier test"),
    line("preset.register", presetId="acp-e2e"),
    line("factory.createAgent.fallback-native", presetId="standard"),
    line("factory.resume.map-miss", sessionId="s1"),
    line("factory.resume.fallback-native", presetId=None),
    line("factory.createAgent.error-fallback", message="找不到引擎"),
    line("acp.prompt.error", message="no fallback"),
]


def test_only_reasons_that_bear_on_this_test_and_preset_are_given():
    reasons = fallback_reasons(TRACE, "acp-e2e", skip=2)
    assert [reason.split()[0] for reason in reasons] == ["trace.log:1", "trace.log:5", "trace.log:6", "trace.log:7"]
    assert "找不到引擎" in reasons[-1]


def test_a_byte_order_mark_crlf_and_a_torn_line_change_nothing():
    saved = [b"\xef\xbb\xbf" + TRACE[0] + b"\r\n", *(each + b"\r\n" for each in TRACE[1:]), b"\r\n", TRACE[6][:-9]]
    assert fallback_reasons(saved, "acp-e2e") == fallback_reasons(TRACE, "acp-e2e")


@given(
    st.lists(st.binary() | st.sampled_from([b"[" * 100_000, b'{"event": 1}', b'{"event": "factory.error", "data": 1}']))
)
def test_no_line_raises(lines):
    assert len(fallback_reasons(lines, "acp-e2e")) <= len(lines)


@pytest.mark.parametrize("result", [passed("fine"), failed("broken"), inconclusive("unseen", "look")])
def test_a_reason_changes_no_verdict(result):
    after = result.saying("a reason")
    assert after.verdict == result.verdict
    assert ("a reason" in after.message) == (not result.ok)
