"""Which uses of what the host lacks are found in a plugin's code, and how sure each is. No host runs."""

import pytest

from harness.checks.api.lacks import account, always_throws, explained, lacks_among
from harness.checks.api.records import former_names, way_out
from harness.checks.result import cause_of, failed
from harness.drivers.api.reading import declared_api, from_exports
from harness.drivers.api.uses import read_uses
from harness.evidence.api import Api, Name

UI = "@deepseek-ai/dsh-client-ui-primitives"
SETTINGS = "@deepseek-ai/dsh-settings"
EXPORTS = {"host": {SETTINGS: ["redactSecrets"]}, "page": {UI: ["Button", "IconTrashOutlineRegular"]}}
SEEN_RUNNING = {"host": ["shell"], "page": ["sessions", "configForms"]}


@pytest.fixture
async def lacks(dsh_build):
    running = [Name(half, "service", name) for half, names in SEEN_RUNNING.items() for name in names]
    declared = await declared_api(dsh_build) | Api(found=frozenset(running))

    def find(sources, half="host"):
        api, known = declared | from_exports(half, EXPORTS[half]), former_names()
        sources = {"index.js": sources} if isinstance(sources, str) else sources
        code = read_uses(half, sources, api, known, EXPORTS[half])
        found = lacks_among(code.lacking, api, known, used=code.used, probed=code.probed)
        return {lack.name.label: lack for lack in found}

    return find


def applying(body, before=""):
    injected = "export const inject = ['shell', 'settings', 'sessions']"
    return f"{injected}\n{before}\nexport function apply(ctx, config) {{ {body} }}"


def in_tool(body):
    return applying(f"ctx.tools.register(defineTool({{ name: 'a', async execute(args, exec) {{ {body} }} }}))")


@pytest.mark.parametrize(
    "source",
    [
        applying("ctx.shell.run(spec)"),
        applying("const { shell: sh } = ctx; sh.run(spec)"),
        applying("ctx.inject(['shell'], (c) => c.shell.run(spec))"),
        applying("go(ctx.get('shell'))", "function go(s) { return s.run(spec) }"),
        applying("const go = () => ctx.shell.run(spec); ctx.on('agent/created', go)"),
        in_tool("if (args.mode === 'rare') return ctx.shell.run(spec)"),
        in_tool("if (!args.force) return ''; await ctx.shell.run(spec)"),
        "function q(e){e.get('shell').run(1)}export{q as apply}",
        "export default function (c) { c.get('shell').run(1) }",
        "export const inject = ['shell']\nexport default function main(c) { c.shell.run(1) }",
        "export const inject = ['shell']\nexport default (c) => { c.shell.run(1) }",
        applying("ctx.plugin({ inject: ['shell'], apply(c) { c.shell.run(spec) } })"),
        applying("const go = async () => ctx.shell.run(spec); go()"),
        in_tool("if ('error' in args) return ''; log('in ' + ctx.shell.sandboxMode); await ctx.shell.run(spec)"),
        {
            "index.js": applying("setUp(ctx)", "import { serve as setUp } from './serve.js'"),
            "serve.js": "export function serve(c) { c.shell.run(spec) }",
        },
    ],
)
def test_a_use_that_nothing_guards_is_certain(lacks, source):
    assert {name: lack.is_certain for name, lack in lacks(source).items()} == {"shell.run": True}


