"""Would a real provider take the tools that the scripted model took? The host sends them on as they were registered."""

import functools
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from harness.checks.result import Result, check, failed, passed
from harness.evidence.model import ToolSchema

# The keywords of JSON Schema that hold further schemas: by name, and directly or in a list.
NAMED_SCHEMAS = ("properties", "patternProperties", "$defs", "definitions")
INNER_SCHEMAS = ("items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf")
UNIONS = {"oneOf", "anyOf", "allOf"}
LONGEST_NAME = 64
NUL_ESCAPE = re.compile(r"(?<!\\)(?:\\\\)*\\0")
NAME = re.compile(r"[a-zA-Z0-9_-]+")
MOST_LINES = 12
REMEDY = "`ctx.tools.register` takes JSON Schema. Only `defineTool` takes a map of parameters with `required: true`."


def schemas_in(schema: Any, place: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """It and each schema that it holds, with their places."""
    if isinstance(schema, list):
        for index, item in enumerate(schema):
            yield from schemas_in(item, f"{place}[{index}]")
    if not isinstance(schema, dict):
        return
    yield place, schema
    for keyword in NAMED_SCHEMAS:
        for name, inner in named.items() if isinstance(named := schema.get(keyword), dict) else ():
            yield from schemas_in(inner, f"{place}.{keyword}.{name}")
    for keyword in INNER_SCHEMAS:
        yield from schemas_in(schema.get(keyword), f"{place}.{keyword}")


def types_of(schema: dict[str, Any]) -> list[Any]:
    return kinds if isinstance(kinds := schema.get("type", []), list) else [kinds]


@check("tools.schema")
def acceptable(tools: Sequence[ToolSchema]) -> Result:
    """`tools` are those that the model gets only with the plugin."""
    if not (lines := list(dict.fromkeys(fault for tool in tools for fault in faults_of(tool)))):
        return passed("the names and parameters of the plugin's tools are such as providers take")
    cause = "a provider such as DeepSeek refuses every request that holds such a tool, so no turn would work:"
    more = [f"and {len(lines) - MOST_LINES} more"] * (len(lines) > MOST_LINES)
    remedy = [REMEDY] * any(fault for tool in tools for fault in _faults_in_parameters(tool))
    return failed("\n".join([cause, *lines[:MOST_LINES], *more, *remedy]), "plugin")


def faults_of(tool: ToolSchema) -> list[str]:
    odd = f'the name "{tool.name}" has a character other than a-z, A-Z, 0-9, _ and -'
    long = f'the name "{tool.name}" has more than {LONGEST_NAME} characters'
    return [
        *[odd] * (not NAME.fullmatch(tool.name)),
        *[long] * (len(tool.name) > LONGEST_NAME),
        *_faults_in_parameters(tool),
    ]


def notes_on(tools: Sequence[ToolSchema]) -> list[str]:
    unions = [tool.name for tool in tools if isinstance(tool.parameters, dict) and tool.parameters.keys() & UNIONS]
    names = ", ".join(dict.fromkeys(unions))
    note = f"the parameters of {names} have oneOf, anyOf or allOf at their top, which Anthropic's API refuses"
    return [note] * bool(unions)


def _faults_in_parameters(tool: ToolSchema) -> Iterator[str]:
    # A tool that the provider itself runs has none.
    if tool.parameters is None:
        return
    if not isinstance(tool.parameters, dict) or tool.parameters.get("type") != "object":
        yield f'the parameters of {tool.name} lack `type: "object"`'
        return
    yield from (f"{tool.name}{fault}" for fault in _breaches(json.dumps(tool.parameters)))
    for place, schema in schemas_in(tool.parameters, tool.name):
        if isinstance(pattern := schema.get("pattern"), str) and NUL_ESCAPE.search(pattern):
            yield f"{place}.pattern has \\0, which a provider cannot compile. Write \\u0000"


@functools.lru_cache(maxsize=1000)
def _breaches(parameters: str) -> list[str]:
    """Of JSON Schema 2020-12, each with its place. Every preset has the same tools, so each is looked at once."""
    from jsonschema import Draft202012Validator

    found = {}
    for error in Draft202012Validator(Draft202012Validator.META_SCHEMA).iter_errors(json.loads(parameters)):
        place = "".join(f".{key}" for key in error.absolute_path)
        found[place] = (
            f"{place} is {json.dumps(error.instance, ensure_ascii=False)[:80]}, which JSON Schema does not allow there"
        )
    return list(found.values())
