"""The judge, held against the real host. All of it shares one boot."""

import json
import os
import shutil

import pytest
import zstandard

from harness import checks
from harness.session_log import write_log
from harness.session_log.header import home_folder
from harness.session_log.home import BREAKS_THE_LIST, home_faults
from harness.session_log.judgement import judge
from harness.system.errors import RpcError
from tests.log_oracle.builder import LogBuilder
from tests.log_oracle.damage import damaged, intact
from tests.log_oracle.referee import compare, host_refusal
from tests.log_oracle.seeds import record_logs, seed_logs

# The nightly workflow sets both.
DAMAGED_LOGS = int(os.environ.get("DSH_E2E_TEST_LOGS", "80"))
SEED = int(os.environ.get("DSH_E2E_TEST_SEED", "1"))


def store(home, session_id, *, cwd="/project", name="session.v4.jsonl.zstd", **header):
    log = LogBuilder(session_id, cwd=cwd)
    log.turn("Hello", "Hi")
    path = home / home_folder(session_id, cwd) / name
    write_log(path, log.header | header, log.rows)
    return path


@pytest.mark.thorough
async def test_sound_and_damaged_logs_get_the_hosts_verdict(dsh_bare):
    recorded = await record_logs(dsh_bare)
    types = {row["type"] for log in recorded for row in log.rows}
    assert {"tool/result", "llm/retry", "session/end-seed", "compaction/end", "agent-preset/selected"} <= types
    logs = seed_logs(recorded)

    sound = await compare(dsh_bare, map(intact, logs))
    assert [(each.host, each.ours) for each in sound] == [("", "")] * len(logs)

    comparisons = await compare(dsh_bare, damaged(logs, DAMAGED_LOGS, run_seed=SEED))
    assert len(comparisons) == DAMAGED_LOGS
    assert [each for each in comparisons if not each.agreed] == []
    assert 0 < sum(bool(each.host) for each in comparisons) < DAMAGED_LOGS


async def test_a_disagreement_is_reported_and_its_log_kept(dsh_bare):
    # Python reads -0 as 0. The host refuses it, and no JavaScript writes it.
    log = LogBuilder("negative-zero")
    case = intact(log.log())
    case.stored += zstandard.compress(b'{"type":"plan/mode","seq":0,"time":-0,"data":{"active":true}}\n')
    assert [each.agreed for each in await compare(dsh_bare, [case])] == [False]
    assert (dsh_bare.store.folder / "case-1.session.v4.jsonl.zstd").read_bytes() == case.stored


async def test_a_log_that_loads_but_breaks_the_export_is_refused(dsh_bare):
    log = LogBuilder("null-in-stream")
    log.turn("Hello", "Hi")
    next(row for row in log.rows if row["type"] == "assistant/message")["data"]["stream"] = [None]
    (comparison,) = await compare(dsh_bare, [intact(log.log())])
    assert "the export gave" in comparison.host
    assert "data.stream" in comparison.ours


async def test_a_real_export_is_read_with_its_descendants(dsh_bare, run_cli, tmp_path):
    session = await dsh_bare.session("standard")
    await session.select_preset("minimal")
    await session.turn("你好", "Hello.")
    forked = await dsh_bare.rpc("session/fork", {"request": {"sessionId": session.id}})
    await dsh_bare.adopt(forked["sessionId"]).turn("Go on")
    (tmp_path / "导出 1.zip").write_bytes((await session.export()).body)

    run = run_cli("inspect", "导出 1.zip", "--json")

    parent, child = json.loads(run.output)["sessions"]
    assert run.code == 0
    assert (parent["id"], parent["preset"], parent["created_with_preset"]) == (session.id, "minimal", "standard")
    assert "read_image" in parent["tools"]
    assert [(turn["prompts"], turn["text"]) for turn in parent["turns"]] == [(["你好"], "Hello.")]
    assert (child["parent"], len(child["turns"])) == (session.id, 2)
    assert checks.log.valid(session.log_path)


def wrong_version(home):
    return store(home, "other", version=3).parent


def moved(home):
    folder = store(home, "other").parent
    return folder.rename(folder.with_name("renamed"))


@pytest.mark.parametrize("spoil", [wrong_version, moved])
async def test_the_rules_that_we_say_break_the_list_do(dsh_bare, spoil):
    folder = spoil(dsh_bare.home.dsh)
    try:
        assert judge(next(folder.iterdir())).refusal.rule in BREAKS_THE_LIST
        with pytest.raises(RpcError):
            await dsh_bare.rpc("session/list", {"_request": {}})
    finally:
        shutil.rmtree(folder)


async def test_a_twin_folder_is_refused_by_both(dsh_bare):
    home = dsh_bare.home.dsh
    twins = [store(home, "twin", cwd=cwd).parent for cwd in ("/one", "/two")]
    try:
        assert [fault.rule for fault in home_faults(home / "sessions")] == ["duplicate-id"] * 2
        assert "duplicate" in await host_refusal(dsh_bare, "twin")
    finally:
        for folder in twins:
            shutil.rmtree(folder)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("rule", "place"), [("mixed-packing", "--other--/other/session.v4.jsonl"), ("stray-log", "--other--/copy.jsonl")]
)
async def test_one_misplaced_file_closes_the_whole_home(dsh_start, rule, place):
    dsh = await dsh_start(boot=False)
    store(dsh.home.dsh, "sound")
    write_log(dsh.home.dsh / "sessions" / place, LogBuilder("other", cwd="/other").header, [])
    await dsh.start()
    assert [fault.rule for fault in home_faults(dsh.home.dsh / "sessions")] == [rule]
    assert "is unavailable" in await host_refusal(dsh, "sound")
    assert "session artifact" in (dsh.store.folder / "host.log").read_text(encoding="utf-8")
