from pathlib import Path

import jsonschema
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from harness.drivers.exercise import arguments, examples, schemas, settings, workspace
from harness.drivers.exercise.literals import Literals
from harness.drivers.exercise.patterns import text_matching
from harness.drivers.exercise.values import NO_PROCESS, Values
from harness.drivers.exercise.variations import Knowledge
from harness.evidence.calls import Answer, Call, FunctionRun, Input
from harness.steps.calls.caller import resolved

SITE = "http://127.0.0.1:4000"
NAMES = st.sampled_from(["id", "noteId", "path", "url", "title", "limit", "action", "due", "标题"])
LEAVES = st.one_of(
    st.sampled_from([{}, {"type": "boolean"}, {"type": "null"}, {"const": 3}, {"type": ["string", "null"]}]),
    st.builds(lambda low: {"type": "string", "minLength": low, "maxLength": low + 5}, st.integers(0, 40)),
    st.builds(lambda low: {"type": "integer", "minimum": low, "maximum": low + 3}, st.integers(-9, 99)),
    st.builds(
        lambda low: {"type": "number", "exclusiveMinimum": low / 10, "maximum": low / 10 + 0.5}, st.integers(-9, 9)
    ),
    st.builds(lambda low: {"type": "number", "minimum": low / 10, "exclusiveMaximum": 1}, st.integers(0, 9)),
    st.builds(lambda step: {"type": "integer", "multipleOf": step, "minimum": 1}, st.integers(1, 50)),
    st.sampled_from([{"type": "string", "format": name} for name in ("uuid", "ipv4", "email", "date")]),
    st.sampled_from(
        [{"type": "string", "pattern": each} for each in (r"^[A-Z]{2}\d{9}$", r"^(on|off)$", r"^\w+/\w+$")]
    ),
    st.just({"type": "array", "items": {"enum": ["a", "b", "c"]}, "uniqueItems": True, "minItems": 2}),
    st.just({"allOf": [{"type": "integer", "minimum": 3}, {"maximum": 4}]}),
    st.builds(lambda words: {"type": "string", "enum": words}, st.lists(NAMES, min_size=1, unique=True)),
)


def objects_of(values):
    def build(properties, count):
        return {"type": "object", "properties": properties, "required": [*properties][:count]}

    return st.builds(build, st.dictionaries(NAMES, values, max_size=4), st.integers(0, 4))


def arrays_of(items):
    return st.builds(lambda item, least: {"type": "array", "items": item, "minItems": least}, items, st.integers(0, 3))


SCHEMAS = objects_of(st.recursive(LEAVES, lambda inner: objects_of(inner) | arrays_of(inner), max_leaves=8))


def answered(name, number=1, **answer):
    return Call(number=number, input=Input(kind="tool", name=name), answer=Answer(**answer))


def calls_of(schema, values=None, tool="tool"):
    values = values or Values(Path("/run/workspace"), SITE)
    return [arguments.make(schema, variant, values, tool).value for variant in arguments.variants(schema)]


@given(SCHEMAS)
def test_arguments_are_valid_and_repeat(schema):
    for made in calls_of(schema):
        jsonschema.validate(made, schema, format_checker=jsonschema.FormatChecker())
    assert calls_of(schema) == calls_of(schema)


KEYWORDS = st.sampled_from([*schemas.KEYWORD_TYPES, "type", "items", "const", "$ref", "minimum", "default", "a"])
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
    assert not arguments.make(
        tree | {"additionalProperties": False}, arguments.Variant("full"), Values(Path(), SITE), "tool"
    ).is_valid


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
    values.memory.learn(answered("overview", value={"boards": [{"id": "b1", "cards": [{"id": 7}]}]}))
    values.memory.learn(answered("note_add", text="Saved note id: n-3"))
    schema = {"properties": {"card_id": {"type": "integer"}, "noteId": {"type": "string"}}}
    assert calls_of(schema, values)[0] == {"card_id": 7, "noteId": "n-3"}


TEXT = {"type": "string"}


@pytest.mark.parametrize(
    "beside",
    [
        {
            "required": ["a", "b"],
            "oneOf": [{"properties": {"b": {"const": "x"}}}, {"properties": {"b": {"const": "y"}}}],
        },
        {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]},
        {"oneOf": [{"required": ["a"]}, {"required": ["b"]}]},
        {"required": ["a"], "if": {"properties": {"a": {"const": "x"}}}, "then": {"required": ["b"]}},
    ],
)
def test_keywords_hold_together_with_those_beside_them(beside):
    schema = {"type": "object", "properties": {"a": TEXT, "b": TEXT}} | beside
    made = calls_of(schema)
    assert all(each and jsonschema.Draft202012Validator(schema).is_valid(each) for each in made)
    assert {name for each in made for name in each} == {"a", "b"}


def test_a_reference_to_elsewhere_is_not_fetched():
    assert schemas.count_errors({"$ref": "https://schemas.invalid/a.json"}, {}) == 1


