"""Each test puts several one-line bugs into a sound plugin. Each bug must give one finding, and nothing else any."""

import pytest

from harness.system.waiting import Timeouts

TOOLS, STORE, COMMAND = "lib/tools.js", "lib/store.js", "lib/command.js"


@pytest.mark.thorough
@pytest.mark.turns_red("exercise.throws", "exercise.shown", "exercise.output", "exercise.ends", "exercise.setting")
async def test_bugs_in_every_kind_of_contribution(exercised, red):
    outcome = await exercised(
        "tasks",
        (TOOLS, "title?.trim()", "title.trim()"),
        (TOOLS, "task.title.includes(query)", "new RegExp(query).test(task.title)"),
        (TOOLS, "${left} are", "${left.count} are"),
        (COMMAND, "kind: 'success', text: `Added", "kind: 'ok', text: `Added"),
        ("lib/route.js", "writeHead(405).end()", "writeHead(405)"),
        ("index.js", "skills/triage.md", "skill/triage.md"),
        ("index.js", "store.dropOldTasks()", "store.dropOld()"),
        ("index.js", "call.name.startsWith", "call.tool.startsWith"),
        ("index.js", "${store.settings.heading}", "${store.settings}"),
        (STORE, "Object.assign(store.settings, saved.settings)", ""),
        (STORE, "new Date(task.created)", "task.created"),
        restarts=True,
    )

    # Only a call with the id of a task that exists gets this far.
    red(outcome.about("'trim'"), "lib/tools.js:61  Object.assign(task, { title: title.trim()", blame="plugin")
    red(outcome.about("'trim'"), 'input: task_update {"taskId": "')
    red(outcome.about("tool task_search"), "Invalid regular expression", blame="plugin")
    red(outcome.about("tool task_remove"), "Removed. undefined are left.", blame="plugin")
    red(outcome.about("command /tasks"), "unknown result kind", blame="plugin")
    red(outcome.about("route /tasks/settings"), "never ends", blame="plugin")
    red(outcome.about("skill task-triage"), "ENOENT", blame="plugin")
    red(outcome.about("timer index.js:58"), "store.dropOld is not a function", blame="plugin")
    red(outcome.about("hook tools/result"), "index.js:54", blame="plugin")
    red(outcome.about("prompt context open-tasks"), "[object Object]", blame="plugin")
    red(outcome.about("lost after a restart"), "showDone was set to", blame="plugin")
    red(outcome.about("toISOString"), "lib/tools.js:12", blame="plugin")
    assert len(outcome.problems) == 11
    assert [name for name, (state, _) in outcome.states.items() if state != "fail"] == [
        "task_add",
        "tasks.reminders",
        "tasks.order",
    ]


@pytest.mark.thorough
@pytest.mark.turns_red("exercise.usable")
async def test_bugs_that_stop_a_call_cost_only_that_call(exercised, red):
    caught = (
        "return Promise.resolve().then(() => words.joined()).catch((error) => ({ kind: 'error', text: error.message }))"
    )
    outcome = await exercised(
        "tasks",
        (TOOLS, "async execute() {", "async execute() { await new Promise(() => {})"),
        (TOOLS, "store.tasks.filter((task) => task.title.includes(query)).map(summary)", "({ found: query })"),
        (COMMAND, "const task = await", f"{caught}\nawait"),
        ("index.js", "get: async () => (", "get: async () => void ("),
        ("index.js", "    interpolate: false,\n", ""),
        config={"skip": ["task_update", "/tasks/settings", "tasks"]},
    )

    red(outcome.about("tool task_list"), "it never ends", blame="plugin")
    red(outcome.about("tool task_search"), 'it returned: {"found": ', blame="plugin")
    red(outcome.about("skill task-triage"), "it is listed, and cannot be used", blame="plugin")
    red(outcome.about("command /tasks"), "words.joined is not a function\nlib/command.js:10", blame="plugin")
    red(outcome.about("prompt variable"), "after: task_add")
    assert outcome.states["task_update"] == ("not exercised", "the config skips it")


