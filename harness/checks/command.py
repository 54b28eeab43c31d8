"""Did a slash command do what was expected?"""

from collections.abc import Sequence

from harness.checks.result import Result, check, failed, passed
from harness.evidence.turn import CommandRun
from harness.system.matching import TextMatch

OUTCOMES = {"success": "answered", "error": "refused with", "crash": "threw"}


@check("command.result")
def answered(run: CommandRun, text: str | TextMatch = "", *, error: bool = False, known: Sequence[str] = ()) -> Result:
    """The command's answer holds `text`, and is a refusal only if an `error` is expected. A throw never passes."""
    if run.outcome == "unknown":
        others = f", only {', '.join(f'/{name}' for name in known)}" if known else ""
        return failed(f"the session has no command {run.line.split()[0]}{others}").showing("lacking")
    account = f"{run.line} {OUTCOMES[run.outcome]} {run.text[:500]!r}"
    if run.outcome == "crash":
        return failed(account)
    if (run.outcome == "error") != error:
        return failed(f"{account}\nexpected {'a refusal' if error else 'a success'}").showing("unmet")
    unmet = TextMatch.of(text).unmet_by(run.text)
    return failed(f"{account}\n{unmet}").showing("unmet") if unmet else passed(account)


@check("command.compacts")
def compacted(run: CommandRun) -> Result:
    if not (result := answered(run)):
        return result
    return result if run.requests else failed(f"{result.message}\nThe model was asked for no summary.").showing("unmet")
