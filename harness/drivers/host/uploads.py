"""Files that go with a prompt. The page uploads each first, and the prompt names the receipt."""

from collections.abc import Mapping

from harness.drivers.host.instance import Instance
from harness.system.errors import Halt, Unavailable

Files = Mapping[str, bytes]
"""Name -> content."""

ROUTE = "/api/session/uploadFileBinary"


async def file_part(instance: Instance, session: str, name: str, content: bytes) -> dict[str, str]:
    query, headers = {"sessionId": session, "name": name}, {"content-type": "application/octet-stream"}
    response = await instance.request("POST", ROUTE, params=query, headers=headers, content=content)
    if response.status_code == 404:
        raise Unavailable("turn.starts", f"dsh {instance.build.version} takes no uploads", "leave the file out")
    try:
        return {"type": "file", "receiptId": response.json()["value"]["receiptId"]}
    except (ValueError, LookupError):
        raise Halt("turn.starts", f"the host refused the upload of {name}: {response.text[:300]}") from None
