"""Other values for a plugin's settings, from Schemastery's description of them or from the values alone."""

from collections.abc import Mapping
from typing import Any

from harness.drivers.exercise.values import CHINESE, ends_in

# Other text may have to be a model's name, a pattern or an address, and the plugin may rightly fail without one.
FREE_TEXT = r"title|label|heading|prefix|suffix|greeting|text|message|signature|nickname|(user|owner|author) name"
# Switching these would leave nothing to use.
MASTER_SWITCHES = ("enable", "enabled", "disabled", "active")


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
