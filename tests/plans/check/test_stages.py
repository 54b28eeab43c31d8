"""Single stages, with as many faults in one boot as do not hide each other."""

import re
from pathlib import Path

import pytest

from harness.checks.plugin import history as plugin_history
from harness.system.waiting import Timeouts

DEAD_ROWS = {
    "file-left-out": "greeting.js",
    "entry-left-out": str(Path("lib", "index.js")),
    "throws-in-apply": "did not start: RangeError: the cache size must be positive",
    "throws-in-part": 'threw: TypeError: tool "shout" must declare output',
    "throws-cut-text": "no room for notes",
    "opens-channel": "ctx.effect(() => root.connection.rpc.handle(",
    "waits-for-service": "spellChecker",
    "duplicate-tool": 'tool "working_directory" is already registered',
    "duplicate-route": 'duplicate exact route "/status"',
    "reserved-tool": '"run_code" is reserved',
    "refused-schema": "additionalProperties",
    "rival-tool": 'tool "note_add" is already registered',
}


@pytest.mark.thorough
@pytest.mark.turns_red("install.rows", "install.patch")
async def test_rows_that_clash_or_miss(drive, red):
    driver = await drive("notes", "rival-row", "duplicate-row", "unknown-row")
    driver.consider("unknown-row")
    results = await driver.run("compose", "patch")
    red(results["install.rows"], '"notes": dsh-notes inserts dsh-notes and dsh-rival-row inserts', blame="plugin")
    red(results["install.rows"], '"session-stats": @deepseek-ai/dsh-web-app inserts', blame="plugin")
    red(results["install.patch"], 'entry "session-statistics" not found', blame="plugin")


@pytest.mark.thorough
@pytest.mark.turns_red("boot.rows")
async def test_rows_that_do_not_start(drive, red):
    driver = await drive("notes", "word-count", *DEAD_ROWS)
    result = (await driver.run("compose", "boot"))["boot.rows"]
    for reason in DEAD_ROWS.values():
        red(result, reason, blame="plugin")
    assert re.search(r'dsh-(notes|rival-tool) \(row \S+\) has the tool "note_add"', result.message)
    assert "office-to-pdf" not in result.message
    assert "word-count" not in result.message


@pytest.mark.thorough
@pytest.mark.turns_red("tools.schema")
async def test_tools_that_the_host_takes_and_a_provider_refuses(drive, red):
    driver = await drive("notes", "raw-schemas")
    result = (await driver.run("compose", "boot", "presets"))["tools.schema"]
    red(result, "defineTool", blame="plugin")
    assert sorted(result.message.splitlines()[1:-1]) == [
        "by_flag.properties.city.required is true, which JSON Schema does not allow there",
        'by_json.properties.filter.type is "json", which JSON Schema does not allow there',
        'the name "weather.today" has a character other than a-z, A-Z, 0-9, _ and -',
        'the parameters of by_map lack `type: "object"`',
        'the parameters of by_nothing lack `type: "object"`',
    ]


@pytest.mark.thorough
@pytest.mark.turns_red(
    "tools.preset", "turn.preset", "tools.hidden", "resume.old_session", "resume.tools", "isolation.files",
    "isolation.processes",
)  # fmt: skip
async def test_faults_that_leave_the_host_running(drive, red):
    driver = await drive(
        *("preset-wrong-module", "preset-old-config", "breaks-presets", "hidden-tool", "breaks-old-sessions"),
        *("tool-lost-on-restart", "writes-outside-home", "leaves-process", "reviewer"),
    )
    results = await driver.run("compose", "boot", "turns", "presets", "old session", "restart", "resume", "isolation")
    red(results.pop("tools.preset"), "@deepseek-ai/dsh-tool-files", blame="plugin")
    red(results.pop("turn.preset"), "preset minimal, reviewer cannot finish a turn")
    red(
        results.pop("tools.hidden"),
        'its tool "read" is silently hidden by the tool of that name in standard',
        blame="plugin",
    )
    red(results.pop("resume.old_session"), "ENOENT")
    red(results.pop("resume.tools"), "lost in the restart: first_aid")
    red(results.pop("isolation.files"), "~/.dsh/ledger/usage.json", blame="plugin")
    red(results.pop("isolation.processes"), "600_000", blame="plugin")
    assert results["tools.changes"].extra == ("first_aid",)
    assert all(results.values()), results


