"""A host made from a profile, with its plugins, sessions, engine, witnesses and pages."""

import asyncio
import contextlib
import shutil
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from harness.drivers.host import controls, observer, repository
from harness.drivers.host.builds import Build
from harness.drivers.host.composition import dump_config
from harness.drivers.host.home import write_files
from harness.drivers.host.instance import OWN_LOGIN, Instance
from harness.drivers.host.profile import Profile
from harness.drivers.host.session import Session
from harness.drivers.packages import profile as packages
from harness.evidence.holdings import Reload
from harness.evidence.page import Sent
from harness.system import scratch
from harness.system.errors import Halt, Owner, Unavailable
from harness.system.folders import unlimited
from harness.system.placeholders import fill
from harness.system.redaction import keep_secrets_in
from harness.system.waiting import Timeouts

if TYPE_CHECKING:
    from harness.drivers.acp.engine import Engine
    from harness.drivers.ui.chromium import Browser
    from harness.drivers.ui.page import DshPage
    from harness.drivers.witness.server import Transport, Witness
    from harness.evidence.package import Package


@dataclass(frozen=True)
class InstalledProfile:
    """A copy of a profile's folder after its plugins were installed, and before any of their code has run."""

    folder: Path
    names: Mapping[str, str]
    overruled: Sequence[str]

    @classmethod
    async def of(cls, rig: "Rig") -> "InstalledProfile":
        folder = scratch.new_folder("installed") / "profile"
        # Its patch holds the paths of that home.
        await asyncio.to_thread(shutil.copytree, rig.home.profile, folder, symlinks=True)
        (folder / rig.home.patch.name).write_text("[]", encoding="utf-8")
        return cls(folder, dict(rig.installed), tuple(rig.overruled))

    def discard(self) -> None:
        scratch.remove(self.folder.parent)


