"""What the web UI showed."""

from dataclasses import dataclass

from harness.evidence.records import Record


class PageEvent(Record, kw_only=True):
    """`kind` is a console level, `exception` for an uncaught error, or `action` for something that we did."""

    kind: str
    text: str


@dataclass(frozen=True)
class PageState:
    """`text` is what the page shows instead, if it is not usable. Unless it `gave_up`, it is then still loading."""

    usable: bool
    text: str
    errors: list[PageEvent]
    gave_up: bool = False


@dataclass(frozen=True)
class Sighting:
    """Whether something became visible. `text` is what the page showed if it did not."""

    target: str
    visible: bool
    text: str = ""
