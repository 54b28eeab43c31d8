"""What to say about a misspelt name."""

import difflib
from collections.abc import Sequence


def suggest(word: str, valid: Sequence[str]) -> str:
    by_folded = {name.casefold(): name for name in valid}
    nearest = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.5)
    return f"Did you mean {by_folded[nearest[0]]!r}?" if nearest else f"Use one of: {', '.join(valid)}."
