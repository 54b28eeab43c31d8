"""Read the steps that earlier releases wrote into a saved failure, and that are no longer words of the format.

One that a trial still takes becomes that step. One whose work has moved into a trial becomes that whole trial.
"""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness.steps.step import Step
from harness.steps.trial import RunTrial
from harness.steps.vocabulary import VERBS

IN_TRIAL = {
    **dict.fromkeys(("contributions", "vary_settings"), "calls"),
    **dict.fromkeys(("awkward_messages", "cause", "repeat"), "hooks"),
    **dict.fromkeys(("slots", "habits"), "screens"),
    **dict.fromkeys(("old_version", "upgraded"), "upgrade"),
    "coverage": "",
}
SHARED_KEYS = ("fails", "cell", "reports_as")


@functools.cache
def _still_taken() -> dict[str, type[Step]]:
    from harness.steps import install, life_cycle, logs, ordinary_use, served
    from harness.steps.calls import inventory
    from harness.trials.bridge import connectors, steps
    from harness.trials.bridge.carried import lifetime, turns
    from harness.trials.life import bundle, presets
    from harness.trials.life import steps as life

    kinds: list[type[Step]] = [
        *(install.Pack, install.Compose, install.Patched, install.Imports, life_cycle.Start, life_cycle.Stop),
        *(life_cycle.Leftovers, ordinary_use.Chat, life.BuiltInCall, life.OldSession, life.Resume, presets.Presets),
        *(bundle.Bundle, logs.Exports, logs.Histories, served.TaskStored, inventory.Tally),
        *(steps.ReadNonce, steps.Endless, steps.Stored, steps.SameEngineSession, steps.EngineChanged, steps.Mounted),
        *(steps.EngineCommands, connectors.Connect, connectors.Forwarded, turns.Carries, lifetime.TwoSessions),
        *(lifetime.LogsIn, lifetime.RoughStart, lifetime.Revived, lifetime.NotReplayed, lifetime.EnginesEnd),
    ]
    return {kind.verb: kind for kind in kinds}


def old_verb(written: Any) -> str | None:
    keys = [written] if isinstance(written, str) else list(written) if isinstance(written, dict) else []
    if not keys or any(key in VERBS for key in keys):
        return None
    return next((key for key in keys if key in IN_TRIAL or key in _still_taken()), None)


def migrated(written: Sequence[Any], index: int, folder: Path) -> Step | None:
    """The step in the place of the old one at this index, or None if it needs none. May raise ValidationError."""
    verb = old_verb(written[index]) or ""
    keys = written[index] if isinstance(written[index], dict) else {verb: None}
    if verb not in IN_TRIAL:
        return _still_taken()[verb].model_validate(keys, context={"folder": folder})
    trial, later = IN_TRIAL[verb], [IN_TRIAL.get(old_verb(each) or "") for each in written[index + 1 :]]
    # A list of the contributions or slots stood before whatever used them.
    only_prepares = verb in ("contributions", "slots") and later
    if not trial or ("fails" not in keys and (trial in later or only_prepares)):
        return None
    old = next((each["old_version"] for each in written if old_verb(each) == "old_version"), None)
    own = {"trial": trial, "upgrade_from": old if trial == "upgrade" else None}
    return RunTrial.model_validate(
        own | {key: keys[key] for key in SHARED_KEYS if key in keys}, context={"folder": folder}
    )
