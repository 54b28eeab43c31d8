"""Tell a word such as `undefined` that a plugin's author wrote from one that a missing value left behind."""

import functools
import re

CONTEXT = 15
# In UTF-8, so that two Chinese characters say as much as six letters.
LEAST_CONTEXT_BYTES = 6
ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")


def is_authored(word: re.Match[str], wording: str) -> bool:
    """Whether the package, whose text is `wording`, has the word with the same text before or after it."""
    before = word.string[max(0, word.start() - CONTEXT) : word.start()].rpartition("\n")[2]
    after = word.string[word.end() : word.end() + CONTEXT].partition("\n")[0]
    sides = ((before, before + word[0]), (after, word[0] + after))
    phrases = [phrase for side, phrase in sides if len(side.encode(errors="replace")) >= LEAST_CONTEXT_BYTES]
    # Code is full of `(undefined)` and `: undefined`, so a short text counts only if it has another word.
    if any(map(str.isalpha, before + after)):
        phrases.append(before + word[0] + after)
    return any(phrase in _unescaped(wording) for phrase in phrases)


@functools.lru_cache(maxsize=1)
def _unescaped(wording: str) -> str:
    """Bundlers write Chinese in escapes."""
    return ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), wording)
