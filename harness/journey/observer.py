"""A row of ours in the host, with and without the plugin, that reads the tool registry and the parts of rows."""

from pathlib import Path
from typing import TypeVar

import msgspec

from harness.evidence.plugin_host import Part, Registry
from harness.host.profile import Profile
from harness.rig import Rig

T = TypeVar("T")

ROW = "dsh-e2e-observer"
ROUTE = "/dsh-e2e/observer"
HOME_PATCH = "cordis.patch.yml"


def observed(profile: Profile) -> Profile:
    """The row goes into the home's patch, which leaves the profile's own to the user and the plugin."""
    file = "profiles/web/dsh-e2e-observer.mjs"
    source = Path(__file__).with_name("observer.js").read_text(encoding="utf-8")
    patch = [{"insert": [{"id": ROW, "name": f"./{file}", "config": {"path": ROUTE}}]}]
    if HOME_PATCH in profile.files:
        patch = [{"insert": [{"id": ROW, "name": f"${{home}}/{file}", "config": {"path": ROUTE}}]}]
        return profile | Profile(files={file: source}, patch=patch)
    return profile | Profile(files={file: source, HOME_PATCH: patch})


async def parts(rig: Rig) -> list[Part]:
    return await _ask(rig, {}, list[Part]) or []


async def registry(rig: Rig, session: str = "") -> Registry | None:
    """Without a session, the global tools. None if this host does not let us see them."""
    return await _ask(rig, {"session": session}, Registry)


async def _ask(rig: Rig, query: dict[str, str], kind: type[T]) -> T | None:
    response = await rig.request("GET", ROUTE, params=query)
    try:
        return msgspec.json.decode(response.content, type=kind)
    except msgspec.DecodeError:
        return None
