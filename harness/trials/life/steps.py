"""Ordinary use of the host, which must work whatever the plugin is for."""

import os
from typing import Any

from harness.checks import resume, turn
from harness.checks.plugin import history as plugin_history
from harness.checks.plugin import tools as plugin_tools
from harness.checks.result import inconclusive
from harness.drivers.host.history import store_old_session
from harness.drivers.host.presets import OLD_PROMPT, chat, offered_tools
from harness.drivers.llm.answers import Reply, call, echo
from harness.evidence.model import ModelRequest
from harness.steps.context import Context, Written
from harness.steps.session import TurnStep
from harness.steps.step import TrialStep

NONCE_FILE = "dsh-e2e-note.txt"


class BuiltInCall(TrialStep, TurnStep):
    """Call one of the host's own tools that the latest turn was offered. It must return what it should."""

    verb = "built_in_call"
    built_in_call: None = None

    async def take(self, context: Context) -> None:
        track, nonce, workspace = context.track, os.urandom(6).hex(), context.rig.home.workspace
        (workspace / NONCE_FILE).write_text(nonce, encoding="utf-8")
        # None of these needs the sandbox.
        harmless: dict[str, tuple[dict[str, Any], str]] = {
            "read": ({"file_path": NONCE_FILE}, nonce),
            "glob": ({"pattern": NONCE_FILE}, NONCE_FILE),
            "working_directory": ({}, workspace.name),
        }
        # A tool of the same name with another description is the plugin's own, which we must not call.
        hosts = {tool for run in (await context.baseline()).presets.values() for tool in (run.offered or {}).items()}
        offered = offered_tools(track.latest) or {}
        name = next((name for name in harmless if (name, offered.get(name)) in hosts), None)
        if name is None:
            cause = (
                f"the preset {track.latest.preset} offers the scripted model none of the host's {', '.join(harmless)}"
            )
            context.record(inconclusive(cause, "name a call under `expect` in dsh-e2e.yaml").named("turn.tool_result"))
            return
        arguments, proof = harmless[name]

        def step(request: ModelRequest) -> Reply:
            return call(name, arguments) if name in request.tools and not request.results else echo(request)

        called = track.add(await chat(track.session, f"Call {name}", step))
        result = turn.tool_returned(called, name, proof)
        context.record(turn.completed(called) if result and called.logged.ending != "completed" else result)

    def authored(self, *, is_last: bool) -> list[Written] | None:
        return None if is_last else []


class Resume(TrialStep, TurnStep):
    """Send a prompt after a restart. The session must have kept its preset, its tools and its history."""

    verb = "resume"
    resume: None = None

    async def take(self, context: Context) -> None:
        before = context.track.latest
        after = context.track.add(await chat(context.track.session, "Say hello again"))
        context.expect(turn.completed(after).named("resume.turn"))
        context.record(resume.same_preset(before, after))
        context.record(plugin_tools.none_lost(offered_tools(before), offered_tools(after)))
        if before.requests:
            context.record(resume.history_kept(before, after))


class OldSession(TrialStep):
    """Resume a session that the host wrote without the plugin."""

    verb = "old_session"
    old_session: None = None

    async def take(self, context: Context) -> None:
        stored = store_old_session(context.rig.home, await context.baseline())
        resumed = await chat(context.rig.adopt(stored), "Go on")
        context.expect(plugin_history.old_session_resumes(resumed, OLD_PROMPT))
