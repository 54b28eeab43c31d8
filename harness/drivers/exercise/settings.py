"""Other values for a plugin's settings, from Schemastery's description of them or from the values alone."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from harness.drivers.exercise.names import ends_in, words_of
from harness.drivers.exercise.site import SERVICE
from harness.drivers.exercise.values import CHINESE, SECRET, SECRET_NAMES
from harness.system import pointers

# Other text may have to be a model's name, a pattern or an address, and the plugin may rightly fail without one.
FREE_TEXT = r"title|label|heading|prefix|suffix|greeting|text|message|signature|nickname|(user|owner|author) name"
MOST_FIELDS = 1000
BLANK_ADDRESS = f"${{site}}{SERVICE}"
# Switching these would leave nothing to use.
MASTER_SWITCHES = ("enable", "enabled", "disabled", "active")
TURNS_OFF = re.compile(r"\b(disabled?|no|off|skip|dry|paused?|muted?|silent|quiet|hide|hidden|only)\b")


def changed(schema: Mapping[str, Any], current: Any) -> dict[str, Any]:
    """A patch with another valid value for each setting that can safely have one."""
    patch = _other(schema["refs"][str(schema["uid"])], schema["refs"], "", current)
    return patch if isinstance(patch, dict) else {}


def _other(node: Mapping[str, Any], refs: Mapping[str, Any], name: str, current: Any) -> Any:
    meta = node.get("meta", {})
    match node["type"]:
        case "object":
            now = current if isinstance(current, dict) else {}
            inner = {key: _other(refs[str(uid)], refs, key, now.get(key)) for key, uid in node.get("dict", {}).items()}
            return {key: value for key, value in inner.items() if value is not None} or None
        case "union":
            options = [refs[str(uid)] for uid in node.get("list", [])]
            constants = [option.get("value") for option in options if option["type"] == "const"]
            return next((value for value in reversed(constants) if value != current), None)
        case "number" if isinstance(current, int | float) and not ends_in("port|pid", name):
            step = meta.get("step") or 1
            candidates = (current + step, current - step)
            return next((new for new in candidates if meta.get("min", 0) <= new <= meta.get("max", new)), None)
        case "boolean":
            return other_value(name, bool(current))
        case "string" if not meta.get("pattern") and meta.get("role") != "secret":
            text = other_value(name, str(current))
            return text[: meta.get("max")] if text else None
    return None


def other_value(name: str, current: Any) -> Any:
    """None where only a schema could tell what else is valid."""
    if isinstance(current, bool):
        return None if name.lower() in MASTER_SWITCHES else not current
    return CHINESE if isinstance(current, str) and ends_in(FREE_TEXT, name) else None


def differences(wanted: Mapping[str, Any], found: Any, prefix: str = "") -> list[str]:
    """Where `found` lacks what was set."""
    lines = []
    for key, value in wanted.items():
        actual = found.get(key) if isinstance(found, dict) else None
        if isinstance(value, dict):
            lines += differences(value, actual, f"{prefix}{key}.")
        elif actual != value:
            lines.append(f"{prefix}{key} was set to {value!r} and is {actual!r}")
    return lines


def switches(schema: Mapping[str, Any] | None, config: Any) -> list[tuple[str, Any]]:
    """By pointer: true for each switch that is off, and then each other choice of a list."""
    if not schema:
        return [(at, True) for at, value in pointers.leaves(config) if value is False]
    off, choices = list[tuple[str, Any]](), list[tuple[str, Any]]()
    for pointer, node, now in _fields(schema, config):
        options = [schema["refs"][str(uid)] for uid in node.get("list", [])] if node["type"] == "union" else []
        off += [(pointer, True)] * (node["type"] == "boolean" and not now)
        choices += [
            (pointer, each["value"])
            for each in options
            if each["type"] == "const" and each.get("value") not in (None, now)
        ]
    return off + choices


def only_adds(patch: Mapping[str, Any]) -> bool:
    """Whether it only fills blanks and switches something on. Another choice of a list takes the place of the first."""
    return all(
        not TURNS_OFF.search(words_of(pointers.name_of(at))) if value is True else value in (SECRET, BLANK_ADDRESS)
        for at, value in patch.items()
    )


def blanks(schema: Mapping[str, Any] | None, config: Any) -> dict[str, str]:
    """By pointer: a made-up value for each key and address that is empty."""
    found = {}
    for pointer, node, now in _fields(schema, config) if schema else ():
        name = pointers.name_of(pointer)
        if node["type"] == "string" and not now:
            if node.get("meta", {}).get("role") == "secret" or ends_in(f"{SECRET_NAMES}|token", name):
                found[pointer] = SECRET
            elif ends_in("url|endpoint|webhook", name):
                found[pointer] = BLANK_ADDRESS
    return found


def _fields(schema: Mapping[str, Any], config: Any) -> Iterator[tuple[str, Mapping[str, Any], Any]]:
    """Each with its value, which is its default unless the config gives one."""
    queue = [("", schema["refs"][str(schema["uid"])])]
    for pointer, node in queue:
        if len(queue) > MOST_FIELDS:
            return
        if node["type"] == "object":
            queue += [
                (pointers.child(pointer, key), schema["refs"][str(uid)]) for key, uid in node.get("dict", {}).items()
            ]
        elif node["type"] == "intersect":
            queue += [(pointer, schema["refs"][str(uid)]) for uid in node.get("list", [])]
        elif pointer:
            given = pointers.get(config, pointer)
            yield pointer, node, node.get("meta", {}).get("default") if given is None else given