@pytest.mark.parametrize(
    "source",
    [
        applying("ctx.shell.run?.(spec)"),
        applying("ctx.get('shell')?.run(spec)"),
        applying("if (typeof ctx.shell.run === 'function') ctx.shell.run(spec)"),
        applying("const can = 'run' in ctx.shell; ctx.shell.run(spec)"),
        applying("try { ctx.shell.run(spec) } catch {}"),
        applying("if (isOld) ctx.shell.run(spec)"),
        applying("if (config.legacy) ctx.shell.run(spec)"),
        applying("isOld && ctx.shell.run(spec)"),
        applying("if (isNew) return; ctx.shell.run(spec)"),
        applying("const old = () => ctx.shell.run(spec); if (isOld) old()"),
        applying("const tool = { execute: () => ctx.shell.run(spec) }; if (isOld) ctx.tools.register(tool)"),
        applying("const ways = { old: () => ctx.shell.run(spec) }; ways[kind]()"),
        applying("safely(() => ctx.shell.run(spec))"),
        applying("const go = () => ctx.shell.run(spec); safely(go)"),
        applying("const go = async () => ctx.shell.run(spec); go().catch(otherwise)"),
        applying("const sh = isOld ? ctx.shell : adapter; sh.run(spec)"),
        applying("go(adapter); if (isOld) go(ctx.shell)", "function go(s) { s.run(spec) }"),
        applying("function neverCalled() { ctx.shell.run(spec) }"),
        applying("ctx.inject(['ofAnother'], () => ctx.shell.run(spec))"),
        applying("new Runner(ctx.shell)", "class Runner { constructor(s) { this.s = s } go() { this.s.run(1) } }"),
        applying("if (isOld) shell().run(spec); function shell() { return ctx.get('shell') }"),
        applying("ctx.shell.execute(spec); ctx.shell.run(spec)"),
        applying("", "export const helper = ({ ctx }) => ctx.shell.run(spec)"),
        applying("ctx.plugin(isOld ? legacy : modern)", "const legacy = { apply(c) { c.shell.run(spec) } }"),
        applying("ctx.plugin({ inject: ['ofAnother', 'shell'], apply(c) { c.shell.run(spec) } })"),
        applying("ctx.get('ofAnother')?.add(ctx.shell.run(spec))"),
        applying("const go = async () => ctx.shell.run(spec); Promise.allSettled([go()])"),
        applying("go(ctx).then(use, ignore)", "async function go(c) { c.shell.run(spec) }"),
        applying("known ??= ctx.shell.run(spec)"),
        applying("const { known = ctx.shell.run(spec) } = config"),
        applying("let sh = ctx.shell; if (isNew) sh = adapter; sh.run(spec)"),
        in_tool("if (isOld && args.force) await ctx.shell.run(spec)"),
    ],
)
def test_a_use_that_the_code_may_guard_is_not(lacks, source):
    assert {name: lack.is_certain for name, lack in lacks(source).items()} == {"shell.run": False}


@pytest.mark.parametrize(
    "source",
    [
        applying("ctx.shell.execute ? ctx.shell.execute(spec) : ctx.shell.run(spec)"),
        applying("for (const name of ['agent/session-start', 'agent/created']) ctx.on(name, start)"),
        applying("const shell = makeOwn(); shell.run(spec); const settings = new Map(); settings.get('a')"),
        applying("const s = ctx.shell; [].map((s) => s.run()); { const s = own; s.run() }"),
        applying("ctx.shell.run = polyfill; ctx.shell.run(spec)"),
        applying("ctx.shell.fromTheFuture?.(); ctx.get('ofAnother').run(); ctx.on('of/another', f)"),
        applying("", "function own() { const ctx = { settings: new Map() }; ctx.settings.get('a') }"),
        {
            "index.js": applying("help({ settings: new Map() })", "import help from './help.js'"),
            "help.js": "export default (x) => x.settings.get('a')",
        },
        "export const inject = ['settings']; export function help(x) { x.settings.get('a') }; export default () => {}",
        applying("const session = JSON.parse(text); session.events.length // ctx.shell.run()"),
        applying("const sandboxes = ['e2b', 'docker']; const origin = { source: { kind: 'plugin' } }"),
        f"import * as all from '{SETTINGS}'; all.newer?.(); all.redactSecrets()",
    ],
)
def test_sound_code_lacks_nothing(lacks, source):
    assert lacks(source) == {}


