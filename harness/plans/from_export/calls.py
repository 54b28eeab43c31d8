"""Which of a stranger's tool calls are safe to make again. What is not known to be safe is left out."""

from collections.abc import Collection
from pathlib import PureWindowsPath

from harness.session_log.values import Row

KEEP_ALL = "all"

_HARMLESS = {"get_goal", "job_list", "list_agents", "schedule_list", "skill", "todo_write"}
_READERS = {"glob", "grep", "read", "read_image", "working_directory"}
_WRITERS = {"edit", "write"}
# An engine's tool of the same name may take other arguments, so any that is not known to be plain counts as a path.
_NOT_PATHS = {"content", "include", "limit", "new_string", "offset", "old_string", "replace_all"}
_RUNNERS = {"bash", "plugin_manager", "pwsh", "run_code", "str_replace_editor", "web_fetch", "web_search"}
_STALLERS = {
    *("ask_user_question", "exit_plan_mode", "create_goal", "update_goal", "schedule_create", "schedule_update"),
    *("ralph", "send_message", "subagent", "subagent_fork", "workflow"),
}
_OTHERS = {
    *("cordis_inspect_list", "cordis_inspect_query", "interrupt_agent", "job_kill", "job_output"),
    *("list_mcp_resource_templates", "list_mcp_resources", "present", "read_mcp_resource", "schedule_delete"),
}
HOST_TOOLS = frozenset({*_HARMLESS, *_READERS, *_WRITERS, *_RUNNERS, *_STALLERS, *_OTHERS})


def reason_to_leave_out(name: str, arguments: Row, keep: Collection[str]) -> str | None:
    """`arguments` are those after scrubbing, so the session's folder reads `${workspace}`."""
    if name in keep:
        return None
    if name in _STALLERS or "sandbox_permissions" in arguments:
        return "it waits for a person or starts turns that the scenario has no replies for"
    if KEEP_ALL in keep or name in _HARMLESS:
        return None
    if name in _READERS or name in _WRITERS:
        plain = _NOT_PATHS | ({"pattern"} if name == "grep" else set())
        paths = [value for key, value in arguments.items() if key not in plain]
        if not all(type(path) is str and _is_inside(path) for path in paths):
            return "it may reach outside the session's folder"
        # Hooks and settings, which can run programs, live in such places.
        if name in _WRITERS and any(part.startswith(".") for path in paths for part in PureWindowsPath(path).parts):
            return "it writes to a hidden file or folder"
        return None
    if name in _RUNNERS:
        return "it runs a command or code, or uses the network"
    return "it may run a command or code, or use the network"


def _is_inside(path: str) -> bool:
    relative = path.removeprefix("${workspace}/") if path != "${workspace}" else "."
    # A glob could hide a second path inside braces, and an engine may read URLs.
    return not PureWindowsPath(relative).anchor and not any(
        mark in relative for mark in ("..", "~", "$", ":", "{/", ",/")
    )
