"""The web UI as a user sees it."""

import asyncio
import base64
import contextlib
import re
from collections.abc import Callable
from typing import Any, Self, Unpack

from playwright.async_api import BrowserContext, Error, Locator, Page
from playwright.async_api import TimeoutError as PageTimeout

from harness.drivers import coverage
from harness.drivers.host.client import EXPORT_ROUTE
from harness.drivers.host.instance import Instance
from harness.drivers.host.session import Session
from harness.drivers.host.turn import TurnOptions
from harness.drivers.llm.answers import Step
from harness.drivers.ui import scripts
from harness.drivers.ui.caught import CaughtErrors
from harness.drivers.ui.chromium import Browser
from harness.drivers.ui.gate import Gate
from harness.drivers.ui.labels import LABELS, Labels
from harness.drivers.ui.operable import Operable
from harness.drivers.ui.profiler import Profiler
from harness.drivers.ui.served import installed_bundles
from harness.evidence.export import Export
from harness.evidence.page import PageState, Sighting, in_fixed_order
from harness.evidence.screen import HEIGHT, USUAL_WIDTH
from harness.evidence.turn import Turn
from harness.system.errors import Halt, UsageError
from harness.system.waiting import until

Adopt = Callable[[str], Session]

COMPOSER = "[data-composer-input]"
READY_COMPOSER = f"{COMPOSER}[contenteditable=true]"
DARK = "[data-ds-dark-theme]"
LOAD_FAILURE = "Failed to load plugins"
# For the rest of the page to appear after a plugin has thrown while it loads.
LOAD_GRACE_SECONDS = 20


async def dismiss(button: Locator) -> None:
    """The button or the page may be gone by now. Playwright would raise an error from here in a later test's call."""
    with contextlib.suppress(Error):
        # Not a real click, which a plugin's own dialog may lie in the way of.
        await button.evaluate_all("buttons => buttons.forEach((button) => button.click())")


