"""What a scenario file may say, and how a mistake in it is reported. No host starts here."""

import json
import re
import textwrap

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from harness.plans.config.settings import Settings
from harness.plans.scenario.loading import load
from harness.schemas import render
from harness.system.documents import Document
from harness.system.errors import UsageError
from harness.system.paths import PLUGINS, SUITES
from harness.system.yaml_writer import dump

SHIPPED = sorted((SUITES / "bugs").glob("*.yaml"))
DOCS = SUITES.parent / "docs"
NOTES, BADGE = (str(PLUGINS / "sound" / name) for name in ("notes", "badge"))


@pytest.fixture
def write(tmp_path):
    def write(text, name="场景 1.yaml"):
        (path := tmp_path / name).write_text(text, encoding="utf-8")
        return path

    return write


def mistake(path, settings=None):
    with pytest.raises(UsageError) as caught:
        load(path, settings)
    return str(caught.value).removeprefix(f"{path}:")


@pytest.mark.parametrize(
    ("steps", "line", "says"),
    [
        ("- promt: hello", 4, "unknown key 'promt'. Did you mean 'prompt'?"),
        ("- Restart", 4, "Did you mean 'restart'?"),
        ("- prompt hello", 4, "Put a colon and a space after the verb"),
        ("- prompt:hello", 4, "Put a colon and a space after the verb"),
        ("- prompt: hi\n  replys: [a]", 5, "Did you mean 'replies'?"),
        ("- prompt: hi\n  replies:\n    - a\n    - {call: x, argument: {}}", 7, "Did you mean 'arguments'?"),
        ("- prompt: hi\n  replies: [{call: x, stall: y}]", 5, "'stall' does not go with 'call'"),
        ("- prompt: hi\n  replies: [{stall: }]", 5, "a reply is a text, or has a value"),
        ("- prompt: hi\n  ends: complete", 5, "Did you mean 'completed'?"),
        ("- prompt: hi\n- replies: [a]", 5, "belongs to the step above"),
        ("- prompt: hi\n  switch: ptc", 4, "'prompt' and 'switch' stand in one step"),
        ("- prompt:", 4, "'prompt' needs a value"),
        ("- prompt: ' '", 4, "write some text"),
        ("- restart: false", 4, "'restart' takes no value"),
        ("- export:\n    fails: x", 4, "'export' takes no value"),
        ("- expect:\n  log: valid", 4, "indent 'log' further"),
        ("- log: valid", 4, "'log' is a key of `expect`"),
        ("- expect: {}", 4, "this checks nothing"),
        ("- expect: {kept: []}", 4, "this checks nothing"),
        ("- expect:\n    anwsered_by: host", 5, "Did you mean 'answered_by'?"),
        ("- expect: {kept: [tool]}", 4, "Did you mean 'tools'?"),
        ("- expect: {workspace: {../x: y}}", 4, "relative path without '..'"),
        ("- route: http://example.test/", 4, "must be a path on the host"),
        ("- add: ./absent", 4, "does not exist"),
        ("- remove", 4, "name a plugin"),
        ("- [a]", 4, "expected a step"),
        ("-", 4, "expected a step"),
        ("- cancel", 4, "no turn is running"),
        ("- use: first", 4, "no session is named 'first'"),
        ("- {new: ptc, name: one}\n- use: once", 5, "Did you mean 'one'?"),
        ("- {new: ptc, name: one}\n- {new: ptc, name: one}", 5, "is named 'one' too"),
        ("- expect: {reply: x}", 4, "needs a turn that has ended"),
        ("- prompt: a\n- expect: {kept: tools}", 5, "needs two turns"),
        ("- {prompt: a, replies: [{stall: x}]}\n- prompt: b", 5, "the turn before is stalled"),
        ("- page\n- restart\n- send: hi", 6, "no page is open"),
        ("- witness", 4, "nothing knows the witness"),
        ("- misbehave: dies", 4, "needs the scripted engine"),
        ("- export:\n  fails: x", 5, "declare the bug"),
    ],
)
def test_a_mistake_in_a_step_has_its_line_and_remedy(write, steps, line, says):
    message = mistake(write(f"dsh-scenario: 1\nsteps:\n  - new\n{textwrap.indent(steps, '  ')}\n"))
    assert message.startswith(f"{line}: "), message
    assert says in message


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("", 1, "not a scenario"),
        ("services: {web: {}}", 1, "not a scenario"),
        ("steps: [new]", 1, "add the key 'dsh-scenario'"),
        ("dsh_scenario: 1\nsteps: [new]", 1, "Did you mean 'dsh-scenario'?"),
        ("# later\ndsh-scenario: 2\nacts: []", 2, "format 2 is newer"),
        ("dsh-scenario: true\nsteps: [new]", 1, "write `dsh-scenario: 1`"),
        ("dsh-scenario: 1\nsteps: []", 2, "at least 1 item"),
        ("dsh-scenario: 1\nplugins: [a]\nsteps: [new]", 2, "Did you mean 'plugin'?"),
        ("dsh-scenario: 1\nconfig: absent.yaml\nsteps: [new]", 2, "does not exist"),
        ("dsh-scenario: 1\nskills: {My Skill: x}\nsteps: [new]", 2, "lower-case letters"),
        ("dsh-scenario: 1\nengine: qwen\nsteps: [new]", 2, "nothing starts it"),
        ("dsh-scenario: 1\nbug: {summary: x, builds: [latest]}\nsteps: [new]", 2, "not a version of DSH"),
        ("dsh-scenario: 1\nbug: {summary: x}\nsteps: [new]", 2, "no step shows it"),
        ("dsh-scenario: 1\nsteps:\n  - prompt: hi", 3, "there is no session yet"),
        ("dsh-scenario: 1\nrows: {a: '${engine.command}'}\nengine: opencod\nsteps: [new]", 3, "Unknown engine"),
        ("dsh-scenario: 1\nrows: {a: '${engine.command}'}\nengine: omp:own\nsteps: [new]", 3, "your own account"),
    ],
)
def test_a_mistake_at_the_top_has_its_line_and_remedy(write, text, line, says):
    message = mistake(write(text))
    assert message.startswith(f"{line}: "), message
    assert says in message


