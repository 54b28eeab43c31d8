"""Make a host ready for a browser that is not ours, as if its user had been there before."""

import contextlib
import html
import re
from urllib.parse import urlsplit

from harness.drivers.host.instance import Instance
from harness.system.errors import RpcError

BUNDLES = re.compile(r"""plugins/\?\?[^"'\s]+""")
NOTICE_FACT = re.compile(r'\bWELCOME_NOTICE_(SETTINGS_NAMESPACE|ACK_FIELD|VERSION) = "([^"]+)"')


async def prepare_page(instance: Instance) -> None:
    """The composer needs a workspace, and the host's notice would cover it. A host may have neither."""
    await instance.open_workspace()
    with contextlib.suppress(RpcError):
        await _acknowledge_notice(instance)


async def _acknowledge_notice(instance: Instance) -> None:
    """Only the page's own code says which setting its button would change."""
    index = html.unescape((await instance.request("GET", "/")).text)
    for address in sorted(set(BUNDLES.findall(index)), key=lambda each: ("ui-settings" not in each, len(each))):
        script = await instance.request("GET", f"/{address}", headers={"accept-encoding": "identity"})
        match dict(NOTICE_FACT.findall(script.text)):
            case {"SETTINGS_NAMESPACE": row, "ACK_FIELD": field, "VERSION": version}:
                await instance.rpc("settings/update", {"ns": row, "patch": {field: version}})
                return


def storage_state(instance: Instance) -> dict[str, object]:
    """The host's login, in Playwright's format."""
    client = instance.host.client
    manner = {"path": "/", "expires": -1, "httpOnly": True, "secure": False, "sameSite": "Lax"}
    cookies = [
        {"name": name, "value": value, "domain": urlsplit(client.origin).hostname, **manner}
        for name, value in client.http.cookies.items()
    ]
    return {"cookies": cookies, "origins": []}
