"""The manual's reference of keys and steps, written from the schemas."""

import json
import re
from collections.abc import Iterator
from typing import Any

from harness.steps.step import Step
from harness.steps.vocabulary import VERBS

Schema = dict[str, Any]

INTRODUCTION = """\
# Reference of keys and steps

This page lists every key of [the config](config.md) and of [a scenario](scenarios.md). Those two pages have examples.
It is generated from the JSON Schemas for [the config](../harness/schemas/config.json) and for
[scenarios](../harness/schemas/scenario.json) by `python -m harness.schemas`. Your editor can use them for completion.

[Config keys](#config-keys) · [Scenario keys](#scenario-keys) · [Steps](#steps) · [Parts of steps](#parts-of-steps)"""
ABOUT_STEPS = """\
A step is a mapping with one verb and the keys that go with it, such as `- {fill: Name, value: Ada}`.
A verb that needs no value can stand alone, as in `- restart`. Every step can also have these keys:"""
TYPES = {"string": "text", "integer": "number", "number": "number", "boolean": "true or false", "object": "mapping"}
# A key that the user leaves out is off or empty, unless the page says otherwise.
UNSPOKEN_DEFAULTS = ("", False)


def as_page(config: Schema, scenario: Schema) -> str:
    return "\n\n".join(_Reference(config["$defs"] | scenario["$defs"]).blocks(config, scenario)) + "\n"


def _link(words: str, heading: str) -> str:
    anchor = re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
    return f"[{words}](#{anchor})"


class _Reference:
    """A group of keys gets one section, which is named after the first key that takes it."""

    def __init__(self, definitions: dict[str, Schema]) -> None:
        self._definitions = definitions
        self._headings: dict[str, str] = {}
        self._unwritten: list[tuple[str, Schema]] = []

    def blocks(self, config: Schema, scenario: Schema) -> Iterator[str]:
        yield INTRODUCTION
        for heading, schema in (("Config keys", config), ("Scenario keys", scenario)):
            yield from (f"## {heading}", schema["description"], self._table(schema))
            yield from self._groups()
        common = {key: self._definitions[f"step.{key}"] for key in Step.model_fields}
        yield from ("## Steps", " · ".join(_link(f"`{verb}`", f"Step {verb}") for verb in VERBS))
        yield from (ABOUT_STEPS, self._table({"properties": common}))
        for verb, kind in VERBS.items():
            yield from self._step(verb, self._definitions[kind.__name__])
        yield "## Parts of steps"
        yield from self._groups()

    def _step(self, verb: str, schema: Schema) -> Iterator[str]:
        yield from (f"### Step `{verb}`", _prose(schema))
        own = [key for key in schema["properties"] if key not in Step.model_fields]
        keys = {key: schema["properties"][key] for key in (verb, *own)}
        if name := keys[verb].get("$ref", "").rpartition("/")[2]:
            if name in self._headings:
                yield f"Below `{verb}`, it takes the keys of {_link(self._headings[name], self._headings[name])}."
            else:
                yield from (f"These keys stand below `{verb}`:", self._table(self._definitions[name]))
        elif described := {key: each for key, each in keys.items() if "description" in each}:
            required = [field.alias or name for name, field in VERBS[verb].model_fields.items() if field.is_required()]
            yield self._table({"properties": described, "required": required})

    def _groups(self) -> Iterator[str]:
        while self._unwritten:
            (path, schema), *later = self._unwritten
            self._unwritten = []
            yield from filter(None, (f"### `{path}`", _prose(schema), self._table(schema, f"{path}.")))
            self._unwritten += later

    def _table(self, schema: Schema, prefix: str = "") -> str:
        lines = ["| Key | Value | Meaning |", "|---|---|---|"]
        for key, each in schema["properties"].items():
            meaning = [_prose(each), *["It is required."] * (key in schema.get("required", ()))]
            if (default := each.get("default", "")) not in UNSPOKEN_DEFAULTS:
                meaning.append(f"The default is `{default if isinstance(default, str) else json.dumps(default)}`.")
            value = _link("list of steps", "Steps") if key == "steps" else self._value(each, prefix + key)
            lines.append(f"| `{key}` | {value} | {' '.join(meaning)} |")
        return "\n".join(lines)

    def _value(self, schema: Schema, path: str) -> str:
        match schema:
            case {"$ref": str(reference)}:
                return self._group(reference.rpartition("/")[2], path)
            case {"anyOf": list(choices)}:
                values = list(dict.fromkeys(filter(None, (self._value(each, path) for each in choices))))
                is_one_or_many = len(values) == 2 and values[0] == f"list of {values[1]}"
                return f"{values[1]}, or a list of those" if is_one_or_many else ", or ".join(values)
            case {"enum": list(words)}:
                return ", ".join(dict.fromkeys(f"`{word}`" for word in words if word))
            case {"const": word}:
                return f"`{word if isinstance(word, str) else json.dumps(word)}`"
            case {"type": "array", "items": dict(item)} if (inner := self._value(item, path)) != "any value":
                return f"list of {inner}"
            case {"type": "array"}:
                return "list"
            case {"type": "object", "propertyNames": {"enum": _} as names}:
                return f"mapping with the keys {self._value(names, path)}"
            case {"type": "object", "additionalProperties": {"$ref": _} as item} if "JsonValue" not in item["$ref"]:
                return f"mapping to {self._value(item, path)}"
            case {"type": [first, *_]} | {"type": first}:
                return TYPES.get(first, "")
        return "any value"

    def _group(self, name: str, path: str) -> str:
        schema = self._definitions[name]
        if "properties" not in schema:
            return self._value(schema, path)
        if name not in self._headings:
            self._headings[name] = f"`{path}`"
            self._unwritten.append((path, schema))
        return _link("these keys", self._headings[name])


def _prose(schema: Schema) -> str:
    return " ".join(schema.get("description", "").split())