@pytest.mark.parametrize(
    ("source", "label"),
    [
        (applying("for (const s of ctx.sessions.list()) s.events.length"), "session.events"),
        (applying("ctx.on('session/event', (s) => s.events.at(-1))"), "session.events"),
        (in_tool("return exec.agent.session.events"), "session.events"),
        (applying("ctx.on('settings/updated', f)"), "settings/updated"),
        ("export const inject = ['codeRuntime']", "codeRuntime"),
        (applying("ctx.get('codeRuntime')"), "codeRuntime"),
        (applying("send({ content, source: { kind: 'plugin', plugin: 'a' } })"), "plugin"),
        (applying("ctx.shell.exceute(spec)"), "shell.exceute"),
        (f"const {{ settingsNamespace }} = await import('{SETTINGS}')", "settingsNamespace"),
    ],
)
def test_each_kind_of_name_is_found(lacks, source, label):
    assert list(lacks(source)) == [label]


def test_a_minified_bundle_for_the_page(lacks):
    bundle = f"""load({{factory:e=>{{var u=e("{UI}");function q(t){{t.sessions.open(1),
    t.slots.inject("settings.plugin.item",()=>h(u.Button,{{icon:u.IconTrashOutline16}}))}}
    return{{inject:["sessions","settingsScope"],apply:q}}}}}})"""
    found = lacks({"client.js": bundle}, "page")
    assert {label: [use.line for use in lack.uses] for label, lack in found.items()} == {
        "sessions.open": [1],
        "settings.plugin.item": [2],
        "IconTrashOutline16": [2],
        "settingsScope": [3],
    }
    assert found["IconTrashOutline16"].way_out.startswith("Use IconTrashOutlineRegular")


async def test_a_way_out_is_proved_or_called_a_guess_or_not_known(dsh_build):
    api = await declared_api(dsh_build)
    assert "shell.execute(spec)" in way_out(Name("host", "member", "run", "shell"), api)
    assert way_out(Name("page", "slot", "conversation.message.images"), api) == (
        "No replacement is known. A guess, by its name alone: conversation.chat.message.images."
    )
    assert "dsh-client-store" in way_out(Name("page", "module", "@deepseek-ai/dsh-client-runtime/client"), api)
    assert way_out(Name("host", "service", "e2b"), api) == "No replacement is known."
    without = Api(api.declared - {Name("host", "member", "execute", "shell")})
    assert way_out(Name("host", "member", "run", "shell"), without) == "No replacement is known."


@pytest.mark.turns_red("install.api")
def test_a_finding_lists_every_use(lacks, red):
    lack = lacks(applying("\nctx.shell.run(1)" * 14))["shell.run"]
    red(always_throws(lack), "This host has no shell.run. Use", blame="plugin")
    assert account(lack)[1:] == [*(f"  index.js:{line}" for line in range(4, 16)), "  index.js:16, index.js:17"]


@pytest.mark.parametrize(
    ("error", "says"),
    [
        ("TypeError: ctx.shell.run is not a function", "no shell.run"),
        ("TypeError: session.events is not iterable", "no session.events"),
        (
            "TypeError: Cannot read properties of undefined (reading 'length')\na.js:1  session.events.length",
            "no session.events",
        ),
        ("TypeError: Cannot read properties of undefined (reading 'id')\na.js:1  f(session.events, a.b.id)", ""),
        ("TypeError: queue.run is not a function", ""),
    ],
)
def test_a_type_error_about_a_former_member_says_so(error, says):
    result = explained(failure := failed(error))
    assert (says in result.message, result.message == error) == (True, not says)
    assert cause_of(result) == cause_of(failure)
    assert explained(result) == result


def test_a_type_error_in_minified_code_is_known_by_its_place(lacks):
    found = list(lacks("function q(e){try{e.get('shell').run(1)}finally{}}export{q as apply}").values())
    failure = failed("TypeError: e.get(...).run is not a function")
    assert "no shell.run" in explained(failure.at("index.js:1"), found).message
    assert explained(failure.at("index.js:2"), found).message == failure.message
