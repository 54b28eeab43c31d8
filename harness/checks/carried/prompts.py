"""What the user attaches to a prompt reaches the engine, or the user is told that it does not."""

import base64
import contextlib
import json
import re
from typing import Any
from urllib.parse import unquote

from harness.checks.carried.absence import absent
from harness.checks.carried.premise import unreached
from harness.checks.result import Result, check, failed, passed
from harness.checks.routing import how_it_ended, squeezed
from harness.evidence.acp import INVALID_PARAMS, dig, items
from harness.evidence.relayed import Relayed

# The host may encode an image anew, so only its kind can be compared.
IMAGE_STARTS = {"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8", "image/webp": b"RIFF", "image/gif": b"GIF8"}


@check("bridge.image")
def image_delivered(seen: Relayed) -> Result:
    """As an `image` block, or as a link to the stored file."""
    for block in _blocks(seen):
        source = dig(block, "resource") or block
        if data := dig(source, "data") or dig(source, "blob"):
            kind, start = dig(source, "mimeType"), _decoded(data)[:8]
            if not start.startswith(IMAGE_STARTS.get(str(kind), b"no such image")):
                return failed(f"the image reached the engine damaged: a {kind} that begins {start!r}", "plugin")
            return _accepted(seen, "the image")
    return _accepted(seen, "the image") if _links_to_stored(seen) else _undelivered(seen, "the image")


@check("bridge.file")
def file_delivered(seen: Relayed, name: str, content: str) -> Result:
    """With its content, or with a path at which the engine can read it."""
    embedded = any(content.encode() in _decoded(dig(block, "resource", "blob")) for block in _blocks(seen))
    if embedded or content in _as_text(seen) or re.search(rf"[/\\]{re.escape(name)}", _as_text(seen)):
        return _accepted(seen, "the file")
    return _accepted(seen, "the file") if _links_to_stored(seen) else _undelivered(seen, "the file")


def _accepted(seen: Relayed, what: str) -> Result:
    assert seen.exchange
    if (reply := seen.exchange.reply) and reply.error_code == INVALID_PARAMS:
        return failed(f"{what} was sent in a form that ACP does not allow: {reply.error_words} ({reply.ref})", "plugin")
    if seen.turn.logged.ending != "completed":
        return failed(f"{what} reached the engine, but {how_it_ended(seen.turn)}", "plugin")
    return passed(f"{what} reached the engine ({seen.exchange.request.ref})")


def _undelivered(seen: Relayed, what: str) -> Result:
    exchange = seen.exchange
    if not exchange:
        is_refused = seen.told and not seen.turn.native_requests
        return absent(f"the bridge refuses {what}: {seen.told[:200]}") if is_refused else unreached(seen)
    if exchange.reply and exchange.reply.error_code == INVALID_PARAMS:
        return _accepted(seen, what)
    if squeezed(seen.told) != squeezed(exchange.text):
        return absent(f"the bridge leaves {what} out, and says so: {seen.told[:200]}")
    if re.search(
        r"image|file|attach|图|文件|附件", added := exchange.request.prompt.replace(seen.turn.prompt, ""), re.I
    ):
        return absent(f"the bridge leaves {what} out, and tells the engine: {added.strip()[:200]}")
    lost = f"{what} of the user's message is lost in silence: {exchange.request.ref} lacks it"
    return failed(f"{lost}, and {how_it_ended(seen.turn)}. Pass it on, or end the turn with an error.", "plugin")


def _links_to_stored(seen: Relayed) -> bool:
    """The host keeps an attachment under its digest, so a path to it ends in that. The digest alone is of no use."""
    prompts = (row for row in seen.rows if row.get("type") == "user/message")
    ids = (dig(block, "attachment", "attachmentId") for row in prompts for block in items(row, "data", "content"))
    return any(re.search(rf"[/\\]\w*{re.escape(str(id)[-32:])}", _as_text(seen)) for id in ids if id)


def _blocks(seen: Relayed) -> list[Any]:
    return items(seen.exchange.request.params, "prompt") if seen.exchange else []


def _as_text(seen: Relayed) -> str:
    return unquote(json.dumps(_blocks(seen), ensure_ascii=False))


def _decoded(data: Any) -> bytes:
    with contextlib.suppress(ValueError, TypeError):
        return base64.b64decode(data, validate=True)
    return b""
