"""A feature that is not there, as against one that is there and broken."""

from harness.checks.result import Result, failed


class Absent(Result, frozen=True, kw_only=True):
    """Neither a pass nor a failure. Whoever knows what the bridge claims decides which it is."""

    def as_failure(self, claim: str) -> Result:
        return failed(f"{self.message}, although {claim}", "plugin").named(self.id)


def absent(finding: str) -> Absent:
    return Absent(verdict="inconclusive", message=finding)
