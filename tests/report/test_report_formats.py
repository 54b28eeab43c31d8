"""Tables, Markdown and JUnit, from report data alone."""

import json
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.report.folder import as_json
from harness.report.junit import as_junit
from harness.report.markdown import as_markdown
from harness.report.model import Cell, Entry, Report, read_report
from harness.report.tables import all_tables
from harness.report.timeline import MOST_MOMENTS, timeline
from harness.report.variants import host_tag, untagged
from harness.system.errors import UsageError


def entry(verdict, test="a.py::test_a", id="turn.ends", message="it says", **more):
    return Entry(id=id, test=test, verdict=verdict, message=message, **more)


def test_the_version_table_shows_which_release_broke_a_check():
    checks = [
        entry("fail", host="0.10.0"),
        entry("pass", host="0.10.0"),
        entry("pass", host="0.2.1rc2"),
        entry("fail", id="log.valid", host="0.2.1rc2", known=True),
        entry("inconclusive", id="install.host", test="a.py::test_a[dsh@latest]"),
    ]
    assert all_tables(Report(checks=checks, untested=["0.10.0"]))["checks by version"] == [
        ["", "latest", "0.2.1rc2", "0.10.0 (untested)"],
        ["install.host", "inconclusive", "-", "-"],
        ["log.valid", "-", "known", "-"],
        ["turn.ends", "-", "pass", "FAIL 1 of 2"],
    ]


def test_one_host_and_no_repeats_make_no_table():
    assert all_tables(Report(checks=[entry("fail", host="0.2.1rc2")])) == {}


def test_a_pass_on_one_host_does_not_hide_a_failure_in_the_same_cell():
    cells = [Cell("engines", "omp", "cancel", "FAIL"), Cell("engines", "omp", "cancel", "ok")]
    assert all_tables(Report(cells=cells))["engines"] == [["", "cancel"], ["omp", "FAIL / ok"]]


@pytest.mark.parametrize(
    ("verdicts", "label"),
    [
        (["fail", "pass", "pass"], "flaky: failed 1 of 3"),
        (["fail", "fail", "fail"], "broken: failed 3 of 3"),
        (["fail", "inconclusive", "fail"], "broken: failed 2 of 2"),
    ],
)
def test_repeats_tell_flaky_from_broken(verdicts, label):
    checks = [entry(verdict, f"a.py::test_a[x-repeat@{number}]") for number, verdict in enumerate(verdicts, 1)]
    assert all_tables(Report(checks=checks))["repeats"][1:] == [[label, "turn.ends", "", "a.py::test_a[x]"]]


@pytest.mark.parametrize("spec", ["0.1.5-rc.1", "npm:0.1.5-rc.2", "C:\\工具\\dsh [new].exe"])
@pytest.mark.parametrize(
    ("tagged", "plain"), [("[{}]", ""), ("[{}-repeat@2]", ""), ("[{}-a-b]", "[a-b]"), ("[a-{}-repeat@12-b]", "[a-b]")]
)
def test_a_name_loses_its_tags(spec, tagged, plain):
    assert untagged("a.py::test_a" + tagged.format(host_tag(spec))) == f"a.py::test_a{plain}"


