"""Say which of the plugin's own functions ran."""

from typing import Annotated, Literal

from harness.drivers import coverage
from harness.report.coverage import LCOV_NAME, lcov, summary, tally
from harness.steps.context import Context, missing
from harness.steps.keys import one_of
from harness.steps.step import Step
from harness.system.errors import Unavailable


class Coverage(Step):
    """Count which of the plugin's code runs, in the host and in the page. That changes no verdict."""

    verb = "coverage"
    needs = "nothing"
    only_looks = True
    coverage: Annotated[Literal["start", "report"], one_of("start", "report")]
    """`start` holds for the hosts and pages that start after it. `report` writes coverage/lcov.info."""

    async def take(self, context: Context) -> None:
        if self.coverage == "start":
            coverage.switch_on(context.rig)
            return
        if not coverage.is_on(context.rig):
            missing("`coverage: start`")
        if not (plugin := context.plugin_name):
            return
        if context.open_page:
            await context.page.keep_coverage()
        try:
            files = await coverage.measure(context.rig, plugin)
        except Unavailable as error:
            context.note(f"coverage was not measured: {error}")
            return
        if files:
            (context.rig.store.folder / LCOV_NAME).write_text(lcov(files, plugin), encoding="utf-8", newline="")
            context.report.coverage.append(tally(files, plugin))
            context.note(f"{plugin}: {summary(files)}")

    @property
    def alters_host(self) -> bool:
        return True
