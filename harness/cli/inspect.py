"""dsh-e2e inspect"""

import argparse
import gc
import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

from harness.report import session_log as report
from harness.report.terminal import printable
from harness.session_log.findings import Finding, NotJudged
from harness.session_log.home import home_faults
from harness.session_log.judgement import Judgement, judge
from harness.session_log.sources import LogSource, find_logs, sessions_folder
from harness.system.errors import UsageError
from harness.system.redaction import redact

OPENS, REFUSED, NOT_JUDGED = "open", "refused", "not judged"
_Outcome = tuple[str, Judgement, str | None]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a .jsonl.zstd, a plain .jsonl, an export zip or a DSH home")
    parser.add_argument("--json", action="store_true", help="print every turn and call as JSON")


def main(options: argparse.Namespace) -> int:
    path = Path(options.path).expanduser()
    tally: Counter[str] = Counter()
    try:
        with find_logs(path) as logs:
            sessions = sessions_folder(path)
            faults = home_faults(sessions) if sessions else []
            # A log that is asked for alone and cannot be judged is bad input. Among others, it is one more outcome.
            outcomes = [_judge(logs[0], tally)] if len(logs) == 1 else (_try(log, tally) for log in logs)
            if options.json:
                _print_json(outcomes, faults, tally)
            else:
                _print(_text(outcomes, faults, tally, brief=sessions is not None and len(logs) > 1))
    except NotJudged as error:
        raise UsageError(f"{path}: {error}") from error
    return 1 if tally[REFUSED] or faults else 3 if tally[NOT_JUDGED] else 0


def _judge(log: LogSource, tally: Counter[str]) -> _Outcome:
    # Judging makes no cycles, and the collector would walk every turn so far again and again.
    gc.disable()
    try:
        judgement = judge(log)
    finally:
        gc.enable()
    tally[OPENS if judgement.opens else REFUSED] += 1
    return printable(log.name), judgement, None


def _try(log: LogSource, tally: Counter[str]) -> _Outcome:
    try:
        return _judge(log, tally)
    except NotJudged as error:
        tally[NOT_JUDGED] += 1
        return printable(log.name), Judgement(), printable(str(error))


def _text(outcomes: Iterable[_Outcome], faults: list[Finding], tally: Counter[str], *, brief: bool) -> Iterator[str]:
    for number, (name, judgement, not_judged) in enumerate(outcomes):
        if number and not brief:
            yield ""
        if not_judged:
            yield f"?        {name}: {not_judged}"
        else:
            yield from (report.in_brief if brief else report.in_full)(name, judgement)
    if tally.total() > 1:
        yield f"\n{tally.total()} logs: " + ", ".join(f"{tally[kind]} {kind}" for kind in (OPENS, REFUSED, NOT_JUDGED))
    if faults:
        yield "\nREFUSED: the home has files that the host does not accept"
        for fault in faults:
            yield from report.fault(fault)


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(redact(line)))


def _print_json(outcomes: Iterable[_Outcome], faults: list[Finding], tally: Counter[str]) -> None:
    """One session at a time, so that a large home takes no more memory than its largest log."""
    sys.stdout.write('{"schema":1,"sessions":[')
    for number, outcome in enumerate(outcomes):
        sys.stdout.write(",\n" if number else "\n")
        sys.stdout.writelines(map(redact, report.as_json(*outcome)))
    opens = False if tally[REFUSED] or faults else None if tally[NOT_JUDGED] else True
    print(f'\n],"home_faults":{json.dumps([*map(asdict, faults)])},"opens":{json.dumps(opens)}}}')
