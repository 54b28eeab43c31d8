"""What kind of error is it? Its class does not tell, since authors throw TypeError by hand."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from harness.evidence.contribution import Thrown
from harness.evidence.guard import Outside

Nature = Literal["mistake", "value", "lack", "refusal"]
"""The code is wrong; a built-in function or a library would not take a value; the plugin misses something of its own;
or somebody said no on purpose."""

# The codes by which Node says that a program has used it wrongly.
MISUSE_OF_NODE = {
    *("ERR_INVALID_ARG_TYPE", "ERR_INVALID_THIS", "ERR_INVALID_CHAR", "ERR_MISSING_ARGS", "ERR_UNKNOWN_ENCODING"),
    *("ERR_HTTP_HEADERS_SENT", "ERR_HTTP_INVALID_HEADER_VALUE", "ERR_HTTP_INVALID_STATUS_CODE"),
    *("ERR_STREAM_WRITE_AFTER_END", "ERR_REQUIRE_ESM", "ERR_UNSUPPORTED_DIR_IMPORT"),
    *("ERR_UNSUPPORTED_ESM_URL_SCHEME", "ERR_PACKAGE_PATH_NOT_EXPORTED"),
}
# React throws only when it is used wrongly.
MISUSE_OF_REACT = "react"
# V8 and Cordis give these no code, and their classes are those of errors about a value.
MISUSE_OF_THE_PLATFORM = re.compile(
    r'cannot (get|set) property ".*" without (inject|provide)|Maximum call stack size exceeded'
    r'|"(undefined|\[object \w+\])" is not valid JSON|The requested module .* does not provide an export named .*'
)
# What a connection that the guard stops looks like is what a service that is down looks like.
LIKE_AN_OUTAGE = ("connection", "request")
LONGEST_LINE = 300


def nature_of(error: Thrown) -> Nature:
    if error.lacks:
        return "lack"
    if error.thrower == "host":
        return "refusal"
    if error.error_code in (*MISUSE_OF_NODE, MISUSE_OF_REACT) or MISUSE_OF_THE_PLATFORM.fullmatch(error.message):
        return "mistake" if error.thrower == "plugin" else "value"
    # JSON.parse judges data, and much of the data in a run is ours: replies of the model, files, canned answers.
    if error.raiser not in ("engine", "builtin") or error.builtin == "JSON.parse":
        return "refusal"
    # A library may stumble over what it should have refused, such as a file of another format.
    is_wrong_code = error.error_class in ("TypeError", "ReferenceError") and error.thrower == "plugin"
    return "mistake" if is_wrong_code else "value"


def is_wrong_for_any_input(error: Thrown) -> bool:
    return error.error_class == "ReferenceError" and nature_of(error) == "mistake"


def is_fault_unasked(error: Thrown, stops: Sequence[Outside]) -> bool:
    """For an error outside our calls, which we cannot make again. `stops` are the guard's at that time."""
    nature = nature_of(error)
    if error.fate == "caught" or nature == "refusal" or (nature != "mistake" and not error.is_unheard):
        return False
    return is_wrong_for_any_input(error) or all(stop.kind in LIKE_AN_OUTAGE for stop in stops)


def is_slip(error: Thrown) -> bool:
    """Nobody meant it: it is a plugin's mistake, or one that the host has made with what a plugin gave it."""
    return nature_of(error) == "mistake" or (error.thrower == "host" and error.raiser == "engine")


def error_behind(text: str, errors: Iterable[Thrown]) -> Thrown | None:
    """The first of these that a text passes on. The host keeps only an error's message in a turn or a tool's result."""
    return next((error for error in errors if error.message and error.message in text), None)


def describe(error: Thrown) -> str:
    """Its message, the plugin's own line, and what the plugin logged at the time."""
    place = [f"{error.place}  {error.code}"] if error.place else []
    return "\n".join([error.error, *place, *(f"logged: {line[:LONGEST_LINE]}" for line in error.logged)])
