"""The figures of what a plugin costs, and when one stands out."""

from harness.checks.result import essence
from harness.evidence.holdings import Footprint
from harness.evidence.model import ModelRequest

# By so much must a figure exceed the control's.
NOTICED_SECONDS = 1.5
NOTICED_BYTES = 50_000_000
NOTICED_HANDLES = 50
NOTICED_TOKENS = 5000
TOKENS_PER_ASCII = 0.3
TOKENS_PER_OTHER = 0.6


def tokens_in(request: ModelRequest) -> int:
    """An estimate, to the nearest ten, as each model has a tokenizer of its own."""
    text = request.text
    plain = len(text.encode("ascii", "ignore"))
    return int(round(plain * TOKENS_PER_ASCII + (len(text) - plain) * TOKENS_PER_OTHER, -1))


def added_lines(request: ModelRequest, control: ModelRequest) -> list[str]:
    """Those of the system prompt and the tools that the host does not have without the plugin."""
    usual = set(map(essence, control.standing_text.splitlines()))
    return [line for line in request.standing_text.splitlines() if line.strip() and essence(line) not in usual]


def changed_lines(before: ModelRequest, after: ModelRequest, control: ModelRequest) -> list[str]:
    """The plugin's lines that are new or gone, or else those that have moved."""
    old, new = added_lines(before, control), added_lines(after, control)
    new_or_gone = [line for line in new if line not in old] or [line for line in old if line not in new]
    return new_or_gone or [line for line, earlier in zip(new, old, strict=False) if line != earlier]


def starts_slowly(seen: Footprint, control: Footprint | None) -> bool:
    """The clock alone does not tell, as other trials may have shared the processor with only one of the two."""
    if seen.boot.held_seconds >= NOTICED_SECONDS:
        return True
    usual = control.boot.processor_seconds if control else seen.boot.processor_seconds
    return seen.boot.processor_seconds - usual >= max(NOTICED_SECONDS, usual / 2)
