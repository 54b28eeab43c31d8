import json

import jsonschema
import pytest
import yaml

from harness import schemas
from harness.system import paths

ROOT = paths.SUITES.parent
CONFIGS = [*paths.PLUGINS.glob("*/dsh-e2e.yaml"), *ROOT.glob("examples/*/dsh-e2e.yaml")]


def errors(text):
    validator = jsonschema.Draft202012Validator(json.loads((schemas.FOLDER / "config.json").read_bytes()))
    return list(validator.iter_errors(yaml.safe_load(text)))


@pytest.mark.parametrize("name", schemas.MODELS)
def test_the_committed_schema_is_current(name):
    committed = (schemas.FOLDER / f"{name}.json").read_text("utf-8")
    assert committed == schemas.render(name), "run: python -m harness.schemas"
    jsonschema.Draft202012Validator.check_schema(json.loads(committed))


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: path.parent.name)
def test_an_editor_accepts_the_shipped_configs(path):
    assert errors(path.read_bytes()) == []


def test_an_editor_accepts_empty_keys_and_unquoted_numbers():
    assert errors("rows:\nenv: {LEVEL: 3, DEBUG: true}\nexpect: {calls: [{tool: add, contains: 42}]}") == []


@pytest.mark.parametrize("text", ["plugins: .", "expect: {calls: [{}]}", "expect: {page: [{themes: [blue]}]}"])
def test_an_editor_marks_a_mistake(text):
    assert errors(text)
