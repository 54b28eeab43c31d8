"""dsh-e2e inspect"""

import argparse
import gc
import itertools
import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple, TypedDict

from harness.report import session_log as report
from harness.report.terminal import columns, printable
from harness.session_log.family import Family
from harness.session_log.findings import Finding, NotJudged
from harness.session_log.home import home_faults
from harness.session_log.judgement import Judgement, judge
from harness.session_log.search import Match, search
from harness.session_log.sources import LogSource, find_logs, sessions_folder
from harness.system.errors import UsageError
from harness.system.files import user_path
from harness.system.redaction import redact, redact_and_learn

OPENS, REFUSED, NOT_JUDGED = "open", "refused", "not judged"


class _Outcome(NamedTuple):
    name: str
    judgement: Judgement
    not_judged: str | None = None
    matches: Sequence[Match] = ()


class _Profile(TypedDict):
    name: str
    plugins: list[dict[str, str]]
    damage: list[str]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a .jsonl.zstd, a plain .jsonl, an export zip or a DSH home")
    parser.add_argument("--json", action="store_true", help="print every turn and call as JSON")
    parser.add_argument("--grep", metavar="TEXT", help="only the sessions in which this was said, called or returned")


def main(options: argparse.Namespace) -> int:
    path = user_path(options.path)
    if options.grep == "":
        raise UsageError("--grep needs a text to look for.")
    tally: Counter[str] = Counter()
    profiles = [] if options.grep else _profiles(path)
    try:
        with find_logs(path, may_be_none=bool(profiles)) as logs:
            sessions = sessions_folder(path)
            faults = home_faults(path)
            outcomes = _outcomes(Family(path, logs), options.grep, tally)
            if (first := next(outcomes, None)) is None and not profiles:
                raise NotJudged(f"no session holds {options.grep!r}. Try a shorter text; letter case does not matter.")
            # A log that is asked for alone and cannot be judged is bad input. Among others, it is one more outcome.
            if first and first.not_judged and len(logs) == 1:
                raise NotJudged(first.not_judged)
            outcomes = itertools.chain([first] if first else [], outcomes)
            if options.json:
                _print_json(outcomes, faults, tally, profiles)
            else:
                _print(_text(outcomes, faults, tally, brief=sessions is not None and len(logs) > 1))
                _print(_plugins_text(path, profiles, has_logs=bool(logs)))
    except NotJudged as error:
        raise UsageError(f"{path}: {error}") from error
    return 1 if tally[REFUSED] or faults else 3 if tally[NOT_JUDGED] else 0


def _profiles(path: Path) -> list[_Profile]:
    if not (path / "profiles").is_dir():
        return []
    # Slow to import, and a log alone does not need them.
    from harness.drivers.homes.places import profiles_in
    from harness.drivers.homes.profile import read_plugins

    return [
        _Profile(
            name=profile.place.name,
            plugins=[{"name": each.name, "version": each.version, "state": each.state} for each in profile.installed],
            damage=[f"{each.place}: {each.problem}" for each in profile.damage],
        )
        for profile in map(read_plugins, profiles_in(path))
    ]


def _plugins_text(home: Path, profiles: Sequence[_Profile], *, has_logs: bool) -> Iterator[str]:
    for profile in profiles:
        yield "\n" * has_logs + f"plugins of the profile {profile['name']}:" + " none" * (not profile["plugins"])
        yield from (f"  {line}" for line in columns([list(each.values()) for each in profile["plugins"]]))
        yield from (f"  {each}" for each in profile["damage"])
    if profiles:
        yield "\n" + "This home has no session log. " * (not has_logs) + "`inspect` does not run the plugins."
        yield f'To find out which of them breaks DSH: dsh-e2e doctor "{home}"'


def _outcomes(logs: Family, text: str | None, tally: Counter[str]) -> Iterator[_Outcome]:
    for log in logs:
        try:
            matches = search(log, text) if text else []
            if text and not matches:
                continue
            judgement = _judge(log)
        except NotJudged as error:
            tally[NOT_JUDGED] += 1
            yield _Outcome(printable(log.name), Judgement(), printable(str(error)))
        else:
            logs.add_children(judgement.events)
            tally[OPENS if judgement.opens else REFUSED] += 1
            yield _Outcome(printable(log.name), judgement, None, matches)


def _judge(log: LogSource) -> Judgement:
    # Judging makes no cycles, and the collector would walk every turn so far again and again.
    gc.disable()
    try:
        return judge(log)
    finally:
        gc.enable()


def _text(outcomes: Iterable[_Outcome], faults: list[Finding], tally: Counter[str], *, brief: bool) -> Iterator[str]:
    for number, (name, judgement, not_judged, matches) in enumerate(outcomes):
        if number and not brief:
            yield ""
        if not_judged:
            yield f"?        {name}: {not_judged}"
        else:
            yield from (report.in_brief if brief or matches else report.in_full)(name, judgement)
            yield from report.found(matches)
    if tally.total() > 1:
        yield f"\n{tally.total()} logs: " + ", ".join(f"{tally[kind]} {kind}" for kind in (OPENS, REFUSED, NOT_JUDGED))
    if faults:
        yield "\nREFUSED: the home has files that the host does not accept"
        for fault in faults:
            yield from report.fault(fault)


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(redact(line)))


def _print_json(
    outcomes: Iterable[_Outcome], faults: list[Finding], tally: Counter[str], profiles: list[_Profile]
) -> None:
    """One session at a time, so that a large home takes no more memory than its largest log."""
    sys.stdout.write('{"schema":1,"sessions":[')
    for number, outcome in enumerate(outcomes):
        sys.stdout.write(",\n" if number else "\n")
        sys.stdout.writelines(map(redact_and_learn, report.as_json(*outcome)))
    opens = False if tally[REFUSED] or faults else None if tally[NOT_JUDGED] else True
    listed = f',"profiles":{redact(json.dumps(profiles))}' * bool(profiles)
    print(f'\n]{listed},"home_faults":{redact(json.dumps([*map(asdict, faults)]))},"opens":{json.dumps(opens)}}}')