def test_a_scenario_is_laid_over_the_runs_config(write):
    config = write(json.dumps({"plugin": NOTES, "rows": {"a": 1, "b": 1}, "timeouts": {"boot": 7}}), "dsh-e2e.yaml")
    settings, body = Settings(config_path=config), "dsh-scenario: 1\nrows: {b: 2}\nsteps: [new]\n"

    over = load(write(body + "timeouts: {turn: 3}"), settings)
    assert (list(over.profile.plugins), over.profile.rows) == ([NOTES], {"a": 1, "b": 2})
    assert (over.timeouts.boot, over.timeouts.turn) == (7, 3)
    alone = load(write(body + "config: false"), settings)
    assert (list(alone.profile.plugins), alone.profile.rows) == ([], {"b": 2})


def test_flags_replace_the_plugin_and_the_engine_but_not_in_shipped_files(write):
    flags = Settings(plugin=BADGE, engines=("qwen",))
    text = "dsh-scenario: 1\nplugin: old@1\nengine: omp\nenv: {A: '${engine.command}'}\nsteps: [new]"
    profile = load(write(text), flags).profile
    assert (list(profile.plugins), profile.engine) == ([BADGE], "qwen")
    assert all(load(path, flags).profile == load(path).profile for path in SHIPPED)


def test_a_host_starts_without_the_plugin_that_a_step_adds(write):
    assert not load(write("dsh-scenario: 1\nplugin: a@1\nsteps: [add, remove]")).profile.plugins
    assert load(write("dsh-scenario: 1\nplugin: a@1\nsteps: [remove, add]")).profile.plugins


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_the_json_schema_accepts_the_shipped_files(path, schema):
    schema.validate(Document(path).data)


@pytest.mark.parametrize("step", [{"promt": "x"}, "prompt", {"prompt": "x", "new": "y"}, {"fails": "x"}])
def test_the_json_schema_refuses_a_wrong_step(step, schema):
    assert not schema.is_valid({"dsh-scenario": 1, "steps": [step]})


@pytest.fixture(scope="module")
def schema():
    return jsonschema.Draft202012Validator(json.loads(render("scenario")))


@given(st.text(st.characters(exclude_categories=["Cs"])), st.text(st.characters(exclude_categories=["Cs"])))
def test_written_text_reads_back_the_same(text, comment):
    data = {"steps": [{"prompt": text, "replies": [text, "on", "1.10"]}]}
    assert yaml.safe_load(dump(data, comment)) == data


def test_the_list_of_bugs_names_every_file():
    listed = set(re.findall(r"`([\w-]+\.yaml)`", (DOCS / "bugs.md").read_text(encoding="utf-8")))
    assert listed - {"dsh-e2e.yaml"} == {path.name for path in SHIPPED}


@pytest.mark.parametrize("word", ["skill", "will", "move", "remote", "top", "restore", "channel"])
@pytest.mark.parametrize("form", ["{}", "{}: a"])
def test_no_hint_turns_a_harmless_word_into_a_destructive_step(tmp_path, word, form):
    (path := tmp_path / "a.yaml").write_text(f"dsh-scenario: 1\nsteps:\n  - {form.format(word)}", encoding="utf-8")
    with pytest.raises(UsageError) as error:
        load(path)
    assert not re.search("mean '(kill|remove|stop|restart|cancel)'", str(error.value))
