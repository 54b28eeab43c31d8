import codecs
import json
import zipfile
from dataclasses import dataclass

import pytest
import zstandard

from harness.cli import main
from harness.session_log import judgement, unpack, write_log
from harness.session_log.header import home_folder
from tests.log_oracle.builder import LogBuilder


@dataclass
class Said:
    code: int
    text: str

    @property
    def json(self):
        return json.loads(self.text)


@pytest.fixture
def inspect(capsys):
    def run(*arguments):
        code = main(["inspect", *map(str, arguments)])
        return Said(code, "".join(capsys.readouterr()))

    return run


def session(session_id="one", *, broken=False, **options):
    log = LogBuilder(session_id, **options)
    log.turn("你好", "Found it.", ("mcp__docs__search", {"query": "x"}, "a page"))
    if broken:
        log.add("notes/saved", {})
    return log


def text_of(log):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in [log.header, *log.rows]).encode()


def saved(folder, log, name="log.jsonl.zstd"):
    write_log(path := folder / name, log.header, log.rows)
    return path


def in_home(home, log, name="session.v4.jsonl.zstd"):
    return saved(home / home_folder(log.header["id"], log.header["cwd"]), log, name)


def zipped(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return path


def test_it_shows_the_preset_in_force_the_tools_and_each_call_with_its_result(inspect, tmp_path):
    log = LogBuilder()
    log.add("agent-preset/selected", {"agentPreset": "minimal"})
    log.start_turn("Look")
    log.request("read", "mcp__docs__search")
    log.result(log.call("mcp__docs__search", {"query": "x"}), "no such page", error={"code": "NOT_FOUND"})
    log.end_turn("error", error={"message": "quota used up"})

    said = inspect(saved(tmp_path, log))

    assert said.code == 0
    for part in (
        "minimal (created with standard)",
        "2: read mcp__docs__search",
        "turn 1, line 3: error: quota used up",
        'mcp    mcp__docs__search {"query": "x"}  (line 9)',
        "-> error NOT_FOUND: no such page  (line 10)",
        "the host will open this log",
    ):
        assert part in said.text


def test_a_refusal_is_exit_1_with_row_rule_and_writer(inspect, tmp_path):
    path = saved(tmp_path, session(broken=True))
    before = path.read_bytes(), path.stat().st_mtime_ns

    said, as_json = inspect(path), inspect(path, "--json")

    assert (said.code, as_json.code, as_json.json["opens"]) == (1, 1, False)
    assert "line 14 (notes/saved, seq 12)" in said.text
    assert "likely writer: a plugin that appends" in said.text
    (only,) = as_json.json["sessions"]
    assert (only["refusal"]["rule"], only["refusal"]["line"], only["turns"][0]["ending"]) == (
        "unknown-type",
        14,
        "completed",
    )
    assert (path.read_bytes(), path.stat().st_mtime_ns) == before
    assert list(tmp_path.iterdir()) == [path]


def test_an_open_turn_and_a_torn_tail_are_warnings(inspect, tmp_path):
    log = session()
    log.start_turn("More")
    log.call("read", {})
    path = saved(tmp_path, log)
    path.write_bytes(path.read_bytes() + zstandard.compress(b"{}\n")[:7])
    said = inspect(path, "--json")
    assert said.code == 0
    assert [warning["rule"] for warning in said.json["sessions"][0]["warnings"]] == ["open-turn", "torn-tail"]
    assert "-> no result" in inspect(path).text


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: codecs.BOM_UTF8 + text,
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text + b"\n \n",
        lambda text: text.rstrip(),
    ],
)
def test_a_plain_log_that_an_editor_saved_reads_the_same(inspect, tmp_path, resave):
    (path := tmp_path / "日志 1.JSONL").write_bytes(text_of(session()))
    clean = inspect(path, "--json")
    path.write_bytes(resave(path.read_bytes()))
    assert inspect(path, "--json") == clean
    assert clean.code == 0


def test_a_zip_is_read_in_place_with_descendants_and_without_attachments(inspect, tmp_path):
    entries = {
        "subagents/child/session.v4.jsonl": text_of(session("child", broken=True)),
        "session.v4.jsonl": text_of(session()),
        "files/ab/abcd/session.v4.jsonl": b"an attachment",
        "../outside/session.v4.jsonl": text_of(session("outside")),
    }
    (folder := tmp_path / "inner").mkdir()
    said = inspect(path := zipped(folder / "export.zip", entries), "--json")
    assert said.code == 1
    assert {each["id"]: each["opens"] for each in said.json["sessions"]} == {
        "one": True,
        "outside": True,
        "child": False,
    }
    assert said.json["sessions"][0]["id"] == "one"
    assert sorted(tmp_path.rglob("*")) == [folder, path]


