"""The stages for what a plugin does unasked: its hooks, its growing costs, and its reload."""

import json
import re
from collections.abc import AsyncIterator, Collection, Iterator

from harness.drivers.exercise import arguments
from harness.drivers.exercise.values import USES, order_of
from harness.drivers.host import observer
from harness.run.plan import Course, Stage
from harness.steps.chat import Chat
from harness.steps.context import Context
from harness.steps.exercise.state import Exercised
from harness.steps.growth import Repeat
from harness.steps.occasions import NAMES, Cause
from harness.steps.replies import Call
from harness.steps.running import ReloadPlugin
from harness.steps.session import New, Use

# None of these runs unless it is called by name.
ONLY_WHEN_CALLED = {"tool", "command", "route", "socket", "rpc", "stream", "skill", "timer", "watcher"}
# A tool that makes or starts something may rightly hold more after each call.
READS = re.compile(r"(^|[\W_])(list|get|read|search|find|show|count|stats|status|query|lookup|view)($|[\W_])")
MOST_CALLS = 5
SESSION = "hooks"


class Unasked:
    """`running` is the stage after which the host runs turns."""

    def __init__(self, running: Stage, without: Collection[str]) -> None:
        self._without = without
        self._running = running
        self._takes_part = False

    async def occasions(self, course: Course) -> AsyncIterator[Stage]:
        self._takes_part = course.got_through(self._running) and await _takes_part_in_turns(course.context)
        if self._without and course.got_through(self._running):
            course.context.note(f"the config leaves out these stages: {', '.join(self._without)}")
        if self._takes_part and "hooks" not in self._without:
            yield (ready := Stage("prepare to cause what hooks listen for", [New(name=SESSION)], [self._running]))
            for name in NAMES:
                yield Stage(f"cause: {name}", [Use(use=SESSION), Cause(cause=name)], [ready])

    def growth(self, course: Course) -> Iterator[Stage]:
        calls = list(_reading_calls(course.context))[:MOST_CALLS] if course.got_through(self._running) else []
        if (self._takes_part or calls) and "growth" not in self._without:
            yield Stage("repeat a turn and watch its cost", [Repeat(repeat=calls)], [self._running])

    def reload(self, session: str) -> Iterator[Stage]:
        if "reload" not in self._without:
            steps = [ReloadPlugin(), Use(use=session), Chat(chat="Are you still there")]
            yield Stage("switch it off and on", steps, [self._running])


async def _takes_part_in_turns(context: Context) -> bool:
    """A plugin that registers nothing may have changed the host's services by hand."""
    name, composition = context.plugin_name, await context.composition()
    own_rows = [row for row in composition.rows if row.owner == name]
    changes_rows = any(by == name for _, by in composition.patched) or any(
        not row.module.startswith(name or "") for row in own_rows
    )
    registered = [each for each in await observer.inventory(context.rig) or [] if each.plugin == name]
    return changes_rows or not registered or any(each.kind not in ONLY_WHEN_CALLED for each in registered)


def _reading_calls(context: Context) -> Iterator[Call]:
    state = context.state(Exercised)
    here = json.dumps(str(context.rig.home.workspace))[1:-1]
    for tool in state.found.get("", []) if state.caller else ():
        attempts = state.attempts.get(("tool", tool.name), [])
        only_reads = (
            READS.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tool.name).lower()) and order_of(tool.name) == USES
        )
        is_sound = attempts and ("tool", tool.name) not in state.failed and not any(each.stopped for each in attempts)
        if state.caller and tool.kind == "tool" and tool.plugin and only_reads and is_sound:
            made = arguments.make(tool.schema, arguments.once(tool.schema, "full")[0], state.caller.values, tool.name)
            yield Call(call=tool.name, arguments=json.loads(json.dumps(made.value).replace(here, "${workspace}")))
