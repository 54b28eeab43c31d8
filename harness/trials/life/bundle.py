"""See that the page takes the plugin's bundle."""

from harness.checks.plugin import page as plugin_page
from harness.steps.context import Context
from harness.steps.page import sources_for_page
from harness.steps.step import TrialStep


class Bundle(TrialStep):
    """The page loads the plugin's bundle, and defines the design tokens that it uses."""

    verb = "bundle"
    needs = "page"
    only_looks = True
    bundle: None = None

    async def take(self, context: Context) -> None:
        from harness.drivers.ui.bundles import read_bundles

        sources = await sources_for_page(context)
        bundles = await read_bundles(context.page, tokens=bool(sources))
        context.expect(plugin_page.bundle_listed(await context.package(), sources, bundles))
        if sources:
            for note in plugin_page.token_notes(sources, bundles):
                context.note(note)
            context.record(plugin_page.tokens_defined(sources, bundles).showing("contained"))
