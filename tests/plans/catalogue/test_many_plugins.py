"""`check A B`. Most of these plugins end their check at the build, which spares the host's boots."""

import json
import subprocess
import sys

import psutil
import pytest

from harness.report.plugins import by_host
from harness.system import reaper
from harness.system.waiting import until

SOUND = """
export const inject = ['commands']
export function apply(ctx) {
  ctx.commands.register({ name: 'hello', description: 'Greet', handler: () => ({ kind: 'success', text: 'Hello' }) })
}
"""
FILL = """
import { appendFileSync } from 'node:fs'
let left = 100
setInterval(() => left-- > 0 && appendFileSync('big', Buffer.alloc(1 << 20, 1)), 10)
"""
# Unless its file says `go`, it writes its id there and never ends.
HANG = """
import { readFileSync, writeFileSync } from 'node:fs'
if (readFileSync(FILE, 'utf8') === 'go') process.exit(1)
writeFileSync(FILE, String(process.pid))
setInterval(() => {}, 1000)
"""


@pytest.fixture
def plugin(write_plugin):
    def write(name, build):
        return write_plugin({"build.js": build}, f"插件/{name}", name=name, scripts={"prepack": "node build.js"})

    return write


@pytest.fixture
def hanging(plugin, tmp_path):
    (sign := tmp_path / "sign").touch()
    return plugin("hangs", HANG.replace("FILE", json.dumps(str(sign)))), sign


def rows(run):
    return dict(by_host(run.report)[1:])


@pytest.mark.thorough
def test_one_that_fails_fills_its_folder_or_is_no_plugin_leaves_the_others_alone(
    run_cli, plugin, write_plugin, tmp_path
):
    plugin("fills", FILL)
    plugin("fails", "throw new Error('no luck')")
    (tmp_path / "empty").mkdir()
    (tmp_path / "list.txt").write_text("插件/fills\n插件/fails\nempty\n", encoding="utf-8")
    # It would fail any plugin that it was taken for.
    (tmp_path / "dsh-e2e.yaml").write_text("rows: {no-such-row: {}}", encoding="utf-8")

    sound = write_plugin({"index.js": SOUND}, "sound")
    run = run_cli("check", sound, "--list", "list.txt", "--max-disk-mb=80", "--", "-n2")

    assert run.code == 1, run.output
    assert rows(run) == {
        "@stranger/plugin": "pass",
        "插件/fails": "FAIL install.pack",
        "插件/fills": "inconclusive scenario.finished",
        "empty": "inconclusive scenario.finished",
    }, run.output
    for cause in ("no luck", "its folder grew past 80 MB", "no package.json"):
        assert cause in run.output
    evidence = [name for entry in run.problems for name in entry.evidence]
    assert evidence
    assert all((run.folder / name).is_file() for name in evidence)
    assert [json.loads(path.read_bytes())["color"] for path in run.folder.glob("badges/**/*.json")] == ["green"]


def test_shards_share_the_plugins_and_one_that_hangs_is_ended(run_cli, plugin, hanging):
    (hangs, _), fails = hanging, plugin("fails", "process.exit(1)")
    first = run_cli("check", fails, hangs, "--shard=1/2", "--report-dir=shards/1")
    second = run_cli("check", fails, hangs, "--shard=2/2", "--report-dir=shards/2", "--max-minutes=0.05")
    assert (first.code, second.code) == (1, 3), first.output + second.output
    assert "it took more than 0.05 minutes" in second.output
    assert rows(run_cli("merge", "shards")) == {
        "插件/fails": "FAIL install.pack",
        "插件/hangs": "inconclusive scenario.finished",
    }


@pytest.mark.thorough
async def test_a_stopped_run_goes_on_where_it_was_and_a_finished_one_does_not(run_cli, plugin, hanging, tmp_path):
    (hangs, sign), builds = hanging, tmp_path / "builds"
    count = f"import fs from 'node:fs'\nfs.appendFileSync({json.dumps(str(builds))}, '.')\nprocess.exit(1)"
    arguments = ["check", plugin("counts", count), hangs]
    with subprocess.Popen([sys.executable, "-P", "-m", "harness", *arguments], cwd=tmp_path) as stopped:
        try:
            assert await until(lambda: sign.stat().st_size or stopped.poll() is not None, 300)
            build = psutil.Process(int(sign.read_bytes()))
        finally:
            # Not Ctrl-C, which a job in the background ignores.
            stopped.terminate()
    assert await until(lambda: not reaper.alive(build), 30)
    once = builds.read_bytes()
    sign.write_bytes(b"go")

    resumed = run_cli(*arguments)
    assert builds.read_bytes() == once
    assert list(rows(resumed).values()) == ["FAIL install.pack"] * 2
    assert all((resumed.folder / name).is_file() for entry in resumed.problems for name in entry.evidence)
    assert "went on from one that was stopped" in resumed.output

    run_cli(*arguments)
    assert builds.read_bytes() == once * 2
