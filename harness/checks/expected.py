"""Does the plugin do what its config expects?"""

import json
import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import Any

from harness.checks.result import Result, check, failed, inconclusive, passed
from harness.checks.schemas import schemas_in, types_of
from harness.checks.turn import tool_returned
from harness.evidence.answers import RouteAnswer, RpcAnswer
from harness.evidence.model import ModelRequest
from harness.evidence.page import ControlState
from harness.evidence.turn import Turn
from harness.system.matching import TextMatch

# Far below what is pleasant to read (4.5), so that only text that has all but vanished fails.
LEAST_CONTRAST = 1.5
NATIVE_ONLY = "use a preset that the native loop answers"


def no_request(turn: Turn) -> Result:
    """The verdict on a turn that shows nothing about tools, because the host asked no model."""
    if turn.logged.ending != "completed":
        return failed(f"the turn of {turn.preset} ended as {turn.logged.ending} with no request: {turn.logged.error}")
    return inconclusive(f"the host asked no model in the turn of {turn.preset}", NATIVE_ONLY)


@check("tools.expected")
def tools(
    request: ModelRequest,
    whose: str,
    *,
    count: int | None = None,
    names: Collection[str] = (),
    absent: Collection[str] = (),
) -> Result:
    offered = tuple(sorted(request.tools))
    missing, unwanted = tuple(sorted(set(names) - set(offered))), _as_meant(absent)
    extra = tuple(name for name in offered if name in absent or (name not in names and name.casefold() in unwanted))
    account = f"{whose} has {len(offered)} tools ({request.ref})"
    problems = [f"expected {count}"] if count not in (None, len(offered)) else []
    problems += [f"missing: {', '.join(missing)}"] if missing else []
    problems += [f"must be absent: {', '.join(extra)}"] if extra else []
    if not problems:
        return Result(verdict="pass", message=f"{account}, as expected", observed=offered)
    message = "\n".join([account, *problems, f"offered: {', '.join(offered)}"])
    return Result(verdict="fail", message=message, blame="unknown", observed=offered, missing=missing, extra=extra)


def _as_meant(names: Collection[str]) -> set[str]:
    """No tool is named `Bash`, `bash.` or `bash, read`, so taken as typed these would always be absent."""
    typed = unicodedata.normalize("NFKC", " ".join(names)).casefold()
    return set(re.findall(r"[\w-]+(?:[.:/][\w-]+)*", typed))


@check("tools.schema_required")
def schemas_list_required(request: ModelRequest, names: Collection[str]) -> Result:
    """JSON Schema lets an object leave out `required`, but some providers then refuse the whole request."""
    schemas = [schema for schema in request.schemas if schema.name in names]
    if not schemas:
        return inconclusive(f"{request.ref} offers none of {', '.join(names)}", "register the tools first")
    if places := [place for schema in schemas for place in _without_required(schema.parameters, schema.name)]:
        return failed(f"{request.ref} has object schemas with no `required` list: {', '.join(places)}")
    return passed(f"every object schema of {', '.join(schema.name for schema in schemas)} has a `required` list")


def _without_required(schema: Any, place: str) -> Iterator[str]:
    for inner_place, inner in schemas_in(schema, place):
        if "object" in types_of(inner) and not isinstance(inner.get("required"), list):
            yield inner_place


@check("turn.tool_result")
def call_returned(turn: Turn, name: str, text: str | TextMatch = "", *, error: bool = False) -> Result:
    """The call of a tool that does not exist is an error too, but never the one that was expected."""
    if turn.tools is None:
        return no_request(turn)
    if name not in turn.tools:
        return failed(f"{turn.preset} does not offer {name}, only {', '.join(turn.tools)}").showing("lacking")
    result = tool_returned(turn, name, text, error=error)
    if result and turn.logged.ending != "completed":
        return failed(f"{result.message}\nbut its turn then ended as {turn.logged.ending}: {turn.logged.error}")
    return result


@check("turn.workspace_file")
def file_holds(name: str, content: str | None, text: str = "", *, place: str = "the workspace") -> Result:
    if content is None:
        return failed(f"{place} has no file {name}")
    if text not in content:
        return failed(f"{name} holds {content[:500]!r}, without {text!r}")
    return passed(f"{name} holds {text!r}" if text else f"{name} exists")


@check("host.route")
def route_answered(
    answer: RouteAnswer, *, status: int = 200, contains: str | TextMatch = "", matches: Any = None
) -> Result:
    account = f"{answer.request} gave {answer.status} {answer.body[:500]!r} ({answer.ref})"
    if answer.status != status:
        return failed(f"{account}\nexpected the status {status}")
    if unmet := TextMatch.of(contains).unmet_by(answer.body):
        return failed(f"{account}\n{unmet}")
    try:
        problem = "" if matches is None else mismatch(json.loads(answer.body), matches)
    except (ValueError, RecursionError):
        problem = "expected JSON"
    return failed(f"{account}\n{problem}") if problem else passed(f"{answer.request} gave {status}, as expected")


@check("host.rpc")
def rpc_answered(answer: RpcAnswer, *, matches: Any = None, error: str | None = None) -> Result:
    if answer.error:
        account = f"{answer.method} failed with {answer.error}"
        if error and error in answer.error:
            return passed(account)
        return failed(f"{account}\nexpected {f'an error with {error!r}' if error else 'no error'}")
    account = f"{answer.method} gave {_show(answer.value)} ({answer.ref})"
    if error:
        return failed(f"{account}\nexpected an error with {error!r}")
    problem = "" if matches is None else mismatch(answer.value, matches)
    return failed(f"{account}\n{problem}") if problem else passed(f"{answer.method} answered as expected")


@check("page.legible")
def legible(target: str, contrast: float) -> Result:
    account = f"{target} has a contrast of {contrast:.1f} to 1"
    if contrast >= LEAST_CONTRAST:
        return passed(account)
    return failed(f"{account}: it cannot be told from its background. Take colours from the host's design tokens.")


@check("page.control")
def control_is(
    state: ControlState, *, value: str | None = None, checked: bool | None = None, enabled: bool | None = None
) -> Result:
    problems = [f"holds {state.value[:500]!r}, expected {value!r}"] * (value not in (None, state.value))
    if checked not in (None, state.checked):
        problems.append({True: "is checked", False: "is not checked", None: "cannot be checked"}[state.checked])
    problems += ["is enabled" if state.enabled else "is disabled"] * (enabled not in (None, state.enabled))
    if problems:
        return failed(f"the {state.name} {', and '.join(problems)}").showing("unmet")
    return passed(f"the page has the {state.name}, as expected")


def mismatch(found: Any, wanted: Any, place: str = "$") -> str:
    """The first difference, or "". An object may have more keys, and a list more items unless [] is wanted."""
    if isinstance(wanted, dict) and isinstance(found, dict):
        problems = (
            mismatch(found[key], value, f"{place}.{key}") if key in found else f"{place} has no key {key!r}"
            for key, value in wanted.items()
        )
        return next(filter(None, problems), "")
    if isinstance(wanted, list) and wanted and isinstance(found, list):
        rest = iter(found)
        for index, item in enumerate(wanted):
            if all(mismatch(candidate, item) for candidate in rest):
                after = f" after the one like {_show(wanted[index - 1])}" if index else ""
                return f"{place} has no item like {_show(item)}{after}"
        return ""
    # To Python, True equals 1.
    if found == wanted and isinstance(found, bool) == isinstance(wanted, bool):
        return ""
    return f"{place} is {_show(found)}, expected {_show(wanted)}"


def _show(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)[:500]
