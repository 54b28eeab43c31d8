"""What each check id means, its usual cause and the fix. There is one file for each family of ids.

After changing one, `python -m harness.report.index` writes docs/checks.md again.
"""

import functools
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
import yaml

LABELS = {"means": "Passes when", "cause": "Usual cause", "fix": "Fix", "limit": "Limit"}
INTRODUCTION = """\
# Index of checks

Every result has one of these ids. `dsh-e2e explain boot.rows` prints one entry, and a report quotes the entries of
the checks that did not pass. [The glossary](glossary.md) explains words such as "row" and "preset".

This page is generated from [harness/report/index](../harness/report/index) by `python -m harness.report.index`."""


class Explanation(msgspec.Struct, forbid_unknown_fields=True):
    """Markdown, with code spans as its only markup. `limit` is what the check does not see."""

    means: str
    cause: str
    fix: str
    limit: str = ""

    def labelled(self) -> list[tuple[str, str]]:
        return [(label, text) for key, label in LABELS.items() if (text := getattr(self, key))]

    def as_list(self) -> str:
        return "\n".join(f"- **{label}:** {text}" for label, text in self.labelled())


@functools.cache
def families() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}


@functools.cache
def entries(family: str) -> dict[str, Explanation]:
    path = families().get(family)
    return msgspec.convert(yaml.safe_load(path.read_bytes()), dict[str, Explanation]) if path else {}


def explain(ids: Iterable[str]) -> dict[str, Explanation]:
    """Those that the index has. A user's own test may make up others."""
    return {id: found for id in ids if (found := entries(id.partition(".")[0]).get(id))}


def as_page() -> str:
    return "\n\n".join(_blocks()) + "\n"


def _blocks() -> Iterator[str]:
    yield INTRODUCTION
    yield " · ".join(f"[{family}](#{family})" for family in families())
    for family in families():
        yield f"## {family}"
        for id, explanation in sorted(entries(family).items()):
            yield f"### `{id}`"
            yield explanation.as_list()
