"""The web UI before 0.2, whose markup holds no session ids."""

from typing import Any

from playwright.async_api import Locator

from harness.drivers.host.session import Session
from harness.drivers.ui import scripts
from harness.drivers.ui.page import DshPage

CURRENT_SESSION = f"{scripts.function('host.storedSession')}()"
PICKER_TITLES = {
    "en-US": "Agent preset for the session you are about to start",
    "zh-CN": "即将开始的这个会话所用的 Agent 预设",
}


class OlderPage(DshPage):
    async def session(self) -> Session:
        with self.acting("find the session on screen"):
            return self._adopt(await (await self.raw.wait_for_function(CURRENT_SESSION)).json_value())

    async def open_session(self, session: Session, *, even_if_covered: bool = False) -> None:
        """Only its title tells a session's row, so this tries each row that has that title."""
        listed = (await self.instance.rpc("session/list", {"_request": {}}))["items"]
        ours: dict[str, Any] = next((item for item in listed if item["sessionId"] == session.id), {})
        title = ours.get("projections", {}).get("values", {}).get("title") or ""
        rows = self.raw.locator("[role=treeitem][aria-selected]", has_text=title)
        folded = self.raw.locator("[role=tree] [aria-expanded=false]").filter(visible=True)
        with self.acting(f"open {session.id} from the sidebar"):
            await rows.or_(folded).first.wait_for()
            while await folded.count():
                await folded.first.click()
            for row in await rows.all():
                await (row.dispatch_event("click") if even_if_covered else row.click())
                if await self.raw.evaluate(CURRENT_SESSION) == session.id:
                    break
            await self.raw.wait_for_function(f"id => {CURRENT_SESSION} === id", arg=session.id)

    def _picker(self) -> Locator:
        return self.raw.get_by_title(PICKER_TITLES[self.labels.locale])

    def _preset_name(self, preset: dict[str, Any]) -> str:
        """The host lists its own presets by their Chinese names, whatever the page's language."""
        return self.labels.presets.get(preset["id"]) or super()._preset_name(preset)
