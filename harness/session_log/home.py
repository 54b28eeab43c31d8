"""Files in a DSH home that make the host refuse more than one session."""

from collections import defaultdict
from pathlib import Path, PurePosixPath

from harness.session_log.findings import Finding
from harness.session_log.header import LOG_NAME
from harness.session_log.sources import files_in

# A log that breaks one of these makes `session/list` fail, so the page shows no session at all.
BREAKS_THE_LIST = frozenset({"version-name", "location"})


def home_faults(path: Path) -> list[Finding]:
    """Those of each home in a folder or a zip. The folder may also be a home's `sessions`."""
    top = "sessions" if path.resolve().name == "sessions" and path.is_dir() else ""
    homes = defaultdict(list)
    for file in (top / name for name in files_in(path)):
        for depth, folder in enumerate(file.parents):
            if depth in (1, 2) and folder.name == "sessions":
                homes[folder].append(file)
    return [fault for sessions, files in homes.items() for fault in _faults_of(sessions, files)]


def _faults_of(sessions: PurePosixPath, files: list[PurePosixPath]) -> list[Finding]:
    def faults(rule: str, paths: list[PurePosixPath], problem: str, writer: str) -> list[Finding]:
        return [Finding(rule, f"{place} {problem}", writer=writer) for place in sorted(paths)]

    stray = [file for file in files if file.parents[1] == sessions and file.name.endswith((".jsonl", ".jsonl.zstd"))]
    logs = [file for file in files if file.parents[1] != sessions and LOG_NAME.fullmatch(file.name)]
    if not logs and not any(file.parent.name.startswith(("--", "_no-cwd")) for file in stray):
        return []  # Another program's.
    plain = [path for path in logs if path.suffix == ".jsonl"]
    projects = defaultdict(set)
    for log in logs:
        projects[log.parent.name].add(log.parent)
    return [
        *faults(
            "stray-log",
            stray,
            "lies outside a session's folder, so the host opens no session of this home; move it away",
            "a copy by hand",
        ),
        # With no packed log at all, the host may be set to `compression: none`.
        *faults(
            "mixed-packing",
            plain if len(plain) < len(logs) else [],
            "is not packed like the other logs, so the host opens no session of this home; move it away",
            "somebody who unpacked a log in place to read it",
        ),
        *faults(
            "duplicate-id",
            [folder for folders in projects.values() if len(folders) > 1 for folder in folders],
            "has a twin in another project's folder, so the host opens neither; remove the copy",
            "a copy of the session's folder",
        ),
    ]
