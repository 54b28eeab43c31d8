"""The MCP servers of storages/mcp_connector.json reach the engine as ACP wants them."""

from typing import Any

from harness.plans.bridge.features import SHOWN, with_page
from harness.plans.bridge.subject import Subject
from harness.run.plan import Stage
from harness.steps.engine import Misbehave
from harness.steps.page import Download
from harness.steps.witness import Witness
from harness.trials.bridge.connectors import Connect, Connection, Forwarded
from harness.trials.bridge.routing import BY_ENGINE, RESTART, session

ALIASES = ("key", "name", "serverName", "serverKey", "connectorId")
FILTERS = {"include": ["both", *(f"in-{alias}" for alias in ALIASES)], "exclude": [f"out-{alias}" for alias in ALIASES]}


def store(subject: Subject) -> list[Stage]:
    own_header: dict[str, Any] = {
        "headers": {"authorization": "Bearer ${token}", "X-Team": "e2e"},
        "auth": {"mode": "bearer", "bearerToken": "overruled-by-the-header"},
    }
    entries = {
        "a": Connection(transport="stdio"),
        "b": Connection(transport="http"),
        "c": Connection(transport="sse", stored_with=own_header),
        "d": Connection(transport="http", stored_with={"serverName": "switched-off", "enabled": False}, withheld=True),
    }
    calls = [Witness(witness=entries[key].transport) for key in "abc"]
    steps = [Connect(connect=entries), *session(subject.preset), BY_ENGINE, _forwarded(subject), *calls]
    new = Stage("the store reaches a new session", steps)
    return [new, Stage("the store reaches a loaded session", [RESTART, BY_ENGINE, Forwarded(), calls[0]], [new])]


def none(subject: Subject) -> list[Stage]:
    connect = Connect(connect={"a": Connection(transport="http", withheld=True)})
    return [Stage("an engine set to none", [connect, *session(subject.no_mcp_preset), BY_ENGINE, Forwarded()])]


def filters(subject: Subject) -> list[Stage]:
    """For a bridge that has FILTERS as its `mcp` setting."""
    entries = dict([_entry({"serverName": "unlisted"}, withheld=True)])
    for alias in ALIASES:
        # `include` names the second too, and `exclude` wins.
        other_alias = "serverKey" if alias == "name" else "name"
        entries |= [
            _entry({"serverName": f"kept-{alias}", alias: f"in-{alias}"}, withheld=False),
            _entry({"serverName": f"left-{alias}", other_alias: "both", alias: f"out-{alias}"}, withheld=True),
        ]
    # Only what the engine is handed matters here.
    given = [Misbehave(misbehave=["ignores-servers"]), Connect(connect=entries)]
    steps = [*given, *session(subject.preset), BY_ENGINE, _forwarded(subject)]
    return [Stage("include and exclude match every alias", steps)]


def from_the_page(subject: Subject) -> list[Stage]:
    connect, call = Connect(connect={"a": Connection(transport="stdio")}), Witness(witness="stdio", in_page=True)
    steps = [connect, *with_page(subject), SHOWN, _forwarded(subject), call, Download()]
    return [Stage("from the page to the witness and the export", steps)]


def _forwarded(subject: Subject) -> Forwarded:
    return Forwarded(promised=bool(subject.keys.contract), switched_off_by=subject.mcp_switched_off)


def _entry(fields: dict[str, Any], *, withheld: bool) -> tuple[str, Connection]:
    key = fields.pop("key", f"id-{fields['serverName']}")
    return key, Connection(transport="http", stored_with=fields, withheld=withheld)