@pytest.mark.parametrize(
    ("pattern", "text"),
    [(r"^\d{3}-[^\d\s]+$", "111-a"), (r"^/items/(?<id>[0-9]+)$", "/items/1"), (r"\p{L}(", None), ("a{999999}", None)],
)
def test_a_text_for_a_pattern(pattern, text):
    assert text_matching(pattern) == text


def test_what_the_code_compares_with_is_read_from_its_syntax_tree():
    code = """const 灯 = '🌊', BASE = '/api/x'
function run({ mode, count }, path) {
  if (typeof mode === 'string' && mode.trim() === 'fast' && count > 9) return
  switch (path) { case `${BASE}/list`: fetch('/api/x/add?text=' + mode) }
}"""
    literals, start = Literals({"index.js": code}), len(code[: code.index("function")].encode("utf-16-le")) // 2
    compared = literals.compared_in(FunctionRun("index.js", start, len(code) + 1, 1))
    assert sorted(compared, key=str) == [("count", 9), ("mode", "fast"), ("path", "/api/x/list")]
    assert literals.paths("x") == ["/api/x", "/list", "/api/x/add"]


def test_choices_come_from_refusals_and_lines_from_the_readme():
    assert examples.choices_in("unit must be one of km, miles or feet") == ["km", "miles", "feet"]
    assert examples.command_lines("notes", "Type `/notes tag <id> urgent`, or see docs/notes more") == [
        ["tag", "urgent"]
    ]


@pytest.mark.parametrize(
    "answers", [({"text": "Saved #41."}, {"text": "Saved #7."}), ({"value": {"id": 41}}, {"value": {"id": 7}})]
)
def test_an_id_is_found_again_in_another_run(answers, tmp_path):
    memory, (first, second) = Values(tmp_path, SITE).memory, answers
    memory.learn(answered("add", **first))
    given = Input(kind="tool", name="get", value={"arguments": {"id": 41}}, links={"/arguments/id": memory.link_of(41)})
    assert resolved(given, {1: answered("add", 9, **second)}).value == {"arguments": {"id": 7}}


def test_only_a_plain_plural_is_taken_for_a_list(tmp_path):
    names = ("tags", "noteIds", "ids", "ws", "alias", "status", "address")
    lists = [name for name in names if isinstance(Values(tmp_path, SITE).field(name, "full", "/x"), list)]
    assert lists == ["tags", "noteIds", "ids"]


def test_an_id_that_starts_with_a_date_is_learned_whole_and_a_folders_name_is_none(tmp_path):
    memory = Values(tmp_path, SITE).memory
    memory.learn(answered("snapshot", text="Snapshot 20310517-093000-f8a2 is in /runs/rig-ed5a1234/dsh"))
    assert memory.ids("id", "restore") == ["20310517-093000-f8a2"]


def test_older_ids_are_given_in_turn(tmp_path):
    values, schema = Values(tmp_path, SITE), {"properties": {"id": {"type": "string"}}, "required": ["id"]}
    for number in range(4):
        values.memory.learn(answered("note_add", value={"id": f"n{number}"}))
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
    assert [text[:1] for text in texts] == ["-", "", "\ufeff"]


def test_switches_that_are_off_and_keys_that_are_empty_are_found():
    refs = {
        "0": {"type": "object", "dict": {"sync": 1, "apiKey": 2, "shown": 3}},
        "1": {"type": "object", "dict": {"on": 4}},
        "2": {"type": "string"},
        "3": {"type": "boolean", "meta": {"default": True}},
        "4": {"type": "boolean"},
    }
    schema = {"uid": 0, "refs": refs}
    assert settings.switches(schema, {}) == [("/sync/on", True)]
    assert list(settings.blanks(schema, {})) == ["/apiKey"]


@pytest.mark.parametrize(
    ("patch", "only_adds"),
    [
        ({"/sync/on": True, "/hookUrl": settings.BLANK_ADDRESS}, True),
        ({"/dryRun": True}, False),
        ({"/order": "newest"}, False),
    ],
)
def test_which_features_are_switched_on_together(patch, only_adds):
    assert settings.only_adds(patch) is only_adds


def test_a_field_gets_the_type_that_the_code_takes_it_for(tmp_path):
    code = """
    export function show(reply) {
      if (typeof reply.count !== 'string' || reply.flags === true) return reply.owner.name
      for (const row of reply.top) console.log(row.price.toFixed(2), new Date(row.born), row.trim())
    }"""
    knowledge = Knowledge(Values(tmp_path, SITE), Literals({"index.js": code}), "")

    made = {name: knowledge.value_at(f"/reply/{name}", "show") for name in ("count", "flags", "owner", "top")}

    assert [type(each) for each in made.values()] == [str, bool, dict, list]
    assert made["top"] == [{"price": 2, "born": "2031-05-17T09:30:00Z"}]