def test_junit_has_one_case_for_each_test_and_hides_nothing_inconclusive():
    checks = [
        entry("pass"),
        entry("fail", id="log.valid", message="line 4\nmore", again="dsh-e2e run a.py"),
        entry("inconclusive", "a.py::test_b"),
        entry("fail", "bug.yaml", known=True),
        entry("pass", "a.py::test_c"),
    ]
    suite = ElementTree.fromstring(as_junit(Report(checks=checks)).encode())[0]
    assert [suite.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["4", "1", "1", "1"]
    assert [[child.tag for child in case] for case in suite] == [["failure"], ["error"], ["skipped"], []]
    assert suite[0][0].attrib == {"type": "log.valid", "message": "line 4"}
    assert "again: dsh-e2e run a.py" in suite[0][0].text


@given(st.text(st.sampled_from("<>&\"'`|\n\r\x00\x1b\ufffe\ud800]a中 ")))
def test_any_text_leaves_junit_well_formed(text):
    root = ElementTree.fromstring(as_junit(Report(checks=[entry("fail", text, message=text)])).encode())
    assert [element.tag for element in root.iter()] == ["testsuites", "testsuite", "testcase", "failure"]


@given(st.lists(st.sampled_from(["`", "```", "\n", "\r", "|", " ", "<img>"])).map("".join))
def test_any_text_stays_in_code_in_markdown(text):
    text += "<img>"
    report = Report(checks=[entry("fail", text, message=text, again=text)], notes=[text], cells=[Cell(*[text] * 4)])
    outside_blocks = re.sub(r"(?ms)^(`{3,})text\n.*?^ {0,3}\1`* *$", "", as_markdown(report))
    assert "<img>" not in re.sub(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)", "", outside_blocks)


def test_the_summary_of_a_disaster_fits_githubs_limit():
    checks = [entry("fail", f"a.py::test_{number}", message="错" * 9000) for number in range(500)]
    summary = as_markdown(Report(checks=checks))
    assert len(summary.encode()) < 1 << 20
    assert "460 more tests did not pass" in summary


def test_the_timeline_joins_all_parties_by_time(tmp_path):
    frame = {"jsonrpc": "2.0", "method": "session/new", "params": {"cwd": "/w"}}
    records = {
        "model.jsonl": {"time": 1004, "schemas": [{"name": "a"}], "system": "PROMPT", "outcome": "calls a"},
        "acp.jsonl": {"time": 1002, "event": "frame", "sender": "client", "message": frame},
        "witness.jsonl": {"time": 1003, "event": "listed", "server": "w"},
        "page.jsonl": {"time": 1006, "kind": "error", "text": "boom"},
        "events.jsonl": {"time": 1000, "text": "start"},
        "session.v4.jsonl": {"time": 1005000, "type": "turn/end", "data": {"turn": 1}},
    }
    damaged = '[]\n{"time": "x", "text": "y"}\n{"time": 1e99, "text": "y"}\n{"time": 1'
    for name, record in records.items():
        (tmp_path / name).write_text(f"{json.dumps(record)}\n{damaged}", encoding="utf-8")
    (tmp_path / "host.log").write_text("1970-01-01T00:16:41.000+00:00 ready\nno time\n", encoding="utf-8")

    moments, left_out = timeline({f"t/{path.name}": path for path in tmp_path.iterdir()})

    assert not left_out
    assert [(moment.party, moment.text) for moment in moments] == [
        ("test", "start"),
        ("host", "ready"),
        ("acp", 'client: session/new {"cwd": "/w"}'),
        ("witness", 'listed {"server": "w"}'),
        ("model", "the host asks with 1 tools; the model calls a"),
        ("log", 'turn/end {"turn": 1}'),
        ("page", "error boom"),
    ]


def test_a_long_timeline_keeps_its_end(tmp_path):
    journal = tmp_path / "events.jsonl"
    journal.write_text("".join(f'{{"time": {time}, "text": "x"}}\n' for time in range(1, 1001)), encoding="utf-8")
    moments, left_out = timeline({"t/events.jsonl": journal})
    assert (len(moments), left_out, moments[-1].line) == (MOST_MOMENTS, 1000 - MOST_MOMENTS, 1000)


def test_a_report_is_read_back_however_it_was_saved(tmp_path):
    report = Report(checks=[entry("fail", message="中文")], shards=["1/2"])
    (tmp_path / "report.json").write_text(as_json(report), encoding="utf-8-sig", newline="\r\n")
    assert read_report(tmp_path) == report


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('{"name": "a-package"}', "not a report"),
        ('{"schema": 1, "checks": [', "not a report"),
        ('{"schema": 1, "checks": [], "shards": ["x"]}', "not a report"),
        ('{"schema": 2, "checks": {}}', "Upgrade dsh-e2e"),
        ("", "not a report"),
    ],
)
def test_what_is_no_report_is_refused(tmp_path, text, says):
    (tmp_path / "report.json").write_text(text, encoding="utf-8")
    with pytest.raises(UsageError, match=says):
        read_report(tmp_path)
