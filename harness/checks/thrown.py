"""Programming errors from a plugin's code in the host."""

from harness.checks.result import Result, check, failed
from harness.evidence.contribution import Thrown

LONGEST_LINE = 300


def describe(error: Thrown) -> str:
    """Its message, the plugin's own line, and what the plugin logged at the time."""
    place = [f"{error.place}  {error.code}"] if error.place else []
    return "\n".join([error.error, *place, *(f"logged: {line[:LONGEST_LINE]}" for line in error.logged)])


@check("exercise.throws")
def swallowed(error: Thrown) -> Result:
    """It is noise, so the steps after it go on."""
    source = (
        f"the {error.kind} {error.label} threw" if error.kind else "the plugin's code threw, and it was only logged:"
    )
    return failed(f"{source} {describe(error)}", "plugin").showing("noise").at(error.place).caused_by(error.message)
