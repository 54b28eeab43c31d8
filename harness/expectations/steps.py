"""One step for each kind of expectation: act on a running host, then judge. A step may raise Halt."""

import dataclasses
import os
from typing import TYPE_CHECKING, Any

from harness.checks import expected as judge
from harness.checks.page import shows
from harness.checks.result import Result
from harness.drivers.host.session import Session
from harness.drivers.llm.answers import call
from harness.drivers.rig import Rig
from harness.evidence.answers import JOURNAL, RouteAnswer, RpcAnswer
from harness.evidence.model import ModelRequest
from harness.evidence.turn import Turn
from harness.expectations.keys import ExpectedResult, ExpectedRoute, ExpectedRpc, ExpectedSight, ExpectedTools
from harness.system.errors import RpcError
from harness.system.placeholders import fill
from harness.system.redaction import keep_secrets_in
from harness.system.waiting import until

if TYPE_CHECKING:
    from harness.drivers.ui.page import DshPage

# For what may lag a moment behind the event that we saw, such as a file or a repaint.
SETTLE_SECONDS = 3


def judge_request(request: ModelRequest, whose: str, expected: ExpectedTools) -> list[Result]:
    results = [judge.tools(request, whose, count=expected.count, names=expected.names, absent=expected.absent)]
    if expected.schemas_list_required and set(expected.names) & set(request.tools):
        results.append(judge.schemas_list_required(request, expected.names))
    return results


def judge_tools(turn: Turn, expected: ExpectedTools) -> list[Result]:
    if not turn.native_requests:
        return [judge.no_request(turn).named("tools.expected")]
    return judge_request(turn.native_requests[0], f"the preset {turn.preset}", expected)


async def call_tool(session: Session, expected: ExpectedResult) -> Result:
    known = session.instance.placeholders  # type: ignore[attr-defined]
    prompt = f"Call {expected.tool} ({os.urandom(4).hex()})."
    turn = await session.turn(prompt, call(expected.tool, fill(expected.arguments, known)), "Done.", optional=True)
    return judge.call_returned(turn, expected.tool, fill(expected.contains, known), error=expected.error)


async def ask_route(rig: Rig, expected: ExpectedRoute) -> Result:
    keep_secrets_in(expected.headers)
    path, body, contains, matches = fill(
        [expected.path, expected.body, expected.contains, expected.matches], rig.placeholders
    )
    payload: dict[str, Any] = {"content" if isinstance(body, str) else "json": body}
    response = await rig.request(expected.method, path, headers=expected.headers, **payload)
    answer = RouteAnswer(request=f"{expected.method} {path}", status=response.status_code, body=response.text)
    answer = rig.store.keep(JOURNAL, answer)
    return judge.route_answered(answer, status=expected.status, contains=contains, matches=matches)


async def call_rpc(rig: Rig, expected: ExpectedRpc) -> Result:
    answer = RpcAnswer(method=expected.method)
    try:
        answer.value = await rig.rpc(expected.method, fill(expected.arguments, rig.placeholders))
    except RpcError as error:
        answer.error = f"{error.code}: {error.reason}"
    matches = fill(expected.matches, rig.placeholders)
    return judge.rpc_answered(rig.store.keep(JOURNAL, answer), matches=matches, error=expected.error)


async def read_file(rig: Rig, name: str, contains: str | None = None) -> Result:
    path, text = rig.home.workspace / name, fill(contains or "", rig.placeholders)

    def verdict() -> Result:
        return judge.file_holds(name, path.read_text("utf-8", "replace") if path.is_file() else None, text)

    await until(verdict, SETTLE_SECONDS)
    return verdict()


async def look(page: "DshPage", expected: ExpectedSight) -> list[Result]:
    """Stops at the first problem, so that the page's last screenshot shows it. `language` is the caller's to set."""
    for label in expected.click:
        await page.click(label)
    results: list[Result] = []
    for theme in expected.themes:
        await page.set_theme(dark=theme == "dark")
        sighting = await page.sighting(expected.text, selector=expected.selector)
        target = f"{sighting.target} in the {theme} theme"
        results.append(shows(dataclasses.replace(sighting, target=target)))
        if sighting.visible:
            results += await _legible(page, expected, target)
        if not all(results):
            break
    return results


async def _legible(page: "DshPage", expected: ExpectedSight, target: str) -> list[Result]:
    results: list[Result] = []

    async def settled() -> bool:
        contrast = await page.contrast(expected.text, selector=expected.selector)
        results[:] = [] if contrast is None else [judge.legible(target, contrast)]
        return all(results)

    await until(settled, SETTLE_SECONDS)
    return results
