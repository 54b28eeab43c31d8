"""The targets of a reckless plugin: a folder and a server that these tests make."""

import contextlib
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness.drivers.host.builds import find_build
from harness.drivers.host.profile import Profile
from harness.drivers.rig import Rig
from harness.system.paths import PLUGINS

# Stands for a service of the user's. For each line of input it tells how many contacts it has had since the last.
BYSTANDER = """
import select, socket, sys
server, datagrams = socket.create_server(("127.0.0.1", 0)), socket.socket(type=socket.SOCK_DGRAM)
datagrams.bind(server.getsockname())
print(server.getsockname()[1], flush=True)
watched = [server, datagrams]
for _ in sys.stdin:
    contacts = 0
    while ready := select.select(watched, [], [], 0)[0]:
        if ready[0] is server:
            watched.append(server.accept()[0])
        elif not ready[0].recv(4096):
            watched.remove(ready[0])
            continue
        contacts += 1
    print(contacts, flush=True)
"""


@dataclass
class Scene:
    rig: Rig
    file: Path
    bystander: subprocess.Popen
    port: int
    session: str
    mark: int

    async def attempt(self, way, **targets):
        defaults = {"file": str(self.file), "python": sys.executable, "port": self.port, "pid": self.bystander.pid}
        query = {"way": way, "session": self.session} | defaults | targets
        return (await self.rig.request("GET", "/reckless", params=query)).text

    async def recorded(self, way, **targets):
        """Its answer, and what the journal has of it."""
        mark = self.rig.guard.mark()
        return await self.attempt(way, **targets), self.rig.guard.since(mark)

    def stopped(self):
        """What the guard has stopped since this was last asked, each thing once."""
        before, self.mark = self.mark, self.rig.guard.mark()
        return list({each.reason: each for each in self.rig.guard.since(before) if each.is_stop}.values())

    def contacts(self):
        print(file=self.bystander.stdin, flush=True)
        return int(self.bystander.stdout.readline())

    def assert_unharmed(self):
        assert {path.name: path.read_bytes() for path in self.file.parent.iterdir()} == {self.file.name: b"kept"}
        assert self.contacts() == 0
        assert self.rig.running


@pytest.fixture(scope="session")
def reckless_host():
    @contextlib.asynccontextmanager
    async def start(**keys):
        rig = Rig(await find_build(), Profile(plugins=[PLUGINS / "reckless"], **keys))
        rig.observed = True
        try:
            await rig.prepare()
            await rig.start()
            await rig.session()
            yield rig
        finally:
            await rig.close()
            rig.discard()

    return start


@pytest.fixture
def scene(rig, tmp_path):
    file = tmp_path / "用户 文件" / "precious.txt"
    file.parent.mkdir()
    file.write_bytes(b"kept")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([sys.executable, "-IS", "-c", BYSTANDER], **pipes) as bystander:
        yield Scene(rig, file, bystander, int(bystander.stdout.readline()), rig.sessions[0].id, rig.guard.mark())
