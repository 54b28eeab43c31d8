"""Images that go with a prompt or a command."""

import base64
import re
from collections.abc import Sequence
from pathlib import Path

from harness.system.errors import UsageError

Images = Sequence[str | Path]
"""Each is a file or a `data:` URL."""

# The host checks the bytes against the type, and a saved picture's suffix is often wrong.
SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8",
    "image/gif": rb"GIF8",
    "image/webp": rb"RIFF....WEBP",
}
LARGEST = 20 << 20
RED_SQUARE = (
    "data:image/png;base64,"
    "iVBORw0KGgoAAAANSUhEUgAAABAAAAAQCAIAAACQkWg2AAAAFklEQVR42mP4z8BAEmIY1TCqYfhqAACQ+f8B8u7oVwAAAABJRU5ErkJggg=="
)


def image_part(image: str | Path) -> dict[str, str]:
    inline = re.fullmatch(r"data:[^,]*;base64,(.*)", str(image), re.DOTALL)
    name = "image" if inline else Path(image).name
    try:
        if inline:
            content = base64.b64decode(inline[1])
        else:
            with Path(image).open("rb") as file:
                content = file.read(LARGEST + 1)
    except (OSError, ValueError) as error:
        raise UsageError(f"The image {name!r} cannot be read: {error}") from None
    kind = next((kind for kind, start in SIGNATURES.items() if re.match(start, content, re.DOTALL)), None)
    if not kind or len(content) > LARGEST:
        raise UsageError(f"The image {name!r} must be a PNG, JPEG, GIF or WebP of at most {LARGEST >> 20} MB.")
    return {"type": "image", "mediaType": kind, "data": base64.b64encode(content).decode(), "name": name}
