"""The data of each row in format 0. The host migrates such a log only if it knows every field in it."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta

from harness.session_log.rules.format0_features import FEATURE_ROWS, References
from harness.session_log.rules.old_shapes import Block, PluginSource, array, closed, either, such_that, tagged
from harness.session_log.rules.shapes import Count, Name, Positive, RequestReason, Source, Whole
from harness.session_log.values import Row

_true = Literal[True]
_content = array(Block)
_route: Row = {"provider": Name, "model": Name}
_step: Row = {"turn": Count, "step": Count}
_relay: Row = {"form": Literal["relay"], "senderSessionId": Name}
_notice: Row = {"form": Literal["notice"], "summary": str}
_Change = closed(action=Literal["set", "replace", "remove"], scope=str, path=str, digest_=str)
_Source = either(PluginSource, References) | tagged(
    "kind",
    {
        "user": {"rpcId_": Name, "clientTimeZone_": Name},
        "model": {**_route, "replayState_": Any},
        "tool": {"callId": Name},
        "agent-instructions": {
            "form": Literal["instructions"],
            "changes": array(_Change),
            "baseline_": _true,
            "baselineIdentity_": Name,
        },
        "team-message": {"teamId": Name, "messageId": Name, "senderId": Name, "senderName": str},
        "goal": {"goalId": Name, "revision": Positive, "round": Positive},
        "skill-invocation": {"name": Name, "form": Literal["instructions"]},
        "skill-catalog": {
            "form": Literal["catalog"],
            "entries": array(closed(name=Name, description=str)),
            "update_": _true,
        },
        "coordinator": _relay,
        "subagent-report": _relay,
        "agent-message": _relay,
        "subagent-settled": {**_notice, "senderSessionId": Name},
        "webhook": {**_notice, "provider": Name, "source": Name, "deliveryId": Name, "ruleId": Name},
    },
)
_UserMessage = closed(id=Name, role=Literal["user"], content=_content, source=_Source)
_ResultBlock = closed(type=Literal["tool-result"], toolCallId=Name, content=_content, isError_=bool)
_Usage = closed(
    inputTokens=Count,
    outputTokens=Count,
    **dict.fromkeys(["totalTokens_", "cacheReadTokens_", "cacheWriteTokens_", "reasoningTokens_"], Count),
)
_Failure = closed(
    message=Name,
    code=Name,
    status_=Annotated[int, Meta(ge=100, le=599)],
    providerRetryAfterMs_=Annotated[float, Meta(gt=0)],
    requestId_=Name,
)
_Request = closed(
    config=closed(**_route, reasoningEffort_=Name, temperature_=float, maxTokens_=Positive, stop_=list[str]),
    adapterDefaults_=closed(reasoningEffort_=_true, maxTokens_=_true),
    system_=str,
    tools_=array(closed(name=Name, description=str, parameters=Row)),
    messagePrefix_=list[Any],
)
_dispatch: Row = {"rootCallId": Name, "parentCallId": Name, "subCallId": Name, "name": Name, "arguments": Any}
_compaction: Row = {"compactionId": Name, "sourceCommandId_": Name}
_shadow: Row = {
    "shadowedRange": closed(start=Count, end=Count),
    "shadowedSeqs": list[Count],
    "shadowedTokenCount": Count,
}
_Summary = closed(
    **_compaction,
    **_shadow,
    **_route,
    summary=_content,
    maxTokens_=Count,
    usage_=_Usage,
    rawOutput_=_content,
    llmStreamCall_=_true,
)
_Retry = closed(
    **_step,
    retryId=Name,
    provider=Name,
    mode=Literal["normal", "always"],
    policyKey=Name,
    retry=Positive,
    delayMs=Annotated[float, Meta(ge=0, le=2**31 - 1)],
    failure=_Failure,
    maxRetries_=Positive,
)

ROWS: dict[str, Any] = {
    **FEATURE_ROWS,
    "agent-preset/selected": closed(agentPreset=str),
    "agent/inbox/spliced": closed(
        target=Literal["next-turn", "next-step"],
        start=Count,
        inserted=array(_UserMessage),
        removedCount_=Count,
        outcome_=Literal["canceled"],
    ),
    "approval/asked": closed(id=Name, toolName=Name, callId_=Name, reason_=str),
    "approval/decided": closed(id=Name, outcome=Literal["allowed-once", "rejected", "cancelled", "unavailable"]),
    "approval/policy": closed(policy=Literal["ask", "never"], source_=Literal["delegation"]),
    "assistant/message": closed(
        **_step,
        message=closed(id=Name, role=Literal["assistant"], content=_content, source=_Source),
        usage_=_Usage,
        interrupted_=_true,
    ),
    "command/done": closed(commandId=Name, kind=Literal["success", "error"], text_=str, sourceEventSeq_=Count),
    "command/run": closed(commandId=Name, name=Name, source=closed(kind=Literal["user"]), args_=str),
    "compaction/end": closed(**_compaction, turn=either(Count, None), error_=str),
    "compaction/prune": closed(**_shadow),
    "compaction/start": closed(**_compaction, turn=either(Count, None)),
    "compaction/summary": such_that(
        _Summary, "llmStreamCall needs a rawOutput", lambda row: not row.llmStreamCall or row.rawOutput is not UNSET
    ),
    "feedback/record": closed(text=Name),
    "llm/retry": such_that(
        _Retry,
        'maxRetries belongs to the mode "normal", where it bounds `retry`',
        lambda row: row.maxRetries is UNSET if row.mode == "always" else row.retry <= (row.maxRetries or 0),
    ),
    "llm/retry-started": closed(**_step, retryId=Name, retry=Positive),
    "model/selection": closed(**_route, reasoningEffort_=Name),
    "permission/preset": closed(preset=Name),
    "plan/mode": closed(active=bool),
    "request/context": closed(**_route, contextWindow_=Positive),
    "request/header": closed(header=_Request, reason=RequestReason, startsSeries_=_true),
    "sandbox/mode": closed(
        mode=Literal["read-only", "workspace-write", "danger-full-access"], source_=Literal["delegation"]
    ),
    "session-log-deepseek/delivery-accepted": closed(sessionId=Name, throughSeq=Count),
    "session/end-seed": closed(),
    "session/title": closed(
        title=Name,
        messageSeqs=list[Count],
        source=tagged("kind", {"user": {}, "fallback": {}, "provider": {"provider": Name, "model_": closed(**_route)}}),
    ),
    "session/title-llm-request": closed(
        titleProvider=Name,
        messageSeqs=list[Count],
        route=closed(**_route),
        system=str,
        messages=array(_UserMessage),
        maxTokens=Positive,
    ),
    "step/end": closed(**_step),
    "step/start": closed(**_step),
    "todo/write": closed(todos=array(closed(content=str, status=Literal["pending", "in_progress", "completed"]))),
    "tool/call": closed(**_step, callId=Name, name=Name, arguments=str),
    "tool/code-dispatch": closed(**_dispatch, isError=bool, content=_content),
    "tool/code-dispatch-start": closed(**_dispatch),
    "tool/result": closed(
        **_step,
        message=closed(id=Name, role=Literal["user"], content=array(_ResultBlock), source=_Source),
        error_=closed(name=Name, code=Name),
        meta_=Any,
    ),
    "turn/end": closed(turn=Count, reason=Row),
    "turn/start": closed(turn=Count, trigger_=Source),
    "user/message": _UserMessage,
}

_Cause = tagged("kind", {"hook": {"reason": str}, "user": {}, "parent": {}, "disposed": {}, "legacy": {}})
# An ending of any other kind may have any fields.
ENDINGS: dict[str, Any] = {
    **dict.fromkeys(["completed", "blocked", "max-tokens", "interrupted", "disposed"], closed(kind=str)),
    "aborted": closed(kind=str, reason_=_Cause),
    "error": closed(kind=str, error=_Failure),
}

_run: Row = {**_step, "index": Count, "dt": list[Whole]}
_pieces = Annotated[list[str], Meta(min_length=1)]
_TextRun = closed(type=str, seq0=Count, time0=Whole, data=closed(**_run, texts=_pieces))
PACKED_CHUNKS: dict[str, Any] = {
    "text-chunks": _TextRun,
    "reasoning-chunks": _TextRun,
    "tool-call-chunks": closed(
        type=str, seq0=Count, time0=Whole, data=closed(**_run, id=Name, name_=str, args=_pieces)
    ),
}
