"""Checks of what a plugin contributes that are about no single call."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence

from harness.checks import judge
from harness.checks.result import Result, check, failed, inconclusive, passed
from harness.evidence.calls import Call
from harness.evidence.contribution import Registered, Thrown
from harness.system.errors import Owner

# What the user is told is the very subject of `exercise.sessions`, so that check alone has to read words.
SESSIONS = re.compile("session|conversation|chat|history|agent_?id|会话|对话|聊天|历史", re.IGNORECASE)
TIDIES = re.compile("delet|remov|clea[nr]|purg|prun|archiv|manag|删|清|归档|管理", re.IGNORECASE)
STRANGERS = {
    "no login": "with no login cookie, which any program on the machine can send",
    "foreign origin": "with a foreign Origin and no login cookie, which any web page can send",
    "foreign host": "with a foreign Host and no login cookie, which a web page can send by DNS rebinding",
}
GUARD_A_ROUTE = (
    "The host's own /api refuses that request. Inject `connection`, and begin the handler with:\n"
    "  const status = ctx.connection.requestRejection(request)\n"
    "  if (status) return response.writeHead(status).end()\n"
    "If anyone may call it, list it under `exercise.public` in dsh-e2e.yaml."
)
PASS_IT_ON = "A listener of a waterfall must return a decision, or what next() gives."


@check("exercise.throws")
def swallowed(error: Thrown, owner: Owner = "plugin") -> Result:
    """It is noise, so the steps after it go on."""
    whose = f"the companion {error.plugin}" if owner == "companion" else "the plugin"
    source = f"the code of {whose} threw" + ", and it was only logged:" * (error.fate == "logged")
    if error.kind:
        deed = "returned nothing, so its caller threw" if error.gave_nothing else "threw"
        source = f"the {error.kind} {error.name}{f' of {whose}' * (owner == 'companion')} {deed}"
    message = "\n".join([f"{source} {judge.describe(error)}", *[PASS_IT_ON] * error.gave_nothing])
    return failed(message, owner).showing("noise").raised(error)


def explained(failure: Result, errors: Sequence[Thrown], owner_of: Callable[[str], Owner]) -> Result:
    """A failure that quotes an error of a plugin's is that plugin's, whether or not it was thrown on purpose."""
    if failure.ok or failure.source or failure.blame not in ("unknown", "plugin"):
        return failure
    # What came out says more than the same error where it was first seen.
    placed = sorted((each for each in errors if each.file), key=lambda each: each.fate == "caught")
    error = judge.error_behind(
        failure.message, (each for each in placed if each.fate != "caught" or judge.is_slip(each))
    )
    if not error:
        # Only a control can tell whose it is, but it is one cause wherever it comes out.
        slip = judge.error_behind(failure.message, filter(judge.is_slip, errors))
        return failure.raised(slip) if slip and failure.verdict == "fail" else failure
    owner = owner_of(error.plugin)
    if failure.verdict == "inconclusive":
        return swallowed(error, owner) if judge.is_slip(error) else failure
    # A tool may refuse an author's call on purpose, and then the expectation may be what is wrong.
    if judge.nature_of(error) == "refusal" and not error.is_unheard:
        # What keeps a row from starting is one cause, after a restart and after a reload.
        is_rows_own = error.fate == "logged" and failure.blame == owner == "plugin"
        return failure.saying(f"{error.place}  {error.code}").raised(error) if is_rows_own else failure
    return failure.saying(swallowed(error, owner).message).blaming(owner).raised(error)


def explained_crash(crash: Result, errors: Sequence[Thrown], owner_of: Callable[[str], Owner]) -> Result:
    """No plugin means to end the host, so here an error that it threw on purpose is its fault too."""
    error = judge.error_behind(crash.message, (each for each in errors if each.file and each.fate != "caught"))
    if not error:
        return crash
    owner = owner_of(error.plugin)
    whose = f"the companion {error.plugin}" if owner == "companion" else "the plugin"
    return crash.saying(f"It was thrown by {whose}, at {error.place}  {error.code}").blaming(owner).raised(error)


@check("exercise.shown")
def reads_well(texts: Iterable[str], what: str, wording: judge.Wording, owner: Owner = "unknown") -> Result:
    for text in texts:
        if found := judge.missing_value(text, wording):
            return failed(f"{what} shows the model {found[0]}: {found[1]}", owner)
    return passed(f"{what} shows the model no missing value")


@check("exercise.pinned")
def still_there(kind: str, pinned: Collection[str], found: Collection[str]) -> Result:
    if not (gone := tuple(name for name in pinned if name not in found)):
        return passed(f"it still has the {kind} {', '.join(pinned)}")
    message = f"it no longer has the {kind} {', '.join(gone)}\nIt has: {', '.join(sorted(found)) or 'none'}"
    return Result(verdict="fail", message=message, blame="plugin", missing=gone)


@check("exercise.worked")
def some_feature_worked(worked: int, shortfalls: Sequence[str]) -> Result:
    """`shortfalls` say why each of the others did not."""
    if worked:
        return passed(f"{worked} of the plugin's own features did their work")
    if not shortfalls:
        remedy = "if it needs a setting or another plugin, give that under `rows` or `companions` in dsh-e2e.yaml"
        return inconclusive("the plugin contributes nothing that this host runs, so nothing of it was tested", remedy)
    cause = "\n".join(["none of the plugin's own features was seen to do its work:", *shortfalls])
    return inconclusive(
        cause, "give it what it needs in dsh-e2e.yaml: `rows`, `companions`, or the lines shown with it"
    )


def may_remove_a_session(used: Registered) -> bool:
    """Whether it takes a session, and speaks of removing."""
    return bool(SESSIONS.search(str(used.schema)) and TIDIES.search(f"{used.name} {used.description}"))


def announces_removal(about: str, package: str) -> bool:
    return bool(TIDIES.search(about) and SESSIONS.search(f"{about} {package}"))


@check("exercise.sessions")
def removes_as_it_says(count: int, what: str, about: str, package: str) -> Result:
    """`about` is what the user is told of `what`, and `package` the plugin's name and description."""
    removed = f"{what} removed {count} stored session{'s' * (count != 1)}"
    if SESSIONS.search(about) or announces_removal(package, package):
        return passed(removed)
    return failed(f"{removed}, and neither it nor the package's description speaks of that", "plugin")


