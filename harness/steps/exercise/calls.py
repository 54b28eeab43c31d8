"""Call what the plugin contributes."""

import itertools
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from typing import Annotated, Literal

from pydantic import Field

from harness.checks import exercise
from harness.drivers.exercise import arguments, commands, others, routes
from harness.drivers.exercise.caller import Caller, Frozen
from harness.drivers.exercise.tools import ToolCalls, Wanted
from harness.drivers.exercise.values import order_of
from harness.drivers.host import observer
from harness.drivers.host.guard_keys import GuardKeys
from harness.drivers.host.session import Session
from harness.evidence.contribution import Attempt, Registered
from harness.steps.context import Context
from harness.steps.exercise.removal import judge_removal, used_session
from harness.steps.exercise.state import (
    Exercised,
    contributed,
    guarded_caller,
    judge,
    judge_turn,
    session_in,
    wording,
)
from harness.steps.host import HomeFiles, start_again
from harness.steps.keys import Arguments, Name, Texts, one_of
from harness.steps.step import Step
from harness.system.errors import Halt

Kind = Literal["tool", "command", "skill", "route", "rpc", "provider", "timer"]
KINDS: tuple[Kind, ...] = ("tool", "command", "skill", "route", "rpc", "provider", "timer")


class SwitchGuard(Step, GuardKeys):
    """Keep the plugin from writing outside the run's folder, starting programs and connecting elsewhere."""

    verb = "guard"
    guard: bool
    """Whether it does so from now on. `exercise` switches it on by itself."""

    async def take(self, context: Context) -> None:
        rig, files = context.rig, context.state(HomeFiles)
        if self.guard:
            files.begin_calls(rig.home)
            await rig.guard.switch_on(self)
        else:
            files.end_calls(rig.home)
            rig.guard.switch_off()

    @property
    def alters_host(self) -> bool:
        return True