def test_a_zipped_session_folder_is_read(inspect, tmp_path):
    stored = saved(tmp_path, session()).read_bytes()
    assert inspect(zipped(tmp_path / "a.zip", {"one/session.v4.jsonl.zstd": stored})).code == 0
    assert inspect(zipped(tmp_path / "b.zip", {"renamed.jsonl.zstd": stored})).code == 0


def test_a_home_lists_each_session_by_its_newest_log(inspect, tmp_path):
    in_home(tmp_path, session("good", cwd="C:\\用户\\项目"))
    in_home(tmp_path, session("good", cwd="C:\\用户\\项目", broken=True), "session.v3.jsonl.zstd")
    assert inspect(tmp_path).code == 0

    bad = in_home(tmp_path, session("bad", broken=True))
    said = inspect(tmp_path)

    assert said.code == 1
    assert f"REFUSED  {bad.relative_to(tmp_path).as_posix()}" in said.text
    assert "2 logs: 1 open, 1 refused" in said.text
    assert inspect(tmp_path / "sessions").code == 1


def test_a_log_unpacked_in_place_is_a_fault_of_the_home(inspect, tmp_path):
    in_home(tmp_path, session())
    in_home(tmp_path, session(), "session.v4.jsonl")
    said = inspect(tmp_path, "--json")
    assert (said.code, [fault["rule"] for fault in said.json["home_faults"]]) == (1, ["mixed-packing"])
    assert "opens no session of this home" in inspect(tmp_path).text


def test_a_log_that_cannot_be_judged_leaves_a_home_inconclusive(inspect, tmp_path):
    in_home(tmp_path, session())
    old = session("old")
    old.header["version"] = 2
    in_home(tmp_path, old, "session.v2.jsonl.zstd")
    said = inspect(tmp_path, "--json")
    assert (said.code, said.json["opens"]) == (3, None)
    assert "format 2" in said.json["sessions"][0]["not_judged"]


def test_a_long_log_is_abridged_as_text_and_whole_as_json(inspect, tmp_path):
    log = LogBuilder()
    for number in range(250):
        log.turn(f"Prompt {number}", "Reply")
    path = saved(tmp_path, log)
    assert "... 200 more turns" in inspect(path).text
    assert [turn["number"] for turn in inspect(path, "--json").json["sessions"][0]["turns"]] == [*range(1, 251)]


