"""The features that concern the engine's process, and several turns or sessions."""

import time
from collections.abc import AsyncIterator

from harness.checks import carried
from harness.checks.result import Result
from harness.drivers.acp.samples import mark
from harness.drivers.llm.answers import call
from harness.evidence.acp import exchange_about
from harness.steps.context import Context
from harness.steps.engine import Conversation, frames_of, misbehaving, relayed
from harness.steps.host import start_again
from harness.steps.keys import Name
from harness.steps.session import New, TurnStep
from harness.system.errors import RpcError
from harness.system.waiting import until
from harness.trials.bridge.carried.feature import FeatureStep

ROUGH_START = ("slow-start", "junk", "floods-stderr")
# A bridge that runs one turn at a time never lets the second reach its engine while the first waits.
OVERLAP_SECONDS = 15
# A bridge may ask its engine to end, and leave without waiting for that.
LINGER_SECONDS = 5


class NotReplayed(FeatureStep):
    """The latest turn stored nothing of the session's first turn again, such as what the engine replayed."""

    verb = "not_replayed"
    row, check = "replay", "resume.replay"
    needs = "session"
    only_looks = True
    not_replayed: None = None

    async def trial(self, context: Context) -> AsyncIterator[Result]:
        yield carried.not_replayed(context.track.turns[0], await relayed(context, context.track.latest_two[1]))


class Revived(FeatureStep, TurnStep):
    """Run a turn after the engine's death. It must be started again, with the session of the first turn."""

    verb = "revived"
    row, check = "revival", "bridge.revival"
    revived: None = None

    async def trial(self, context: Context) -> AsyncIterator[Result]:
        first = [*context.track.turns, context.track.latest][0]
        yield carried.revived(first, await Conversation(context).read_nonce(), frames_of(context))


class TwoSessions(FeatureStep):
    """Run a turn in each of two new sessions at the same time. Neither may get anything of the other's."""

    verb = "two_sessions"
    row, check = "two-sessions", "bridge.sessions"
    two_sessions: Name
    """Their preset."""

    async def trial(self, context: Context) -> AsyncIterator[Result]:
        gate, marks, pending = context.rig.home.workspace / mark(), [mark(), mark()], []
        try:
            for own in marks:
                await New(new=self.two_sessions).take(context)
                prompt, waiting = (
                    f"Wait, then answer. ({mark()})",
                    call("wait", {"path": str(gate)}, text=f"{own} waits."),
                )
                session = context.track.session
                pending.append(await session.prompt(prompt, waiting, f"{own} is done.", optional=True, approve=True))
                await until(lambda prompt=prompt: _is_waiting(prompt, context), OVERLAP_SECONDS)  # type: ignore[misc]
        finally:
            gate.touch()
        turns = []
        for each in pending:
            turn = await each.ended()
            context.go_to(context.rig.adopt(turn.session))
            turns.append(await relayed(context, Conversation(context).keep(turn)))
        yield carried.kept_apart(turns, marks)


def _is_waiting(prompt: str, context: Context) -> bool:
    exchange = exchange_about(prompt, frames_of(context))
    return bool(exchange and (exchange.calls or exchange.reply))


class LogsIn(FeatureStep):
    """Open a session with an engine that demands `authenticate`. The bridge must call that, or tell the user."""

    verb = "logs_in"
    row, check = "login", "bridge.login"
    logs_in: Name
    """The preset."""

    async def trial(self, context: Context) -> AsyncIterator[Result]:
        started, turn, refusal = time.time(), None, ""
        with misbehaving(context, "needs-authenticate"):
            try:
                await New(new=self.logs_in).take(context)
                turn = await Conversation(context).read_nonce()
            except RpcError as error:
                refusal = error.reason
        yield carried.logged_in([frame for frame in frames_of(context) if frame.time >= started], turn, refusal)


class RoughStart(FeatureStep):
    """Run a turn in a new session with an engine that starts slowly, prints a banner and floods stderr."""

    verb = "rough_start"
    row, check = "slow-start", "bridge.start"
    rough_start: Name
    """The preset. If an engine is running, the host is restarted first."""

    async def trial(self, context: Context) -> AsyncIterator[Result]:
        with misbehaving(context, *ROUGH_START):
            if context.rig.engine.processes():
                await start_again(context)
            await New(new=self.rough_start).take(context)
            turn = await Conversation(context).read_nonce()
        yield carried.survived_start(turn, frames_of(context))


class EnginesEnd(FeatureStep):
    """Restart the host. No engine may outlive it, not even one that takes no notice when its stdin closes."""

    verb = "engines_end"
    row, check = "shutdown", "bridge.shutdown"
    restarts = True
    engines_end: None = None

    async def trial(self, context: Context) -> AsyncIterator[Result]:
        rig = context.rig
        with misbehaving(context, "outlives-stdin"):
            await context.end_host(linger=LINGER_SECONDS)
        left = [command for command in rig.host.process.survivors if rig.engine.is_own(command)]
        await rig.start()
        yield carried.none_left(len(left))
