"""What the export route answered."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Export:
    """`stored` holds the lines of the log on disk; the first `stored_before` were there when we asked.

    `reason` is the host's real reason for a refusal, if it gave one.
    """

    session: str
    head_status: int
    status: int
    body: bytes
    stored: list[bytes] = field(default_factory=list)
    stored_name: str = ""
    reason: str = ""
    stored_before: int = 0
