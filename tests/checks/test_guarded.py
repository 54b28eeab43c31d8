"""A failure is excused only if the guard has a part in it."""

import pytest
import yaml

from harness.checks.guarded import held_back
from harness.checks.result import failed
from harness.drivers.host.guard_keys import GuardKeys
from harness.evidence.contribution import Thrown
from harness.evidence.guard import MARK, Outside, allowing

STOP = Outside(kind="connection", target="localhost:5432", outcome="stopped", plugin="mine", time=10)


def verdict(error, *, raiser="hand", plugin="mine", time=11, outside=(STOP,)):
    thrown = Thrown(plugin=plugin, fate="logged", raiser=raiser, error=error, time=time)
    return held_back(failed(f"row mine did not start: {error}").named("boot.rows"), outside, [thrown]).verdict


def test_an_error_with_our_mark_or_one_that_takes_its_place_is_excused():
    assert verdict(f"Error: {MARK}: connection localhost:5432") == "inconclusive"
    assert verdict("Error: the database is down") == "inconclusive"


@pytest.mark.parametrize("facts", [{"raiser": "engine"}, {"plugin": "another"}, {"time": 9}, {"outside": ()}], ids=str)
def test_a_stop_that_has_no_part_in_the_failure_excuses_nothing(facts):
    assert verdict("TypeError: x is not a function", **facts) == "fail"


@pytest.mark.parametrize(("last_words", "expected"), [("", "inconclusive"), ("x is not defined", "fail")])
def test_a_host_that_dies_after_a_stop_is_excused_unless_a_mistake_ended_it(last_words, expected):
    died = failed(f"the host exited with code 1\n{last_words}").named("boot.ready")
    seen = [Thrown(plugin="", fate="caught", raiser="engine", thrower="host", error="ReferenceError: x is not defined")]
    assert (held_back(died, [STOP], seen).verdict, held_back(died, [], seen).verdict) == (expected, "fail")


@pytest.mark.parametrize(
    ("id", "message", "through"),
    [
        ("turn.ending", "turn 1 ended as error: transport failed", "dsh-llm-deepseek"),
        ("boot.rows", "row m (@deepseek-ai/dsh-mcp-client) did not start: Connection closed", "dsh-mcp-client"),
    ],
)
def test_a_stop_in_the_hosts_code_excuses_only_that_part_of_the_host(id, message, through):
    stops = [
        Outside(kind="connection", target="a.test:443", outcome="stopped", through=each) for each in (through, "x")
    ]
    assert [held_back(failed(message).named(id), [stop], []).verdict for stop in stops] == ["inconclusive", "fail"]


def test_the_lines_that_allow_it_are_a_valid_config(tmp_path):
    path, socket = str(tmp_path / '我的 "文件"'), str(tmp_path / "service.sock")
    targets = [("write", path), ("program", "git"), ("network", "git"), ("connection", socket), ("addon", "x.node")]
    stops = [STOP, *(Outside(kind=kind, target=target, outcome="stopped") for kind, target in targets)]
    stops.append(
        Outside(kind="request", target="a.test:443", outcome="stopped", method="PUT", url="https://a.test/n?k=1")
    )
    keys = GuardKeys.model_validate(yaml.safe_load("\n".join(allowing(stops)))["exercise"])
    expected = {"programs": ["git"], "hosts": ["localhost:5432"], "paths": [path, socket], "unguarded": True}
    assert keys.allow.model_dump() == expected
    assert keys.http[0].fits("PUT", "https://a.test/n?k=2")


def test_a_port_that_keeps_changing_is_not_named():
    targets = [*(f"localhost:{port}" for port in range(40000, 40005)), "a.test:443"]
    stops = [Outside(kind="connection", target=target, outcome="stopped") for target in targets]
    assert allowing(stops)[-1] == '    hosts: ["localhost", "a.test:443"]'


def test_a_stop_is_no_cause_once_we_have_answered_for_its_service():
    died = failed("the host exited with code 1").named("turn.host_alive")
    answered = Outside(kind="request", target=STOP.target, outcome="canned", time=STOP.time + 1)

    assert held_back(died, [STOP, answered], []).verdict == "fail"
