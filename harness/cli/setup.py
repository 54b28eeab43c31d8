"""dsh-e2e setup"""

import argparse
import asyncio
import os
import shutil
import sys
import textwrap
from collections.abc import Awaitable, Callable
from functools import partial

from harness.checks.turn import SANDBOX_REMEDY
from harness.drivers import coverage
from harness.drivers.acp.recipe import choose, install
from harness.drivers.host.builds import find_build
from harness.drivers.packages.node import PNPM_VERSION, install_pnpm
from harness.drivers.ui.chromium import Browser
from harness.system import cache, process
from harness.system.errors import Unavailable
from harness.system.redaction import redact

Need = tuple[str, Callable[[], Awaitable[str]]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("engines", nargs="*", metavar="ENGINE", help="engines to install as well")
    parser.add_argument("--engine", metavar="NAME", action="append", default=[], help="the same; repeatable")
    parser.add_argument("--dsh", metavar="VERSION|PATH", action="append", default=[], help="a host; repeatable")


def main(options: argparse.Namespace) -> int:
    engines = list(dict.fromkeys(options.engines + options.engine))
    for engine in engines:
        choose(engine)  # A misspelt name must not wait for the downloads before it.
    needs: list[Need] = [("host", partial(_host, spec)) for spec in options.dsh or [None]]
    needs += [("browser", _browser), ("pnpm", _pnpm), ("coverage", _coverage)]
    needs += [("sandbox", _sandbox)] if sys.platform == "linux" else []
    needs += [(engine, partial(_engine, engine)) for engine in engines]
    print(f"cache: {cache.cache_dir()}", flush=True)
    return 0 if asyncio.run(_meet(needs)) else 3


async def _meet(needs: list[Need]) -> bool:
    ready = True
    for name, provide in needs:
        try:
            print(f"ok       {name}: {await provide()}", flush=True)
        except Unavailable as missing:
            ready = False
            print(f"MISSING  {name}\n{textwrap.indent(redact(str(missing)), '  ')}", flush=True)
    return ready


async def _host(spec: str | None) -> str:
    return f"dsh {(await find_build(spec)).name}"


async def _browser() -> str:
    browser = Browser()
    try:
        await browser.connect()
    finally:
        await browser.close()
    return f"Chromium {browser.version}"


async def _pnpm() -> str:
    cache.find_program("node")
    await install_pnpm()
    return PNPM_VERSION


async def _coverage() -> str:
    await coverage.install_libraries()
    return coverage.LIBRARIES[0]


async def _sandbox() -> str:
    cause = "bubblewrap is not on PATH"
    if program := shutil.which("bwrap"):
        done = await process.run([program, "--ro-bind", "/", "/", "true"], env=os.environ, timeout=30)
        if done.code == 0:
            return program
        cause = f"bubblewrap does not work here: {done.output}"
    raise Unavailable("host.sandbox", f"{cause}, so the host may be unable to run shell tools", SANDBOX_REMEDY)


async def _engine(spec: str) -> str:
    return str(await install(spec) or "nothing to install")
