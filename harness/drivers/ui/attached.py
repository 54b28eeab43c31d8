"""A DSH page in a browser that the user started.

This speaks plain CDP and only evaluates expressions. Playwright would take over the browser's dialogs and downloads.
"""

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator
from typing import Any

import aiohttp

from harness.drivers.host.rpc import rpc_envelope, rpc_value
from harness.system.errors import Halt, Unavailable

CHECK = "page.attached"
CONNECT_SECONDS = 5
ANSWER_SECONDS = 120
HOW_TO_START = (
    "quit DSH Desktop and start it with --remote-debugging-port=9223, or open `dsh web` in a Chrome that was started "
    "with that flag and a --user-data-dir of its own. For another port, give --cdp http://127.0.0.1:PORT"
)


class AttachedPage:
    def __init__(self, link: aiohttp.ClientWebSocketResponse) -> None:
        self._link = link
        self._asked = 0

    async def evaluate(self, expression: str, seconds: float = ANSWER_SECONDS) -> Any:
        self._asked += 1
        parameters = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        try:
            async with asyncio.timeout(seconds):
                await self._link.send_json({"id": self._asked, "method": "Runtime.evaluate", "params": parameters})
                while (reply := await self._link.receive_json()).get("id") != self._asked:
                    pass
        except (TimeoutError, TypeError, ConnectionError, aiohttp.ClientError):
            raise Unavailable(CHECK, "the page was closed, or does not answer", "keep it open and try again") from None
        if problem := reply.get("error") or reply["result"].get("exceptionDetails"):
            detail = problem.get("exception", {}).get("description") or problem.get("message", "")
            raise Halt(CHECK, f"the page cannot reach its host: {detail}", blame="host")
        return reply["result"]["result"].get("value")

    async def fetch(self, path: str, /, **options: Any) -> tuple[int, str]:
        request = f"fetch({json.dumps(path)}, {json.dumps(options)})"
        status, text = await self.evaluate(f"{request}.then(async answer => [answer.status, await answer.text()])")
        return status, text

    async def rpc(self, method: str, arguments: dict[str, Any] | None = None) -> Any:
        body, headers = json.dumps(rpc_envelope(method, arguments or {})), {"content-type": "application/json"}
        return rpc_value(method, *await self.fetch(f"/api/{method}", method="POST", headers=headers, body=body))


@contextlib.asynccontextmanager
async def attach(cdp: str) -> AsyncIterator[AttachedPage]:
    async with aiohttp.ClientSession() as http:
        for address in await _page_addresses(http, cdp):
            try:
                link = await asyncio.wait_for(http.ws_connect(address, max_msg_size=0), CONNECT_SECONDS)
            except (TimeoutError, aiohttp.ClientError):
                continue
            async with link:
                page = AttachedPage(link)
                if await _is_dsh(page):
                    yield page
                    return
    raise Unavailable(CHECK, f"the browser at {cdp} shows no DSH page", "open DSH in it and try again")


async def _is_dsh(page: AttachedPage) -> bool:
    """Asked without a request, because the user's other tabs are none of our business."""
    with contextlib.suppress(Halt):
        return bool(await page.evaluate("'__DSH_BOOT__' in globalThis", CONNECT_SECONDS))
    return False


async def _page_addresses(http: aiohttp.ClientSession, cdp: str) -> list[str]:
    try:
        async with asyncio.timeout(CONNECT_SECONDS), http.get(f"{cdp}/json/list") as response:
            targets = [target for target in await response.json() if target["type"] in ("page", "webview", "iframe")]
            return [target["webSocketDebuggerUrl"] for target in targets if "webSocketDebuggerUrl" in target]
    except aiohttp.ClientConnectorError:
        raise Unavailable(CHECK, f"nothing is listening at {cdp}", HOW_TO_START) from None
    except (TimeoutError, aiohttp.ClientError, ValueError, LookupError, TypeError):
        raise Unavailable(CHECK, f"what listens at {cdp} is not a browser's debugging port", HOW_TO_START) from None
