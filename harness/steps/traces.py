"""The keys of `expect` for what a plugin leaves behind, and for what must not be there."""

from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from harness.checks import expected, page, settings, traces
from harness.checks.result import Result
from harness.drivers.host import controls
from harness.steps.context import Context
from harness.steps.keys import Arguments, HostPath, Name, NotEmpty, Texts, as_list
from harness.steps.page import SightOrText
from harness.system.documents import RelativePath, Section
from harness.system.waiting import until

# For a file or a line that lags a moment behind the event that we saw.
SETTLE_SECONDS = 3

Paths = Annotated[list[RelativePath], BeforeValidator(as_list, json_schema_input_type=list[str] | str)]
Routes = Annotated[list[HostPath], BeforeValidator(as_list, json_schema_input_type=list[str] | str)]


class Absent(NotEmpty):
    """Each key takes one value or a list. For tools and requests, see `tools.absent` and `request.lacks`."""

    reply: Texts = Field(default_factory=list)
    """Texts that the turn's reply must not hold."""
    result: Texts = Field(default_factory=list)
    """Texts that no tool's result in the turn may hold."""
    commands: Texts = Field(default_factory=list)
    """Slash commands that the session must not have."""
    routes: Routes = Field(default_factory=list)
    """Paths that no plugin may serve."""
    workspace: Paths = Field(default_factory=list)
    """Files or folders that must not exist in the sessions' working folder."""
    dsh_home: Paths = Field(default_factory=list)
    """Files or folders that must not exist under `DSH_HOME`."""
    logged: Texts = Field(default_factory=list)
    """Texts that no logged line may hold."""
    page: SightOrText | None = None
    """What the open page must not show. It has 3 seconds to go away, or as many as you give under `within`."""

    async def judge(self, context: Context) -> AsyncIterator[Result]:
        rig = context.rig
        for text in context.fill(self.reply):
            reply = context.track.latest.text
            yield traces.absent(f"{text!r} in the reply", f"it is {reply[:500]!r}" if text in reply else None)
        for text in context.fill(self.result):
            calls = (call for call in context.track.latest.logged.calls if text in (call.result or ""))
            yield traces.absent(
                f"{text!r} in a result", next((f"{c.name} gave {c.result!r:.500}" for c in calls), None)
            )
        for name in (name.removeprefix("/") for name in self.commands):
            is_listed = name in await context.track.session.commands()
            yield traces.absent(f"command /{name}", "the session has it" if is_listed else None)
        for path in self.routes:
            status = (await rig.request("GET", path)).status_code
            yield traces.absent(f"route {path}", None if status == 404 else f"it answers {status}")
        for root, names in ((rig.home.workspace, self.workspace), (rig.home.dsh, self.dsh_home)):
            for name in context.fill(names):
                yield traces.absent(f"file {name}", "it exists" if (root / name).exists() else None)
        for text in context.fill(self.logged):
            lines = (f"there is: {line[:300]}" for line in rig.logged_lines() if text in line)
            yield traces.absent(f"logged line with {text!r}", next(lines, None))
        if self.page:
            yield page.absent(await self.page.absence(context))


class TraceKeys(Section):
    asked: Texts = Field(default_factory=list)
    """Texts that the turn's approvals or questions must hold. An approval reads `TOOL: REASON`."""
    settings: dict[Name, Arguments] = Field(default_factory=dict)
    """For each row's id, values that its settings must have."""
    dsh_home: dict[RelativePath, str | None] = Field(default_factory=dict)
    """For each path under `DSH_HOME`, a text that the file must hold."""
    logged: Texts = Field(default_factory=list)
    """Texts that a plugin must have given to ctx.logger, or the host must have printed."""
    absent: Absent | None = None
    """What must not be there."""

    @property
    def looks_at_history(self) -> bool:
        """Whether another plan on the same host could have left what these keys look for."""
        return bool(self.dsh_home or self.logged or (self.absent and (self.absent.dsh_home or self.absent.logged)))

    async def judge_traces(self, context: Context) -> AsyncIterator[Result]:
        rig = context.rig
        for text in context.fill(self.asked):
            yield traces.asked(context.track.latest, text)
        for row, values in context.fill(self.settings).items():
            yield settings.hold(await controls.settings(rig), row, values)
        for name, text in self.dsh_home.items():
            yield await file_verdict(rig.home.dsh, context.fill(name), context.fill(text or ""), "DSH_HOME")
        for text in context.fill(self.logged):
            yield await _line_verdict(context, text)
        if self.absent:
            async for result in self.absent.judge(context):
                yield result


async def file_verdict(root: Path, name: str, text: str, place: str) -> Result:
    def verdict() -> Result:
        content = (root / name).read_text("utf-8", "replace") if (root / name).is_file() else None
        return expected.file_holds(name, content, text, place=place).showing("lacking" if content is None else "unmet")

    await until(verdict, SETTLE_SECONDS)
    return verdict()


async def _line_verdict(context: Context, text: str) -> Result:
    await until(lambda: traces.logged(context.rig.logged_lines(), text), SETTLE_SECONDS)
    return traces.logged(context.rig.logged_lines(), text)
