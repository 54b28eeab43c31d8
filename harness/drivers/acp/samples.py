"""What an engine is made to send, so that a loss or a change on the way shows."""

import os
import random

from harness.drivers.llm.answers import Reply, say

# White space, equal pieces in a row, and what a template, a pattern or an escape would take for its own.
AWKWARD = 'if ready:\n\n\tprint("a  b\\n")\n    哈哈哈哈 zzzzzz  $& $1 {{name}} <b> 😀 é\n'
LONG_PIECE_CHARACTERS = 60_000


def mark() -> str:
    return f"mark-{os.urandom(6).hex()}"


def long_reply() -> Reply:
    """It begins in pieces of one character, and ends with one of 180 kB."""
    opening = f"{mark()} {AWKWARD}"
    # Several reads of a pipe long, each likely to end inside a character. Some engines take repetition for a loop.
    long_piece = "".join(map(chr, random.Random(0).choices(range(0x4E00, 0x9FA6), k=LONG_PIECE_CHARACTERS)))
    return say(f"{opening}{long_piece}{mark()}", split=range(len(opening) + 1))


def thoughtful_reply() -> Reply:
    return say(f"The answer is {mark()}.", reasoning=f"Let me think about {mark()} first.", split=12)
