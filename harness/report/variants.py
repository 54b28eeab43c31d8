"""One test runs once for each host and each repeat. A tag among its parameters tells those runs apart."""

import re

HOST_TAG = r"dsh@([\w.]+)"
REPEAT_TAG = r"repeat@(\d+)"


def host_tag(spec: str) -> str:
    return f"dsh@{spelled(spec)}"


def spelled(spec: str) -> str:
    """Without a dash, which is what pytest puts between parameters."""
    return re.sub(r"[^\w.]+", "_", spec[-40:] or "_", flags=re.ASCII)


def repeat_tag(number: int) -> str:
    return f"repeat@{number}"


def tagged(test: str, tag: str) -> str:
    """What the tag holds in this name, or "" if it is not there."""
    found = re.search(rf"[\[-]{tag}[\]-]", test)
    return found[1] if found else ""


def untagged(test: str) -> str:
    """The name that the test has in a run with one host and no repeats."""
    for tag in (HOST_TAG, REPEAT_TAG):
        test = re.sub(rf"\[{tag}\]$|(?<=\[){tag}-|-{tag}(?=[\]-])", "", test)
    return test
