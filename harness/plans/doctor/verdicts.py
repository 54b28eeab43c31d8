"""Say whose a fault is once its smallest set is known, and what is to be switched off for it."""

import re
from collections.abc import Awaitable, Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from harness.checks import judge
from harness.checks.profile import REFUSED, VITAL_TOOLS
from harness.drivers.homes.plugins import Plugin
from harness.drivers.homes.profile import UserProfile
from harness.drivers.homes.settings import Setting
from harness.plans.doctor.copies import Copies, Part
from harness.plans.doctor.faults import Fault
from harness.report.advice import Kind
from harness.run.blame import owner_on_bare_host
from harness.run.sameness import clashes_in
from harness.run.search import Outcome, Smallest
from harness.system.errors import Owner

Attempt = Callable[[Sequence[Part]], Awaitable[Outcome]]
# The host's words for a row that fails before any setting is looked at.
BEFORE_SETTINGS = re.compile(r"failed to import|never starts, because")
PORT_TAKEN = "EADDRINUSE"


@dataclass(frozen=True)
class Verdict:
    """The days after it go without what is `off`. `detail` names the dummies, or what the guard held back."""

    kind: Kind
    blame: Owner
    off: tuple[Part, ...] = ()
    detail: str = ""


async def verdict_on(
    fault: Fault, smallest: Smallest[Part] | None, parts: Sequence[Part], copies: Copies, attempt: Attempt
) -> Verdict:
    """`parts` are all that were on. `attempt` tries the fault's steps on other ones."""
    if smallest is None:
        thrower = [each for each in _plugins(parts) if fault.error and each.name == fault.error.plugin]
        is_proof = thrower and fault.error and judge.is_slip(fault.error)
        return Verdict("plugin", "plugin", (thrower[0],)) if is_proof else Verdict("once", "unknown")
    if not smallest.parts:
        if fault.stops:
            return Verdict("guard", "environment", (), _held_back(fault))
        blame = "environment" if fault.result.verdict != "fail" else owner_on_bare_host(fault.result)
        return Verdict("host" if blame == "host" else "machine" if blame == "environment" else "unmet", blame)
    off = (_to_switch_off(fault, smallest),)
    if excuse := await _our_doing(fault, smallest, parts, copies.profile, attempt):
        return replace(excuse, off=off)
    presets = (await copies.baseline()).presets
    hosts_own = {*presets, *(tool for run in presets.values() for tool in run.tools or ())}
    if fault.result.id == "tools.kept" and _is_meant(fault, smallest, hosts_own):
        return Verdict("meant", "unknown")
    return _whose(fault, smallest, off)


def _to_switch_off(fault: Fault, smallest: Smallest[Part]) -> Part:
    """The plugin whose code threw, or else the one that came last. A plugin that is only needed is spared."""
    choices = smallest.decisive or smallest.parts
    plugins = _plugins(choices) or _plugins(smallest.parts) if fault.error else _plugins(choices)
    throwers = [each for each in plugins if fault.error and each.name == fault.error.plugin]
    return (throwers or plugins or choices)[-1]


def _whose(fault: Fault, smallest: Smallest[Part], off: tuple[Part, ...]) -> Verdict:
    plugins, result = _plugins(smallest.parts), fault.result
    settings = [part for part in smallest.parts if isinstance(part, Setting)]
    if result.id == "profile.plugins":
        if REFUSED in result.message:
            return Verdict("refused", "plugin", off)
        return Verdict("half installed", "plugin" if plugins[0].manifest else "environment", off)
    if result.verdict != "fail":
        return Verdict("unknown", "environment", off)
    is_slip = bool(fault.error and judge.is_slip(fault.error))
    if settings and (not plugins or (fault.is_at_start and not is_slip)):
        spared = tuple(each for each in settings if each in smallest.decisive)[-1:]
        return Verdict("setting", "environment", spared or off)
    is_hosts = all(each.is_hosts for each in plugins)
    has_chosen = not is_slip and any(each in smallest.decisive for each in settings)
    return Verdict("plugin", "host" if is_hosts else "unknown" if has_chosen else "plugin", off)


