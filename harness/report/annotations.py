"""The findings as GitHub's workflow commands, which show each at its file and line in a pull request."""

import posixpath
from collections.abc import Iterator

from harness.report.model import Report
from harness.report.terminal import describe

# GitHub shows no more for one step.
MOST = 10


def annotations(report: Report, folder: str) -> Iterator[str]:
    """`folder` is the plugin's, relative to the repository."""
    for entry in [finding.entry for finding in report.findings() if not finding.entry.known][:MOST]:
        file, _, line = entry.source.rpartition(":")
        place = {"file": posixpath.normpath(posixpath.join(folder, file)), "line": line} if file else {}
        keys = place | {"title": f"dsh-e2e: {entry.id}"}
        properties = ",".join(f"{key}={_escaped(value, ':,')}" for key, value in keys.items())
        yield f"::{'error' if entry.verdict == 'fail' else 'warning'} {properties}::{_escaped(describe(entry))}"


def _escaped(text: str, more: str = "") -> str:
    return text.translate({ord(mark): f"%{ord(mark):02X}" for mark in f"%\r\n{more}"})
