"""Whose fault a failure is. This is the one place that decides it, where the check's own evidence has not."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness.checks.result import Result, essence, passed
from harness.system.errors import Owner

# What the user asks for is no promise of the host's, so its failing without the plugin says nothing against the host.
ASKED_FOR = ("lacking", "unmet")
OF_THE_MACHINE = ("timeout", "machine")


@dataclass(frozen=True)
class Facts:
    """
    bare:          without the plugin under test, the host runs nothing but its own code and settings
    names_plugin:  the evidence holds a stack frame of the plugin, or what is lacking is something that it contributes
    control:       the results of the same step without the plugin, or of the earlier one that kept it from being taken
    other_engine:  an engine or a model took part that is not our sound, scripted one
    """

    bare: bool = False
    names_plugin: bool = False
    control: Sequence[Result] | None = None
    other_engine: bool = False


def is_open(result: Result) -> bool:
    return result.verdict == "fail" and result.blame == "unknown"


def blame(result: Result, facts: Facts) -> Result:
    """Noise that the control makes too becomes a pass."""
    if not is_open(result):
        return result
    if facts.names_plugin:
        return result.blaming("plugin")
    if facts.control is None:
        return result.blaming(owner_on_bare_host(result)) if facts.bare else result

    where = "the bare host" if facts.bare else "the host without the plugin"
    problems = [each for each in facts.control if not each.ok]
    same = next((each for each in problems if each.id == result.id), None)
    # Another check of the same step may fail there for a reason of its own.
    if not problems or (same is None and any(each.id == result.id for each in facts.control)):
        return _plugins(result, f"the same step passes on {where}.", facts)
    other = problems[0] if same is None else same
    if other.symptom == result.symptom == "noise":
        if set(result.signs) <= set(other.signs):
            return passed(f"{where} logs the same errors, so they are left out. {result.message}").named(result.id)
        return _plugins(result, f"the page of {where} logs errors too, but not all of these.", facts)
    if other.symptom == "lacking" and not (same is not None and result.symptom == "lacking"):
        return _plugins(result, f"{where} has no such thing, so it comes from the plugin.", facts)
    if other.symptom == "timeout" != result.symptom:
        return result.saying(f"Control: {where} ran out of time, and so shows nothing.")

    # What the control has in the place of what it lacks would be taken for what the plugin's host has.
    account = other.message.partition("\n")[0] if other.symptom == "lacking" else other.message
    result = result.saying(f"Control: {where} fails too. {other.id}: {account[:600]}")
    if other.symptom in ASKED_FOR:
        return result.saying("Either the plugin does not do this, or the expectation is wrong.")
    if not facts.bare:
        return result.saying("The cause may be the host, a companion or the config.")
    is_same_way = same is not None and _first_line(same) == _first_line(result)
    is_machine = other.blame == "environment" or other.symptom in OF_THE_MACHINE
    return result.blaming(owner_on_bare_host(other)) if is_same_way or is_machine else result


def _plugins(result: Result, account: str, facts: Facts) -> Result:
    if facts.other_engine:
        return result.saying(f"Control: {account} The cause may be the plugin or the engine.")
    return result.saying(f"Control: {account}").blaming("plugin")


def owner_on_bare_host(result: Result) -> Owner:
    if result.blame == "environment" or result.symptom in OF_THE_MACHINE:
        return "environment"
    return "unknown" if result.symptom in ASKED_FOR else "host"


def _first_line(result: Result) -> str:
    return essence(result.message.partition("\n")[0])
