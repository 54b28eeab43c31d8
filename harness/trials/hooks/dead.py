"""Find the listeners that can never run, and those that meet an error whenever they do."""

import functools

from harness.checks.judge.signs import cut
from harness.checks.plugin import dead
from harness.checks.result import failed
from harness.drivers.host import observer
from harness.drivers.packages import contents
from harness.drivers.packages.events import Sendable, sendable_events
from harness.drivers.packages.profile import packed
from harness.evidence.guard import allowing
from harness.steps.context import Context
from harness.steps.step import TrialStep

LONGEST_QUOTE = 200


class DeadListeners(TrialStep):
    """Compare the events that the plugin listens for with those that the host has, or that anybody sends."""

    verb = "dead_listeners"
    only_looks = True
    dead_listeners: None = None

    async def take(self, context: Context) -> None:
        rig = context.rig
        callbacks = await observer.callbacks(rig, context.plugin_name or "")
        if all(each.run_count for each in callbacks) or not (host := await observer.catalogue(rig)):
            return
        packages = [await packed(source, rig.store) for source in rig.installed]
        families = {name.partition("/")[0] for name in host.events}

        @functools.cache
        def sendable() -> list[Sendable]:
            return [sendable_events(contents.read_sources(package)) for package in packages]

        def can_send(event: str) -> bool:
            """A name that the code works out is one of its own, and not from a family of the host's."""
            is_own = "/" in event and event.partition("/")[0] not in families
            return any(event in each.names or (each.has_others and is_own) for each in sendable())

        for listener, reason, meant in dead.dead_listeners(callbacks, host, can_send):
            if not meant:
                context.mark_dead("hook", listener.name, reason)
                continue
            context.mark("hook", listener.name, "fail", "the host has no such event")
            fault = failed(f"the hook {listener.name}: {reason}", "plugin").named("exercise.usable")
            context.record(fault.showing("noise").at(f"{listener.file}:{listener.line}"))


class TroubledListeners(TrialStep):
    """A listener or a part of the prompt that logs or throws an error at every use does not do its work."""

    verb = "troubled_listeners"
    only_looks = True
    troubled_listeners: None = None

    async def take(self, context: Context) -> None:
        attempts = (each for each in context.rig.guard.since(0) if each.plugin == context.plugin_name)
        stops = [each for each in attempts if each.may_be_our_doing]
        for callback in await observer.callbacks(context.rig, context.plugin_name or ""):
            if not (runs := dead.always_troubled(callback)):
                continue
            subject = f" for {runs.subject}" * bool(runs.subject)
            reason = f"it meets an error at every use{subject}: {cut(runs.text, LONGEST_QUOTE)}"
            # Fewer stops than errors cannot have caused them all.
            if len(stops) >= runs.troubled:
                reason = f"the guard held back {stops[-1].what}, and {reason}"
                context.mark(callback.kind, callback.name, "partly", reason, allowing(stops))
            else:
                line = runs.source_line or callback.source_line
                context.mark(callback.kind, callback.name, "suspect", f"{reason}\n{line}")
