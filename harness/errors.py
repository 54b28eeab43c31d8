"""The errors that reach a user as a message, never as a traceback."""


class UsageError(Exception):
    """Bad usage or input. The message names the file, the place and the remedy. Exit code 2."""


class Halt(Exception):
    """A driver cannot go on. The run reports it as a failure of the check that it names."""

    def __init__(self, check: str, message: str, *, blame: str = "unknown") -> None:
        super().__init__(message)
        self.check = check
        self.blame = blame


class Unavailable(Halt):
    """A prerequisite is missing, so the check is inconclusive."""

    def __init__(self, check: str, cause: str, remedy: str) -> None:
        super().__init__(check, f"{cause}\nRemedy: {remedy}", blame="environment")


class RpcError(Halt):
    """The host refused an RPC."""

    def __init__(self, method: str, code: str, reason: str) -> None:
        super().__init__("host.rpc", f"the host refused {method} ({code}): {reason}")
        self.code = code
        self.reason = reason
