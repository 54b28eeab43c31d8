"""Does the host still behave as plugin authors rely on?"""

from harness.checks.result import Result, check, failed, passed


@check("host.behaviour")
def behaves(claim: str, found: object, expected: object) -> Result:
    """`claim` says in words what `expected` stands for."""
    if found == expected:
        return passed(claim)
    return failed(f"no longer true: {claim}\nexpected: {expected!r}\nfound:    {found!r}", "host")
