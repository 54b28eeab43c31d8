"""The words in a parameter's name."""

import functools
import re

IDENTIFIER = r"u?u?id|key|ref|slug|handle|token"


@functools.lru_cache(maxsize=4096)
def words_of(name: str) -> str:
    """noteId, note_ids and NOTE-ID are all `note id`."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[\W_]+", " ", name).lower().strip()
    return re.sub(r"(?<=[^su])s$", "", spaced)


@functools.lru_cache(maxsize=4096)
def ends_in(pattern: str, name: str) -> bool:
    return bool(re.search(rf"(^| )({pattern})$", words_of(name)))