@pytest.mark.turns_red("page.boots")
@pytest.mark.thorough
async def test_bundles_that_do_not_load(drive, red):
    driver = await drive("client-wrong-id", "client-missing-import")
    driver.consider("client-missing-import")
    result = (await driver.run("compose", "boot", "page", blame=True))["page.boots"]
    red(result, 'require("@deepseek-ai/dsh-client-runtime/client") missed', blame="plugin")
    driver.consider("client-wrong-id")
    red((await driver.run("page"))["page.boots"], 'registers under the id "dsh-former-name"', blame="plugin")


@pytest.mark.turns_red("page.tokens", "page.bundle")
@pytest.mark.thorough
async def test_bundle_unlisted_and_token_undefined(drive, red):
    driver = await drive("undefined-token", "client-not-listed")
    driver.consider("undefined-token")
    results = await driver.run("compose", "boot", "page")
    assert results["page.boots"]
    assert results["page.bundle"]
    red(results["page.tokens"], "client.js uses --dsw-alias-text-secondary, which the host does not", blame="plugin")
    driver.consider("client-not-listed")
    red((await driver.run("page"))["page.bundle"], "platform is 'browser'", blame="plugin")


@pytest.mark.turns_red("turn.tool_result", "log.valid", "resume.opens", "resume.boot")
@pytest.mark.thorough
async def test_broken_calls_and_unreadable_logs(drive, red):
    driver = await drive("breaks-tool-calls", "message-without-id", "fails-second-start")
    results = await driver.run("compose", "boot", "turns", "export", blame=True)
    red(results["turn.tool_result"], "trusted", blame="plugin")
    red(results["log.valid"], "user/message", blame="plugin")
    red((await driver.run("restart"))["resume.boot"], "EEXIST", blame="plugin")
    session = driver.play.context.find("main").session
    red(plugin_history.histories_open({session.id: await session.history_error()}), "the host refuses 1 of 1")


@pytest.mark.turns_red("turn.host_alive")
@pytest.mark.parametrize(
    ("name", "says"),
    [("crash-in-turn", "the audit log is not open"), ("crash-after-turn", "the usage server is not set")],
)
@pytest.mark.thorough
async def test_crash(drive, red, name, says):
    driver = await drive(name)
    driver.consider(name)
    await driver.run("compose", "boot")
    results = await driver.run("turns", blame=True)
    results = await driver.run("restart", blame=True) if driver.rig.running else results
    [crash] = [result for result in results.values() if not result]
    red(crash, says, blame="plugin")
    assert "office-to-pdf" not in crash.message


@pytest.mark.thorough
@pytest.mark.turns_red("boot.ready")
async def test_apply_that_never_returns(drive, red):
    driver = await drive("apply-hangs")
    driver.rig.timeouts = Timeouts(boot=40)
    result = (await driver.run("compose", "boot", blame=True))["boot.ready"]
    red(result, "apply has not returned yet in row apply-hangs (dsh-apply-hangs)\n", blame="plugin")


@pytest.mark.thorough
@pytest.mark.turns_red("resume.turn", "tools.changes", "uninstall.rows")
async def test_faults_of_later_stages(drive, red):
    driver = await drive("leaves-row", "forgets-sessions", "drops-all-tools")
    results = await driver.run("compose", "boot", "turns", "presets", "restart", "resume")
    red(results["tools.changes"], "no tool at all in minimal", blame="plugin")
    red(results["resume.turn"], "steps")
    driver.consider("leaves-row")
    red((await driver.run("remove", "reopen"))["uninstall.rows"], "row leaves-row-worker (dsh-leaves-row)")


@pytest.mark.thorough
async def test_route_shared_with_a_companion(drive, red):
    driver = await drive("notes", "rival-route")
    red((await driver.run("compose", "boot"))["boot.rows"], 'duplicate exact route "/notes/count"', blame="plugin")


@pytest.mark.thorough
async def test_a_part_that_threw_is_one_finding_and_the_rest_is_still_checked(drive, red):
    driver = await drive("throws-in-part")
    results = await driver.run("compose", "boot", "turns", "restart")
    red(results.pop("boot.rows"), "a part that it starts threw", blame="plugin")
    assert {"turn.tool_result", "resume.boot"} <= results.keys()
    assert all(results.values()), results
    assert all(map(driver.play.got_through, driver.play.taken))
