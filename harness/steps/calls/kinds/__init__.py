"""The kinds of contribution. Each is declared here once, in the order in which reports list them."""

from harness.steps.calls.kinds.command import CommandKind
from harness.steps.calls.kinds.kind import CalledKind, Kind
from harness.steps.calls.kinds.provider import ProviderKind
from harness.steps.calls.kinds.route import RouteKind
from harness.steps.calls.kinds.rpc import RpcKind
from harness.steps.calls.kinds.skill import SkillKind
from harness.steps.calls.kinds.timer import TimerKind
from harness.steps.calls.kinds.tool import ToolKind

_ALL = (
    ToolKind("tool", only_when_called=True),
    CommandKind("command", can_be_pinned=True, only_when_called=True),
    SkillKind("skill", can_be_pinned=True, only_when_called=True),
    Kind("preset", can_be_pinned=True),
    ProviderKind("provider", can_be_pinned=True),
    RouteKind("route", can_be_pinned=True, only_when_called=True),
    RpcKind("rpc", can_be_pinned=True, only_when_called=True),
    Kind("setting", is_feature=False),
    Kind("slot", can_be_pinned=True),
    Kind("screen"),
    Kind("page command"),
    *(Kind(name, is_feature=False) for name in ("control", "selector", "request", "layout", "page service", "api")),
    Kind("hook", runs_by_itself=True, unused="nothing in this run caused it"),
    *(
        Kind(f"prompt {part}", runs_by_itself=True, is_shown_to_model=True)
        for part in ("section", "context", "variable")
    ),
    Kind("projection", runs_by_itself=True),
    TimerKind("timer", only_when_called=True, is_feature=False),
    Kind("watcher", runs_by_itself=True, only_when_called=True, unused="nothing changed what it watches"),
    Kind("service", unused="only other plugins use it"),
    *(Kind(name, only_when_called=True, unused=Kind.UNKNOWN) for name in ("socket", "stream")),
    *(Kind(name, is_feature=False) for name in ("row", "removal", "occasion")),
    Kind("part"),
    Kind("file"),
    Kind("skill provider", is_listed=False),
)
KINDS = {kind.name: kind for kind in _ALL}
CALLED = {kind.name: kind for kind in _ALL if isinstance(kind, CalledKind)}
PINNED = tuple(kind.name for kind in _ALL if kind.can_be_pinned)


def kind_of(name: str) -> Kind:
    return KINDS.get(name) or Kind(name, unused=Kind.UNKNOWN)
