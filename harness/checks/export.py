"""Can the session be downloaded, and is the download the stored log?"""

import contextlib
import io
import re
import zipfile
import zlib

from harness.checks.result import Result, check, failed, inconclusive, passed
from harness.evidence.export import Export
from harness.session_log.findings import NotJudged


@check("export.download")
def downloads(export: Export) -> Result:
    """HEAD and GET give 200, and the zip opens and holds the stored log."""
    if (export.head_status, export.status) != (200, 200):
        return failed(_refusal(export))
    try:
        with zipfile.ZipFile(io.BytesIO(export.body)) as archive:
            name = next((name for name in archive.namelist() if re.fullmatch(r"session[.\w]*\.jsonl", name)), None)
            exported = io.BytesIO(archive.read(name)).readlines() if name else []
    except (zipfile.BadZipFile, zlib.error) as error:
        return failed(f"the export is not a zip that opens: {error}")
    if not name or not exported:
        return failed("the zip holds no session log")
    if not export.stored:
        return inconclusive(f"no stored log of {export.session} was found", "keep the host's sessions under DSH_HOME")
    if not export.stored_name.startswith(name):
        return passed(f"the zip opens; the host converted {export.stored_name} to {name}")
    return _compare(exported, export)


def _compare(exported: list[bytes], export: Export) -> Result:
    stored = export.stored
    for number, (ours, theirs) in enumerate(zip(stored, exported, strict=False), 1):
        if ours != theirs:
            return failed(f"line {number} of the export differs from the stored log: {theirs[:200]!r}")
    # A live session may go on writing, for example its title, but what it had before the export must be there.
    if not export.stored_before <= len(exported) <= len(stored):
        return failed(f"the export has {len(exported)} lines and the stored log {len(stored)}")
    return passed(f"the zip opens, and its {len(exported)} lines equal the stored log")


def _refusal(export: Export) -> str:
    lines = [f"HEAD gave {export.head_status} and GET {export.status}: {export.body[:200].decode('utf-8', 'replace')}"]
    if export.reason:
        lines.append(f"the host's real reason: {export.reason}")
    if export.status == 500 and export.stored:
        from harness.session_log.judgement import judge_lines

        with contextlib.suppress(NotJudged):
            if refusal := judge_lines(export.stored).refusal:
                lines += [f"the row: {refusal}", f"likely writer: {refusal.writer}"]
            else:
                lines.append(
                    "The rules of dsh-e2e find no fault in this log, which is a gap in them. Please report it."
                )
    return "\n".join(lines)


@check("export.refusal")
def refused(export: Export, *saying: str) -> Result:
    """HEAD and GET give 500, and the account that `downloads` gives of it holds these words."""
    if (export.head_status, export.status) != (500, 500):
        return failed(f"HEAD gave {export.head_status} and GET {export.status}, expected 500")
    account = _refusal(export)
    if absent := [words for words in saying if words not in account]:
        return failed(f"the account lacks {absent[0]!r}\n{account}")
    return passed(account)


@check("export.status")
def answers(status: int, expected: int, request: str) -> Result:
    account = f"{request} gave {status}"
    return passed(account) if status == expected else failed(f"{account}, expected {expected}")
