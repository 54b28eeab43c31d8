"""Errors from the plugin's code that the host has swallowed."""

from dataclasses import dataclass, field

from harness.checks import thrown
from harness.checks.result import Result
from harness.drivers.host import observer
from harness.steps.context import Context


@dataclass
class Causes:
    """Those that have their finding. A listener that throws at every turn is one fault."""

    reported: set[str] = field(default_factory=set)

    def is_new(self, cause: str) -> bool:
        is_new = cause not in self.reported
        self.reported.add(cause)
        return is_new


async def new_errors(context: Context) -> list[Result]:
    """Those since the last look. One in a library counts as the plugin's, one in a companion does not."""
    companions = set(context.rig.installed.values()) - {context.plugin_name}
    errors = [error for error in await observer.swallowed(context.rig) if error.plugin not in companions]
    stopped = context.rig.guard.stopped()
    results = []
    for error in errors:
        if error.kind:
            reason = stopped[0].reason if stopped else error.error.partition("\n")[0]
            context.mark(error.kind, error.label, "partly" if stopped else "fail", reason)
        if not stopped and context.state(Causes).is_new(error.place or error.error):
            results.append(thrown.swallowed(error))
    return results
