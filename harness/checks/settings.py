"""Does the host take a plugin's settings, and keep them?"""

from collections.abc import Mapping
from typing import Any

from harness.checks.expected import mismatch
from harness.checks.result import Result, check, failed, passed


@check("settings.changed")
def changed(row: str, refusal: str, *, rejected: bool = False) -> Result:
    account = (
        f"the host refused the settings of {row}: {refusal}" if refusal else f"the host took the settings of {row}"
    )
    if bool(refusal) == rejected:
        return passed(account)
    return failed(account + "\nexpected a refusal" * rejected).showing("unmet")


@check("settings.values")
def hold(in_force: Mapping[str, Any], row: str, values: Mapping[str, Any]) -> Result:
    if row not in in_force:
        return failed(f"the row {row} has no settings").showing("lacking")
    if difference := mismatch(in_force[row], values, row):
        return failed(f"a setting differs: {difference}").showing("unmet")
    return passed(f"{row} has the expected settings")
