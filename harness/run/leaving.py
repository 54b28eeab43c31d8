"""The last stages of a trial that has used the plugin: what it has written to the logs, and what it leaves behind."""

from collections.abc import AsyncIterator

from harness.checks import log
from harness.run.plan import RunSoFar, Stage
from harness.steps.life_cycle import Leftovers, Start, Stop
from harness.steps.logs import Exports, Histories
from harness.steps.plugin import Remove


async def leaving_stages(run: RunSoFar) -> AsyncIterator[Stage]:
    yield (exported := Stage("export the sessions", [Exports()]))
    logs = filter(None, (session.log_path for session in run.context.rig.sessions))
    # The host has opened these logs. If our own reader cannot, they may open only while the plugin is there.
    if run.got_through(exported) and any(log.valid(path).verdict == "fail" for path in logs):
        yield Stage("open the history without the plugin", [Stop(), Remove(), Start(), Histories()], [exported])
    yield Stage("look for files and processes left behind", [Stop(), Leftovers()])
