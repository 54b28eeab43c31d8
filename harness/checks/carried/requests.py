"""What the engine asks of its client in a turn: a permission, a file, a terminal."""

from typing import Any

from harness.checks.carried.absence import absent
from harness.checks.carried.premise import given_the_exchange
from harness.checks.carried.replies import SCRIPTED
from harness.checks.result import Result, check, failed, inconclusive, passed
from harness.evidence.acp import METHOD_NOT_FOUND, Exchange, Frame, dig, items, reply_to, sent
from harness.evidence.relayed import Relayed

TERMINAL_METHODS = ("terminal/create", "terminal/wait_for_exit", "terminal/output", "terminal/release")


@check("bridge.permission")
@given_the_exchange
def permission_relayed(seen: Relayed, exchange: Exchange, *, granted: bool, tool_ran: bool) -> Result:
    """The user is asked, and the engine gets that decision and no other."""
    if not (requests := sent(exchange.frames, "session/request_permission")):
        return inconclusive("the engine asked for no permission", SCRIPTED)
    asked, reply = f"the engine's permission request ({requests[0].ref})", reply_to(requests[0], seen.frames)
    if not reply:
        return failed(f"{asked} got no answer", "plugin")
    if reply.error_code == METHOD_NOT_FOUND and not seen.turn.asked:
        return absent(f"the bridge does not take {asked}")
    if not (choice := _choice(requests[0], reply)):
        answer = reply.message.get("result", reply.message.get("error"))
        return failed(f"the answer to {asked} is none of its options: {answer!r:.300} ({reply.ref})", "plugin")
    if not seen.turn.asked:
        return absent(f"the user is not asked: the bridge itself answers {choice} to {asked}")
    account = f"the user {'allowed it once' if granted else 'refused'}, and {asked} got {choice} ({reply.ref})"
    if choice == "allow_once" if granted else not choice.startswith("allow"):
        return passed(account) if tool_ran == granted else failed(f"{account}, but did not obey", "engine")
    if seen.turn.asked[0].kind == "question":
        return inconclusive(f"{account}, through a question whose options we do not know", "try it by hand")
    return failed(account + (", so the tool ran against the refusal" if tool_ran and not granted else ""), "plugin")


def _choice(request: Frame, reply: Frame) -> str:
    """The kind of the chosen option, `cancelled`, or nothing if the answer is not one that ACP allows."""
    outcome = dig(reply.message, "result", "outcome")
    if dig(outcome, "outcome") != "selected":
        return "cancelled" if dig(outcome, "outcome") == "cancelled" else ""
    options = items(request.params, "options")
    return next((str(dig(each, "kind")) for each in options if dig(each, "optionId") == outcome.get("optionId")), "")


@check("bridge.fs")
@given_the_exchange
def file_read(seen: Relayed, exchange: Exchange, *wanted: str) -> Result:
    """Each `fs/read_text_file` gets the lines that it names."""
    if not (requests := sent(exchange.frames, "fs/read_text_file")):
        return absent("the bridge does not advertise fs.readTextFile")
    for request, lines in zip(requests, wanted, strict=False):
        content = _result(request, seen, "content")
        if not isinstance(content, str) or content.rstrip("\n") != lines.rstrip("\n"):
            return _broken(request, seen, f"the content {lines!r}")
    return passed(f"fs/read_text_file gave the file's lines ({requests[0].ref})")


@check("bridge.fs")
@given_the_exchange
def file_written(seen: Relayed, exchange: Exchange, on_disk: str | None) -> Result:
    if not (requests := sent(exchange.frames, "fs/write_text_file")):
        return absent("the bridge does not advertise fs.writeTextFile")
    if not _succeeded(requests[0], seen):
        return _broken(requests[0], seen, "success")
    if on_disk != (content := requests[0].params.get("content")):
        state = "does not exist" if on_disk is None else f"holds {on_disk[:200]!r}, not {content!r}"
        return failed(f"the bridge confirmed fs/write_text_file ({requests[0].ref}), but the file {state}", "plugin")
    return passed(f"fs/write_text_file wrote the file ({requests[0].ref})")


@check("bridge.terminal")
@given_the_exchange
def terminal_ran(seen: Relayed, exchange: Exchange, output: str, exit_code: int) -> Result:
    if not (requests := sent(exchange.frames, *TERMINAL_METHODS)):
        return absent("the bridge does not advertise terminal")
    for request in requests:
        if not _succeeded(request, seen):
            return _broken(request, seen, "success")
        if request.method == "terminal/create" and not isinstance(_result(request, seen, "terminalId"), str):
            return _broken(request, seen, "a terminalId")
        if request.method == "terminal/wait_for_exit" and _result(request, seen, "exitCode") != exit_code:
            return _broken(request, seen, f"the exitCode {exit_code}")
        if request.method == "terminal/output" and output not in str(_result(request, seen, "output")):
            return _broken(request, seen, f"the output {output!r}")
    return passed(f"a terminal gave its program's output and exit code ({requests[0].ref})")


def _succeeded(request: Frame, seen: Relayed) -> bool:
    reply = reply_to(request, seen.frames)
    return reply is not None and "error" not in reply.message


def _result(request: Frame, seen: Relayed, key: str) -> Any:
    reply = reply_to(request, seen.frames)
    return dig(reply.message, "result", key) if reply else None


def _broken(request: Frame, seen: Relayed, wanted: str) -> Result:
    reply = reply_to(request, seen.frames)
    got = f"{reply.message.get('result', reply.message.get('error'))!r:.300} ({reply.ref})" if reply else "no answer"
    return failed(f"the bridge advertises {request.method}, but {request.ref} got {got}, not {wanted}", "plugin")
