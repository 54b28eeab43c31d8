"""What is learnt of each plugin in the course of a day: what it needs, what it has, and what it costs."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.checks.plugin.costs import tokens_in
from harness.drivers.homes.plugins import Plugin
from harness.drivers.host import abilities, observer
from harness.evidence.abilities import Abilities
from harness.evidence.holdings import Boot
from harness.evidence.model import Message, ModelRequest
from harness.evidence.profile import ServiceNeed
from harness.steps.context import Context
from harness.system.errors import Halt

PROMPT_PARTS = ("prompt section", "prompt context", "hook")


@dataclass
class Survey:
    """`seconds` is how long each plugin holds up the start, and `tokens` what it adds to a session's first request.

    The tokens under the empty name are those that cannot be traced to one plugin.
    """

    plugins: Sequence[Plugin]
    needs: list[ServiceNeed] | None = None
    seconds: dict[str, float] = field(default_factory=dict)
    tokens: dict[str, int] = field(default_factory=dict)
    in_host: Abilities | None = None
    in_page: Abilities | None = None

    @property
    def abilities(self) -> Abilities:
        return (self.in_host or Abilities()) | (self.in_page or Abilities())

    async def look(self, context: Context) -> None:
        """Take each thing once, as soon as the host has it. If it fails meanwhile, the next step will tell."""
        rig = context.rig
        if not (rig.running and rig.host.was_ready):
            return
        with contextlib.suppress(Halt):
            if self.needs is None:
                self.needs = await observer.ask(rig, "needs", list[ServiceNeed]) or []
                for name in (plugin.name for plugin in self.plugins):
                    boot = await observer.ask(rig, "boot", Boot, plugin=name)
                    self.seconds |= {name: boot.held_seconds} if boot else {}
            turns = [turn for track in context.tracks.values() for turn in track.turns if turn.native_requests]
            if turns and self.in_host is None:
                session, presets = turns[0].session, (await context.baseline()).presets
                self.in_host = await abilities.in_host(rig, session, await context.composition(), presets, self._owner)
                await self._count_tokens(context, session, turns[0].native_requests[0])
            if context.open_page and not rig.build.has_older_page and not context.page.recording.lost:
                self.in_page = await abilities.in_page(context.page)

    def _owner(self, name: str) -> str:
        """The one plugin whose files have this name."""
        quoted = [f"{mark}{name}{mark}" for mark in "'\"`"]
        owners = [each.name for each in self.plugins if any(form in each.code + str(each.patch) for form in quoted)]
        return owners[0] if len(owners) == 1 else ""

    async def _count_tokens(self, context: Context, session: str, request: ModelRequest) -> None:
        texts: dict[str, set[str]] = defaultdict(set)
        for each in await observer.inventory(context.rig, session) or []:
            texts[each.plugin].add(each.text)
        for use in observer.uses(context.rig):
            texts[use.plugin] |= {use.value} if use.kind in PROMPT_PARTS and isinstance(use.value, str) else set()
        owners = {each.name: each.plugin for each in self.abilities.listed if each.kind == "tool"}
        whole = request.text
        for name in (plugin.name for plugin in self.plugins):
            # A text with a variable in it is sent with that filled in.
            said = [Message("user", text) for text in texts[name] if text.partition("{{")[0].strip() in whole]
            tools = [schema for schema in request.schemas if owners.get(schema.name) == name]
            self.tokens[name] = tokens_in(ModelRequest(schemas=tools, messages=said))
        if usual := (await context.baseline()).request:
            self.tokens[""] = tokens_in(request) - tokens_in(usual) - sum(self.tokens.values())
