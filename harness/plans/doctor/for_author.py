"""Write what a plugin's author needs in order to see a fault: the versions, the error and a scenario."""

import platform
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.checks.result import Result
from harness.drivers.homes.plugins import Plugin
from harness.drivers.homes.profile import UserProfile
from harness.drivers.homes.settings import Setting
from harness.drivers.host.profile import Profile
from harness.plans.doctor.copies import Part
from harness.run.repeat import VERSION
from harness.steps.context import Written
from harness.system.cache import cache_dir
from harness.system.redaction import redact
from harness.system.yaml_writer import dump

SCENARIO, LETTER = "scenario.yaml", "README.md"
INTRODUCTION = "`dsh-e2e doctor` found this fault in a copy of a user's profile, with dummies in place of its secrets."
# The folder of one of our hosts, up to its DSH home, as a path or an address.
_COPY = r"[\\/]+run-\w+[\\/]+rig-[\w-]+[\\/]+dsh\b"


def impersonal(value: Any) -> Any:
    """Without the folders that hold the user's name."""
    if isinstance(value, dict):
        return {impersonal(key): impersonal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [impersonal(item) for item in value]
    if not isinstance(value, str):
        return value
    for folder, rest, shown in (
        (cache_dir().resolve() / "homes", _COPY, "DSH_HOME"),
        (Path.home(), r"(?![\w.-])", "~"),
    ):
        spellings = (re.escape(folder.as_uri()), r"[\\/]+".join(map(re.escape, re.split(r"[\\/]", str(folder)))))
        value = re.sub(f"(?:{'|'.join(spellings)}){rest}", shown, value, flags=re.IGNORECASE) if folder.name else value
    return value


def scenario_for(
    parts: Sequence[Part], main: Plugin | None, profile: UserProfile, world: Profile, steps: list[Written] | None
) -> dict[str, Any]:
    """A plugin that did not come from npm is never named as if it had, since a stranger may own that name there."""
    plugins = [part for part in parts if isinstance(part, Plugin)]
    settings = [part for part in parts if isinstance(part, Setting)]
    sources = {each: f"{each.name}@{each.version}" if each.is_from_npm else f"./{each.name}" for each in plugins}
    keys = {
        "plugin": sources[main] if main and main.is_from_npm else None,
        "companions": [source for each, source in sources.items() if each is not main and not each.is_hosts],
        "patch": [each.entry for each in settings],
        "env": {name: dummy for name, dummy in profile.variables.items() if any(name in each.code for each in plugins)},
        "files": {**world.files, **{path: "" for each in settings for path, text in each.files.items() if not text}},
        "workspace": dict(world.workspace),
    }
    # The trial `life` takes all the steps of the day.
    taken = steps or [{"trial": "life"} if main else "restart"]
    given = {key: value for key, value in keys.items() if value}
    return {"dsh-scenario": VERSION, "config": False, **given, "guard": True, "steps": taken}


@dataclass(frozen=True)
class Letter:
    """`plugins` are those of the smallest set, each with its version."""

    host: str
    plugins: Sequence[str]
    scenario: dict[str, Any]

    def write(self, parent: Path, result: Result) -> Path:
        """Gives its folder."""
        (folder := parent / "for-the-author").mkdir(parents=True, exist_ok=True)
        comment = redact(f"It fails with\n{result.id}: {result.message.splitlines()[0]}")
        (folder / SCENARIO).write_text(dump(impersonal(self.scenario), comment), "utf-8", "replace")
        command = f"dsh-e2e run {SCENARIO} --dsh {self.host.split()[0]}" + " --plugin YOUR-PLUGIN" * bool(self.plugins)
        sections = {
            "What was running:": "\n".join([f"dsh {self.host} on {platform.system()}", *self.plugins]),
            "The error:": f"{result.id}: {result.message}",
            "To see it yourself, with no API key:": command,
        }
        blocks = [INTRODUCTION, *(f"{title}\n\n{textwrap.indent(text, '    ')}" for title, text in sections.items())]
        (folder / LETTER).write_text(redact("\n\n".join(blocks)) + "\n", "utf-8", "replace")
        return folder
