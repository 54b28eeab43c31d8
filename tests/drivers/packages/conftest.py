import hashlib
import io
import json
import os
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

from harness.drivers.packages.node import install_pnpm
from tests.drivers.packages.samples import COMPILER, COMPILER_MANIFEST


def tarball(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            (member := tarfile.TarInfo(f"package/{name}")).size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


@pytest.fixture
async def registry(tmp_path, monkeypatch):
    """A registry that wants a token, named only in the user's .npmrc. Gives a function that publishes to it."""
    await install_pnpm()
    routes, token = {}, os.urandom(8).hex()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            publish.asked.append(path := unquote(self.path))
            body = routes.get(path, b"{}")
            allowed = publish.is_open or self.headers["authorization"] == f"Bearer {token}"
            self.send_response(401 if not allowed else 200 if path in routes else 404)
            self.send_header("content-length", str(len(body)))
            self.send_header("cache-control", "max-age=0")
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    def publish(manifest, files):
        manifest = {"version": "1.0.0"} | manifest
        name, data = manifest["name"], tarball({"package.json": json.dumps(manifest), **files})
        version, path = manifest["version"], f"{name}/-/{name.rpartition('/')[2]}-{manifest['version']}.tgz"
        dist = {"tarball": f"http:{origin}{path}", "shasum": hashlib.sha1(data).hexdigest()}
        listing = json.loads(routes.get(f"/{name}", '{"versions": {}, "time": {}}'))
        listing |= {"name": name, "dist-tags": {"latest": version}}
        listing["versions"][version], listing["time"][version] = manifest | {"dist": dist}, "2020-01-01T00:00:00.000Z"
        routes.update({f"/{path}": data, f"/{name}": json.dumps(listing).encode()})
        return dist["tarball"]

    publish.asked, publish.is_open = [], False
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        origin = f"//127.0.0.1:{server.server_port}/"
        publish.url = f"http:{origin}".rstrip("/")
        (tmp_path / "npmrc").write_text(
            f"registry=http:{origin}\n{origin}:_authToken=${{MY_TOKEN}}\n", encoding="utf-8"
        )
        for name in [name for name in os.environ if name.lower().startswith("npm_config_") or "proxy" in name.lower()]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("npm_config_userconfig", str(tmp_path / "npmrc"))
        monkeypatch.setenv("MY_TOKEN", token)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield publish
        server.shutdown()


@pytest.fixture
def write_files(tmp_path):
    """A repository, in a folder whose name has a space and Chinese. What is not text is written as JSON."""

    def write(files):
        for name, content in files.items():
            (file := tmp_path / "我的 仓库" / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return tmp_path / "我的 仓库"

    return write


@pytest.fixture
def commit():
    def commit_all(folder):
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        for arguments in (["init", "--initial-branch=main"], ["add", "."], [*author, "commit", "--message=All"]):
            subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)

    return commit_all


@pytest.fixture
async def manager(request):
    await request.param.fetch()
    return request.param


@pytest.fixture
def compiler(registry):
    registry(COMPILER_MANIFEST, {"cli.js": COMPILER})
    registry.is_open = True