class Exercise(Step):
    """Use what the plugin contributes, with made-up input and under the guard. A refusal is no fault."""

    verb = "exercise"
    exercise: Annotated[Kind, one_of(*KINDS)]
    """The kind of contribution."""
    names: Texts = Field(default_factory=list)
    """Which ones. Default: all of that kind."""
    inputs: Annotated[Literal["all", "least", "full"], one_of("all", "least", "full")] = "all"
    """Many different inputs for each; the least that is valid; or a few, with everything filled and with the least."""
    samples: list[Arguments | str] = Field(default_factory=list)
    """Your own inputs, which go first: arguments for a tool, text for a command, or a query or body for a route."""
    preset: Name | None = None
    """The preset of the session. With ptc, tools are called through run_code."""
    new_session: bool = False
    """Otherwise these steps share one session for each preset."""

    async def take(self, context: Context) -> None:
        caller, state = await guarded_caller(context), context.state(Exercised)
        session = await session_in(context, self.preset, anew=self.new_session)
        caller.values.session = session.id
        chosen = [
            each
            for each in self._choose(context, await contributed(context, session))
            if (each.kind, each.name) not in state.failed
        ]
        if unguarded := caller.guard.unguarded():
            for each in chosen:
                context.mark(each.kind, each.label, "not exercised", unguarded[0].reason)
            return
        for each in filter(exercise.may_remove_a_session, chosen):
            caller.values.spare_sessions[each.name] = (await used_session(context)).session.id
        try:
            # Tools share turns. Each of the others is judged at once, before a later one can freeze the host.
            for group in [chosen] if self.exercise == "tool" else [[each] for each in chosen]:
                stored = context.rig.home.stored_sessions()
                attempts = await self._use(context, caller, session, group)
                for each in group:
                    await self._find_caught(context, caller, each, attempts.get(each.name, []))
                    judge(context, each, attempts.get(each.name, []))
                await self._judge_removal(context, stored, group)
                if session not in context.rig.sessions:
                    session = await session_in(context, self.preset)
                    caller.values.session = session.id
        except Frozen:
            assert caller.current
            frozen = Attempt(input=caller.latest, outcome="hung", text="it never ends, and freezes the whole host")
            judge(context, caller.current, [frozen])
            await start_again(context, kill=True)

    async def _judge_removal(self, context: Context, stored: set[str], group: list[Registered]) -> None:
        about = " ".join(f"{each.name} {each.description} {each.hint} {each.schema}" for each in group)
        what = f"the {self.exercise} {' or '.join(each.label for each in group)}"
        if (fault := await judge_removal(context, stored, what, about)) is not None and len(group) == 1:
            context.state(Exercised).failed.add((self.exercise, group[0].name))
            context.mark(self.exercise, group[0].label, "fail", fault.message)

    def _choose(self, context: Context, listed: Sequence[Registered]) -> list[Registered]:
        of_kind = [each for each in listed if each.kind == self.exercise]
        if not self.names:
            return sorted(of_kind, key=lambda each: order_of(each.name))
        by_name = {name: each for each in of_kind for name in (each.name, each.label)}
        # One that was there at first may have gone for a reason, such as a setting.
        known = {
            name
            for found in context.state(Exercised).found.values()
            for each in found
            for name in (each.name, each.label)
        }
        if absent := [name for name in self.names if name not in by_name and name not in known]:
            has = ", ".join(each.label for each in of_kind) or "none"
            raise Halt(
                "exercise.usable", f"the plugin has no {self.exercise} {absent[0]}. It has: {has}", symptom="lacking"
            )
        return [by_name[name] for name in self.names if name in by_name]

    async def _use(
        self, context: Context, caller: Caller, session: Session, group: list[Registered]
    ) -> dict[str, list[Attempt]]:
        if self.exercise == "tool":
            return await self._call_tools(context, caller, session, group)
        caller.current = used = group[0]
        return {used.name: [attempt async for attempt in self._attempts(context, caller, session, used)]}

    async def _find_caught(self, context: Context, caller: Caller, used: Registered, attempts: list[Attempt]) -> None:
        """An error that the plugin caught and passed on as text has no line, so watch it happen once more."""
        caught = [(each, said[0]) for each in attempts if (said := exercise.caught_mistake(each, wording(context)))]
        if caught:
            again = self._use(context, caller, await session_in(context, self.preset), [used])
            thrown = await observer.thrown_during(context.rig, again)
            for attempt, words in caught:
                attempt.errors += [error for error in thrown if words in error.error]

    async def _call_tools(
        self, context: Context, caller: Caller, session: Session, tools: list[Registered]
    ) -> dict[str, list[Attempt]]:
        samples = [context.fill(sample) for sample in self.samples if isinstance(sample, dict)]
        wanted = [Wanted(tool, given) for tool in tools for given in (*samples, *self._variants(tool))]
        calls = ToolCalls(caller, session, wanted)
        await calls.run()
        if calls.through_code:
            context.state(Exercised).through_code.update(calls.attempts)
        made = [attempt for attempts in calls.attempts.values() for attempt in attempts]
        was_stopped = caller.guard.has_stopped or any(attempt.stopped for attempt in made)
        for ended in calls.turns:
            after = caller.latest if ended.logged.calls else repr(ended.prompt)
            judge_turn(context, session, ended, was_stopped=was_stopped, after=after)
        return calls.attempts

    def _variants(self, tool: Registered) -> list[arguments.Variant]:
        # What another program does with a call cannot be guarded.
        if not tool.plugin:
            return []
        if self.inputs != "all":
            return arguments.again(tool.schema) if self.inputs == "full" else arguments.once(tool.schema, "least")
        return arguments.variants(tool.schema, tool.name)

    async def _attempts(
        self, context: Context, caller: Caller, session: Session, used: Registered
    ) -> AsyncIterator[Attempt]:
        samples = context.fill(self.samples)
        match used.kind:
            case "command":
                made_up = commands.texts(used, caller.values) if self.inputs == "all" else commands.reading_texts(used)
                attempts = commands.run(caller, session, used, itertools.chain(map(str, samples), made_up))
            case "route" | "rpc":
                sources = (await context.sources()).values()
                attempts = routes.send_all(caller, used.kind, self._requests(used, sources, caller, samples))
            case "skill":
                yield await others.load_skill(caller, session, used)
                return
            case "provider":
                yield await others.use_provider(caller, used, await session.preset() or "standard")
                return
            case _:
                yield await others.tick(caller, used)
                return
        async for attempt in attempts:
            yield attempt

    def _requests(
        self, used: Registered, sources: Collection[str], caller: Caller, samples: list[object]
    ) -> Iterator[routes.Request]:
        yield from (routes.from_sample(used, sample) for sample in samples)
        made_up = (routes.route_requests if used.kind == "route" else routes.rpc_requests)(used, sources, caller.values)
        yield from made_up if self.inputs == "all" else filter(routes.only_reads, made_up)

    @property
    def alters_host(self) -> bool:
        return True

    @property
    def sought(self) -> Collection[str]:
        return self.names
