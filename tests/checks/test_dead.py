"""The rules for what is dead, and for the lines of a prompt that change."""

import pytest

from harness.checks.plugin import costs, dead
from harness.drivers.packages.events import sendable_events
from harness.evidence.contribution import Callback, Catalogue, Runs
from harness.evidence.guard import Outside
from harness.evidence.model import ModelRequest, ToolSchema
from harness.evidence.plugin_host import HomeReads

HOST = Catalogue(events=["agent/created", "tools/result"], services=["tools"], sent=["tools/result"])


def listeners(*names):
    return [Callback(kind="hook", name=name, file="index.js", site=f"{line}:1") for line, name in enumerate(names)]


@pytest.mark.parametrize(
    ("names", "host", "meant"),
    [
        (["agent/created", "loader/volatile-update", "tools.guard"], HOST, []),
        (["dispose"], HOST, [""]),
        (["tool/result"], HOST, ["tools/result"]),
        (["tool/result", "tools/result"], HOST, []),
        (["agent/created", "tool/result"], Catalogue([], [], HOST.sent), ["tools/result"]),
    ],
    ids=["known", "unknown", "misspelt", "both spellings", "no catalogue"],
)
def test_which_listeners_are_dead(names, host, meant):
    assert [each.meant for each in dead.dead_listeners(listeners(*names), host, lambda _: False)] == meant


def test_the_events_that_code_can_send_are_read_from_calls_alone():
    code = "ctx.on('a/heard', f); ctx.emit('a/sent', 'x'); ctx.serial(scope, 'a/scoped') // ctx.emit('a/comment')"
    found = sendable_events({"index.js": code, "README.md": "ctx.emit(name)"})
    assert (found.names, found.has_others) == ({"a/sent", "a/scoped"}, False)
    assert sendable_events({"index.js": "ctx.emit(`${id}/changed`)"}).has_others


@pytest.mark.parametrize(("count", "troubled", "is_always"), [(3, 3, True), (9, 8, True), (2, 2, False), (9, 4, False)])
def test_an_error_at_every_use(count, troubled, is_always):
    runs = [Runs(subject="read", count=20), Runs(subject="edit", count=count, troubled=troubled)]
    assert bool(dead.always_troubled(Callback(kind="hook", name="tools/result", runs=runs))) == is_always


def test_files_are_dead_only_where_nobody_reads_them():
    write = Outside(kind="write", target="", outcome="allowed")
    written = dict.fromkeys(["skills", "cache", "commands", ".agent-presets"], write)
    reads = HomeReads(host=["skills"], plugins=["cache", ".agent-presets"])
    for given, expected in ((written, ["commands", ".agent-presets"]), ([], [".agent-presets"])):
        assert list(dict(dead.unread_files(written, reads, for_others=given))) == expected


def test_only_the_plugins_own_lines_count_as_changed():
    def request(port, *tools):
        return ModelRequest(system=f"The page is at http://127.0.0.1:{port}", schemas=[*map(ToolSchema, tools)])

    control = request(4001, "read")
    assert costs.changed_lines(request(4002, "read", "a", "b"), request(4003, "read", "a", "b"), control) == []
    assert len(costs.changed_lines(request(4002, "a", "b"), request(4002, "b", "a"), control)) == 2
