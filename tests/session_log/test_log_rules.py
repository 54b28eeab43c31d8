"""Each way in which a writer breaks a log is named by its line and rule."""

import json

import pytest
import zstandard

from harness import checks
from harness.session_log import read_log, write_log
from harness.session_log.judgement import judge, judge_lines
from tests.log_oracle.builder import LogBuilder, text_block
from tests.log_oracle.numbering import renumbered
from tests.log_oracle.old_formats import in_format_0, in_format_3


def sound(preset="standard"):
    log = LogBuilder(preset=preset)
    log.turn("Read it", "It says hello.", ("read", {"file_path": "a.txt"}, "hello"))
    return log


def lines_of(log):
    return [json.dumps(row).encode() + b"\n" for row in [log.header, *log.rows]]


def first(log, row_type):
    return next(row for row in log.rows if row["type"] == row_type)


def without(row_type):
    def spoil(log):
        log.rows.remove(first(log, row_type))
        log.rows = renumbered(log.rows)

    return spoil


def turn_number_repeats(log):
    log.add("turn/start", {"turn": 1})


def native_turn_after_a_bridge(log):
    without("system/message")(log)
    log.seq = len(log.rows)
    log.start_turn("Again")
    log.system("Be brief.", surfaceOp="append")


def plugin_source(log):
    first(log, "user/message")["data"]["source"] = {"kind": "plugin", "plugin": "notes"}


BROKEN = {
    "unannounced call": (without("assistant/message"), "tool-call", 6, "tool/call"),
    "other arguments": (
        lambda log: first(log, "tool/call")["data"].update(arguments="{}"),
        "tool-call",
        7,
        "tool/call",
    ),
    "dangling call": (without("tool/result"), "tool-unanswered", 8, "step/end"),
    "result without call": (without("tool/call"), "tool-result", 7, "tool/result"),
    "gap": (lambda log: log.rows.pop(3), "seq", 5, "assistant/message"),
    "no id": (lambda log: first(log, "user/message")["data"].pop("id"), "shape", 5, "user/message"),
    "no surfaceOp": (lambda log: first(log, "user/message").pop("surfaceOp"), "surface-op", 5, "user/message"),
    "plugin source": (plugin_source, "source-kind", 5, "user/message"),
    "turn repeats": (turn_number_repeats, "turn", 14, "turn/start"),
    "late system prompt": (native_turn_after_a_bridge, "system-prompt", 16, "system/message"),
    "unknown type": (lambda log: log.add("notes/saved", {}), "unknown-type", 14, "notes/saved"),
    "newer format": (lambda log: log.header.update(version=5), "version", 1, "session"),
}


@pytest.mark.parametrize(("spoil", "rule", "line", "row_type"), BROKEN.values(), ids=BROKEN)
def test_a_broken_contract_is_placed(spoil, rule, line, row_type):
    spoil(log := sound())
    refusal = judge_lines(lines_of(log)).refusal
    assert (refusal.rule, refusal.line, refusal.row_type) == (rule, line, row_type)


@pytest.mark.parametrize(
    ("preset", "spoil", "writer"),
    [
        ("acp-omp", without("assistant/message"), 'the plugin behind the preset "acp-omp"'),
        ("standard", plugin_source, 'the plugin "notes"'),
        ("standard", lambda log: log.add("notes/saved", {}), 'a plugin that appends "notes/saved"'),
        ("standard", lambda log: log.rows.pop(3), "two programs"),
    ],
)
def test_the_likely_writer_is_named(preset, spoil, writer):
    spoil(log := sound(preset))
    assert writer in judge_lines(lines_of(log)).refusal.writer


