from pathlib import Path

import jsonschema
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from harness.drivers.exercise import arguments, commands, guesses, settings, workspace
from harness.drivers.exercise.values import NO_PROCESS, Values
from harness.evidence.contribution import Registered

SITE = "http://127.0.0.1:4000"
NAMES = st.sampled_from(["id", "noteId", "path", "url", "title", "limit", "action", "due", "标题"])
LEAVES = st.one_of(
    st.sampled_from([{}, {"type": "boolean"}, {"type": "null"}, {"const": 3}, {"type": ["string", "null"]}]),
    st.builds(lambda low: {"type": "string", "minLength": low, "maxLength": low + 5}, st.integers(0, 40)),
    st.builds(lambda low: {"type": "integer", "minimum": low, "maximum": low + 3}, st.integers(-9, 99)),
    st.builds(lambda words: {"type": "string", "enum": words}, st.lists(NAMES, min_size=1, unique=True)),
)


def objects_of(values):
    def build(properties, count):
        return {"type": "object", "properties": properties, "required": [*properties][:count]}

    return st.builds(build, st.dictionaries(NAMES, values, max_size=4), st.integers(0, 4))


def arrays_of(items):
    return st.builds(lambda item, least: {"type": "array", "items": item, "minItems": least}, items, st.integers(0, 3))


SCHEMAS = objects_of(st.recursive(LEAVES, lambda inner: objects_of(inner) | arrays_of(inner), max_leaves=8))


def calls_of(schema, values=None, tool="tool"):
    values = values or Values(Path("/run/workspace"), SITE)
    return [arguments.make(schema, variant, values, tool).value for variant in arguments.variants(schema)]


@given(SCHEMAS)
def test_arguments_are_valid_and_repeat(schema):
    for made in calls_of(schema):
        jsonschema.validate(made, schema)
    assert calls_of(schema) == calls_of(schema)


KEYWORDS = st.sampled_from([*arguments.KEYWORD_TYPES, "type", "items", "const", "$ref", "minimum", "default", "a"])
JUNK = st.recursive(
    st.sampled_from([None, True, 2, -1, 1.5, "a", "#", "#/items", "object", "array", "string", "number"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYWORDS, inner, max_size=4),
)


@given(st.dictionaries(KEYWORDS, JUNK, max_size=5))
@example({})
@example({"path": {"type": "string", "required": True}})
@example({"required": True, "properties": {"a": {"enum": ["x"], "minLength": "1"}}})
def test_whatever_stands_for_a_schema_the_arguments_are_an_object(schema):
    assert all(isinstance(made, dict) for made in calls_of(schema))


def test_a_schema_that_holds_itself_ends():
    tree = {"type": "object", "properties": {"child": {"$ref": "#"}}, "required": ["child"]}
    assert arguments.make(tree, arguments.Variant("full"), Values(Path(), SITE), "tool").guessed


def test_each_action_is_tried_and_what_deletes_goes_last():
    actions = {"type": "string", "enum": ["delete", "list", "add"]}
    made = [each["action"] for each in calls_of({"properties": {"action": actions}, "required": ["action"]})]
    assert list(dict.fromkeys(made)) == ["add", "list", "delete"]


@pytest.mark.parametrize("name", ["path", "outputDir", "webhook_url", "host", "pid", "target"])
@pytest.mark.parametrize("elsewhere", ["/etc/elsewhere", "C:\\elsewhere", "../elsewhere", "https://elsewhere.example"])
def test_no_default_or_example_leads_out_of_the_run(name, elsewhere):
    kind = "integer" if name == "pid" else "string"
    parameter = {"type": kind, "default": elsewhere, "examples": [elsewhere], "description": f'e.g. "{elsewhere}"'}
    made = [each[name] for each in calls_of({"properties": {name: parameter}, "required": [name]})]
    assert not any("elsewhere" in str(value) for value in made)
    assert name != "pid" or set(made) == {NO_PROCESS}


def test_an_id_goes_to_the_parameter_that_is_named_after_its_origin():
    values = Values(Path(), SITE)
    values.learn({"boards": [{"id": "b1", "cards": [{"id": 7}]}]}, "overview")
    values.learn("Saved note id: n-3", "note_add")
    schema = {"properties": {"card_id": {"type": "integer"}, "noteId": {"type": "string"}}}
    assert calls_of(schema, values)[0] == {"card_id": 7, "noteId": "n-3"}


def test_paths_and_fields_of_a_route_are_read_from_the_code():
    handler = "async (req) => { const { title, tags = [] } = await readJson(req); if (rest === '/remove') {} }"
    route = Registered(kind="route", name="/api/x", prefix=True, source=handler)
    page = "fetch('/api/x/list'); fetch(`/api/x/add?${query}`); fetch('/api/other/list')"
    assert guesses.paths_under(route, [page])[1:4] == ["/api/x/add", "/api/x/list", "/api/x/remove"]
    assert guesses.body_names(route, [page]) == ["title", "tags"]
    parsing = Registered(kind="route", name="/y", source="const p = JSON.parse(body); send(p.message, step.name)")
    assert guesses.body_names(parsing, []) == ["message"]


def test_only_a_plain_plural_is_taken_for_a_list(tmp_path):
    names = ("tags", "noteIds", "ids", "ws", "alias", "status", "address")
    lists = [name for name in names if isinstance(guesses.field(name, "full", Values(tmp_path, SITE), "/x"), list)]
    assert lists == ["tags", "noteIds", "ids"]


def test_older_ids_are_given_in_turn(tmp_path):
    values, schema = Values(tmp_path, SITE), {"properties": {"id": {"type": "string"}}, "required": ["id"]}
    for number in range(4):
        values.learn({"id": f"n{number}"}, "note_add")
    given = [arguments.make(schema, variant, values, "note_get").value["id"] for variant in arguments.variants(schema)]
    assert list(dict.fromkeys(given)) == ["n3", "no-such-thing", "n2", "n1", "n0"]


def test_only_settings_with_a_known_other_value_change():
    fields = {"limit": 1, "model": 2, "enabled": 3, "compact": 3}
    refs = {
        "0": {"type": "object", "dict": fields},
        "1": {"type": "number", "meta": {"max": 5}},
        "2": {"type": "string"},
        "3": {"type": "boolean"},
    }
    current = {"limit": 5, "model": "deepseek-flash", "enabled": True, "compact": False}
    assert settings.changed({"uid": 0, "refs": refs}, current) == {"limit": 4, "compact": True}


def test_a_file_of_text_may_be_empty_or_odd(tmp_path):
    workspace.fill(tmp_path)
    values = Values(tmp_path, SITE)
    texts = [Path(values.text("path", style)).read_text(encoding="utf-8") for style in ("full", "empty", "tricky")]
    assert [text[:1] for text in texts] == ["#", "", "\ufeff"]


def test_a_command_is_asked_to_read_in_each_way():
    command = Registered(kind="command", name="notes", hint="[last|add <text>|clear]")
    assert list(commands.reading_texts(command)) == ["", "last"]
