"""What a hunt is aimed at."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.drivers.host.profile import Profile
from harness.drivers.rig import Rig
from harness.plans.bridge.subject import subject_of
from harness.plans.config.settings import CONFIG_NAME, Settings
from harness.plans.hunt.script import Party
from harness.session_log.writers import SHIPPED_PRESETS

NOTE = "hunt.txt"
REFERENCE_CONFIG = f"${{fixtures}}/plugins/reference-bridge/{CONFIG_NAME}"


@dataclass(frozen=True)
class Quarry:
    """`host_keys` are the keys with which a saved scenario gets the same host."""

    profile: Profile
    engine_presets: list[str]
    host_keys: dict[str, Any]

    async def parties(self, rig: Rig) -> dict[str, Party]:
        """The presets to use. A bridge's other presets are left alone: they start engines that we do not script."""
        path = f"${{workspace}}/{NOTE}"
        host = Party("host", {"call": "read", "arguments": {"file_path": path}})
        if not self.engine_presets:
            own = [preset for preset in await rig.presets() if preset not in SHIPPED_PRESETS]
            return dict.fromkeys(["standard", "minimal", *own], host)
        call = rig.engine.read_call(path).calls[0]
        engine = Party("engine", {"call": call.name, "arguments": call.arguments})
        return dict.fromkeys(self.engine_presets, engine) | {"standard": host}


def quarry_of(settings: Settings) -> Quarry:
    """The configured plugin or, without one, the reference bridge."""
    note = {NOTE: "Something to read."}
    keys: dict[str, Any] = {"workspace": note}
    if settings.subject.bare:
        subject = subject_of(settings)
        return Quarry(subject.profile | Profile(workspace=note), [subject.preset], {"config": REFERENCE_CONFIG} | keys)
    # The folder's own config is found again wherever the scenario runs, on another machine too.
    if settings.config_path and settings.config_path.resolve() != Path(CONFIG_NAME).resolve():
        keys["config"] = settings.config_path.resolve().as_posix()
    if settings.plugin:
        keys["plugin"] = settings.plugin
    presets = []
    if not (subject := subject_of(settings)).is_reference:
        presets = [subject.preset, *filter(None, [subject.keys.second_preset])]
        keys |= {"engine": settings.engines[0]} if settings.engines else {}
    return Quarry(settings.subject | Profile(workspace=note), presets, keys)
