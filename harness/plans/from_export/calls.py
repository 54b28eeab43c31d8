"""Which of a stranger's tool calls are safe to make again. What is not known to be safe is left out."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from harness.session_log.conversation import Conversation
from harness.session_log.turns import LoggedCall
from harness.session_log.values import Row
from harness.session_log.writers import SHIPPED_PRESETS

KEEP_ALL = "all"
HOST_PROVIDERS = ("", "deepseek-official")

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
# Each with the reason to leave it out, if there is one.
_HOST_COMMANDS = {
    "plan": None,
    "permission": "it changes what tools may do",
    "goal": "it starts turns that the scenario has no replies for",
    **dict.fromkeys(("export", "feedback"), "it sends the session elsewhere"),
}
HOST_TOOLS = frozenset({*_HARMLESS, *_READERS, *_WRITERS, *_RUNNERS, *_STALLERS, *_OTHERS})


@dataclass(frozen=True)
class Policy:
    """`keep` is what the user asks for. `guarded` are the plugins' tools that stay, to be called under the guard."""

    keep: Collection[str]
    guarded: frozenset[str] = frozenset()
    # Those that wait for a person or start other turns, and whose other side the scenario scripts.
    scripted: Collection[str] = ("ask_user_question", "subagent")

    @classmethod
    def of(cls, seen: Conversation, keep: Collection[str]) -> "Policy":
        """If something of a plugin's failed, all its calls stay, since the earlier ones may have led to that."""
        commands = [*seen.commands, *(event for turn in seen.turns for event in turn.commands)]
        calls = [call for turn in seen.turns for call in turn.calls]
        # An engine's tools and an MCP server's run outside the host, where the guard does not reach.
        own = frozenset(name for name in seen.tools - HOST_TOOLS if not name.startswith("mcp__"))
        has_failed = any(event.outcome == "error" for event in commands) or any(
            call.name in own and cls.is_plugins_failure(call) for call in calls
        )
        is_native = seen.preset in SHIPPED_PRESETS or seen.providers <= set(HOST_PROVIDERS)
        return cls(keep, own if has_failed and is_native else frozenset())

    @property
    def in_a_child(self) -> "Policy":
        return replace(self, scripted=())

    @staticmethod
    def is_plugins_failure(call: LoggedCall) -> bool:
        """Arguments that break the schema are the model's mistake."""
        return call.is_error and call.name not in HOST_TOOLS and call.error_code not in ("INVALID_ARGS", "UNKNOWN_TOOL")

    def guards(self, name: str) -> bool:
        is_plugins = name in self.guarded or (name.startswith("/") and name[1:] not in _HOST_COMMANDS)
        return is_plugins and name not in self.keep and KEEP_ALL not in self.keep

    def against_call(self, name: str, arguments: Row) -> str | None:
        if name in self.guarded or name in self.scripted:
            return None
        return _reason_to_leave_out(name, arguments, self.keep)

    def against_command(self, name: str) -> str | None:
        return None if f"/{name}" in self.keep else _HOST_COMMANDS.get(name)


def _reason_to_leave_out(name: str, arguments: Row, keep: Collection[str]) -> str | None:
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
