"""What a host offers to plugins: from its files, and from what it shows while it runs. Both are cached."""

import asyncio
import contextlib
import hashlib
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec

from harness.drivers import exports
from harness.drivers.api import catalogue, files
from harness.drivers.canary.sight import MOST_KEPT, sight
from harness.drivers.host.builds import Build, find_build
from harness.drivers.host.releases import installed_version
from harness.drivers.rig import Rig
from harness.evidence.api import Api, Name
from harness.evidence.instruments import Half
from harness.evidence.package import Exports
from harness.system import cache
from harness.system.errors import Halt

FILE = "api.json"


async def api_of(rig: Rig) -> Api:
    """All that is known of the rig's build, for `evidence.api.gone`. The rig itself need not run."""
    with files.host_files(rig.build) as own:
        modules = catalogue.shared_page_modules(own)
    return await known_api(rig, ("host", "page")) | from_exports("page", await exports.page_exports(rig, modules))


async def known_api(rig: Rig, halves: Collection[Half]) -> Api:
    """What its files declare, and what its services have in these halves. One where the canary cannot run adds none."""
    found = set[Name]()
    for half in halves:
        with contextlib.suppress(Halt):
            found.update(_services(half, (await sight(rig, half)).members))
    return await declared_api(rig.build) | Api(found=frozenset(found))


async def names_on(hosts: Collection[str]) -> frozenset[Name]:
    """Those of these hosts and of the installed wheel, which tell what another has dropped or does not have yet."""
    names = frozenset[Name]()
    for spec in (*hosts, *[None] * bool(installed_version())):
        # The tests on a host that cannot be fetched say so.
        with contextlib.suppress(Halt):
            names |= (await declared_api(await find_build(spec))).declared
    return names


async def declared_api(build: Build) -> Api:
    """It starts no host."""

    def read() -> Api:
        with files.host_files(build) as own:
            return catalogue.read_catalogue(own)

    async def write(folder: Path) -> None:
        (folder / FILE).write_bytes(msgspec.json.encode(await asyncio.to_thread(read)))

    reader = b"".join(Path(str(module.__file__)).read_bytes() for module in (catalogue, files))
    folder = await cache.ensure(f"apis/{hashlib.sha256(build.identity.encode() + reader).hexdigest()[:16]}", write)
    cache.keep_recent(folder, MOST_KEPT)
    return msgspec.json.decode((folder / FILE).read_bytes(), type=Api)


def from_exports(half: Half, exported: Exports) -> Api:
    found = [Name(half, "module", module) for module, names in exported.items() if names is not None]
    found += [Name(half, "export", name, module) for module, names in exported.items() for name in names or ()]
    absent = (Name(half, "module", module) for module, names in exported.items() if names is None)
    return Api(found=frozenset(found), absent=frozenset(absent))


def _services(half: Half, members: dict[str, list[str]]) -> Iterator[Name]:
    for service, names in members.items():
        # A part of a service, such as `remote.settings`, is provided as one of its own.
        owner, _, part = service.rpartition(".")
        yield from [Name(half, "service", service), *[Name(half, "member", part, owner)] * bool(owner)]
        yield from (Name(half, "member", name, service) for name in names)
