"""JSON Schemas of our YAML files, for editors. `python -m harness.schemas` writes them again from the models."""

import ast
import inspect
import itertools
import json
import pkgutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from harness.steps.step import Step
from harness.system.documents import Section

FOLDER = Path(__file__).parent
MODELS = {
    "config": "harness.plans.config.keys:Config",
    "scenario": "harness.plans.scenario.keys:Scenario",
}


class _ForEditors(GenerateJsonSchema):
    """Accepts what `Section` accepts, so that an editor marks no file that we read."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        written, model = super().model_schema(schema), schema["cls"]
        for name, text in _field_docstrings(model):
            written["properties"][model.model_fields[name].alias or name]["description"] = text
        return written

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": ["string", "number", "boolean"]}

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        """An optional key may have nothing after it."""
        written = super().default_schema(schema)
        default = {"default": value} if (value := written.pop("default", None)) is not None else {}
        return self.get_flattened_anyof([written, {"type": "null"}]) | default


def _field_docstrings(model: type) -> Iterator[tuple[str, str]]:
    """pydantic can read them too, but only when a class is made, which would slow the start of every run."""
    for each in reversed([base for base in model.__mro__ if issubclass(base, Section)]):
        for field, below in itertools.pairwise(ast.iter_child_nodes(ast.parse(inspect.getsource(each)).body[0])):
            match field, below:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    yield name, inspect.cleandoc(text)


def _share_keys(definitions: dict[str, Any]) -> None:
    """Write the keys that every step has only once."""
    for definition in list(definitions.values()):
        properties = definition.get("properties", {})
        if all(key in properties for key in Step.model_fields):
            for key in Step.model_fields:
                definitions[f"step.{key}"], properties[key] = properties[key], {"$ref": f"#/$defs/step.{key}"}


def render(name: str) -> str:
    schema = pkgutil.resolve_name(MODELS[name]).model_json_schema(schema_generator=_ForEditors)
    _share_keys(schema["$defs"])
    return json.dumps({"$schema": _ForEditors.schema_dialect, **schema}, ensure_ascii=False, indent=2) + "\n"
