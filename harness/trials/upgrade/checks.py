"""Do an older version's sessions and settings work in the new one?"""

from collections.abc import Mapping
from typing import Any

from harness.checks.result import Result, check, failed, passed
from harness.evidence.turn import Turn


@check("upgrade.session")
def session_goes_on(old: str, before: Turn, after: Turn | None, refusal: str = "") -> Result:
    """`after` is None if the host refused the prompt."""
    which = f"a session of the preset {before.preset}, made with {old},"
    if after is None or after.logged.ending == "error":
        return failed(f"{which} cannot go on: {after.logged.error if after else refusal}")
    if after.preset != before.preset:
        return failed(f"{which} now has the preset {after.preset}")
    if before.native_requests and after.native_requests and not after.native_requests[0].mentions(before.text):
        return failed(f"{which} has lost its history: the model is not shown {before.text[:100]!r}")
    return passed(f"{which} goes on")


@check("upgrade.settings")
def settings_kept(old: str, where: str, defaults: Mapping[str, Any], changes: Mapping[str, Any], now: Any) -> Result:
    """A setting may be dropped. It is lost if it is back at its default, under its own name or a new one."""
    current = _flat(now)
    old_defaults = _flat(defaults)
    new_names = {name: value for name, value in current.items() if name not in old_defaults}
    lost = []
    for name, value in _flat(changes).items():
        default = old_defaults.get(name)
        if name in current:
            lost += [f"{name} was set to {value!r} and is {current[name]!r}"] * _same(current[name], default)
        elif not any(_same(other, value) for other in new_names.values()):
            heirs = [other for other, held in new_names.items() if _same(held, default)]
            lost += [
                f"{name} was set to {value!r} and is gone, while the new {heir} is {default!r}" for heir in heirs[:1]
            ]
    if lost:
        return failed("\n".join([f"settings of {where} that were made with {old} are lost:", *lost]), "plugin")
    return passed(f"the settings of {where} that were made with {old} still hold")


def _same(one: Any, other: Any) -> bool:
    return type(one) is type(other) and one == other


def _flat(values: Any, prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in values.items() if isinstance(values, Mapping) else ():
        flat |= _flat(value, f"{prefix}{name}.") if isinstance(value, Mapping) else {f"{prefix}{name}": value}
    return flat
