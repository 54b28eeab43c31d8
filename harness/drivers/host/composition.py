"""Read `dsh web --dump-config`."""

import asyncio
import re
from collections.abc import Iterator
from typing import Any

import yaml

from harness.drivers.host.instance import Instance
from harness.evidence.plugin_host import ComposedRow, Composition
from harness.system.errors import Halt
from harness.system.process import Process

# Takes every value as text, so the host's !!js tags need no meaning here.
LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


async def dump_config(instance: Instance) -> Composition:
    command = [*instance.build.command, "web", "--dump-config"]
    process = await Process.start(command, env=instance.env, cwd=instance.home.workspace, pipes=True)
    try:
        async with asyncio.timeout(instance.timeouts.boot):
            assert process.streams.stdout
            dump = await process.streams.stdout.read()
            code = await process.exited()
    except TimeoutError:
        problem = f"waited {instance.timeouts.boot:g} s for --dump-config"
        raise Halt("install.rows", problem, symptom="timeout") from None
    finally:
        await process.kill()
    if code != 0:
        raise Halt("install.rows", f"--dump-config exited with code {code}\n{process.tail()}")
    (instance.store.folder / "dump-config.yml").write_bytes(dump)
    return parse_dump(dump.decode("utf-8", "replace"), list(process.lines))


def parse_dump(dump: str, warnings: list[str]) -> Composition:
    """A comment before each run of rows names the layer that inserted them, and those that changed them."""
    rows: list[ComposedRow] = []
    patched = []
    _, *sections = re.split(r"^# == (.*)$", dump, flags=re.MULTILINE)
    for label, text in zip(sections[::2], sections[1::2], strict=True):
        owner, _, patchers = label.strip().partition(", patched by ")
        entries = yaml.load(text, LOADER)
        rows += _flatten(entries, owner)
        patched += [(entry.get("id", ""), name) for entry in entries for name in patchers.split(", ") if name]
    return Composition(rows, warnings, patched)


def _flatten(entries: Any, owner: str) -> Iterator[ComposedRow]:
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict):
            yield ComposedRow(str(entry.get("id", "")), str(entry.get("name", "")), owner, entry.get("config"))
            if entry.get("group") == "true":
                yield from _flatten(entry.get("config"), owner)
