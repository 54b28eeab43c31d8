"""What each of these checks rests on: that the engine got the prompt."""

import functools
from collections.abc import Callable
from typing import Concatenate, ParamSpec

from harness.checks.result import Result, chain, failed
from harness.checks.routing import reached_engine
from harness.evidence.acp import INVALID_PARAMS, Exchange, sent
from harness.evidence.relayed import Relayed

P = ParamSpec("P")


def given_the_exchange(
    judge: Callable[Concatenate[Relayed, Exchange, P], Result],
) -> Callable[Concatenate[Relayed, P], Result]:
    """Judge only a prompt that reached the engine in a form that ACP allows."""

    @functools.wraps(judge)
    def judged(seen: Relayed, /, *args: P.args, **kwargs: P.kwargs) -> Result:
        if not (exchange := seen.exchange):
            return unreached(seen)
        if exchange.reply and exchange.reply.error_code == INVALID_PARAMS:
            problem = f"{exchange.request.ref} is not a prompt that ACP allows: {exchange.reply.error_words}"
            return failed(problem, "plugin")
        return judge(seen, exchange, *args, **kwargs)

    return judged


def unreached(seen: Relayed) -> Result:
    turn = seen.turn
    if others := [frame for frame in sent(seen.frames, "session/prompt") if turn.started <= frame.time <= turn.ended]:
        got = f"the engine got {others[-1].prompt[:300]!r} ({others[-1].ref})"
        return failed(f"the prompt was changed on its way: the user wrote {turn.prompt[:300]!r}, and {got}", "plugin")
    return chain(reached_engine(turn, seen.frames), "plugin")
