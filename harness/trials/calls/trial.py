"""Use everything while nothing is stored, explore it, and use it again as its world changes."""

import functools
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator

from harness.drivers.host.presets import chat
from harness.evidence.calls import Call
from harness.run.leaving import leaving_stages
from harness.run.plan import RunSoFar, Stage
from harness.run.recovery import recovery_from
from harness.run.trial import Action, RestartingAction, Subject, Trial
from harness.steps.calls.explorer import Explorer
from harness.steps.calls.inventory import Tally
from harness.steps.calls.keys import ExerciseKeys
from harness.steps.calls.kinds import CALLED
from harness.steps.calls.settings import SettingsChanger
from harness.steps.calls.strangers import SESSION_TEXT, send_as_strangers
from harness.steps.calls.target import Target
from harness.steps.calls.using import add_targets, explorer_for, regular_calls, send_again
from harness.steps.context import Context
from harness.steps.growth import Repeat
from harness.steps.running import ReloadPlugin
from harness.system.errors import RpcError
from harness.trials.calls import in_turns, services
from harness.trials.calls.durability import Durability
from harness.trials.calls.features import keys_to_make_up, switch_on_features, use_with_keys

# Most plugins enter nothing new long before this.
EXPLORING_SECONDS = 50
REMOVING_SECONDS = 10


class CallsTrial(Trial):
    """If it `only_explores`, it ends once it has found the inputs that are worth sending."""

    name = "calls"
    cost = 9
    needs = ("callables", "calls", "tracing", "errors", "holdings")

    def __init__(self, keys: ExerciseKeys, minutes: float = 0, *, only_explores: bool = False) -> None:
        self._only_explores = only_explores
        self._keys = keys
        self._minutes = minutes

    def why_idle(self, subject: Subject) -> str:
        if not subject.takes_made_up_calls:
            return "the config names something that the plugin lacks"
        has_something = subject.presets or subject.has_settings or subject.features or not subject.is_listed_whole
        return (
            ""
            if has_something or any(each.kind in CALLED for each in subject.inventory)
            else "the plugin has nothing to call"
        )

    async def stages(self, subject: Subject, run: RunSoFar) -> AsyncIterator[Stage]:
        work = _Work(run.context, subject, self._keys, time.monotonic() + 60 * self._minutes)

        def stage(title: str, action: Callable[[], Awaitable[object]], *needs: Stage, restarts: bool = False) -> Stage:
            step = (RestartingAction if restarts else Action)(action=functools.partial(work.doing, title, action))
            return Stage(title, [step], needs)

        yield (listed := stage("while nothing is stored", work.use_while_empty))
        if not run.got_through(listed):
            return
        yield stage("with made-up input", work.explore, listed)
        if not self._only_explores:
            yield stage("in a second session, through the model", work.use_in_turns, listed)
        yield stage("with failing services", work.fail_services, listed)
        if self._only_explores:
            return
        if "growth" not in self._keys.without and (calls := list(in_turns.reading_calls(work.explorer, work.regulars))):
            yield Stage("repeat a turn with its tools and watch its cost", [Repeat(repeat=calls)])
        yield stage("with other settings", work.change_settings, listed)
        if "reload" not in self._keys.without:
            yield (reloaded := Stage("switch it off and on", [ReloadPlugin()]))
            yield stage("after a reload", work.use_after_reload, reloaded)
            for each in recovery_from(reloaded, run):
                yield each
        if work.durability.has_something_to_lose:
            yield stage("after a failed write and a kill", work.use_after_kill, listed, restarts=True)
        yield stage("with its features switched on", work.switch_on_features, listed)
        yield stage("from a stranger", work.send_as_strangers, listed)
        if names := await keys_to_make_up(run.context):
            yield stage("with made-up keys", functools.partial(work.use_with_keys, names), listed, restarts=True)
        if self._minutes:
            yield stage("by chance", lambda: work.explorer.roam(work.deadline), listed)
        work.conclude()
        yield Stage("see which of its listeners ran", [Tally()])
        async for each in leaving_stages(run):
            yield each

    def summary(self, context: Context) -> str:
        if not context.examiner:
            return "no call could be made"
        counts = Counter(kind for kind, _ in context.examiner.calls)
        counted = ", ".join(f"{counts[kind]} {kind}{'s' * (counts[kind] > 1)}" for kind in CALLED if counts[kind])
        return f"{counted or 'its settings'}; {len(context.examiner.caller.calls)} calls"