@pytest.mark.thorough
async def test_content_that_would_break_the_session_fails_only_its_own_tool(exercised, red):
    outcome = await exercised(
        "tasks",
        (TOOLS, "=> text([`Removed. ${left} are left.`])", "=> [{ type: 'text', text: left }]"),
        (TOOLS, "=> text(tasks.length > 0 ?", "=> String(tasks.length > 0 ?"),
    )

    red(outcome.about("tool task_remove"), 'it gave [{"type":"text","text":', blame="plugin")
    red(outcome.about("tool task_list"), 'it gave "No tasks."', blame="plugin")
    assert {name for name, (state, _) in outcome.states.items() if state == "fail"} == {
        *("task_remove", "task_list", "task_search"),
    }
    assert {problem.id for problem in outcome.problems} == {"exercise.output"}


@pytest.mark.thorough
async def test_bugs_that_need_an_odd_state(exercised, red):
    remembers = "ctx.on('session/event', ({ id }, { type }) => type === 'turn/end' && (store[id] = 'ended'))"
    outcome = await exercised(
        "tasks",
        (TOOLS, "const task = store.find(taskId)", "const task = store.find(taskId)\ntask.tags[0].trim()"),
        ("index.js", "  ctx.commands.register", f"  {remembers}\n  ctx.commands.register"),
        (COMMAND, "{ rawInput }", "{ rawInput, agent }"),
        (COMMAND, "tasks are open.", "are open. The last turn: ${store[agent.session.id]}"),
        ("lib/route.js", "catch(() => null)", "catch(() => new Promise(() => {}))"),
        ("lib/route.js", "'/tasks/settings'", "'/tasks/state'"),
        ("lib/route.js", "JSON.stringify(store.settings)", "JSON.stringify({ prefs: store.settings })"),
        ("index.js", "    text() {", "    text() {\nif (config.order.get() === 'newest') return config.missing.text"),
    )

    red(outcome.about("tool task_update"), "(reading 'trim')", blame="plugin")
    red(outcome.about("command /tasks"), "The last turn: undefined", blame="plugin")
    red(outcome.about("route /tasks/state"), '{"cut": "of', blame="plugin")
    assert '"order": "newest"}, /tasks/state {"heading"' in outcome.about("(reading 'text')").message
    assert len(outcome.problems) == 4


@pytest.mark.nightly
async def test_bugs_in_the_rarer_kinds(exercised, red):
    recall = (
        "ctx.on('session/event', (_, { type, data }) => type === 'user/message' && decodeURI(data.content[0].text))"
    )
    outcome = await exercised(
        "unusual",
        ("index.js", "messages.length", "messages.all.length"),
        ("index.js", "  serve(ctx)", f"  serve(ctx)\n  {recall}"),
        ("index.js", "'tools/execute'", "'tool/execute'"),
        ("server.js", "this.rings }", "rings }"),
        ("server.js", "String(payload.text ?? '')", "endpoint.upper()"),
        ("server.js", "Date.now() }", "`${new Date('today').getTime()} ms` }"),
        ("tools.js", "async () => agent.session.id", "async () => { for (;;); }"),
        config={"skip": ["wait_for_bell", "check_isbn", "explain", "grep_line", "plot", "weather"]},
        timeouts=Timeouts(turn=20),
        with_hooks=True,
    )

    red(outcome.about("hook session/event"), "URIError", blame="plugin")
    red(outcome.about("provider parrot"), "index.js:13", blame="plugin")
    red(outcome.about("rpc bell/count"), "ReferenceError: rings is not defined", blame="plugin")
    red(outcome.about("rpc /bell-rpc"), "endpoint.upper is not a function", blame="plugin")
    red(outcome.about("route /api/bell/time"), "NaN ms", blame="plugin")
    red(outcome.about("tool which_session"), "freezes the whole host", blame="plugin")
    red(outcome.about("hook tool/execute"), "it has tools/execute", blame="plugin")
    assert len(outcome.problems) == 7


@pytest.mark.thorough
@pytest.mark.turns_red("exercise.sessions")
async def test_sessions_that_are_deleted_without_a_word(exercised, red):
    outcome = await exercised(
        "sweeper", ("package.json", "Deletes sessions", "Frees space"), ("index.js", "this session for good", "caches")
    )

    [problem] = outcome.problems
    red(problem, "stored session", blame="plugin")
    assert [name for name, (state, _) in outcome.states.items() if state == "fail"] == ["/shred", "/sweeper/clear"]


@pytest.mark.nightly
async def test_a_mere_word_about_sessions_does_not_hide_their_removal(exercised):
    outcome = await exercised("sweeper", ("index.js", "Delete this session for good", "Count the words of this chat"))

    assert not outcome.problems
    assert "the command /shred removed 1 stored session" in outcome.states["of stored sessions"][1]
