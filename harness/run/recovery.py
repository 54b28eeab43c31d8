"""A plugin that does not come back from being switched off would hide all that a trial does next."""

from harness.run.plan import RunSoFar, Stage
from harness.run.trial import RestartingAction
from harness.steps.host import start_again


def recovery_from(reload: Stage, run: RunSoFar) -> list[Stage]:
    """A new start of the host, if this stage has failed."""

    async def start() -> None:
        await start_again(run.context)
        await run.context.rig.guard.switch_on()

    return [] if run.got_through(reload) else [Stage("start it again", [RestartingAction(action=start)], reload.needs)]
