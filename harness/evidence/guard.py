"""What the guard kept a plugin from doing, and what it could not keep it from."""

from typing import Literal

import msgspec

REMEDIES = {
    "write": ("a write to", "allow it under `exercise.allow.paths`"),
    "program": ("the start of", "allow it under `exercise.allow.programs`"),
    "input": ("input to the running program", "allow it under `exercise.allow.programs`"),
    "signal": ("a signal to", "skip it under `exercise.skip`"),
    "connection": ("a connection to", "allow it under `exercise.allow.hosts`, or answer it under `exercise.http`"),
    "request": ("the request", "answer it under `exercise.http`"),
    "addon": ("the native addon", "allow it with `exercise.allow.unguarded`"),
}


class Stopped(msgspec.Struct, frozen=True):
    kind: Literal["write", "program", "input", "signal", "connection", "request", "addon"]
    target: str

    @property
    def reason(self) -> str:
        what, remedy = REMEDIES[self.kind]
        return f"stopped at {what} {self.target}; {remedy}"


class Unguarded(msgspec.Struct, frozen=True):
    """Native code that a plugin already uses: its own addon, or SQLite on a file outside the run's folder."""

    kind: Literal["addon", "database"]
    target: str

    @property
    def reason(self) -> str:
        what = "the native addon" if self.kind == "addon" else "the open database"
        return f"{what} {self.target} cannot be guarded; allow it with `exercise.allow.unguarded`"
