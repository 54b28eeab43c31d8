"""What ACP demands of a client's requests. The SDK's models are slow to import, and mend what they should refuse."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from harness.drivers.acp.scripted.peer import INVALID_PARAMS, Json, RpcError

Rule = Callable[[Any, str], None]
"""Takes a value and its place in the request, and raises if the value does not fit."""


def invalid(place: str, demand: str) -> RpcError:
    return RpcError(INVALID_PARAMS, f"Invalid params: `{place}` must be {demand}")


def _such(demand: str, fits: Callable[[Any], bool]) -> Rule:
    def rule(value: Any, place: str) -> None:
        if not fits(value):
            raise invalid(place, demand)

    return rule


def _optional(rule: Rule) -> Rule:
    return lambda value, place: None if value is None else rule(value, place)


def _list_of(item: Rule) -> Rule:
    def rule(value: Any, place: str) -> None:
        if not isinstance(value, list):
            raise invalid(place, "a list")
        for index, each in enumerate(value):
            item(each, f"{place}[{index}]")

    return rule


def _object(**fields: Rule) -> Rule:
    def rule(value: Any, place: str) -> None:
        if not isinstance(value, dict):
            raise invalid(place, "an object")
        for name, field in fields.items():
            field(value.get(name), f"{place}.{name}")

    return rule


def _by_type(variants: Mapping[str, Rule], untyped: str = "") -> Rule:
    def rule(value: Any, place: str) -> None:
        _object()(value, place)
        kind = value.get("type", "" if "url" in value else untyped)
        if not isinstance(kind, str) or kind not in variants:
            raise invalid(f"{place}.type", f"one of {', '.join(variants)}")
        variants[kind](value, place)

    return rule


_TEXT = _such("a string", lambda value: isinstance(value, str))
_FLAG = _optional(_such("true or false", lambda value: isinstance(value, bool)))
_PATH = _such("an absolute path", lambda value: isinstance(value, str) and Path(value).is_absolute())
_PAIRS = _list_of(_object(name=_TEXT, value=_TEXT))
_REMOTE = _object(name=_TEXT, url=_TEXT, headers=_PAIRS)
_LOCAL = _object(name=_TEXT, command=_TEXT, args=_list_of(_TEXT), env=_PAIRS)
_SERVERS = _list_of(_by_type({"stdio": _LOCAL, "http": _REMOTE, "sse": _REMOTE}, untyped="stdio"))
_BLOCK = _by_type(
    {
        "text": _object(text=_TEXT),
        "image": _object(data=_TEXT, mimeType=_TEXT),
        "resource_link": _object(name=_TEXT, uri=_TEXT),
        "resource": _object(resource=_object(uri=_TEXT, text=_optional(_TEXT), blob=_optional(_TEXT))),
    }
)
_REQUESTS = {
    "initialize": _object(
        protocolVersion=_such("a whole number", lambda value: type(value) is int and 0 <= value < 1 << 16),
        clientCapabilities=_optional(
            _object(fs=_optional(_object(readTextFile=_FLAG, writeTextFile=_FLAG)), terminal=_FLAG)
        ),
    ),
    "authenticate": _object(methodId=_TEXT),
    "session/new": _object(cwd=_PATH, mcpServers=_SERVERS),
    "session/load": _object(sessionId=_TEXT, cwd=_PATH, mcpServers=_SERVERS),
    "session/resume": _object(sessionId=_TEXT, cwd=_PATH, mcpServers=_optional(_SERVERS)),
    "session/prompt": _object(sessionId=_TEXT, prompt=_list_of(_BLOCK)),
    "session/cancel": _object(sessionId=_TEXT),
    "session/set_config_option": _object(sessionId=_TEXT, configId=_TEXT, value=_TEXT),
}


def validate(method: str, params: Json) -> None:
    _REQUESTS[method](params, "params")
