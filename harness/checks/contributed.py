"""Does the plugin still contribute what its config pins?"""

from collections.abc import Collection

from harness.checks.result import Result, check, passed


@check("exercise.pinned")
def still_there(kind: str, pinned: Collection[str], found: Collection[str]) -> Result:
    if not (gone := tuple(name for name in pinned if name not in found)):
        return passed(f"it still has the {kind} {', '.join(pinned)}")
    message = f"it no longer has the {kind} {', '.join(gone)}\nIt has: {', '.join(sorted(found)) or 'none'}"
    return Result(verdict="fail", message=message, blame="plugin", missing=gone)
