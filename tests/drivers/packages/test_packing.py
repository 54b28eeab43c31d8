"""Packing and installing. Nothing here starts a host, and the only registry is one that the test serves."""

import hashlib
import io
import json
import os
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness import Profile
from harness.checks import install
from harness.drivers.packages import contents
from harness.drivers.packages import profile as packages
from harness.drivers.packages.node import install_pnpm
from harness.drivers.packages.pack import pack
from harness.system.errors import Halt, UsageError


def tarball(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            (member := tarfile.TarInfo(f"package/{name}")).size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


async def judge_files(source):
    package = await pack(source)
    return install.files_packed(package, contents.references(package, contents.read_sources(package)))


@pytest.fixture
async def registry(tmp_path, monkeypatch):
    """A registry that wants a token, named only in the user's .npmrc. Gives a function that publishes to it."""
    await install_pnpm()
    routes, token = {}, os.urandom(8).hex()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = routes.get(self.path, b"{}")
            allowed = self.headers["authorization"] == f"Bearer {token}"
            self.send_response(401 if not allowed else 200 if self.path in routes else 404)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    def publish(manifest, files):
        name, data = manifest["name"], tarball({"package.json": json.dumps(manifest), **files})
        dist = {"tarball": f"http:{origin}{name}.tgz", "shasum": hashlib.sha1(data).hexdigest()}
        listing = {"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": manifest | {"dist": dist}}}
        routes.update({f"/{name}.tgz": data, f"/{name}": json.dumps(listing).encode()})

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        origin = f"//127.0.0.1:{server.server_port}/"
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


async def test_a_build_runs_on_a_copy(write_plugin):
    build = "import fs from 'node:fs'; fs.writeFileSync('built.js', ''); fs.rmSync('index.js')"
    folder = write_plugin({"build.js": build}, scripts={"prepack": "node build.js"}, files=["built.js", "p.yml"])
    before = snapshot(folder)
    assert (await pack(folder)).files == {"built.js", "p.yml", "package.json"}
    assert snapshot(folder) == before


@pytest.mark.turns_red("install.pack")
async def test_a_build_that_fails(write_plugin, red):
    folder = write_plugin({"build.js": "throw new Error('no compiler')"}, scripts={"prepack": "node build.js"})
    with pytest.raises(Halt) as caught:
        await pack(folder)
    red(caught.value, "no compiler", blame="plugin")


@pytest.mark.turns_red("install.files")
async def test_file_left_out(faulty, red):
    red(
        await judge_files(faulty("file-left-out")),
        "greeting.js is in the folder but not in the package",
        blame="plugin",
    )


async def test_files_that_only_later_use_would_miss(write_plugin, red):
    index = """
        // import './only-in-a-comment.js'
        import './lib/util.js'
        const help = "write import x from './nowhere.js'"
        export const apply = () => [import('./lazy.js'), new URL('./skills/', import.meta.url)]
    """
    left_out = ("lazy.js", "skills/a.md", "data/words.txt", "only-in-a-comment.js", "test/helper.js")
    files = dict.fromkeys(left_out, "") | {"index.js": index, "test/a.js": "import './helper.js'"}
    files["lib/util.js"] = "join(import.meta.dirname, '..', 'data', 'words.txt')"
    dsh = {"bundle": {"patch": ["p.yml", "never-written.yml"]}}
    result = await judge_files(write_plugin(files, dsh=dsh, files=["index.js", "lib", "p.yml", "test/a.js"]))
    named = {line.split()[0] for line in result.message.splitlines()}
    assert named == {"never-written.yml", "lazy.js", "skills", "data/words.txt"}


@pytest.mark.turns_red("install.add", "uninstall.remove")
@pytest.mark.thorough
async def test_what_the_host_refuses(dsh_start, faulty, write_plugin, red):
    dsh = await dsh_start(boot=False)
    marked = write_plugin()
    (marked / "package.json").write_bytes(b"\xef\xbb\xbf" + (marked / "package.json").read_bytes())
    for source, says in ((faulty("old-peer"), '"^0.1.0-rc.8"'), (marked, "byte order mark")):
        with pytest.raises(Halt) as caught:
            await dsh.add_plugin(source)
        red(caught.value, says, blame="plugin")
    with pytest.raises(Halt) as caught:
        await dsh.remove_plugin("never-installed")
    red(caught.value, "never-installed")


async def test_npm_spec_and_its_dependency_come_from_the_users_registry(dsh_start, registry):
    manifest = {"name": "served", "version": "1.0.0", "dsh": {"bundle": {"patch": "p.yml"}}}
    registry(manifest | {"dependencies": {"served-helper": "^1"}}, {"p.yml": "[]"})
    registry({"name": "served-helper", "version": "1.0.0"}, {"index.js": (nonce := f"// {os.urandom(8).hex()}")})
    dsh = await dsh_start(Profile(plugins=["served@1.0.0"]), boot=False)
    assert packages.bundles(dsh.home)[-1] == "served"
    assert (dsh.home.profile / "node_modules/served-helper/index.js").read_text(encoding="utf-8") == nonce
    await dsh.remove_plugin("served")
    assert "served" not in packages.bundles(dsh.home)


async def test_a_name_that_the_registry_lacks_is_bad_input(registry):
    with pytest.raises(UsageError, match="npm finds no such package"):
        await pack("unpublished")


async def test_a_registry_that_refuses_us_is_not_the_plugins_fault(dsh_start, registry, write_plugin, monkeypatch, red):
    monkeypatch.setenv("MY_TOKEN", "an-expired-token")
    dsh = await dsh_start(boot=False)
    for source in ("served", write_plugin(dependencies={"served-helper": "^1"})):
        with pytest.raises(Halt) as caught:
            await dsh.add_plugin(source)
        red(caught.value, "401", blame="environment", verdict="inconclusive")
