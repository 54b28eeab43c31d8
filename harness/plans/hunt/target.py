"""What a hunt is aimed at."""

from dataclasses import dataclass

from harness.drivers.host.profile import Profile
from harness.drivers.rig import Rig
from harness.plans.bridge.subject import subject_of
from harness.plans.config.settings import Settings
from harness.plans.hunt.script import Party
from harness.plans.scenario.saving import host_keys
from harness.run.plan import Plan
from harness.session_log.writers import SHIPPED_PRESETS

NOTE = "hunt.txt"


@dataclass(frozen=True)
class Target:
    """`plan` has the host, and no stages yet."""

    plan: Plan
    engine_presets: list[str]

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


def target_of(settings: Settings) -> Target:
    """The configured plugin or, without one, the reference bridge."""
    bridge, presets = subject_of(settings), list[str]()
    if settings.subject.bare:
        settings, presets = bridge.settings, [bridge.preset]
    elif not bridge.is_reference:
        presets = [bridge.preset, *filter(None, [bridge.keys.second_preset])]
    profile = settings.subject.guarded() | Profile(workspace={NOTE: "Something to read."})
    plugin = settings.config.plugin
    plan = Plan(profile=profile, plugin=plugin, stages=[], host_keys=host_keys(settings, profile, plugin))
    return Target(plan, presets)
