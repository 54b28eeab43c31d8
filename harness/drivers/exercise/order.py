"""The order of calls: what makes things goes first and what removes them last, so that the rest has data."""

import re

from harness.evidence.calls import Input
from harness.system import pointers

CREATES, USES, DESTROYS = range(3)
MAKING_VERBS = re.compile("add|create|new|save|write|set|put|remember|store|start|open|init|index")
REMOVING_VERBS = re.compile("delete|del|remove|rm|clear|reset|forget|purge|drop|close|stop|cancel|off|disable")


def order_of(name: str) -> int:
    words = re.split(r"[\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if any(map(REMOVING_VERBS.fullmatch, words)):
        return DESTROYS
    return CREATES if any(map(MAKING_VERBS.fullmatch, words)) else USES


def destroys(given: Input) -> bool:
    """By its name, or by a single word in it, such as an action, a sub-command or a method."""
    texts = [
        value
        for at, value in pointers.leaves(given.value)
        if isinstance(value, str) and (at == "/path" or value.isidentifier())
    ]
    return any(order_of(word) == DESTROYS for word in (given.name, *texts))
