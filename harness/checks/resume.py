"""Is a session the same after a restart?"""

from harness.checks.result import Result, check, failed, inconclusive, passed, same_names
from harness.evidence.turn import Turn

NATIVE_ONLY = "use a preset that the native loop answers"


@check("resume.tools")
def same_tools(before: Turn, after: Turn) -> Result:
    if before.tools is None:
        return inconclusive("the host asked no model before the restart", NATIVE_ONLY)
    if after.tools is None:
        return failed(f"the host asked no model after the restart. {after.logged.error}".strip())
    return same_names(after.tools, before.tools, f"the request after the restart ({after.native_requests[0].ref})")


@check("resume.preset")
def same_preset(before: Turn, after: Turn) -> Result:
    if before.preset is None:
        return inconclusive("the session had no preset before the restart", "create the session with a preset")
    if before.preset != after.preset:
        return failed(f"the preset was {before.preset} and is {after.preset} after the restart")
    return passed(f"the preset is still {after.preset}")


@check("resume.history")
def history_kept(before: Turn, after: Turn) -> Result:
    """The model is shown the earlier prompt and reply."""
    if not after.requests:
        return failed(f"no model was asked after the restart. {after.logged.error}".strip())
    request = after.requests[0]
    said = [("user", before.prompt), *(("assistant", line) for line in before.text.splitlines())]
    if lost := [f"the {role}'s {text[:200]!r}" for role, text in said if not request.mentions(text, role)]:
        return failed(f"{request.ref} lacks {' and '.join(lost)}")
    return passed(f"{request.ref} holds the earlier prompt and reply")