def _is_meant(fault: Fault, smallest: Smallest[Part], hosts_own: Collection[str]) -> bool:
    """A patch may switch off or replace the host's rows, and a plugin may hold back tools of its own."""
    if any(name in VITAL_TOOLS for name in fault.result.missing):
        return False
    entries = [each for part in smallest.parts for each in (part.patch if isinstance(part, Plugin) else [part.entry])]
    own_rows = {row for plugin in _plugins(smallest.parts) for row in plugin.rows}
    changes_host = any("insert" not in entry and entry.get("id") not in own_rows for entry in entries)
    plugins = _plugins(smallest.parts)
    return len(plugins) < 2 and (changes_host or (bool(plugins) and set(fault.result.missing).isdisjoint(hosts_own)))


async def _our_doing(
    fault: Fault, smallest: Smallest[Part], parts: Sequence[Part], profile: UserProfile, attempt: Attempt
) -> Verdict | None:
    plugins, message = _plugins(smallest.parts), fault.result.message
    if fault.result.id == "profile.plugins" and plugins[0].is_hosts:
        return Verdict("other host", "environment")
    if clashes_in(fault.result):
        return None
    if fault.stops:
        return Verdict("guard", "environment", detail=_held_back(fault))
    if PORT_TAKEN in message and len(plugins) < 2:
        return Verdict("port", "environment")
    lacking = [
        name for plugin in plugins for name in plugin.left_out if re.search(rf"[\\/]{re.escape(name)}\b", message)
    ]
    if dummies := lacking or await _dummies_behind(fault, smallest, parts, profile, attempt):
        return Verdict("dummy", "environment", detail=", ".join(dict.fromkeys(dummies)))
    return None


async def _dummies_behind(
    fault: Fault, smallest: Smallest[Part], parts: Sequence[Part], profile: UserProfile, attempt: Attempt
) -> list[str]:
    """The real secret cannot be tried. So a dummy is cleared only if the fault is seen to have another cause."""
    plugins, result, error = _plugins(smallest.parts), fault.result, fault.error
    is_raised = error or fault.is_at_start or result.error
    if not is_raised or len(_plugins(smallest.decisive)) > 1 or BEFORE_SETTINGS.search(result.message.split("\n")[0]):
        return []
    rows = {row for plugin in plugins for row in plugin.rows}
    settings = [each for each in parts if isinstance(each, Setting) and (each.row in rows or each in smallest.parts)]
    keys = [key for each in settings for key in each.replaced]
    variables = [name for name in profile.variables if any(name in f"{each.code} {each.patch}" for each in plugins)]
    variables += [name for name in profile.variables if any(name in str(each.entry) for each in settings)]
    needed = [each for each in settings if each.replaced and each in smallest.parts]
    without = [replace(part, entry=part.bare) if isinstance(part, Setting) else part for part in smallest.parts]
    if error and judge.is_slip(error):
        # Code may take a key apart as it starts, and stumble over one of another make.
        return keys if needed and fault.is_at_start and await attempt(without) == "free" else []
    said = error.error if error else result.message
    quoted = {word for each in settings for word in _words_in(each.bare.get("config")) if _holds(said, word)}
    if quoted and not any(_holds(said, key) for key in keys + variables):
        return []
    # With no error of a plugin's, it is the host that refuses a value, and that is tried without the dummies.
    return keys + variables if error or (needed and await attempt(without) != "shown") else []


def _words_in(value: Any) -> Iterator[str]:
    """The keys and the values of a setting."""
    if isinstance(value, dict):
        yield from value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _words_in(item) if isinstance(item, dict | list) else [str(item)]


def _holds(text: str, word: str) -> bool:
    return len(word) > 1 and bool(re.search(rf"(?<![A-Za-z0-9]){re.escape(word)}(?![A-Za-z0-9])", text))


def _held_back(fault: Fault) -> str:
    return "; ".join(list(dict.fromkeys(each.what for each in fault.stops))[:3])


def _plugins(parts: Sequence[Part]) -> list[Plugin]:
    return [part for part in parts if isinstance(part, Plugin)]
