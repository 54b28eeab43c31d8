"""Turn a logged conversation into the data of a scenario, with an account of what changed on the way."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import accumulate
from typing import Any

from harness.plans.from_export.calls import HOST_TOOLS, reason_to_leave_out
from harness.plans.from_export.privacy import Scrubber
from harness.run.repeat import VERSION
from harness.session_log.conversation import Conversation, Exchange
from harness.session_log.values import Row, as_text, decode, well_formed
from harness.session_log.writers import SHIPPED_PRESETS

MOST_TURNS = 100
MOST_REPLIES = 100
LONGEST_TEXT = 4000
MOST_CHARACTERS = 500_000
LAST_PROMPT = "Continue after the restart."

_HOST_PROVIDERS = ("", "deepseek-official")
# The host would retry these with a growing delay.
_RETRIED_STATUSES = (408, 409, 429)
_SKILL_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


class Reproduction:
    """`data` is the scenario. `keep` names the tools whose calls stay although they are not known to be safe."""

    def __init__(self, conversation: Conversation, keep: Collection[str] = ()) -> None:
        self._conversation, self._keep = conversation, keep
        self._latest = _as_many_as_fit(list(conversation.turns))
        texts = (text for turn in self._latest for text in (*_said(turn), *(call.result or "" for call in turn.calls)))
        self._scrubber = Scrubber(as_text(conversation.header.get("cwd")), texts)
        self._left_out: Counter[str] = Counter()
        self._changed: Counter[str] = Counter()
        self._mentioned: set[str] = set()
        steps = list(self._steps())
        skills = {
            name: self._text(description) or "A skill of the reported session."
            for name, description in conversation.skills.items()
            if name in self._mentioned and _SKILL_NAME.fullmatch(name)
        }
        title = f"A reported session of the preset {self.name(conversation.preset)} resumes and exports"
        self.data = {"dsh-scenario": VERSION, "title": title, **({"skills": skills} if skills else {}), "steps": steps}

    def account(self) -> dict[str, list[str]]:
        """What the reader must know, under headings."""
        needs = list(self._needs())
        counted = {"Replaced": self._scrubber.replaced, "Left out": self._left_out, "Changed": self._changed}
        sections = {heading: [f"{count} x {what}" for what, count in each.items()] for heading, each in counted.items()}
        sections["Replaced"] = sections["Replaced"] or ["nothing: no home path or secret was found"]
        sections["Plugins that the session needed"] = needs or ["none that the log shows"]
        return {heading: lines for heading, lines in sections.items() if lines}

    def name(self, logged: str) -> str:
        return " ".join(self._scrubber.text(logged[:1000]).split())[:300]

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
        for provider in sorted(seen.providers.difference(_HOST_PROVIDERS)):
            yield f"the model provider {self.name(provider)}, for which the scripted model stands in"

    def _steps(self) -> Iterator[Any]:
        seen, latest = self._conversation, self._latest
        yield {"new": self.name(seen.created_with)}
        if seen.preset != seen.created_with:
            yield {"switch": self.name(seen.preset)}
        turns = [turn for turn in latest if turn.prompts]
        self._left_out += Counter(
            {
                f"a turn before the last {len(latest)}": seen.turn_count - len(latest),
                "a turn that no prompt started": len(latest) - len(turns),
            }
        )
        steps: list[Any] = []
        for turn in turns:
            if turn.resumed and steps and steps[-1] != "kill":
                steps.append("restart")
            steps += self._turn(turn)
        yield from steps or [{"prompt": "Hello."}]
        if steps[-1:] != ["kill"]:
            yield "restart"
        yield {"prompt": LAST_PROMPT}
        yield {"expect": {"preset": self.name(seen.preset), "log": "valid", **self._kept(turns)}}
        yield "export"

    def _kept(self, turns: list[Exchange]) -> Row:
        if turns and turns[-1].ending != "completed":
            return {}
        # An engine's tools are not the host's to keep.
        return {"kept": ["tools", "history"] if self._conversation.preset in SHIPPED_PRESETS else ["history"]}

    def _turn(self, turn: Exchange) -> list[Any]:
        prompt = self._text("\n\n".join(turn.prompts)).strip() or "(a prompt with no text)"
        self._mentioned.update(re.findall(r"(?<!\S)/([\w-]+)", prompt))
        replies, said = self._replies(turn)
        step: Row = {"prompt": prompt, "replies": replies}
        if turn.ending == "error":
            status = turn.error.get("status")
            if type(status) is not int or not 400 <= status < 500 or status in _RETRIED_STATUSES:
                self._changed["a failure of the model, to HTTP 400, which the host does not retry"] += 1
                status = 400
            replies.append({"error": status, "text": self._text(as_text(turn.error.get("message"))) or "failed"})
            return [step | {"ends": "error"}]
        if turn.ending in ("aborted", "interrupted", None):
            replies.append({"stall": said or "..."})
            return [step, "cancel" if turn.ending == "aborted" else "kill"]
        if turn.ending != "completed":
            self._changed[f"a turn that ended as {self.name(turn.ending or 'unknown')}, to one that completes"] += 1
        replies.append(said or "Done.")
        return [step]

    def _replies(self, turn: Exchange) -> tuple[list[Any], str]:
        """The replies that call tools, and the text after them. A reply without a call would end the turn early."""
        replies: list[Any] = []
        texts: list[str] = []
        self._left_out += Counter({f"a reply before a turn's last {MOST_REPLIES}": len(turn.replies) - MOST_REPLIES})
        for reply in turn.replies[-MOST_REPLIES:]:
            texts += filter(None, [reply.text.strip()])
            if calls := list(filter(None, (self._call(call.name, call.arguments) for call in reply.calls))):
                said = {"text": self._text("\n\n".join(texts))} if texts else {}
                replies.append((calls[0] if len(calls) == 1 else {"calls": calls}) | said)
                texts = []
        return replies, self._text("\n\n".join(texts))

    def _call(self, name: str, logged: str) -> Row | None:
        counts_before = self._scrubber.replaced.copy()
        try:
            arguments = self._scrubber.value(decode(well_formed((logged or "{}").encode())))
        except (ValueError, RecursionError):
            arguments = None
        if type(arguments) is not dict or not name:
            reason: str | None = "its name or its arguments cannot be read"
        else:
            reason = reason_to_leave_out(name, arguments, self._keep)
        if reason:
            self._scrubber.replaced = counts_before
            self._left_out[f"a call of {self.name(name)}: {reason}"] += 1
            return None
        if name == "skill":
            self._mentioned.add(as_text(arguments.get("name")))
        if name in ("edit", "write") and name not in self._keep:
            arguments = {key: self._cut(value) if type(value) is str else value for key, value in arguments.items()}
        return {"call": self.name(name), **({"arguments": arguments} if arguments else {})}

    def _text(self, text: str) -> str:
        return self._cut(self._scrubber.text(text[: 5 * LONGEST_TEXT]))

    def _cut(self, text: str) -> str:
        if len(text) <= LONGEST_TEXT:
            return text
        self._changed[f"a long text, to its first {LONGEST_TEXT} characters"] += 1
        return text[:LONGEST_TEXT]


def _as_many_as_fit(turns: list[Exchange]) -> list[Exchange]:
    """The latest turns, where a failure usually is."""
    sizes = accumulate(sum(min(len(text), LONGEST_TEXT) for text in _said(turn)) for turn in reversed(turns))
    return turns[-max(1, sum(size <= MOST_CHARACTERS for size in sizes)) :]


def _said(turn: Exchange) -> Iterator[str]:
    yield from turn.prompts
    for reply in turn.replies[-MOST_REPLIES:]:
        yield from (reply.text, *(call.arguments for call in reply.calls))
