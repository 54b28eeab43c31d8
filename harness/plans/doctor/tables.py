"""The tables that `doctor` gives: what each plugin costs, and what becomes of it on another host."""

from collections.abc import Sequence

import msgspec

from harness.drivers.homes.plugins import Plugin
from harness.evidence.abilities import Abilities, differences
from harness.evidence.behaviour import Difference
from harness.plans.doctor.examination import Examination
from harness.report.phrases import say
from harness.report.tables import Table

# The host's own part of a request varies by a few tokens, as it holds paths and the date.
NOTICED_TOKENS = 50
MOST_NAMED = 4


def cost_table(examination: Examination) -> Table:
    """A plugin that was switched off has the figures of the last day on which it ran. The costliest comes first."""
    seconds = {name: value for survey in examination.surveys for name, value in survey.seconds.items()}
    tokens = {name: value for survey in examination.surveys for name, value in survey.tokens.items()}
    names = sorted(seconds, key=lambda name: (-tokens.get(name, 0), -round(seconds[name], 2), name))
    rows = [[name, f"{seconds[name]:.2f} s", f"{tokens[name]:,}" if name in tokens else "?"] for name in names]
    rows += [[say("untraced"), "", f"{tokens['']:+,}"]] if abs(tokens.get("", 0)) >= NOTICED_TOKENS else []
    return [[say("plugin"), say("start-up"), say("tokens")], *rows] if rows else []


def differences_between(now: Examination, then: Examination) -> list[Difference]:
    """Of the plugins that have come through the whole day on both hosts."""
    compared = _sound(now) & _sound(then)
    sides = (each.surveys[-1].abilities for each in (now, then))
    before, after = (Abilities(side.kinds, [each for each in side.listed if each.plugin in compared]) for side in sides)
    old, new = (each.copies.start.build.name for each in (now, then))
    return [msgspec.structs.replace(each, host=new, against=f"dsh {old}") for each in differences(before, after)]


def outlook_table(now: Examination, then: Examination, found: Sequence[Difference]) -> Table:
    known = {each.mark for each in now.diagnoses}
    outlooks = dict.fromkeys(_sound(then), say("outlook works"))
    for plugin in outlooks:
        lost = [f"{each.kind} {each.name}" for each in found if each.plugin == plugin and each.what != "new"]
        detail = ", ".join([*lost[:MOST_NAMED], *["…"] * (len(lost) > MOST_NAMED)])
        outlooks[plugin] = say("outlook loses", detail=detail) if lost else outlooks[plugin]
    for diagnosis in then.diagnoses:
        kind = diagnosis.verdict.kind
        if kind in ("plugin", "setting", "refused", "half installed"):
            outlook = "refused" if kind == "refused" else "fails on both" if diagnosis.mark in known else "fails"
            culprits = diagnosis.smallest.decisive or diagnosis.verdict.off
            outlooks |= {each.name: say(f"outlook {outlook}") for each in culprits if isinstance(each, Plugin)}
    rows = [[each.label, outlooks.get(each.name, say("outlook unknown"))] for each in now.copies.profile.plugins]
    return [[say("plugin"), say("outlook")], *rows] if rows else []


def _sound(examination: Examination) -> set[str]:
    survey = examination.surveys[-1]
    return {plugin.name for plugin in survey.plugins} if examination.is_complete and survey.in_host else set()
