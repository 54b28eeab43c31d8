"""Turn a logged conversation into the data of a scenario, with an account of what changed on the way."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from typing import Any

from harness.plans.from_export.calls import HOST_PROVIDERS, HOST_TOOLS, Policy
from harness.plans.from_export.privacy import Scrubber
from harness.plans.from_export.turns import LONGEST_TEXT, MOST_REPLIES, TurnWriter
from harness.run.repeat import VERSION
from harness.session_log.conversation import Conversation, Exchange
from harness.session_log.values import Row, as_text
from harness.session_log.writers import SHIPPED_PRESETS

MOST_TURNS = 100
MOST_CHARACTERS = 500_000
LAST_PROMPT = "Continue after the restart."

_SKILL_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


class Reproduction:
    """`data` is the scenario. `keep` names the tools whose calls stay although they are not known to be safe."""

    def __init__(
        self, conversation: Conversation, children: Sequence[Conversation], keep: Collection[str] = ()
    ) -> None:
        self._conversation = conversation
        self._latest = _as_many_as_fit(list(conversation.turns))
        turns = [*self._latest, *(turn for child in children for turn in child.turns)]
        texts = (text for turn in turns for text in (*_said(turn), *(call.result or "" for call in turn.calls)))
        self._scrubber = Scrubber(as_text(conversation.header.get("cwd")), texts)
        self._writer = TurnWriter(self._scrubber, Policy.of(conversation, keep), children)
        self.name = self._writer.name
        steps = list(self._steps())
        skills = {
            name: self._writer.text(description) or "A skill of the reported session."
            for name, description in conversation.skills.items()
            if name in self._writer.mentioned and _SKILL_NAME.fullmatch(name)
        }
        title = f"A reported session of the preset {self.name(conversation.preset)} resumes and exports"
        host = {name: value for name, value in (("skills", skills), ("guard", self._writer.needs_guard)) if value}
        self.data = {"dsh-scenario": VERSION, "title": title, **host, "steps": steps}

    def account(self) -> dict[str, list[str]]:
        """What the reader must know, under headings."""
        needs = list(self._needs())
        counted = {
            "Replaced": self._scrubber.replaced,
            "Left out": self._writer.left_out,
            "Changed": self._writer.changed,
        }
        counted["Asserted; remove the step if that error is intended"] = self._writer.asserted
        sections = {heading: [f"{count} x {what}" for what, count in each.items()] for heading, each in counted.items()}
        sections["Replaced"] = sections["Replaced"] or ["nothing: no home path or secret was found"]
        sections["Plugins that the session needed"] = needs or ["none that the log shows"]
        return {heading: lines for heading, lines in sections.items() if lines}

    def _needs(self) -> Iterator[str]:
        seen = self._conversation
        for preset in sorted({seen.created_with, seen.preset} - SHIPPED_PRESETS):
            yield f"the one with the preset {self.name(preset)}, without which the scenario cannot start"
        yield from (f"{self.name(plugin)}, which wrote to the log" for plugin in sorted(seen.plugins))
        tools = sorted(seen.tools - HOST_TOOLS - {""})
        servers = {tool.split("__")[1] for tool in tools if tool.startswith("mcp__")}
        yield from (f"the MCP server {self.name(server)}" for server in sorted(servers))
        if own := [self.name(tool) for tool in tools if not tool.startswith("mcp__")]:
            yield f"those with the tools {', '.join(own)}"
        for provider in sorted(seen.providers.difference(HOST_PROVIDERS)):
            yield f"the model provider {self.name(provider)}, for which the scripted model stands in"

    def _steps(self) -> Iterator[Any]:
        seen, latest = self._conversation, self._latest
        yield {"new": self.name(seen.created_with)}
        if seen.preset != seen.created_with:
            yield {"switch": self.name(seen.preset)}
        turns = [turn for turn in latest if turn.prompts]
        self._writer.left_out += Counter(
            {
                f"a turn before the last {len(latest)}": seen.turn_count - len(latest),
                "a turn that no prompt started": len(latest) - len(turns),
            }
        )
        steps: list[Any] = []
        for turn in latest:
            if turn.resumed and turn.prompts and steps and steps[-1] != "kill":
                steps.append("restart")
            steps += [step for event in turn.commands for step in self._writer.command(event)]
            steps += self._writer.turn(turn) if turn.prompts else []
        steps += [step for event in seen.commands for step in self._writer.command(event)]
        steps += ([] if turns else [{"prompt": "Hello."}]) + ([] if steps[-1:] == ["kill"] else ["restart"])
        yield from steps
        yield {"prompt": LAST_PROMPT}
        yield {"expect": {"preset": self.name(seen.preset), "log": "valid", **self._kept(turns)}}
        yield "export"

    def _kept(self, turns: list[Exchange]) -> Row:
        if turns and turns[-1].ending != "completed":
            return {}
        # A compaction replaces the history, and a command may change the tools.
        if self._conversation.commands or any(turn.events for turn in turns[-1:]):
            return {}
        # An engine's tools are not the host's to keep.
        return {"kept": ["tools", "history"] if self._conversation.preset in SHIPPED_PRESETS else ["history"]}


def _as_many_as_fit(turns: list[Exchange]) -> list[Exchange]:
    """The latest turns, where a failure usually is."""
    sizes = accumulate(sum(min(len(text), LONGEST_TEXT) for text in _said(turn)) for turn in reversed(turns))
    return turns[-max(1, sum(size <= MOST_CHARACTERS for size in sizes)) :]


def _said(turn: Exchange) -> Iterator[str]:
    yield from turn.prompts
    yield from (event.input for event in turn.commands)
    for reply in turn.replies[-MOST_REPLIES:]:
        yield from (reply.text, *(call.arguments for call in reply.calls))