class Rig(Instance):
    """Use as `await rig.prepare()`, `await rig.start()`, and in the end `await rig.close()`."""

    # Only if the profile names ${engine.command} or ${engine.args}.
    engine: "Engine"
    # Only if it names ${witness.url} or the like.
    own_witness: "Witness"

    def __init__(
        self,
        build: Build,
        profile: Profile | None = None,
        *,
        timeouts: Timeouts | None = None,
        browser: "Browser | None" = None,
    ) -> None:
        super().__init__(build, timeouts)
        self.profile = profile or Profile()
        self.sessions: list[Session] = []
        self.placeholders: dict[str, Any] = {"home": str(self.home.dsh), "workspace": str(self.home.workspace)}
        # Once set, the home no longer equals its profile, so no other test may share it.
        self.altered = False
        # The source of each plugin in the home -> its name.
        self.installed: dict[str, str] = {}
        # How the host's refusals of those plugins were got round, such as "its version range widened".
        self.overruled: list[str] = []
        self._browser = browser
        self._pages = contextlib.AsyncExitStack()
        self._newest_page: DshPage | None = None

    @property
    def bare(self) -> bool:
        return self.profile.bare and not self.altered

    def owner_of(self, under_test: str | None, package: str) -> Owner:
        """Whose code a package is. A library counts as that of the plugin under test."""
        return "companion" if package != under_test and package in self.installed.values() else "plugin"

    async def prepare(self, like: "InstalledProfile | None" = None) -> None:
        """Fill the home from the profile. With `like`, its plugins are copied from there and not installed again."""
        profile = self.profile
        self._follow_profile()
        keep_secrets_in([profile.env, profile.rows, profile.patch, profile.files, profile.workspace])
        if "${engine." in profile.key():
            await self.prepare_engine(profile.engine or "scripted")
        if "${witness." in profile.key():
            self.own_witness = await self.witness(
                "http" if "${witness.url}" in profile.key() else "stdio", name="witness"
            )
            keys = ("url", "token", "headers", "command", "args", "env")
            self.placeholders |= {f"witness.{key}": getattr(self.own_witness, key) for key in keys}
        self.extra_env = fill(profile.env, self.placeholders)
        if like:
            copy = unlimited(self.home.profile)
            await asyncio.to_thread(shutil.copytree, unlimited(like.folder), copy, symlinks=True)
            self.installed, self.overruled = dict(like.names), list(like.overruled)
        elif profile.allow_builds:
            await packages.allow_builds(self, profile.allow_builds)
        for source in (each for each in profile.plugins if str(each) not in self.installed):
            self.installed[str(source)] = await packages.provide(self, source)
        write_files(self.home.dsh, fill(profile.files, self.placeholders))
        if profile.git and profile.git is not True:
            repository.add_commits(self.home.workspace, [each.filled(self.placeholders) for each in profile.git])
        elif profile.has_history:
            repository.add_history(self.home.workspace)
        write_files(self.home.workspace, fill(profile.workspace, self.placeholders))
        if entries := profile.patch_entries():
            self.home.write_patch(fill(entries, self.placeholders))

    def _follow_profile(self) -> None:
        self.observed |= bool(self.profile.guard or self.profile.http)
        self.guard.follow(self.profile)
        self.home.start_in(elsewhere=self.profile.has_own_start_folder)

    async def prepare_engine(self, spec: str) -> None:
        from harness.drivers.acp.engine import Engine
        from harness.drivers.acp.recipe import choose

        self.engine = await Engine.prepare(self, choose(spec))
        self.placeholders |= {"engine.command": self.engine.command, "engine.args": self.engine.args}

    async def witness(self, transport: "Transport" = "stdio", **options: Any) -> "Witness":
        """Start an MCP witness that lives as long as this rig. The options are those of `Witness.serve`."""
        from harness.drivers.witness.server import Witness

        witness = await self.cleanup.enter_async_context(Witness.serve(self.store, transport, **options))
        self.guard.admit(urlsplit(witness.url).port or 0)
        return witness

    async def start(self) -> None:
        # A home that was copied has not been prepared.
        self._follow_profile()
        try:
            await super().start()
        except Halt as halt:
            if halt.symptom == "timeout" and self.installed and await self._hides_address():
                cause = "a plugin keeps the host from printing its address, as one that puts a gateway before it does"
                raise Unavailable(halt.check, f"{cause}\n{halt}", OWN_LOGIN) from None
            raise

    async def _hides_address(self) -> bool:
        # What kept the host from starting may keep it from answering this too.
        with contextlib.suppress(Halt):
            row = (await dump_config(self)).row("web-runtime")
            return bool(row and isinstance(row.config, dict) and row.config.get("printUrl") == "false")
        return False

    async def close(self) -> None:
        try:
            await self.close_pages()
        finally:
            await super().close()

    async def add_plugin(self, source: "str | Path | Package", *, package: "Package | None" = None) -> str:
        """Pack a folder, tarball or npm spec, install it with `dsh plugin add`, and give its name."""
        self.altered = True
        name = self.installed[str(source)] = await packages.add(self, package or source)
        return name

    async def remove_plugin(self, name: str) -> None:
        self.altered = True
        await packages.remove(self, name)
        self.installed = {source: each for source, each in self.installed.items() if each != name}

    def edit_patch(self, entries: Sequence[Mapping[str, Any]] | str) -> None:
        """Replace the profile's cordis.patch.yml, which a running host reloads."""
        self.altered = True
        self.store.event("edit the patch")
        self.home.write_patch(fill(entries, self.placeholders))

    async def switch_plugin(self, name: str, *, on: bool) -> None:
        """As the switch on the host's Plugins page does."""
        self.altered = True
        if reason := (await controls.switch_plugin(self, name, on=on)).reason:
            raise Halt("reload.comes_back", f"the host did not switch {name} {'on' if on else 'off'}: {reason}")

    async def reload_plugin(self, name: str, while_off: Callable[[], Awaitable[object]] | None = None) -> Reload:
        """The newest page is looked at too if it is still open, unless there is something to do `while_off`."""
        from harness.drivers.host.reload import reload

        self.altered = True
        page = None if self.build.has_older_page or while_off else self._newest_page
        if not page or name not in page.served.bundles or page.recording.lost or page.raw.is_closed():
            return await reload(self, name, while_off)
        from harness.drivers.ui.holdings import reload_with_page

        return await reload_with_page(page, name)

    async def settings(self, row: str) -> Any:
        return (await controls.settings(self)).get(row)

    async def change_settings(self, row: str, values: Mapping[str, Any]) -> None:
        self.altered = True
        await controls.change_settings(self, row, values)

    def logged_lines(self) -> list[str]:
        """What the host printed, then what went to its logger, which prints nothing."""
        log = self.store.folder / "host.log"
        printed = log.read_text("utf-8", "replace").splitlines() if log.exists() else []
        return [*printed, *(line.text for line in observer.logged(self))]

    def sent(self, url: str, method: str | None = None) -> list[Sent]:
        """The requests of the host and its pages to a URL whose host has canned answers, oldest first."""
        from harness.drivers.host.sent import fitting, sent_to_host_of

        return fitting(sent_to_host_of(self.guard, url), url, method)

    async def session(self, preset: str = "standard") -> Session:
        # A guarded host stands for a user's, where the page makes each session a member of a workspace.
        workspace = await self.open_workspace() if self.profile.guard else None
        place = {"workspaceId": workspace} if workspace else {"cwd": str(self.home.workspace)}
        created = await self.rpc("session/create", {"request": place | {"agentPreset": preset}}, check="tools.preset")
        self.store.event(f"create {created['sessionId']} with {preset}")
        return self.adopt(created["sessionId"])

    def adopt(self, session_id: str) -> Session:
        """Take up a session that the page or a plugin made."""
        if not (session := next((known for known in self.sessions if known.id == session_id), None)):
            self.sessions.append(session := Session(self, session_id))
        return session

    @property
    def browser(self) -> "Browser":
        from harness.drivers.ui.chromium import Browser

        if self._browser is None:
            self._browser = Browser()
            self.cleanup.push_async_callback(self._browser.close)
        return self._browser

    async def page(self, *, language: str = "en", dark: bool = False, wait: bool = True) -> "DshPage":
        """Open the web UI in Chromium. With `wait`, fail unless it becomes usable."""
        from harness.drivers.ui.older_page import OlderPage
        from harness.drivers.ui.page import DshPage

        kind = OlderPage if self.build.has_older_page else DshPage
        page = await kind.create(self, self.adopt, self.browser, language=language, dark=dark)
        self._pages.push_async_callback(page.close)
        self._newest_page = page
        await page.load(wait=wait)
        return page

    async def close_pages(self) -> None:
        await self._pages.aclose()
