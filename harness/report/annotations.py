"""The findings as GitHub's workflow commands, which show each at its file and line in a pull request."""

import contextlib
import json
import os
import posixpath
from collections.abc import Iterator
from pathlib import Path

from harness.report.model import Entry, Report
from harness.report.terminal import describe

# GitHub shows no more for one step.
MOST = 10


def annotations(report: Report, repository: Path, near: Path) -> Iterator[str]:
    """Of two packages with the same name, the one in or below the folder `near` is meant."""
    for entry in [finding.entry for finding in report.findings() if not finding.entry.known][:MOST]:
        keys = _place(entry, repository, near) | {"title": f"dsh-e2e: {entry.id}"}
        properties = ",".join(f"{key}={_escaped(value, ':,')}" for key, value in keys.items())
        yield f"::{'error' if entry.verdict == 'fail' else 'warning'} {properties}::{_escaped(describe(entry))}"


def _place(entry: Entry, repository: Path, near: Path) -> dict[str, str]:
    """A finding's file is relative to its plugin, and GitHub wants it relative to the repository."""
    file, _, line = entry.source.rpartition(":")
    tops = [top for top in (near, repository) if file and top.is_relative_to(repository)]
    for folder, name in (package for top in tops for package in _packages(top)):
        if entry.plugin in (name, None):
            path = posixpath.join(folder.relative_to(repository).as_posix(), file)
            return {"file": posixpath.normpath(path), "line": line}
    return {}


def _packages(top: Path) -> Iterator[tuple[Path, object]]:
    for parent, folders, _ in os.walk(top):
        folders[:] = sorted(set(folders) - {"node_modules", ".git"})
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            yield Path(parent), json.loads(Path(parent, "package.json").read_bytes())["name"]


def _escaped(text: str, more: str = "") -> str:
    return text.translate({ord(mark): f"%{ord(mark):02X}" for mark in f"%\r\n{more}"})
