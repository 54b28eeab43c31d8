"""Do the stored logs open again? The host decides, and our rules explain why not."""

from harness.checks import export, log, uninstall
from harness.checks.plugin import history as plugin_history
from harness.checks.result import Result
from harness.drivers.host.session import Session
from harness.steps.context import Context
from harness.steps.step import Step, TrialStep


async def judge_log(session: Session) -> Result:
    status = await session.export_status()
    await session.stored_log()
    return log.as_host_decides(log.valid(session.log_path), opens=status == 200)


class Export(Step):
    """Download the session. The zip must open and equal the stored log."""

    verb = "export"
    needs = "session"
    only_looks = True
    export: None = None

    async def take(self, context: Context) -> None:
        context.expect(export.downloads(await context.track.session.export()))


class Exports(TrialStep):
    """Every session exports. The export reads the stored log, so it shows a row that the live session hides."""

    verb = "exports"
    only_looks = True
    exports: None = None

    async def take(self, context: Context) -> None:
        for session in context.rig.sessions:
            if (status := await session.export_status()) != 200 and session.log_path:
                # Our own reader names the row, and spares the boot that getting the host's reason takes.
                if (judged := log.valid(session.log_path)).verdict == "fail":
                    context.expect(judged.saying(f"The export of {session.id} gives {status}."))
                context.expect(export.downloads(await session.export()))


class Histories(TrialStep):
    """The history of every stored session opens."""

    verb = "histories"
    only_looks = True
    histories: None = None

    async def take(self, context: Context) -> None:
        errors = {session.id: await session.history_error() for session in context.rig.sessions if session.log_path}
        is_removed = context.plugin and not context.plugin_name
        context.expect((uninstall.history_opens if is_removed else plugin_history.histories_open)(errors))