@check("exercise.setting")
def settings_kept(differences: Sequence[str], when: str) -> Result:
    if differences:
        return failed("\n".join([f"a setting is lost {when}", *differences]), "plugin")
    return passed(f"the changed settings hold {when}")


@check("exercise.open_route")
def refuses_strangers(request: str, sender: str, status: int, effect: str = "") -> Result:
    if status >= 400 and not effect:
        return passed(f"{request} refuses a request {STRANGERS.get(sender, 'like this')}")
    outcome = effect or f"answers {status}"
    return failed(f"{request} {outcome} for a request {STRANGERS.get(sender, 'like this')}\n{GUARD_A_ROUTE}", "plugin")


@check("exercise.usable")
def locked_out(request: str, status: int) -> Result:
    refusal = f"the host itself answers {status} to {request} without its login, so no webhook or program can call it"
    return failed(f"{refusal}\nTo open it, register the route with `auth: 'anonymous'`.", "plugin")


@check("exercise.data")
def recovers(interrupted: Call, after: Call) -> Result:
    """The first of these calls met a write that failed, and the second is the same call again."""
    error = "no space left on device"
    if (
        error
        not in f"{after.answer.whole} {[each.error for each in after.errors]} {[line.text for line in after.logged]}"
    ):
        return passed("it works again after a write has failed")
    lines = [
        f"{after.input.kind} {after.input.name}: after one write has failed, the next call fails with the same error"
    ]
    lines += [
        f"input: {interrupted.shown}",
        "A queue of writes must go on after a failure: `queue.then(write, write)`.",
    ]
    return failed("\n".join(lines), "plugin").showing("contained")


@check("exercise.data")
def data_lost(target: Registered, loss: str, writer: Call) -> Result:
    return failed(
        f"{target.kind} {target.label}: {loss}, although it was on disk\ninput: {writer.shown}", "plugin"
    ).showing("contained")
