"""Guess who wrote the row that the host refuses."""

from harness.session_log.values import Row, as_list, as_object, as_text

SHIPPED_PRESETS = frozenset({"standard", "minimal", "ptc", "code", "cordis"})
# What the host's own parts call themselves as the source of a message, in formats 0 to 4.
_HOST_SOURCES = """
    agent-instructions agent-message compact compact-basic compact-checkpoint coordinator cordis-host-runner
    dsh-compaction-basic dsh-session-title-llm goal hooks-claude-code hooks-codex model model-selection plan-mode
    ptc-mode repeat-tool-reminder runtime-context schedule session-reference skill-catalog skill-invocation
    subagent-report subagent-settled system-prompt team-message time-context tmux-context tool tool-cordis tool-goal
    tool-jobs tool-registry tools-code-mode tools-ptc user user-approval user-question-reply webhook working-directory
"""
_is_hosts = frozenset(_HOST_SOURCES.split()).__contains__

_REPACKED = "a tool that packed, copied or cut the file, or a fault of the disk"
_BY_RULE = {
    "frames": _REPACKED,
    "header-frame": "a tool that packed the file again in one piece, such as the zstd command",
    "header": "an edit by hand, or a tool that imports sessions",
    "version-name": "a rename of the file, or an edit of its header",
    "location": "a copy or move of the session's folder, or an edit of its header",
    "version": "a newer DSH",
    "json": "an edit by hand, or two programs writing the file at once",
    "seq": "two programs writing the session at once, or an edit that dropped, repeated or moved rows",
    "envelope": "a program that writes the file itself and not through the host",
}


def likely_writer(rule: str, row: Row, preset: str | None) -> str:
    if rule in _BY_RULE:
        return _BY_RULE[rule]
    kind = as_text(row.get("type"))
    if rule == "unknown-type":
        return f'a plugin that appends "{kind}" rows (look for "{_family(kind)}" in its name), or a newer DSH'
    if plugin := named_plugin(row):
        return f'the plugin "{plugin}", which the message names as its source'
    if kind in ("user/message", "agent/inbox/spliced"):
        return f'a plugin that injects messages, such as one of the preset "{preset}"' if preset else "a plugin"
    if preset and preset not in SHIPPED_PRESETS:
        return f'the plugin behind the preset "{preset}", if it writes turns itself as an ACP bridge does'
    return "a plugin that appends turn, message or tool rows itself, as an ACP bridge does, or an edit by hand"


def named_plugin(row: Row) -> str | None:
    """The plugin that a row's type or the source of its message names, unless it is one of the host's."""
    if (kind := as_text(row.get("type"))).startswith("plugin:"):
        return _family(kind)
    data = as_object(row.get("data"))
    for message in (data, data.get("message"), *as_list(data.get("inserted"))):
        source = as_object(as_object(message).get("source")) if "content" in as_object(message) else {}
        kind = as_text(source.get("kind"))
        name = as_text(source.get("plugin")) if kind == "plugin" else kind.removeprefix("plugin:")
        if name and not name.startswith("@deepseek-ai/") and not _is_hosts(name):
            return name
    return None


def _family(row_type: str) -> str:
    return row_type.removeprefix("plugin:").partition("/")[0]
