"""The clicks that lead to each of the page's screens."""

import contextlib
import json
import re

from playwright.async_api import Locator
from playwright.async_api import TimeoutError as PageTimeout

from harness.drivers.ui.page import READY_COMPOSER, DshPage
from harness.evidence.slots import PLAIN_KINDS
from harness.system.errors import Halt

# A button of the host is there at once, unless something lies over it.
CLICK_SECONDS = 10
OPEN_LAYER = "[role=dialog][aria-modal=true], [role=menu]"
# Not every dialog of a plugin's says that it is modal.
IN_THE_WAY = f"{OPEN_LAYER}, dialog:modal, [role=alertdialog], :is([role=dialog], [role=listbox])[data-state=open]"
VIEW_TABS = "[data-conversation-tabs] [role=tab]"
# A turn folds groups of calls, and those fold their cards.
FOLDS = 3
TURN = "[data-turn-tail]"


class Way:
    """Leads from any screen to another, as a user would go."""

    def __init__(self, page: DshPage) -> None:
        self._page = page
        self._raw = page.raw

    async def to(self, screen: str) -> None:
        kind, _, key = screen.partition("/")
        with self._page.acting(f"go to the screen {screen}"):
            await self._close_layers()
            await getattr(self, f"_{kind.replace('-', '_')}")(*([] if kind in PLAIN_KINDS else [key]))

    async def _close_layers(self) -> None:
        # Any wait lets Playwright dismiss the host's notice.
        await self._raw.locator("body").wait_for(timeout=CLICK_SECONDS * 1000)
        for _ in range(3):
            if not await self._raw.locator(IN_THE_WAY).filter(visible=True).count():
                return
            await self._raw.keyboard.press("Escape")
            await self._page.settle()

    async def _start(self) -> None:
        # A view of a plugin's shows no turn.
        in_use = self._raw.locator(TURN).or_(self._raw.locator(f"{VIEW_TABS}[aria-selected=true]:not(:first-child)"))
        if await in_use.count() or not await self._raw.locator(READY_COMPOSER).is_visible():
            await self._click(self._raw.get_by_role("button", name=self._page.labels.new_session, exact=True).last)
            await in_use.first.wait_for(state="detached", timeout=CLICK_SECONDS * 1000)

    async def _conversation(self) -> None:
        tabs = self._raw.locator(VIEW_TABS)
        if self._page.last_session and await self._session_on_screen() != self._page.last_session.id:
            # What lies over the sidebar has a finding of its own.
            await self._page.open_session(self._page.last_session, even_if_covered=True)
            await tabs.first.wait_for(timeout=CLICK_SECONDS * 1000)
        elif not await self._session_on_screen():
            await self._start()
        if await tabs.count() > 1:
            if await tabs.first.get_attribute("aria-selected") != "true":
                await self._view_tab("chat")
        elif not await self._raw.locator(TURN).count():
            await self._page.send("Say hello")
        await self._raw.locator("[data-chat-flow-key]").last.wait_for(state="attached", timeout=CLICK_SECONDS * 1000)

    async def _session_on_screen(self) -> str | None:
        shown = self._raw.locator("[data-conversation-session]").filter(visible=True).first
        return await shown.get_attribute("data-conversation-session") if await shown.count() else None

    async def _calls(self) -> None:
        await self._conversation()
        for _ in range(FOLDS):
            await self._page.settle()
            if not await self._page.run("host.unfoldTurns"):
                break

    async def _slash_menu(self) -> None:
        await self._conversation()

    async def _view(self, key: str) -> None:
        await self._conversation()
        await self._view_tab(key)

    async def _view_tab(self, key: str) -> None:
        await self._click(await self._labelled("[role=tablist] [role=tab]", "conversation.view", key))

    async def _settings(self, key: str) -> None:
        section = await self._labelled("[role=dialog] nav button", "settings.section", key)
        await self._click(self._raw.locator("[data-slot='sidebar.settings'] button").first)
        item = self._raw.get_by_role("menuitem", name=self._page.labels.settings)
        await item.or_(section).first.wait_for(timeout=CLICK_SECONDS * 1000)
        if await item.count():
            await self._click(item.first)
        await self._click(section)

    async def _settings_tab(self, key: str) -> None:
        tab = await self._labelled("[role=dialog] [role=tab]", "settings.plugins.tab", key)
        await self._settings("plugins")
        await self._click(tab)

    async def _panel(self, key: str) -> None:
        await self._click(await self._labelled("button:has([data-slot='sidebar.panellist'])", "sidebar.panellist", key))

    async def _plugins(self) -> None:
        """The panel keeps the page that it last showed, unless it is left."""
        if await self._raw.locator("[data-plugin-panel]").count():
            await self._conversation()
        await self._panel("plugins")
        await self._raw.locator("[data-plugin-panel]").first.wait_for()
        if await (installed := self._raw.locator("[data-plugin-panel] [role=tab]").first).count():
            await self._click(installed)

    async def _plugins_tab(self, key: str) -> None:
        tab = await self._labelled("[role=tab]", "plugins.tab", key)
        await self._plugins()
        await self._click(tab)

    async def _plugins_item(self, key: str) -> None:
        await self._plugins()
        await self._click(self._raw.locator(f"[data-plugin-item={_quoted(key)}] button").first)

    async def _plugin(self, name: str) -> None:
        await self._plugins()
        await self._click(self._raw.locator(f"[data-plugin-package={_quoted(name)}] button").first)

    async def _plugin_row(self, key: str) -> None:
        name, _, row = key.partition("#")
        await self._plugin(name)
        await self._click(self._raw.locator(f"[data-plugin-row$={_quoted(row)}] button:not([role=switch])").first)

    async def _right_pane(self) -> None:
        await self._conversation()
        if await (expand := self._raw.locator("[data-sidebar-right-expand]")).is_visible():
            await self._click(expand)

    async def _right_tab(self, key: str) -> None:
        if not (kind := await self._page.run("slots.guideKind", key)):
            raise Halt("page.action", f"the right-hand pane offers no tab of {key}", symptom="lacking")
        await self._right_pane()
        await self._page.settle()
        if not await self._raw.locator("[data-sidebar-right-guide]").first.is_visible():
            await self._click(self._raw.locator("[data-dockkit-add-tab]").first)
        await self._click(self._raw.locator(f"[data-sidebar-right-guide-entry={_quoted(kind)}]").first)

    async def _session_card(self) -> None:
        await self._conversation()
        await self._raw.mouse.move(0, 0)
        await self._raw.locator("[role=treeitem][aria-selected=true]").first.hover(timeout=CLICK_SECONDS * 1000)
        with contextlib.suppress(PageTimeout):
            await self._raw.locator("[data-slot='sidebar.session.row.hover']").wait_for(state="attached", timeout=3000)

    async def _session_menu(self) -> None:
        await self._conversation()
        row = self._raw.locator("[role=treeitem][aria-selected=true]").first
        await row.hover(timeout=CLICK_SECONDS * 1000)
        await self._click(row.get_by_role("button").first)

    async def _labelled(self, selector: str, slot: str, key: str) -> Locator:
        if (label := await self._page.run("slots.label", slot, key)) is None:
            raise Halt("page.action", f"the page has no entry {key!r} in the slot {slot}", symptom="lacking")
        if isinstance(label, list):
            others = "|".join(re.escape(each.strip()) for each in label)
            return self._raw.locator(selector, has_not_text=re.compile(rf"^\s*({others})\s*$")).first
        words = re.compile(rf"^\s*{re.escape(label.strip())}\s*$" if label else rf"^\s*({re.escape(key)})?\s*$")
        named = self._raw.locator(selector).and_(self._raw.get_by_label(words))
        return self._raw.locator(selector, has_text=words).or_(named).last

    async def _click(self, target: Locator) -> None:
        await target.click(timeout=CLICK_SECONDS * 1000)


def _quoted(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)
