"""The step that holds the host open for a person or a command, and judges what the plugin throws meanwhile."""

import asyncio
import json
import os
import signal
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.checks.result import cause_of, failed, passed
from harness.drivers.host import visitor
from harness.drivers.llm import control
from harness.drivers.ui import chromium
from harness.plans.serve.interface import Interface
from harness.report.terminal import columns, describe
from harness.run.case import OWN
from harness.steps import swallowed
from harness.steps.context import Context
from harness.steps.step import TrialStep
from harness.system import progress, scratch
from harness.system.foreground import Foreground

# The host's journal of errors is a file, and tells of nothing by itself.
LOOK_SECONDS = 0.2


@dataclass
class Guest:
    """Who uses the host: a `command`, or without one a person. `stopped_by` is the signal that we have had."""

    command: Sequence[str] = ()
    has_arrived: bool = False
    stopped_by: int = 0
    code: int | None = None


class Serve(TrialStep):
    verb = "serve"

    guest: Guest

    async def take(self, context: Context) -> None:
        await visitor.prepare_page(context.rig)
        folder = scratch.new_folder("serve")
        context.cleanup.callback(scratch.remove, folder)
        (state := folder / "storage-state.json").write_text(json.dumps(visitor.storage_state(context.rig)), "utf-8")
        control_url = await context.cleanup.enter_async_context(control.serve(Interface(context).handlers))
        variables = await _variables(context, control_url, state)
        self.guest.has_arrived = True
        if self.guest.command:
            await self._run_command(context, variables)
        else:
            _invite(context, variables)
            await self._attend(context, None)

    async def _run_command(self, context: Context, variables: dict[str, str]) -> None:
        progress.show(f"{_title(context)} is at {variables['DSH_E2E_URL']}")
        program = await Foreground.start(self.guest.command, {**os.environ, **variables})
        try:
            await self._attend(context, program)
            self.guest.code = None if self.guest.stopped_by else program.code
        finally:
            await program.end(at_ctrl_c=self.guest.stopped_by == signal.SIGINT)
        if self.guest.code is not None:
            account = f"{Path(self.guest.command[0]).stem} exited with code {self.guest.code}"
            context.record((failed(account) if self.guest.code else passed(account)).named(OWN))

    async def _attend(self, context: Context, program: Foreground | None) -> None:
        while context.rig.running and not self.guest.stopped_by and (not program or program.code is None):
            await asyncio.sleep(LOOK_SECONDS)
            for fault in swallowed.faults_among(context, swallowed.new_errors(context)):
                if cause_of(fault) not in context.reported:
                    context.reported.add(cause_of(context.record(fault)))
                    progress.show(f"FAIL {describe(fault)}")


async def _variables(context: Context, control_url: str, state: Path) -> dict[str, str]:
    rig, browser = context.rig, await chromium.any_chromium()
    return {
        "DSH_E2E_URL": rig.host.client.origin,
        "DSH_E2E_LOGIN_URL": rig.host.launch_url,
        "DSH_E2E_STORAGE_STATE": str(state),
        "DSH_E2E_CONTROL_URL": control_url,
        "DSH_E2E_HOME": str(rig.home.dsh),
        "DSH_E2E_WORKSPACE": str(rig.home.workspace),
    } | ({chromium.SETTING: browser} if browser else {})


def _title(context: Context) -> str:
    return f"{context.plugin_name} on dsh {context.rig.build.name}"


def _invite(context: Context, variables: dict[str, str]) -> None:
    """Not redacted: the person needs the tokens, and they are of no use once this host has ended."""
    lines = [f"{_title(context)} is at {variables['DSH_E2E_LOGIN_URL']}", ""]
    lines += [f"  {line}" for line in columns([list(pair) for pair in variables.items()])]
    print("\n".join([*lines, "", "Press Ctrl-C to stop."]), flush=True)
