"""Find the repairs that a host needs from what it shows without any plugin, whatever its version."""

import contextlib
import hashlib
import re
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from harness.drivers.host.builds import Build, Facts, known_repairs, repairs_named
from harness.drivers.host.instance import Instance
from harness.drivers.host.releases import NEWER_NODE_REMEDY, node_version
from harness.system import cache, progress
from harness.system.errors import Halt, Owner, RpcError, Unavailable
from harness.system.waiting import Timeouts

FILE = "facts.json"


@dataclass
class Symptoms:
    """`halt` is what kept the host from getting as far as a session."""

    lines: list[str] = field(default_factory=list)
    dead_rows: list[str] = field(default_factory=list)
    halt: Halt | None = None


async def repaired(build: Build, timeouts: Timeouts | None = None) -> Build:
    """The build with the repairs whose symptoms it shows. A program that they make work is examined only once."""
    if build.tested:
        return build

    async def write(folder: Path) -> None:
        progress.show(f"Looking for what dsh {build.name} needs repaired")
        (folder / FILE).write_bytes(msgspec.json.encode(await _diagnose_with_its_node(build, timeouts)))

    identity = repr([build.identity, known_repairs()])
    entry = await cache.ensure(f"diagnoses/{build.version}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}", write)
    facts = msgspec.json.decode((entry / FILE).read_bytes(), type=Facts)
    return replace(build, repairs=repairs_named(facts.repairs), dead_rows=tuple(facts.dead_rows))


async def _diagnose_with_its_node(build: Build, timeouts: Timeouts | None) -> Facts:
    """A release need not declare the Node that it needs, so one that fails on the user's is tried on a newer one."""
    from harness.drivers.packages.node import playwrights_node_folder

    try:
        return await diagnose(build, timeouts)
    except Halt as halt:
        newer = shutil.which("node", path=playwrights_node_folder() or "")
        if halt.blame != "host" or not (build.from_npm and newer):
            raise
        versions = [await node_version(node) for node in (build.command[0], newer)]
        if versions[0] >= versions[1]:
            raise
        try:
            await diagnose(replace(build, command=(newer, *build.command[1:])), timeouts)
        except Halt:
            raise halt from None
        own, other = (".".join(map(str, version)) for version in versions)
        cause = f"dsh {build.name} does not work on your Node.js {own}, and does on {other}"
        raise Unavailable("install.host", cause, NEWER_NODE_REMEDY) from None


async def diagnose(build: Build, timeouts: Timeouts | None = None) -> Facts:
    """One fault may hide the next, so boot again until no new symptom shows."""
    applied: list[str] = []
    while True:
        symptoms = await _examine(replace(build, repairs=repairs_named(applied), dead_rows=()), timeouts)
        seen = "\n".join(symptoms.lines)
        shown = [each.name for each in known_repairs() if each.name in applied or re.search(each.symptom, seen, re.M)]
        if shown == applied:
            break
        applied = shown
    if symptoms.halt:
        raise _beyond_repair(build, applied, symptoms.halt)
    return Facts(applied, symptoms.dead_rows)


async def _examine(build: Build, timeouts: Timeouts | None) -> Symptoms:
    symptoms = Symptoms()
    async with contextlib.AsyncExitStack() as cleanup:
        instance = Instance(build, timeouts)
        cleanup.callback(instance.discard)
        cleanup.push_async_callback(instance.close)
        try:
            await instance.start()
            if '"entries":[]' in (await instance.request("GET", "/")).text:
                symptoms.lines.append("its page names no client bundle")
            rows = [row for row in await instance.rows() if row.enabled]
            symptoms.lines += [f"row {row.id} is {row.phase}" for row in rows]
            symptoms.dead_rows = [row.id for row in rows if row.phase != "active"]
            await instance.rpc("session/create", {"request": {"cwd": str(instance.home.workspace)}})
        except Halt as halt:
            symptoms.halt = halt
            symptoms.lines.append(str(halt))
        symptoms.lines += instance.host.process.lines if instance.started else []
    return symptoms


def _beyond_repair(build: Build, tried: list[str], halt: Halt) -> Halt:
    if isinstance(halt, Unavailable):
        return halt
    if isinstance(halt, RpcError) and halt.symptom == "lacking":
        cause = f"dsh {build.name} does not have the RPC that dsh-e2e speaks: {halt}"
        return Unavailable("install.host", cause, "upgrade dsh-e2e, or give --dsh another version")
    repairs = f"with the repairs {', '.join(tried)}" if tried else "and no known repair fits"
    blame: Owner = "environment" if halt.symptom == "machine" else "host"
    return Halt(halt.check, f"dsh {build.name} does not work without any plugin, {repairs}: {halt}", blame=blame)