def test_a_logs_text_cannot_drive_the_terminal_forge_a_line_or_leak_a_key(inspect, tmp_path):
    log = LogBuilder(preset="a\nREFUSED")
    log.turn("\x1b[2J\nREFUSED: forged", "key:\nsk-0123456789abcdef0123")
    path = saved(tmp_path, log)
    said = inspect(path)
    assert "\x1b" not in said.text
    assert "\nREFUSED" not in said.text
    assert "0123456789abcdef" not in said.text + inspect(path, "--json").text


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("missing.jsonl", None, "no such file"),
        ("empty.jsonl", b"", "not a DSH session log"),
        ("other.jsonl", b'{"type":"user","text":"hi"}\n', "not a DSH session log"),
        ("wide.jsonl", text_of(session()).decode().encode("utf-16"), "saved as UTF-8"),
        ("cr.jsonl", text_of(session()).replace(b"\n", b"\r"), "carriage return"),
        ("export.zip", b"session log export failed to read the stored log", "not a zip"),
        ("deep.jsonl", text_of(session()) + b"[" * 100_000 + b"\n", "nests too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_exit_2_with_the_file_and_the_cause(inspect, tmp_path, name, content, says):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    said = inspect(tmp_path / name)
    assert (said.code, name in said.text, says in said.text) == (2, True, True), said.text


def test_a_folder_or_zip_without_logs_and_a_cut_zip_are_exit_2(inspect, tmp_path):
    assert "holds no session log" in inspect(tmp_path).text
    assert inspect(zipped(tmp_path / "a.zip", {"readme.txt": "hi"})).code == 2
    path = zipped(tmp_path / "b.zip", {"session.v4.jsonl": text_of(session())})
    path.write_bytes(path.read_bytes()[:200])
    assert inspect(path).code == 2


def test_a_row_past_the_limit_is_refused_before_it_is_all_unpacked(inspect, tmp_path):
    path = saved(tmp_path, session())
    path.write_bytes(path.read_bytes() + zstandard.compress(b"x" * (1 << 24)) * 1000)
    said = inspect(path)
    assert (said.code, "line 14 is longer than the limit of 64 MiB" in said.text) == (2, True)


def test_the_unpacked_size_is_limited_in_every_kind_of_input(inspect, tmp_path, monkeypatch):
    monkeypatch.setattr(unpack, "MAX_UNPACKED_BYTES", 1000)
    archive = zipped(tmp_path / "export.zip", {"session.v4.jsonl": text_of(session())})
    for path in (saved(tmp_path, session()), saved(tmp_path, session(), "plain.jsonl"), archive):
        said = inspect(path)
        assert (said.code, "unpacks to more than the limit" in said.text) == (2, True)


def test_a_flood_after_the_first_fault_does_not_hide_it(inspect, tmp_path, monkeypatch):
    monkeypatch.setattr(judgement, "LINES_AFTER_FAULT", 100)
    path = saved(tmp_path, session())
    path.write_bytes(path.read_bytes() + zstandard.compress(b"\n" * (1 << 24)) * 1000)
    said = inspect(path)
    assert (said.code, "line 14: the line is not JSON" in said.text, "were not read" in said.text) == (1, True, True)


def eventful():
    log = LogBuilder()
    log.add("command/run", {"commandId": "c", "name": "notes", "args": " 列表", "source": {"kind": "user"}})
    log.add("command/done", {"commandId": "c", "kind": "error", "text": "notes is not iterable"})
    log.start_turn("Delegate")
    call = log.call("subagent", {"prompt": "Read C:\\项目\\a.txt"})
    log.add("approval/asked", {"id": "a", "toolName": "subagent", "callId": call, "reason": "it costs"})
    log.add("approval/decided", {"id": "a", "outcome": "rejected"})
    log.add("subagent/catalog", {"version": 0, "childId": "kid", "childCreatedAt": 1, "mode": "one-shot"})
    log.result(call, "started")
    log.add("compaction/start", {"compactionId": "k", "turn": 1})
    log.add("compaction/end", {"compactionId": "k", "turn": 1, "error": "no summary"})
    log.end_turn()
    return log


def test_it_shows_commands_approvals_compactions_and_the_sessions_of_sub_agents(inspect, tmp_path):
    path = in_home(tmp_path, eventful())
    child = session("kid")
    child.header |= {"parentSession": "built", "origin": "subagent", "delegationDepth": 1}
    in_home(tmp_path, child)
    in_home(tmp_path, session("unrelated"))

    text, (parent, kid) = inspect(path).text, inspect(path, "--json").json["sessions"]

    parts = ["command /notes 列表", "-> error: notes is not", "turn 1", "approval subagent it costs", "-> rejected"]
    parts += ["subagent kid", "compaction automatic", "-> error: no summary", "a subagent of built", "Found it."]
    assert sorted(parts, key=text.index) == parts
    assert [(event["kind"], event["outcome"]) for event in parent["events"]] == [
        ("command", "error"),
        ("approval", "rejected"),
        ("subagent", None),
        ("compaction", "error"),
    ]
    assert (kid["id"], kid["origin"]) == ("kid", "subagent")


@pytest.mark.parametrize(
    ("text", "found"),
    [("NOT ITERABLE", "built"), ("c:\\项目", "built"), ("你好", "one"), ("a page", "one"), ("docs__search", "one")],
)
def test_grep_finds_the_sessions_of_a_home_that_hold_a_text(inspect, tmp_path, text, found):
    in_home(tmp_path, eventful())
    in_home(tmp_path, session())
    assert [each["id"] for each in inspect(tmp_path, "--grep", text, "--json").json["sessions"]] == [found]
    assert text.lower() in inspect(tmp_path, "--grep", text).text.lower()


@pytest.mark.parametrize("text", ["Be brief", "surfaceOp", ".*"])
def test_grep_takes_its_text_as_it_is_and_skips_the_hosts_own_words(inspect, tmp_path, text):
    in_home(tmp_path, session())
    said = inspect(tmp_path, "--grep", text)
    assert (said.code, "no session holds" in said.text) == (2, True)


def test_grep_looks_through_a_long_text_and_shows_no_part_of_a_secret(inspect, tmp_path):
    log = LogBuilder()
    log.turn(f"{'x ' * 5000}sk-{'a1' * 40} needle", "Done.")
    said = inspect(saved(tmp_path, log), "--grep", "needle")
    assert "needle" in said.text
    assert "a1a1" not in said.text
