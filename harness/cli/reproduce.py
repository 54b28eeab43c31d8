"""dsh-e2e reproduce"""

import argparse
import tempfile
from pathlib import Path

from harness.plans.from_export.calls import KEEP_ALL
from harness.plans.from_export.reproduction import MOST_TURNS, Reproduction
from harness.plans.scenario.loading import load
from harness.report.terminal import printable
from harness.session_log.conversation import Conversation
from harness.session_log.family import Family
from harness.session_log.findings import NotJudged
from harness.session_log.judgement import judge
from harness.session_log.sources import LogSource, find_logs, sessions_folder
from harness.system.errors import UsageError
from harness.system.files import user_path
from harness.system.yaml_writer import dump

MOST_CHILDREN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("export", metavar="EXPORT", help="an export zip, or a session log")
    add("-o", "--output", metavar="FILE.yaml", required=True, help="the scenario to write; it must not exist")
    add(
        "--keep",
        metavar="TOOL",
        action="append",
        default=[],
        help=f"keep this tool or /command, or with `{KEEP_ALL}` every shell, code and network call; repeatable",
    )


def main(options: argparse.Namespace) -> int:
    source, target = user_path(options.export), user_path(options.output)
    if target.suffix.lower() not in (".yaml", ".yml"):
        raise UsageError(f"{target}: a scenario's name must end in .yaml.")
    try:
        reproduction, account = _reproduce(source, options.keep)
    except NotJudged as error:
        raise UsageError(f"{source}: {error}") from error
    notes = printable("\n".join("\n  ".join([f"{heading}:", *lines]) for heading, lines in account.items()))
    _write(target, dump(reproduction.data, f"Made by `dsh-e2e reproduce` from a session log.\n{notes}"))
    print(notes)
    if any(line.partition(" x ")[2].startswith("a call") for line in account.get("Left out", [])):
        print("To keep a tool's calls, read them with `dsh-e2e inspect`, then add --keep TOOL.")
    print(printable(f"\nWrote {target}. Read it before you share it: secrets are found by their shape alone."))
    print("Run it with `dsh-e2e run FILE.yaml`, and name a plugin with --plugin or in dsh-e2e.yaml.")
    return 0


def _reproduce(source: Path, keep: list[str]) -> tuple[Reproduction, dict[str, list[str]]]:
    with find_logs(source) as (log, *others):
        if any(len(other.path.parts) == len(log.path.parts) for other in others) or (
            others and sessions_folder(source)
        ):
            raise NotJudged("it holds several sessions. `dsh-e2e inspect` lists them; name the log of one.")
        judgement = judge(log)
        conversation = _read(log)
        family = Family(source, [log, *others])
        family.add_children(judgement.events)
        children = [_read(child) for child in list(family)[1 : MOST_CHILDREN + 1]]
    if judgement.refusal and not conversation.turns:
        raise NotJudged(f"no turn can be read from it: {judgement.refusal}")
    reproduction = Reproduction(conversation, children, keep)
    account = reproduction.account()
    if refusal := judgement.refusal:
        lines = [str(refusal), f"likely writer: {refusal.writer}", "The scenario fails only if that writer takes part."]
        account["The host refuses the reported log"] = list(map(reproduction.name, lines))
    return reproduction, account


def _read(log: LogSource) -> Conversation:
    conversation = Conversation(MOST_TURNS)
    conversation.read(log)
    return conversation


def _write(target: Path, text: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (draft := Path(folder, target.name)).write_text(text, encoding="utf-8")
        try:
            load(draft)
        except UsageError as error:
            problem = str(error).replace(str(draft), "the draft")
            raise UsageError(f"This session does not fit a scenario: {problem}") from error
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except OSError as error:
        raise UsageError(f"{target} was not written: {error.strerror}. Choose another name.") from error
