"""Files in a DSH home that make the host refuse more than one session."""

from collections import defaultdict
from pathlib import Path

from harness.session_log.findings import Finding
from harness.session_log.header import LOG_NAME

# A log that breaks one of these makes `session/list` fail, so the page shows no session at all.
BREAKS_THE_LIST = frozenset({"version-name", "location"})


def home_faults(sessions: Path) -> list[Finding]:
    def faults(rule: str, paths: list[Path], problem: str, writer: str) -> list[Finding]:
        places = sorted(path.relative_to(sessions.parent).as_posix() for path in paths)
        return [Finding(rule, f"{place} {problem}", writer=writer) for place in places]

    stray = [path for path in sessions.glob("*/*.jsonl*") if path.name.endswith((".jsonl", ".jsonl.zstd"))]
    logs = [path for path in sessions.glob("*/*/session*") if LOG_NAME.fullmatch(path.name)]
    plain = [path for path in logs if path.suffix == ".jsonl"]
    projects = defaultdict(set)
    for log in logs:
        projects[log.parent.name].add(log.parent)
    return [
        *faults(
            "stray-log",
            [path for path in stray if path.is_file()],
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
