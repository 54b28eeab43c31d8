"""--watch, --pause and --headed, as an author uses them from a terminal."""

import argparse
import asyncio
import contextlib
import json
import os
import re
import sys

import httpx
import psutil
import pytest

from harness.cli.watch.command import places
from harness.cli.watch.files import Files
from harness.drivers.packages.building.project import Project
from harness.drivers.ui.chromium import Browser
from harness.system.errors import Unavailable

PATIENCE = 600
VERDICT = r"(?m)^(PASS|FAIL|INCONCLUSIVE)\b.*"
SERVES = """
export const inject = ['webServer']
export function apply(ctx) {
  ctx.effect(() => ctx.webServer.register({ kind: 'exact', path: '/word', handler: (_, answer) => answer.end('%s') }))
}
"""


class Terminal:
    def __init__(self, process):
        self.process = process

    async def until(self, pattern):
        """What is printed from now up to a line that matches."""
        text = line = ""
        async with asyncio.timeout(PATIENCE):
            while not re.search(pattern, line):
                line = (await self.process.stdout.readline()).decode()
                assert line, text
                text += line
        return text

    async def verdict(self):
        text = await self.until(VERDICT)
        return re.search(VERDICT, text)[1], text


@pytest.fixture
async def terminal(tmp_path):
    async def start(*arguments):
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "harness", *map(str, arguments)),
            cwd=tmp_path,
            env={name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")},
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        started.append(process)
        return Terminal(process)

    started = []
    yield start
    for process in started:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        await process.wait()


@pytest.mark.nightly
async def test_each_save_gets_the_verdict_of_its_own_code(terminal, write_plugin, tmp_path):
    config = "expect: {routes: [{path: /word, contains: right}]}"
    index = write_plugin({"index.js": "export function apply( {", "dsh-e2e.yaml": config}) / "index.js"
    watch = await terminal("check", index.parent, "--watch", "--quick")
    verdict, text = await watch.verdict()
    assert (verdict, "SyntaxError" in text) == ("FAIL", True), text

    index.write_text(SERVES % "right", encoding="utf-8")
    verdict, text = await watch.verdict()
    assert verdict == "PASS", text
    assert text.index("so far: life passed") < text.index(" expect ")
    assert re.search("left out of this round.*remove the plugin", text)
    assert any("has waited" in path.read_text("utf-8") for path in tmp_path.glob("reports/*/*/events.jsonl"))

    # The round of a save that is overtaken gives no verdict.
    index.write_text(SERVES % "right again", encoding="utf-8")
    await watch.until(" on dsh ")
    index.write_text(SERVES % "wrong", encoding="utf-8")
    verdict, text = await watch.verdict()
    assert (verdict, "gave 200 'wrong'" in text) == ("FAIL", True), text

    # The trial that failed goes first.
    index.write_text(SERVES % "right once more", encoding="utf-8")
    assert " life " not in await watch.until("so far: expect passed")

    family = psutil.Process(watch.process.pid).children(recursive=True)
    watch.process.terminate()
    await watch.process.wait()
    left = psutil.wait_procs(family, timeout=60)[1]
    assert [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.thorough
async def test_a_mistake_in_a_scenario_is_one_more_red_round(terminal, tmp_path):
    (scenario := tmp_path / "a.yaml").write_text("dsh-scenario: 1\nsteps: [nwe]", encoding="utf-8")
    watch = await terminal("run", "a.yaml", "--watch")
    verdict, text = await watch.verdict()
    assert (verdict, "unknown step 'nwe'" in text) == ("FAIL", True), text
    scenario.write_text("dsh-scenario: 1\nsteps: [new, restart, {expect: {preset: other}}]", encoding="utf-8")
    verdict, text = await watch.verdict()
    assert verdict == "PASS", text
    assert "restarts and removal left out" in text


async def test_only_a_save_counts_as_one(tmp_path):
    files = Files([tmp_path], [tmp_path / "out"])
    for name in ("node_modules/a.js", "reports/a.json", "out/a.json", ".git/index", "build.log", "index.js~"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("", encoding="utf-8")
    assert not files.changed
    (tmp_path / "源.ts").write_text("", encoding="utf-8")
    assert await files.take_up() == [str(tmp_path.resolve() / "源.ts")]
    assert not files.changed


@pytest.mark.parametrize(
    "name",
    [
        "core/index.js",
        "tsconfig.json",
        "plugin/.config/a.js",
        "plugin/node_modules/a/a.js",
        "../linked/a.js",
        "../npmrc",
    ],
)
async def test_all_that_a_build_may_read_is_watched(tmp_path, write_plugin, monkeypatch, name):
    plugin = write_plugin(folder="repo/plugin", dependencies={"core": "workspace:*"}, scripts={"build": "tsc"})
    root = write_plugin(folder="repo/core", name="core").parent
    (root / "package.json").write_text('{"workspaces": ["*"]}', encoding="utf-8")
    (plugin / "node_modules").mkdir()
    (plugin / "node_modules" / "linked").symlink_to(write_plugin(folder="linked"))
    monkeypatch.setenv("npm_config_userconfig", str(tmp_path / "npmrc"))
    files = Files(places(argparse.Namespace(plugins=[str(plugin)], config=None)), [])
    key = Project.at(plugin).tree().digest()
    (file := (root / name).resolve()).parent.mkdir(exist_ok=True)
    file.write_text("// saved", encoding="utf-8")
    await asyncio.wait_for(files.saved(), 30)
    assert await files.take_up() == [str(file)]
    assert Project.at(plugin).tree().digest() != key


@pytest.mark.thorough
async def test_a_pause_keeps_the_host_alive_and_says_how_to_get_in(terminal, tmp_path):
    steps = ["new", {"expect": {"preset": "other"}}]
    (tmp_path / "a.yaml").write_text(json.dumps({"dsh-scenario": 1, "steps": steps}), encoding="utf-8")
    run = await terminal("run", "a.yaml", "--pause")
    text = await run.until("Press Enter")
    page, cdp, node = (re.search(rf"{name} +(\S+?),?\s", text)[1] for name in ("page:", "CDP port:", "node inspect"))
    async with httpx.AsyncClient(trust_env=False, follow_redirects=True, timeout=PATIENCE) as http:
        assert (await http.get(page)).status_code == 200
        assert "Browser" in (await http.get(f"http://127.0.0.1:{cdp}/json/version")).json()
        assert (await http.get(f"http://{node}/json/list")).json()[0]["type"] == "node"
    await run.process.communicate(b"\n")
    assert run.process.returncode == 1
    token = page.partition("token=")[2].encode()
    assert [path for path in tmp_path.glob("reports/**/*.*") if token in path.read_bytes()] == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
async def test_a_headed_browser_needs_a_screen(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    browser = Browser(headed=True)
    with pytest.raises(Unavailable, match="without --headed"):
        await browser.connect()
    await browser.close()
