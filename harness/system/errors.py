"""The errors that reach a user as a message, never as a traceback."""

from typing import Literal

Owner = Literal["plugin", "companion", "host", "engine", "environment", "unknown"]
"""Whose code or setting the evidence shows at fault. Where it shows nobody's, run/blame.py asks a control."""

Symptom = Literal["", "timeout", "machine", "lacking", "unmet", "noise", "contained"]
"""What blame needs to know of a failure: time ran out; the machine ran out of something; what was asked for does not
exist at all; it exists, and differs from what the user asked for; all works, but errors were logged; or the fault is
the plugin's, and the steps after it can still be taken."""


class UsageError(Exception):
    """Bad usage or input. The message names the file, the place and the remedy. Exit code 2."""


class Halt(Exception):
    """A driver cannot go on. The run reports it as a failure of the check that it names."""

    def __init__(self, check: str, message: str, *, blame: Owner = "unknown", symptom: Symptom = "") -> None:
        super().__init__(message)
        self.check = check
        self.blame: Owner = blame
        self.symptom = symptom


class Unavailable(Halt):
    """A prerequisite is missing, so the check is inconclusive."""

    def __init__(self, check: str, cause: str, remedy: str) -> None:
        super().__init__(check, f"{cause}\nRemedy: {remedy}", blame="environment")


class ScriptFault(Unavailable):
    """We failed to script a turn, so it shows nothing about the plugin."""

    def __init__(self, cause: str) -> None:
        super().__init__("turn.script", cause, "this is a fault of dsh-e2e, not of the plugin. Please report it")


class RpcError(Halt):
    """The host refused an RPC."""

    def __init__(self, method: str, code: str, reason: str) -> None:
        super().__init__("host.rpc", f"the host refused {method} ({code}): {reason}")
        self.symptom = "lacking" if code.endswith(("404", "not-found")) else ""
        self.code = code
        self.reason = reason