@pytest.mark.parametrize(("convert", "version"), [(lambda log: log, 4), (in_format_3, 3), (in_format_0, 0)])
@pytest.mark.parametrize("name", ["log.jsonl", "log.jsonl.zstd"])
def test_every_format_reads_the_same(tmp_path, convert, version, name):
    log = convert(sound().log())
    write_log(path := tmp_path / name, log.header, log.rows)
    assert judge(path).opens
    for read in (judge(path), read_log(path)):
        (turn,) = read.turns
        assert (read.header["version"], turn.prompts, turn.text) == (version, ["Read it"], "It says hello.")
        assert [(call.name, call.result) for call in turn.calls] == [("read", "hello")]


def test_runs_of_cited_rows_are_read():
    log = sound()
    first(log, "tool/result")["sourceEventSeqs"] = [0, [2, 5]]
    assert judge_lines(lines_of(log)).opens
    first(log, "tool/result")["sourceEventSeqs"] = [[2, 5], 0]
    assert judge_lines(lines_of(log)).refusal.rule == "citation"


def test_a_lone_surrogate_and_a_line_separator_stay_inside_their_row():
    log = LogBuilder()
    log.turn("cut \ud83d", "one\u2028two")
    judgement = judge_lines(lines_of(log))
    assert judgement.opens
    assert judgement.turns[0].text == "one\u2028two"
    assert judgement.turns[0].prompts[0].encode().startswith(b"cut ")


def test_a_cut_at_any_byte_is_a_warning_once_the_header_is_whole(tmp_path):
    header, *rows = (zstandard.compress(line) for line in lines_of(sound()))
    stored, path = header + b"".join(rows[:3]), tmp_path / "log.jsonl.zstd"
    frame_ends = {len(header + b"".join(rows[:count])) for count in range(4)}
    for size in range(len(stored) + 1):
        path.write_bytes(stored[:size])
        judgement = judge(path)
        assert judgement.opens == (size >= len(header))
        if judgement.opens:
            assert any(warning.rule == "torn-tail" for warning in judgement.warnings) == (size not in frame_ends)


def test_one_frame_for_all_is_refused(tmp_path):
    (path := tmp_path / "log.jsonl.zstd").write_bytes(zstandard.compress(b"".join(lines_of(sound()))))
    assert (judge(path).refusal.rule, judge(path).refusal.line) == ("header-frame", 1)


def test_a_damaged_frame_is_placed(tmp_path):
    frames = [zstandard.ZstdCompressor(write_checksum=True).compress(line) for line in lines_of(sound())]
    frames[4] = frames[4][:-1] + bytes([frames[4][-1] ^ 1])
    (path := tmp_path / "log.jsonl.zstd").write_bytes(b"".join(frames))
    assert (judge(path).refusal.rule, judge(path).refusal.line) == ("frames", 5)


@pytest.mark.turns_red("log.valid")
def test_the_check_blames_the_plugin_of_the_preset(red):
    without("assistant/message")(log := sound("acp-omp"))
    red(checks.log.valid(lines_of(log)), "line 6 (tool/call, seq 4): tool call", blame="plugin")


@pytest.mark.turns_red("log.valid")
def test_the_check_never_passes_without_a_log(red, tmp_path):
    red(checks.log.valid(None), "no stored log", verdict="inconclusive")
    red(checks.log.valid(tmp_path / "gone.jsonl"), "cannot be read", verdict="inconclusive")


def test_the_check_passes_an_open_turn_with_a_warning():
    log = sound()
    log.start_turn("More")
    log.assistant(text_block("Still"))
    result = checks.log.valid(lines_of(log))
    assert result.ok
    assert "turn 2 is open" in result.message


def test_in_format_0_a_command_may_not_cite_a_chunk():
    log = LogBuilder()
    log.start_turn("Hello")
    chunk = log.add("assistant/chunk", {**log.at, "chunk": {"type": "usage"}})
    log.add("command/run", {"commandId": "c", "name": "compact", "source": {"kind": "user"}})
    log.add("command/done", {"commandId": "c", "kind": "success", "sourceEventSeq": chunk})
    assert judge_lines(lines_of(in_format_0(log.log()))).refusal.rule == "command"
