"""What made-up addresses point at: a small web site of the run's own."""

from harness.drivers.exercise import documents
from harness.drivers.exercise.outages import ANSWERS
from harness.drivers.exercise.workspace import PICTURE, SAMPLES
from harness.drivers.host import stand_in
from harness.drivers.rig import Rig
from harness.evidence.guard import Outside

# What lies below it stands for the online service of a setting that has no default, and so fails as other services do.
SERVICE = "/service"
# Path -> status, headers and body. Any other path is missing.
PAGES: dict[str, tuple[int, dict[str, str], bytes]] = {
    "/page": (200, {"content-type": "text/html; charset=utf-8"}, documents.HTML.encode()),
    "/notes.md": (200, {"content-type": "text/markdown"}, documents.MARKDOWN.encode()),
    "/data.json": (200, {"content-type": "application/json"}, SAMPLES["json"].encode()),
    "/feed.xml": (200, {"content-type": "application/rss+xml"}, documents.FEED.encode()),
    "/lamp.png": (200, {"content-type": "image/png"}, PICTURE),
    "/moved": (302, {"location": "/page"}, b""),
    "/busy": (429, {"retry-after": "0"}, b"Too many requests"),
}


async def origin_of(rig: Rig) -> str:
    """It is served from the first call on, for as long as the rig lives."""
    from aiohttp import web

    async def answer(request: web.BaseRequest) -> web.Response:
        if request.path.startswith(SERVICE):
            attempt = Outside(kind="request", target=SERVICE, outcome="canned", method=request.method, url=request.path)
            return stand_in.response_to(request, rig.guard.answer_as_service(attempt, ANSWERS["html"]))
        status, headers, body = PAGES.get(request.path, (404, {}, b"Not found"))
        return web.Response(status=status, headers=headers, body=body)

    if "site" not in rig.placeholders:
        runner = web.ServerRunner(web.Server(answer), shutdown_timeout=0)
        await runner.setup()
        rig.cleanup.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        rig.guard.admit(runner.addresses[0][1])
        rig.placeholders["site"] = f"http://127.0.0.1:{runner.addresses[0][1]}"
    return str(rig.placeholders["site"])
