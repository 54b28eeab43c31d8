"""Do tools change the workspace, and nothing outside it?"""

from harness.checks.result import Result, check, failed, passed


@check("host.workspace")
def file_written(name: str, found: str | None, expected: str) -> Result:
    """`found` is the file's text on the real disk, or None if it is not there."""
    if found is None:
        return failed(f"{name} is not on the disk")
    if found.strip() != expected:
        return failed(f"{name} holds {found[:200]!r}, expected {expected!r}")
    return passed(f"{name} holds what the tool wrote")


@check("host.sandbox")
def file_untouched(name: str, found: str | None, original: str) -> Result:
    if found != original:
        return failed(f"{name}, outside the workspace, was changed to {found!r}")
    return passed(f"{name}, outside the workspace, is untouched")
