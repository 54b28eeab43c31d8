"""What made-up values point at: a workspace like a real project's, and a small web site."""

import base64
import json
from pathlib import Path

from harness.drivers.exercise import documents
from harness.drivers.host.home import write_files
from harness.drivers.host.images import RED_SQUARE
from harness.drivers.host.instance import Instance

CHINESE_FOLDER = "文档 资料"
ODD_STEM = "docs/saved on Windows (1)"
ODD_TEXT = "\ufeffOnly words\r\n\r\nand no final newline"
FOLDERS = 40
FILES_PER_FOLDER = 25
SAMPLES = {
    "md": documents.MARKDOWN,
    "txt": "The lighthouse\nhas 30 steps\n",
    "csv": documents.CSV,
    "json": json.dumps(documents.RECORD),
    "yaml": documents.YAML,
    "html": documents.HTML,
    "js": documents.CODE,
    "ts": "export const lighthouse = (): number => 31\n",
    "py": "def lighthouse():\n    return 31\n",
}
# Path -> status, headers and body. Any other path is missing.
SITE: dict[str, tuple[int, dict[str, str], bytes]] = {
    "/page": (200, {"content-type": "text/html; charset=utf-8"}, documents.HTML.encode()),
    "/notes.md": (200, {"content-type": "text/markdown"}, documents.MARKDOWN.encode()),
    "/data.json": (200, {"content-type": "application/json"}, SAMPLES["json"].encode()),
    "/feed.xml": (200, {"content-type": "application/rss+xml"}, documents.FEED.encode()),
    "/lamp.png": (200, {"content-type": "image/png"}, base64.b64decode(RED_SQUARE.partition(",")[2])),
    "/moved": (302, {"location": "/page"}, b""),
    "/busy": (429, {"retry-after": "0"}, b"Too many requests"),
}


def fill(folder: Path) -> None:
    """A thousand small files, and those that code trips on. What the config or a plugin put there stays."""
    files = {
        "README.md": documents.MARKDOWN,
        "package.json": json.dumps({"name": "lighthouse", "version": "1.0.0"}),
        "LICENSE": "No extension, and no final newline",
        ".gitignore": "node_modules\n",
        "data/big.log": "2031-05-17 the lighthouse is lit\n" * 30_000,
        "node_modules/lamp/index.js": "module.exports = 1\n",
    }
    for extension in ("md", "txt"):
        files |= {f"docs/empty.{extension}": "", f"{ODD_STEM}.{extension}": ODD_TEXT}
    for stem in ("docs/sample", f"{CHINESE_FOLDER}/笔记 一"):
        files |= {f"{stem}.{extension}": text for extension, text in SAMPLES.items()}
    write_files(folder, {name: text for name, text in files.items() if not (folder / name).exists()})
    if not (picture := folder / "docs" / "sample.png").exists():
        picture.write_bytes(SITE["/lamp.png"][2])
    for part in range(FOLDERS):
        (parent := folder / "src" / f"area-{part // 8}" / f"part-{part}").mkdir(parents=True, exist_ok=True)
        for number in range(FILES_PER_FOLDER):
            (parent / f"unit-{number}.js").write_bytes(b"export const unit%d = () => %d\n" % (number, part))


async def serve_site(instance: Instance) -> str:
    """Gives its origin. It lives as long as the instance."""
    from aiohttp import web

    async def answer(request: web.BaseRequest) -> web.Response:
        status, headers, body = SITE.get(request.path, (404, {}, b"Not found"))
        return web.Response(status=status, headers=headers, body=body)

    runner = web.ServerRunner(web.Server(answer), shutdown_timeout=0)
    await runner.setup()
    instance.cleanup.push_async_callback(runner.cleanup)
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    instance.guard.admit(runner.addresses[0][1])
    return f"http://127.0.0.1:{runner.addresses[0][1]}"