class _Work:
    """What the stages of the trial share. `regulars` are the calls that stand for everyday use."""

    explorer: Explorer
    changer: SettingsChanger
    durability: Durability

    def __init__(self, context: Context, subject: Subject, keys: ExerciseKeys, deadline: float) -> None:
        self.regulars: list[Call] = []
        self.deadline = deadline
        self._context, self._subject, self._keys = context, subject, keys

    async def doing(self, title: str, action: Callable[[], Awaitable[object]]) -> None:
        if not hasattr(self, "explorer"):
            self.explorer = await explorer_for(self._context, self._keys)
            self.explorer.pace.seconds_left += max(0, self.deadline - time.monotonic())
            self.changer = SettingsChanger(self._context, self.explorer.examiner, self._keys.skip)
            self.durability = Durability(self._context, self.explorer, self.changer)
        self.explorer.examiner.caller.when = title
        await action()

    async def use_while_empty(self) -> None:
        """The session is still blank too."""
        for preset in ("", *self._subject.presets):
            try:
                targets = await add_targets(self._context, self.explorer, self._keys, preset)
            except RpcError:
                # A preset that starts no session is the life trial's finding.
                if preset:
                    continue
                raise
            for target in targets:
                await self.explorer.use_least(target)

    async def explore(self) -> None:
        explorer = self.explorer
        await in_turns.do_some_work(explorer, f"Remember {SESSION_TEXT}")
        explorer.examiner.judge_turns("a turn that reads and edits a file")
        deadline = max(time.monotonic() + EXPLORING_SECONDS, self.deadline)
        left = len(explorer.targets)
        for targets in filter(None, self._in_groups()):
            for target in targets:
                await explorer.use_first(target)
            # Once it has kept a made-up reply, it may not ask its service again.
            await self.fail_services()
            # A later group gets its share of the time, and what an earlier one has not needed.
            share, left = 1 if len(targets) == left else 0.5, left - len(targets)
            await explorer.deepen(targets, (now := time.monotonic()) + (deadline - now) * share)
            # What came first may show what the others have stored since.
            await send_again(explorer, regular_calls(explorer, targets), with_new_ids=False)
        regulars = regular_calls(explorer, explorer.targets.values())
        await explorer.deepen(
            explorer.targets.values(), max(deadline, time.monotonic() + REMOVING_SECONDS), removing=True
        )
        has_removed = (
            any(
                call.writes or call.entered.first_time for call in explorer.examiner.caller.calls[regulars[-1].number :]
            )
            if regulars
            else False
        )
        self.regulars = await send_again(explorer, regulars) if has_removed else regulars
        if explorer.ran_out_of_time:
            self._context.note(
                "the made-up calls still entered new code when their time was up. --minutes N gives more"
            )

    def _in_groups(self) -> Iterator[list[Target]]:
        """Those with a schema go first, as what we guess for the others may spoil the data."""
        targets = list(self.explorer.targets.values())
        is_guessed = [each.registered.kind in ("route", "timer") or each.registered.prefix for each in targets]
        for wanted in (False, True):
            yield [each for each, guessed in zip(targets, is_guessed, strict=True) if guessed == wanted]

    async def use_in_turns(self) -> None:
        await in_turns.use_through_the_model(self._context, self.explorer, self.regulars)

    async def fail_services(self) -> None:
        await services.fail_in_turn(self.explorer, self.explorer.examiner.caller.calls)

    async def change_settings(self) -> None:
        examiner, broken = self.explorer.examiner, self.explorer.examiner.broken_turns
        await self.changer.change()
        if self.changer.changes:
            await self._use_again()
        if examiner.broken_turns > broken:
            await self.changer.restore()

    async def use_after_reload(self) -> None:
        self.explorer.examiner.history.add("reload_plugin")
        await self._use_again()

    async def use_after_kill(self) -> None:
        await self.durability.fail_a_write_and_kill(self.regulars)
        await self._use_again()
        await self.changer.restore()

    async def switch_on_features(self) -> None:
        await switch_on_features(self._context, self.explorer, self._keys, self.regulars)

    async def send_as_strangers(self) -> None:
        examiner = self.explorer.examiner
        # What it had heard before the reload may be gone.
        if any(kind == "route" for kind, _ in examiner.calls) and not examiner.broken_turns:
            examiner.caller.sessions.keep(await chat(await examiner.caller.sessions.of(), f"Remember {SESSION_TEXT}"))
            examiner.judge_turns("its features were switched on and off")
        await send_as_strangers(self._context, self.explorer, self._keys.public)

    async def use_with_keys(self, names: list[str]) -> None:
        await use_with_keys(self._context, self.explorer, self._keys, self.regulars, names)

    async def _use_again(self) -> None:
        examiner = self.explorer.examiner
        await send_again(self.explorer, self.regulars, with_new_ids=False)
        await self.explorer.deepen(self.explorer.targets.values(), time.monotonic() + REMOVING_SECONDS)
        if not examiner.broken_turns:
            examiner.caller.sessions.keep(await chat(await examiner.caller.sessions.of(), "Say hello"))
            examiner.judge_turns(f"the calls {examiner.caller.when}")

    def conclude(self) -> None:
        """A direct call may leave rows in a log that only a turn would complete, so such sessions are not exported."""
        examiner, rig = self.explorer.examiner, self._context.rig
        examiner.conclude()
        if spared := self.explorer.pace.spared:
            self._context.note(f"these were too slow to be called again: {', '.join(spared)}. --minutes N gives more")
        rig.sessions[:] = [
            session for session in rig.sessions if session.id not in examiner.caller.sessions.called_directly
        ]
