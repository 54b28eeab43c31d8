"""Find Chromium, start it, and connect to it over CDP."""

import asyncio
import contextlib
import os
import shutil
import socket
import sys
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from harness.system import scratch
from harness.system.errors import Unavailable
from harness.system.isolation import isolated_env
from harness.system.process import Process

if TYPE_CHECKING:
    from playwright import async_api

SETTING = "DSH_E2E_CHROMIUM"
USUAL_PORT = 9223
START_SECONDS = 60
NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge", "msedge")
FLAGS = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--no-proxy-server", "--disable-dev-shm-usage"),
    *("--disable-extensions", "--use-mock-keychain", "--password-store=basic"),
    # WebRTC would go round the proxy that guards a page.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    # Even headless, each window would load its address bar's pop-ups as web pages, for two CPU seconds.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,PreloadTopChromeWebUI",
)
SCREEN = ("DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR")
REMEDY = f"install Chrome, Edge or Chromium, run `python -m playwright install chromium`, or set {SETTING} to its path"


def _usual_places() -> list[Path]:
    if sys.platform == "win32":
        roots = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
        programs = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
        return [Path(root, program) for root in roots for program in programs]
    if sys.platform == "darwin":
        names = ("Google Chrome", "Microsoft Edge", "Chromium")
        return [Path(f"/Applications/{name}.app/Contents/MacOS/{name}") for name in names]
    return [Path("/opt/google/chrome/chrome"), Path("/opt/microsoft/msedge/msedge")]


def _candidates() -> list[str]:
    return [chosen] if (chosen := os.environ.get(SETTING)) else [*NAMES, *map(str, _usual_places())]


def system_chromium() -> str | None:
    return next(filter(None, map(shutil.which, _candidates())), None)


def find_chromium(playwright: "async_api.Playwright") -> str:
    """A setting that names no program is an error, not a reason to take another browser."""
    places = _candidates() if os.environ.get(SETTING) else [*_candidates(), playwright.chromium.executable_path]
    if found := next(filter(None, map(shutil.which, places)), None):
        return found
    raise Unavailable("page.browser", f"no Chromium was found. Tried: {', '.join(places)}", REMEDY)


async def any_chromium() -> str | None:
    """The one that we would start. Only a running Playwright tells where its own is."""
    if found := system_chromium():
        return found
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        with contextlib.suppress(Unavailable):
            return find_chromium(playwright)
    return None


def _is_free(port: int) -> bool:
    with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True
    return False


class Browser:
    """One Chromium, started on first use. Each page gets a context of its own.

    `endpoint` is that of a Chromium which another process of ours keeps running, if there is one.
    """

    def __init__(self, *, headed: bool = False, endpoint: str = "") -> None:
        self.endpoint = endpoint
        self._is_lent = bool(endpoint)
        self._headed = headed
        self.version = ""
        self.port = 0
        self.notes: list[str] = []
        self._connection: async_api.Browser | None = None
        self._cleanup = contextlib.AsyncExitStack()
        self._starting = asyncio.Lock()

    async def connect(self) -> "async_api.Browser":
        async with self._starting:
            if not self._connection or not self._connection.is_connected():
                from playwright.async_api import async_playwright

                await self.close()
                playwright = await self._cleanup.enter_async_context(async_playwright())
                if not self._is_lent:
                    self.endpoint = await self._launch(find_chromium(playwright))
                self.port = urlsplit(self.endpoint).port or 0
                self._connection = await playwright.chromium.connect_over_cdp(self.endpoint)
                self.version = self._connection.version
            return self._connection

    async def close(self) -> None:
        self._connection = None
        await self._cleanup.aclose()

    async def _launch(self, executable: str) -> str:
        """The endpoint comes from our own Chromium's output, so we never reach a browser that is not ours."""
        for port in (USUAL_PORT, 0) if _is_free(USUAL_PORT) else (0,):
            process = await self._start(executable, port)
            # If another program took the port just now, Chromium says so and goes on without it, or on IPv6.
            said = asyncio.ensure_future(process.line_matching(r"ws://127\.0\.0\.1:(\d+)/\S+|bind\(\) failed"))
            exited = asyncio.ensure_future(process.exited())
            done, waiting = await asyncio.wait([said, exited], timeout=START_SECONDS, return_when="FIRST_COMPLETED")
            for task in waiting:
                task.cancel()
            if said not in done:
                break
            if said.result()[1]:
                if int(said.result()[1]) != USUAL_PORT:
                    self.notes = [f"port {USUAL_PORT} is taken, so Chromium listens on {said.result()[1]}"]
                return said.result()[0]
            await process.kill()
        remedy = "run it where there is a screen, or without --headed" if self._headed else REMEDY
        raise Unavailable("page.browser", f"{executable} did not start:\n{process.tail()}", remedy)

    async def _start(self, executable: str, port: int) -> Process:
        folder = scratch.new_folder("ui")
        command = [executable, *FLAGS, f"--user-data-dir={folder / 'data'}", f"--remote-debugging-port={port}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")
        env = isolated_env(folder / "user", folder)
        if self._headed:
            env |= {"XAUTHORITY": str(Path.home() / ".Xauthority")}
            env |= {name: os.environ[name] for name in SCREEN if name in os.environ}
        else:
            command.append("--headless")
        # Chromium puts a socket in its temporary folder, and a socket's path is limited to about 100 bytes.
        # On Windows it refuses remote debugging unless it can find the user's real folders.
        env = dict(os.environ) if sys.platform == "win32" else env | {"TMPDIR": "."}
        process = await Process.start([*command, "about:blank"], env=env, cwd=folder)
        self._cleanup.push_async_callback(process.kill)
        return process
