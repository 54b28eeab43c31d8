"""Format 0 rows of the host's optional features: goals, hooks, schedules, subagents, teams, workflows and search."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta

from harness.session_log.rules.old_shapes import Block, array, closed, either, such_that, tagged
from harness.session_log.rules.shapes import Count, Name, Positive, Whole
from harness.session_log.values import Row


def _one(shape: Any) -> Any:
    return Annotated[array(shape), Meta(min_length=1, max_length=1)]


def _distinct(values: list[Any]) -> bool:
    return 0 < len(values) == len(set(values))


_Goal = such_that(
    closed(
        id=Name,
        revision=Positive,
        objective=Name,
        phase=Literal["active", "paused", "blocked", "complete"],
        maxGoalRounds=Positive,
        blockedReason_=closed(code=Name, message=Name),
    ),
    "a goal has a blockedReason if it is blocked, and only then",
    lambda goal: (goal.phase == "blocked") != (goal.blockedReason is UNSET),
)
_goal_row: Row = {"kind": Literal["goal/change"], "version": Literal[1]}
_goal_state: Row = {**_goal_row, "goal": _Goal, "roundsStarted": Count, "createdAt": Count, "updatedAt": Count}

_Trimmed = Annotated[str, Meta(pattern=r"\A\S([\s\S]*\S)?\Z")]
_Instant = Annotated[datetime, Meta(tz=True)]
_schedule: Row = {"id": _Trimmed, "prompt": Name, "scheduledAt": _Instant}
_Schedule = tagged(
    "kind",
    {
        "at": _schedule,
        "after": {**_schedule, "afterSeconds": Positive},
        "every": {**_schedule, "everySeconds": Annotated[int, Meta(ge=300, le=2**53 - 1)]},
    },
)

_subagent: Row = {"version": Literal[3], "provider": Name}
_ToolFilter = such_that(
    closed(allow_=list[Name], deny_=list[Name]),
    "a toolFilter needs `allow` or `deny`",
    lambda tools: tools.allow is not UNSET or tools.deny is not UNSET,
)
_Continuable = such_that(
    closed(
        ("mode", "continuable"),
        **_subagent,
        **dict.fromkeys(["label", "agentProvider_", "agentModel_", "agentReasoningEffort_", "persona_"], Name),
        toolFilter_=_ToolFilter,
    ),
    "agentProvider and agentModel go together",
    lambda agent: (agent.agentProvider is UNSET) == (agent.agentModel is UNSET),
)

_team: Row = {"version": Literal[1], "teamId": Name}
_Member = closed(
    id=Name,
    name=str,
    description=str,
    provider=str,
    context=Literal["fresh", "fork"],
    phase=Literal["provisioning", "active", "failed"],
    error_=str,
)
_Task = closed(
    id=Name,
    revision=Positive,
    subject=str,
    description=str,
    status=Literal["pending", "in_progress", "completed", "deleted"],
    blockedBy=list[Name],
    writeScopes=list[str],
    ownerId_=Name,
)
_TeamMessage = closed(
    id=Name, senderId=Name, senderName=str, targetId=Name, delivery=Literal["quiet", "wakeup"], content=array(Block)
)
_hook: Row = {"turn": Count, "point": Name, "handlerId": Name}
_Search = closed(
    model=Name,
    max_tokens=Positive,
    messages=_one(closed(role=Literal["user"], content=_one(closed(type=Literal["text"], text=str)))),
    tools=_one(closed(type=Literal["web_search_20250305"], name=Literal["web_search"], max_uses=Positive)),
)

FEATURE_ROWS: dict[str, Any] = {
    "goal/change": tagged(
        "operation",
        {
            **dict.fromkeys(["create", "edit", "pause", "resume", "complete", "block"], _goal_state),
            "clear": {**_goal_row, "cleared": closed(id=Name, revision=Positive), "clearedAt": Count},
        },
    ),
    "hook/invoked": closed(**_hook, dialect=Literal["claude-code", "codex"], matcher_=str),
    "hook/result": closed(
        **_hook, decision=Name, durationMs=Annotated[float, Meta(ge=0)], exitCode_=Whole, stderrSummary_=str
    ),
    "schedule/change": tagged(
        "operation",
        {
            "create": {"version": Literal[1], "schedule": _Schedule},
            "delete": {"version": Literal[1], "id": _Trimmed},
            "dispatch": {"version": Literal[1], "id": _Trimmed, "acceptedAt_": _Instant},
        },
    ),
    "subagent/descriptor": either(_Continuable, closed(("mode", "one-shot"), **_subagent, label_=str)),
    "subagent/model-selection-policy": such_that(
        closed(allowedModels=array(closed(provider=Name, model=Name))),
        "allowedModels must name some models, once each",
        lambda policy: _distinct([(route.provider, route.model) for route in policy.allowedModels]),
    ),
    "team/member": closed(**_team, member=_Member),
    "team/message/delivered": closed(**_team, messageId=Name, targetId=Name),
    "team/message/queued": closed(**_team, message=_TeamMessage),
    "team/task": closed(**_team, task=_Task),
    "tool-workflow/agent-end": closed(runId=Name, seq=Positive, outcome=Literal["completed", "failed", "cancelled"]),
    "tool-workflow/agent-start": closed(runId=Name, seq=Positive, label=str, childId=Name, phase_=str),
    "tool-workflow/run-end": closed(runId=Name, stopReason=Literal["completed", "cancelled", "error"]),
    "tool-workflow/run-start": closed(runId=Name, name=Name),
    "web/deepseek-search-llm-request": closed(endpoint=Name, apiVersion=Name, body=_Search),
}

_Reference = such_that(
    closed(
        sessionId=Name,
        label=str,
        capturedThroughSeq=either(Count, None),
        compacted=bool,
        truncated=bool,
        **dict.fromkeys(["originalMessages", "retainedMessages", "omittedMessages", "omittedBytes"], Count),
        inputIndex=Count,
    ),
    "the counts of a reference must add up",
    lambda part: (
        part.originalMessages == part.retainedMessages + part.omittedMessages
        and part.truncated == bool(part.omittedMessages or part.omittedBytes)
    ),
)
References = such_that(
    closed(("kind", "session-reference"), form=Literal["recall"], version=Literal[1], references=array(_Reference)),
    "references must name some sessions, once each and in the order of inputIndex",
    lambda source: (
        _distinct([part.sessionId for part in source.references])
        and all(part.inputIndex == index for index, part in enumerate(source.references))
    ),
)
