"""The checks that scenarios add, on evidence made by hand. test_host_faults.py turns them red on the real host."""

import pytest

from harness.checks import scenario
from harness.evidence.boot import RowState
from harness.evidence.model import Message, ModelRequest, ToolSchema
from harness.session_log import SessionLog
from tests.log_oracle.builder import LogBuilder

CATALOGUE = "If a skill fits, call the `skill` tool first. Then do not call the `skill` tool again."


def request(text, *tools):
    return ModelRequest(schemas=[ToolSchema(name) for name in tools], messages=[Message("user", text)])


def test_instructions_must_name_offered_tools(red):
    red(scenario.names_only_offered_tools(request(CATALOGUE, "run_code")), "call skill, but offers only run_code")


@pytest.mark.parametrize(
    "fixed",
    [
        request(CATALOGUE, "run_code", "skill"),
        request(CATALOGUE.replace("first", "inside `run_code`"), "run_code"),
        request("Load it with tools.skill(). Do not call the `skill` tool directly.", "run_code"),
    ],
)
def test_each_real_fix_of_the_catalogue_passes(fixed):
    assert scenario.names_only_offered_tools(fixed)


def test_request_text(red):
    assert scenario.request_says(request("one"), contains=["one"], lacks=["two"])
    red(scenario.request_says(request("one"), contains=["two"]), "lacks 'two'")
    red(scenario.request_says(request("one"), lacks=["one"]), "holds 'one'")


def test_row_state(red):
    rows = [RowState("up", "a", True, "active"), RowState("down", "b", True, "failed", "it threw")]
    assert scenario.row_is(rows, "up", active=True)
    assert scenario.row_is(rows, "gone", active=False)
    red(scenario.row_is(rows, "down", active=True), "is failed: it threw")
    red(scenario.row_is(rows, "gone", active=True), "has no row gone")
    red(scenario.row_is(rows, "up", active=False), "expected: inactive")


def test_a_lost_turn(red):
    built = LogBuilder()
    built.turn("one", "first")
    built.turn("two", "second")
    log = SessionLog.from_rows(built.header, built.rows)
    assert scenario.turns_stored(log, [("one", "first"), ("two", "")])
    red(scenario.turns_stored(log, [("one", "first"), ("three", "")]), "has lost the prompt 'three'")
    red(scenario.turns_stored(log, [("one", "other")]), "with its reply 'other'")
    red(scenario.turns_stored(log, [("one", "first"), ("one", "first")]), "has lost")
