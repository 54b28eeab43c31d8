"""The keys under `expect` in dsh-e2e.yaml, and the stages that find out whether they hold."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from harness.run.plan import Stage
from harness.steps.contributes import Contributes, Pinned
from harness.steps.controls import Click
from harness.steps.expect import Expect, ExpectStep
from harness.steps.host import Restart
from harness.steps.keys import Language, Name
from harness.steps.page import Legible, Look, Page
from harness.steps.requests import ExpectedRoute, ExpectedRpc
from harness.steps.served import ExpectedServer, McpServer, TaskStored
from harness.steps.step import Step
from harness.steps.tools import ExpectedCall, ExpectedTools
from harness.steps.vocabulary import parse
from harness.system.documents import RelativePath, Section


class ExpectedSight(Legible):
    """Something that the page must show, in a colour that can be told from its background."""

    click: list[Name] = Field(default_factory=list)
    """The exact labels to click first, in order, such as `[More, Settings, My plugin]`."""
    language: Language = "en"
    """The page's language."""


class Expectations(Section):
    """What the plugin must do. It is checked in the order of these keys."""

    tools: dict[Name, ExpectedTools] = Field(default_factory=dict)
    """For each preset's id, the tools that its model must be offered."""
    contributes: Pinned = Field(default_factory=dict)
    """For each kind of contribution, the names that the plugin must have.

    Write them as the report does. Nothing is called for this.
    """
    calls: list[ExpectedCall] = Field(default_factory=list)
    """The tool calls that the scripted model makes, in order."""
    routes: list[ExpectedRoute] = Field(default_factory=list)
    """HTTP requests to send, in order."""
    rpc: list[ExpectedRpc] = Field(default_factory=list)
    """RPC methods to call, in order."""
    workspace: dict[RelativePath, str | None] = Field(default_factory=dict)
    """For each path in the sessions' working folder, a text that the file must hold by then.

    With no text, the file only has to exist.
    """
    page: list[ExpectedSight] = Field(default_factory=list)
    """What the page must show."""
    mcp_server: ExpectedServer | None = None
    """An MCP server that the plugin runs."""

    def pinned_stages(self, needs: Sequence[Stage] = ()) -> Iterator[Stage]:
        """Those that call nothing. Each expectation stands alone, so that one that fails hides no other."""
        for preset, tools in self.tools.items():
            yield Stage(f"expect the tools of {preset}", [parse({"offers": preset} | tools.model_dump())], needs)
        for kind, names in self.contributes.items():
            opening = [Page()] if kind == "slot" else []
            yield Stage(f"expect each {kind}", [*opening, Contributes(contributes={kind: names})], needs)

    def calling_stages(self, needs: Sequence[Stage] = ()) -> Iterator[Stage]:
        for call in self.calls:
            yield Stage(f"expect a result of {call.tool}", [_step("call", "tool", call)], needs)
        for route in self.routes:
            yield Stage(f"expect an answer of {route.path}", [_step("route", "path", route)], needs)
        for rpc in self.rpc:
            yield Stage(f"expect an answer of {rpc.method}", [_step("rpc", "method", rpc)], needs)
        for name, text in self.workspace.items():
            yield Stage(f"expect the file {name}", [ExpectStep(expect=Expect(workspace={name: text}))], needs)
        yield from self._page_stages(needs)
        if server := self.mcp_server:
            yield (used := Stage("use its MCP server", [McpServer(mcp_server=server)], needs))
            if server.task:
                yield Stage("restart and find the task's history", [Restart(), TaskStored()], [used])

    def _page_stages(self, needs: Sequence[Stage]) -> Iterator[Stage]:
        """A page serves several sights, for as long as nothing has been clicked in it."""
        opened: dict[str, Stage] = {}
        for sight in self.page:
            if sight.language not in opened:
                opened = {sight.language: Stage("open the page anew", [Page(page=sight.language)], needs)}
                yield opened[sight.language]
            look = Look(look=Legible(text=sight.text, selector=sight.selector, themes=sight.themes))
            steps = [*(Click(click=label) for label in sight.click), look]
            yield Stage(f"expect the page to show {sight.text or sight.selector}", steps, [opened[sight.language]])
            opened = {} if sight.click else opened


def _step(verb: str, key: str, expected: Section) -> Step:
    """The step that has the keys of this expectation, with `key` as its verb."""
    keys = expected.model_dump(exclude_defaults=True)
    return parse({verb: keys.pop(key)} | keys)