class DshPage(Operable):
    """`raw` is the Playwright page, for what a plugin adds to the UI."""

    gate: Gate
    caught: CaughtErrors

    def __init__(self, instance: Instance, adopt: Adopt, context: BrowserContext, raw: Page, labels: Labels) -> None:
        super().__init__(instance, context, raw)
        self._adopt = adopt
        self.labels = labels
        self._profiler: Profiler | None = None
        self.last_session: Session | None = None
        """The one in which a message was last sent or opened."""
        self._context = context
        self.has_given_up = False

    @classmethod
    async def create(cls, instance: Instance, adopt: Adopt, browser: Browser, *, language: str, dark: bool) -> Self:
        if language not in LABELS:
            raise UsageError(f"The page has no language {language!r}. Use one of: {', '.join(LABELS)}.")
        labels = LABELS[language]
        connection, gate = await browser.connect(), await Gate.open(instance)
        instance.cleanup.callback(gate.close)
        context = await connection.new_context(
            locale=labels.locale,
            color_scheme="dark" if dark else "light",
            viewport={"width": USUAL_WIDTH, "height": HEIGHT},
            reduced_motion="reduce",
            # No other host is ever guarded.
            proxy=gate.proxy if instance.observed else None,
        )
        if instance.guard.is_on or instance.guard.has_answers:
            await gate.watch(context)
        context.set_default_timeout(instance.timeouts.page * 1000)
        await context.add_init_script(scripts.init_script())
        self = cls(instance, adopt, context, await context.new_page(), labels)
        self.gate, self.notes = gate, browser.notes
        self.recording.is_our_doing = gate.has_caused
        gate.follow(self.raw)
        self.theme = "dark" if dark else "light"
        self.cdp = await context.new_cdp_session(self.raw)
        self.caught = CaughtErrors(self.cdp, self.served, self.recording)
        if instance.traces_pages:
            await self.recording.start()
        # V8 counts for the whole page or not at all.
        if coverage.is_on(instance) and installed_bundles(instance.home.profile):
            self._profiler = await Profiler.start(self.cdp, self.served, coverage.folder(instance))
        notice = self.raw.get_by_role("dialog").get_by_role("button", name=labels.dismiss_notice, exact=True)
        await self.raw.add_locator_handler(notice, dismiss)
        return self

    @property
    def language(self) -> str:
        return self.labels.locale.partition("-")[0]

    async def keep_coverage(self) -> None:
        if self._profiler and self.traffic.origin and not self.recording.lost:
            await self._profiler.keep()

    async def close(self) -> None:
        await self.keep_coverage()
        await self.note_missing_font()
        await self.recording.save()
        with contextlib.suppress(Error):
            await self._context.close()
        self.gate.close()

    async def load(self, *, wait: bool = True) -> None:
        """Open the host that runs now. With `wait`, fail unless the page becomes usable."""
        # The composer needs one.
        await self.instance.open_workspace()
        await self.keep_coverage()
        await self.served.survey()
        with self.acting("open the host"):
            await self._context.add_init_script(scripts.statement("modules.learnFiles", self.served.joined_files))
            if self.traffic.origin:
                await self.raw.goto("about:blank")
            self.recording.new_document()
            self.has_given_up = False
            self.traffic.origin = self.instance.host.client.origin
            await self.raw.goto(self.instance.host.launch_url, wait_until="commit")
        if wait and not (state := await self.state()).usable:
            errors = "".join(f"\n{error.account}" for error in state.errors[:3])
            raise Halt("page.boots", f"the page did not become usable. It shows: {state.text[:600]!r}{errors}")

    async def reload(self) -> None:
        """Also after a restart, which gives the host a new port and token."""
        await self.load()

    async def state(self) -> PageState:
        """Wait until the page is usable or has given up."""
        composer = self.raw.locator(READY_COMPOSER)
        with self.acting("wait for the page"):
            await self._appears(composer.or_(self.raw.get_by_text(LOAD_FAILURE)).first, None, LOAD_GRACE_SECONDS)
        usable = await composer.count() > 0
        text = "" if usable else in_fixed_order(await self.text())
        self.has_given_up = LOAD_FAILURE in text
        refusals = self.recording.refusals_of(re.findall(r"(?m)^(\S+): failed$", text))
        return PageState(usable, text, [*await self.errors(), *refusals], gave_up=self.has_given_up)

    async def set_theme(self, *, dark: bool) -> None:
        """Change the system's colour scheme, which the page follows."""
        with self.acting(f"switch to the {'dark' if dark else 'light'} theme"):
            await self.prefer_theme("dark" if dark else "light")
            await self.raw.locator(f"body{DARK}" if dark else f"body:not({DARK})").wait_for(state="attached")

    async def tool_call(self, name: str) -> Sighting:
        """Unfold the last turn's work, and look for a call of this tool in it."""
        card = self.raw.locator(f"[data-chat-call-id] [data-tool='{name}'], [data-chat-call-id] [data-sample='{name}']")
        folded = self.raw.locator("[data-chat-flow] button[aria-expanded=false]").filter(visible=True)
        with self.acting("unfold the turn"), contextlib.suppress(PageTimeout):
            await self.raw.locator("[data-turn-tail]").last.wait_for()
            for _ in range(await self.raw.locator("[data-chat-flow] button[aria-expanded=false]").count()):
                if await card.filter(visible=True).count() or not await folded.count():
                    break
                await folded.first.click()
        return await self._sight(card, f"a call of {name}", None)

    async def session(self) -> Session:
        """The session on screen. On load the page makes a blank one."""
        with self.acting("find the session on screen"):
            shown = self.raw.locator("[data-conversation-session]:not([data-conversation-session=''])").first
            return self._adopt(await shown.get_attribute("data-conversation-session") or "")

    async def pick_preset(self, preset: str) -> None:
        """Choose a preset, by id, in the picker of the blank session on screen."""
        listed = {each["id"]: each for each in (await self.instance.rpc("agentPresets/list"))["presets"]}
        if preset not in listed:
            raise Halt(
                "tools.preset", f"the host has no preset {preset!r}, only {', '.join(listed)}", symptom="lacking"
            )
        name = self._preset_name(listed[preset])
        session = await self.session()
        with self.acting(f"pick the preset {name}"):
            await self._picker().click()
            await self.raw.get_by_role("menuitem").filter(has=self.raw.get_by_text(name, exact=True)).first.click()

        async def switched() -> bool:
            return await session.preset() == preset

        if not await until(switched, self.instance.timeouts.page):
            shown = (await self.text())[:600]
            raise Halt("page.action", f"the picker did not switch the session to {preset}. It shows: {shown!r}")

    async def send(self, prompt: str, *steps: Step, **options: Unpack[TurnOptions]) -> Turn:
        """Type a prompt, send it, and wait for its turn to end."""
        self.last_session = session = await self.session()
        pending = session.await_prompt(prompt, *steps, **options)
        with self.acting(f"send {prompt[:80]!r}"):
            await self.raw.locator(READY_COMPOSER).fill(prompt)
            await self.raw.get_by_role("button", name=self.labels.send, exact=True).click()
        return await pending.ended()

    async def open_session(self, session: Session, *, even_if_covered: bool = False) -> None:
        """Click the session in the sidebar. That resumes it."""
        self.last_session = session
        row = self.raw.locator(f"[data-row-key='session:{session.id}']")
        folded = self.raw.locator("[data-row-key^='workspace:'], [data-row-key^='overflow:']").and_(
            self.raw.locator("[aria-expanded=false]")
        )

        async def click(found: Locator) -> None:
            await (found.first.dispatch_event("click") if even_if_covered else found.first.click())

        with self.acting(f"open {session.id} from the sidebar"):
            while True:
                await row.or_(folded).first.wait_for()
                if await row.count():
                    break
                await click(folded)
            await click(row)
            await self.raw.locator(f"[data-conversation-session='{session.id}']").first.wait_for()

    async def download_log(self) -> Export:
        """Download the log of the session on screen through its menu."""
        session = await self.session()
        before = session.stored_lines()
        with self.acting("download the session's log"):
            await self.raw.get_by_role("button", name=self.labels.more_actions, exact=True).first.click()
            download = asyncio.ensure_future(self.raw.wait_for_event("download"))
            try:
                # The page asks with HEAD first, and starts no download if that fails.
                async with self.raw.expect_response(lambda response: EXPORT_ROUTE in response.url) as asked:
                    await self.raw.get_by_role("menuitem", name=self.labels.download_log).click()
                status = (await asked.value).status
                body = (await (await download).path()).read_bytes() if status == 200 else b""
            finally:
                download.cancel()
        return await session.describe_export(before, status, status, body)

    async def fetch(self, path: str, method: str = "GET") -> tuple[int, bytes]:
        """Ask a route from inside the page, with the page's own login."""
        with self.acting(f"fetch {path}"):
            status, body = await self.raw.evaluate(scripts.call("host.request"), [path, method])
        return status, base64.b64decode(body)

    async def fetch_export(self, session: Session) -> Export:
        path = f"{EXPORT_ROUTE}?sessionId={session.id}"
        head_status, _ = await self.fetch(path, "HEAD")
        return await session.describe_export(session.stored_lines(), head_status, *await self.fetch(path))

    def _picker(self) -> Locator:
        return self.raw.get_by_title(self.labels.preset_picker)

    def _preset_name(self, preset: dict[str, Any]) -> str:
        return str(preset.get("name") or self.labels.presets.get(preset["id"], preset["id"]))
