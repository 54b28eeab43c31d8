"""The folder of one run."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

import msgspec
from filelock import BaseFileLock

from harness.report import retention
from harness.report.html import as_html
from harness.report.junit import as_junit
from harness.report.markdown import as_markdown
from harness.report.model import PAGE_NAME, REPORT_NAME, Report
from harness.report.plugins import badges
from harness.system.errors import UsageError
from harness.system.folders import link_beside
from harness.system.paths import new_report_path
from harness.system.redaction import redact

# Only what we write, since the folder may hold reports of the user's too. npm leaves these out of a package as well.
GIT_IGNORES = f"# Written by dsh-e2e.\n/.gitignore\n/latest\n/{'[0-9]' * 8}-*-????/\n"


class RunFolder:
    """`reports/<run>/` below `base`, unless the user gave a folder. Nothing is written before `create`."""

    def __init__(self, base: Path, given: str | Path | None = None, path: Path | None = None) -> None:
        self.given = given is not None
        self.path = path or new_report_path(base, given)
        self._claim: BaseFileLock | None = None

    def create(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if not os.access(self.path, os.W_OK):
                raise PermissionError(0, "it is read-only")
            if not self.given and not self._claim:
                self._claim = retention.claim(self.path)
                if not (ignores := self.path.with_name(".gitignore")).exists():
                    replace_file(ignores, GIT_IGNORES)
        except OSError as error:
            raise self._unwritable(error) from None

    def write(self, report: Report) -> None:
        self.create()
        try:
            replace_file(self.path / REPORT_NAME, as_json(report))
            replace_file(self.path / PAGE_NAME, as_html(report, self.path))
            replace_file(self.path / "summary.md", as_markdown(report))
            replace_file(self.path / "junit.xml", as_junit(report))
            for package, badge in badges(report):
                (file := self.path / "badges" / f"{package}.json").parent.mkdir(parents=True, exist_ok=True)
                replace_file(file, badge)
        except OSError as error:
            raise self._unwritable(error) from None
        if not self.given:
            with contextlib.suppress(OSError):
                link_beside(self.path, "latest")
            retention.prune(self.path.parent)

    def _unwritable(self, error: OSError) -> UsageError:
        remedy = "Free some space, or name another folder with --report-dir (--dsh-report-dir under pytest)."
        return UsageError(f"Cannot write the report to {self.path}: {error.strerror}. {remedy}")


def as_json(report: Report) -> str:
    return json.dumps(msgspec.to_builtins(report), ensure_ascii=False, indent=2) + "\n"


def replace_file(path: Path, text: str) -> None:
    """A reader never sees half a file."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        partial.write_text(text, encoding="utf-8", errors="replace", newline="\n")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def redacted(value: Any) -> Any:
    """A report or a part of one as plain data, with every secret that this process knows masked."""
    if isinstance(value, msgspec.Struct):
        return redacted(msgspec.to_builtins(value))
    if isinstance(value, dict):
        return {key: redacted(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [redacted(item) for item in value]
    return redact(value).encode("utf-8", "replace").decode() if isinstance(value, str) else value
