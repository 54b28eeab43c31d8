"""The verdict on a comparison, which only --strict asks for."""

from collections.abc import Sequence

from harness.checks.result import Result, check, failed, inconclusive, passed
from harness.evidence.behaviour import Difference


@check("changes.none")
def none_differs(differences: Sequence[Difference], failures: Sequence[str], against: str) -> Result:
    """`failures` name the parts that could not be played."""
    if differences:
        lines = [f"{each.kind} {each.name}: {each.what}" for each in differences]
        return failed("\n".join([f"the plugin does not behave as with {against}", *lines]), "plugin")
    if failures:
        return inconclusive(f"not compared with {against}: {failures[0]}", "mend that, or compare without --strict")
    return passed(f"nothing that was compared differs from {against}")
